//go:build !amd64 && !arm64

package confine

// filterSyscalls has no table of calls for this processor, so Landlock works alone.
func filterSyscalls(Policy) error { return nil }

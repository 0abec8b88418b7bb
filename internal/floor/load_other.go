//go:build !linux && !darwin

package floor

// loadPerCPU is 0, for unknown: this system keeps no load average.
func loadPerCPU() float64 { return 0 }

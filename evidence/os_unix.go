//go:build unix

package evidence

import "golang.org/x/sys/unix"

// readFlags hold even if a link or a pipe is swapped in between the check of a file and its opening.
const readFlags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK

func osRelease() string {
	var name unix.Utsname
	if err := unix.Uname(&name); err != nil {
		return ""
	}
	return unix.ByteSliceToString(name.Release[:])
}

package runner

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is the later of creation and last write, since a copy keeps the time of its original.
func changeTime(info fs.FileInfo) time.Time {
	times := info.Sys().(*syscall.Win32FileAttributeData)
	return time.Unix(0, max(times.CreationTime.Nanoseconds(), times.LastWriteTime.Nanoseconds()))
}

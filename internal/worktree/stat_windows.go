package worktree

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// lstat gives no change time, since Windows lets a program set it, so nothing is ever cached.
func lstat(abs string) (kind, fingerprint) {
	info, err := os.Lstat(abs)
	if err != nil {
		return 0, fingerprint{}
	}
	stat := fingerprint{size: info.Size(), modified: info.ModTime().UnixNano()}
	switch {
	case info.IsDir():
		return folder, stat
	case info.Mode()&fs.ModeSymlink != 0:
		return link, stat
	}
	return plainFile, stat
}

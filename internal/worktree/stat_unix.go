//go:build unix

package worktree

import "golang.org/x/sys/unix"

// readFlags keep a pipe that took a file's place from blocking us.
const readFlags = unix.O_RDONLY | unix.O_NONBLOCK

func lstat(abs string) (kind, fingerprint) {
	var st unix.Stat_t
	err := unix.Lstat(abs, &st)
	for err == unix.EINTR { //nolint:errorlint // A system call's error is never wrapped.
		err = unix.Lstat(abs, &st)
	}
	stat := fingerprint{size: st.Size, inode: st.Ino, modified: st.Mtim.Nano(), changed: st.Ctim.Nano()}
	switch format := st.Mode & unix.S_IFMT; {
	case err != nil:
	case format == unix.S_IFDIR:
		return folder, stat
	case format == unix.S_IFLNK:
		return link, stat
	case format == unix.S_IFREG && st.Mode&unix.S_IXUSR != 0:
		return executable, stat
	case format == unix.S_IFREG:
		return plainFile, stat
	}
	return 0, stat
}

//go:build amd64 || arm64

package confine

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets into the kernel's seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
)

// x32Bit marks calls of a second ABI on amd64, whose numbers differ.
const x32Bit = 0x40000000

// filterSyscalls closes what Landlock leaves open on some or all kernels: sockets other than TCP,
// programs held in memory, and changes to a file's size, mode, owner and times.
func filterSyscalls(p Policy) error {
	refused := refusedSyscalls(p)
	if len(refused) == 0 {
		return nil
	}
	filter := refuse(refused)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_TSYNC|unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
	switch {
	case errno == unix.ENOSYS || errno == unix.EINVAL || errno == unix.EPERM:
		return nil // Not on offer here; Probe reports what holds without it.
	case errno != 0:
		return fmt.Errorf("seccomp: %w", errno)
	case thread != 0:
		return fmt.Errorf("seccomp: thread %d could not be confined", thread)
	}
	return nil
}

func refusedSyscalls(p Policy) (numbers []uint32) {
	if !p.Network {
		numbers = append(numbers, unix.SYS_SOCKET, unix.SYS_CONNECT, unix.SYS_IO_URING_SETUP)
	}
	if !p.Exec {
		numbers = append(numbers, unix.SYS_EXECVE, unix.SYS_EXECVEAT, unix.SYS_SOCKETPAIR)
	}
	if len(p.Write) == 0 {
		numbers = append(numbers, unix.SYS_TRUNCATE, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2,
			unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
			unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR)
		numbers = append(numbers, olderMetadataSyscalls()...)
	}
	return numbers
}

// refuse builds a filter that answers EPERM to the given calls, and to all calls of another ABI.
func refuse(numbers []uint32) []unix.SockFilter {
	const load, jump, give = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	deny := unix.SockFilter{Code: give, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	filter := []unix.SockFilter{
		{Code: load, K: archOffset}, {Code: jump | unix.BPF_JEQ, K: auditArch, Jt: 1}, deny,
		{Code: load, K: numberOffset}, {Code: jump | unix.BPF_JGE, K: x32Bit, Jf: 1}, deny,
	}
	for _, number := range numbers {
		filter = append(filter, unix.SockFilter{Code: jump | unix.BPF_JEQ, K: number, Jf: 1}, deny)
	}
	return append(filter, unix.SockFilter{Code: give, K: unix.SECCOMP_RET_ALLOW})
}

package experiment

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	modePin     = "pin"
	modeOffline = "offline"
	modeApart   = "apart"
	modeInside  = "inside"
)

// load has the run share one processor with busy loops. That slows it alike on any machine, and spares the other processors.
func (s *setting) load() error {
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return fmt.Errorf("choosing a processor %w: %w", ErrUnavailable, err)
	}
	var cpus []int
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	cpu := cpus[rand.IntN(len(cpus))]
	one.Set(cpu)
	pids, err := s.spin(slowdown - 1)
	if err != nil {
		return err
	}
	for _, pid := range pids {
		if err := unix.SchedSetaffinity(pid, &one); err != nil {
			return fmt.Errorf("pinning to a processor %w: %w", ErrUnavailable, err)
		}
	}
	pin, err := helper(modePin, strconv.Itoa(cpu))
	s.wrapper = append(s.wrapper, pin...)
	return err
}

func isolated(ctx context.Context, offline bool) ([]string, error) {
	mode := modeApart
	if offline {
		mode = modeOffline
	}
	outer, err := helper(mode)
	if err != nil {
		return nil, err
	}
	return outer, works(ctx, "making a network namespace", slices.Concat(outer, outer[:2]))
}

func wrap(mode string, args []string) (int, error) {
	// Affinity and capabilities belong to the thread, and pass from it to the program.
	runtime.LockOSThread()
	switch {
	case mode == modePin && len(args) > 1:
		var one unix.CPUSet
		cpu, err := strconv.Atoi(args[0])
		one.Set(cpu)
		if err := errors.Join(err, unix.SchedSetaffinity(0, &one)); err != nil {
			return 0, err
		}
		return 0, become(args[1:])
	case mode == modeOffline && len(args) > 0:
		inside, err := helper(modeInside)
		if err != nil {
			return 0, err
		}
		return inNamespaces(syscall.CLONE_NEWNET, append(inside, args...))
	case mode == modeApart && len(args) > 0:
		return inNamespaces(0, args)
	case mode == modeInside && len(args) > 0:
		if err := raiseLoopback(); err != nil {
			return 0, fmt.Errorf("cannot bring loopback up: %w", err)
		}
		_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) // What stays counts only in the new namespace.
		return 0, become(args)
	}
	return 0, fmt.Errorf("unknown mode %q", mode)
}

func become(argv []string) error {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, argv, os.Environ())
}

// inNamespaces needs a user namespace too, unless we have the right to make a network without one.
func inNamespaces(flags uintptr, argv []string) (int, error) {
	attributes := &syscall.SysProcAttr{Cloneflags: flags}
	if !privileged() {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, attributes
	err := cmd.Run()
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		return ended.ExitCode(), nil
	}
	return 0, err
}

func privileged() bool {
	const needed = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_NET_ADMIN
	var held [2]unix.CapUserData
	return unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0]) == nil && held[0].Effective&needed == needed
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err == nil {
		err = unix.IoctlIfreq(socket, unix.SIOCGIFFLAGS, request)
	}
	if err != nil {
		return err
	}
	request.SetUint16(request.Uint16() | unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

package proc

import (
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	killedCode = 137
	maxMembers = 4096
)

// group is a job object. Windows kills its members when our handle closes, however we die.
type group struct{ job windows.Handle }

// Now is the present Moment.
func Now() Moment { return Moment{time: time.Now().UnixNano()} }

// start holds the program suspended until it is in the job, so that no child is born outside.
func (t *Tree) start() (err error) {
	if t.group.job, err = newJob(); err != nil {
		return err
	}
	if t.cmd.SysProcAttr == nil {
		t.cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	t.cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP
	if err = t.cmd.Start(); err == nil {
		if err = t.joinAndResume(); err != nil {
			err = errors.Join(err, t.cmd.Process.Kill(), t.cmd.Wait())
		}
	}
	if err != nil {
		t.release()
	}
	return err
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return job, err
}

func (t *Tree) joinAndResume() error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	return withProcess(t.PID(), access, func(process windows.Handle) error {
		if err := windows.AssignProcessToJobObject(t.group.job, process); err != nil {
			return err
		}
		if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
			return windows.NTStatus(status)
		}
		return nil
	})
}

func withProcess(pid int, access uint32, use func(windows.Handle) error) error {
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return err
	}
	return errors.Join(use(process), windows.CloseHandle(process))
}

func (t *Tree) release() { _ = windows.CloseHandle(t.group.job) }

// Terminate ends the started program alone.
func (t *Tree) Terminate() { _ = t.cmd.Process.Kill() }

// Processes lists the tree's living members.
func (t *Tree) Processes() (members []Process) {
	list := new(struct {
		assigned, listed uint32
		pids             [maxMembers]uintptr
	})
	_ = windows.QueryInformationJobObject(t.group.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(list)), uint32(unsafe.Sizeof(*list)), nil)
	for _, pid := range list.pids[:list.listed] {
		if p, err := describe(int(pid)); err == nil {
			members = append(members, p)
		}
	}
	return members
}

func describe(pid int) (Process, error) {
	var created, unused windows.Filetime
	var basic windows.PROCESS_BASIC_INFORMATION
	err := withProcess(pid, windows.PROCESS_QUERY_LIMITED_INFORMATION, func(process windows.Handle) error {
		return errors.Join(
			windows.GetProcessTimes(process, &created, &unused, &unused, &unused),
			windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil))
	})
	return Process{PID: pid, Parent: int(basic.InheritedFromUniqueProcessId), Born: Moment{time: created.Nanoseconds()}}, err
}

func killProcesses(processes []Process) {
	for _, p := range processes {
		_ = withProcess(p.PID, windows.PROCESS_TERMINATE, func(process windows.Handle) error {
			return windows.TerminateProcess(process, killedCode)
		})
	}
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// BusyPorts lists the TCP ports on which something listens. Only Linux tells.
func BusyPorts() []int { return nil }

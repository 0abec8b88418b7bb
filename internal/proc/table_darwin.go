package proc

import (
	"bytes"
	"time"

	"golang.org/x/sys/unix"
)

const stateZombie = 5

// Now is the present Moment.
func Now() Moment { return Moment{time: time.Now().UnixMicro()} }

// Processes lists the tree's living members.
func (t *Tree) Processes() []Process {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var members, all []Process
	ownsSession := t.ownsSession()
	for i := range table {
		info := &table[i]
		p := Process{PID: int(info.Proc.P_pid), Parent: int(info.Eproc.Ppid), Born: Moment{time: info.Proc.P_starttime.Nano() / 1e3}}
		if info.Proc.P_stat == stateZombie || t.born.After(p.Born) {
			continue
		}
		startedWith, _ := unix.SysctlRaw("kern.procargs2", p.PID)
		if bytes.Contains(startedWith, []byte(watchdogScript)) {
			continue
		}
		all = append(all, p)
		if session, _ := unix.Getsid(p.PID); ownsSession && session == t.PID() || bytes.Contains(startedWith, []byte(t.marker)) {
			members = append(members, p)
		}
	}
	return withDescendants(members, all)
}

// BusyPorts lists the TCP ports on which something listens. Only Linux tells.
func BusyPorts() []int { return nil }

package proc

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	ticksPerSecond = 100
	// Process ids cannot come full circle within this many ticks.
	noWrapTicks = 2 * ticksPerSecond
)

// Now is the present Moment.
func Now() Moment {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	load, _ := os.ReadFile("/proc/loadavg")
	lastPID, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return Moment{time: now.Nano() / (1e9 / ticksPerSecond), pid: lastPID}
}

// entry is a line of the process table.
type entry struct {
	Process
	name    string
	session int
	zombie  bool
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func readEntry(pid int) (entry, bool) {
	stat, _ := os.ReadFile(procPath(pid, "stat"))
	from, to := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[to+1:]))
	if from < 0 || len(fields) < 20 {
		return entry{}, false
	}
	state, threads := fields[0], fields[17]
	e := entry{name: string(stat[from+1 : to]), zombie: state == "X" || state == "Z" && threads == "1"}
	e.PID, e.Born.pid, e.Busy = pid, pid, state == "R" || state == "D"
	e.Parent, _ = strconv.Atoi(fields[1])
	e.session, _ = strconv.Atoi(fields[3])
	e.Born.time, _ = strconv.ParseInt(fields[19], 10, 64)
	return e, true
}

func listNames(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	names, _ := f.Readdirnames(0)
	return names
}

func parsePIDs(words []string) (pids []int) {
	for _, word := range words {
		if pid, err := strconv.Atoi(word); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// candidates leaves out the processes that are plainly older than a young tree, which keeps short commands cheap.
func (t *Tree) candidates() []int {
	pids := parsePIDs(listNames("/proc"))
	if now := Now(); now.time-t.born.time < noWrapTicks && now.pid >= t.PID() {
		return slices.DeleteFunc(pids, func(pid int) bool { return pid < t.PID() })
	}
	return pids
}

// Processes lists the tree's living members.
func (t *Tree) Processes() []Process {
	var members, all []Process
	ownsSession := t.ownsSession()
	for _, pid := range t.candidates() {
		e, ok := readEntry(pid)
		if !ok || e.zombie || e.Born.time < t.born.time || e.name == "sh" && isWatchdog(pid) {
			continue
		}
		all = append(all, e.Process)
		if ownsSession && e.session == t.PID() || t.marks(pid) || t.adopted(e) {
			members = append(members, e.Process)
		}
	}
	return withDescendants(members, all)
}

func (t *Tree) marks(pid int) bool {
	environ, _ := os.ReadFile(procPath(pid, "environ"))
	return bytes.Contains(environ, []byte(t.marker))
}

// isWatchdog finds the watchdog of a nested copy of us, which ends by itself once it has done its work.
func isWatchdog(pid int) bool {
	cmdline, _ := os.ReadFile(procPath(pid, "cmdline"))
	return bytes.Contains(cmdline, []byte(watchdogScript))
}

// Listening reports whether one of the processes listens on a TCP port. Only Linux tells.
func Listening(processes []Process) bool {
	sockets := map[string]bool{}
	for _, p := range processes {
		for _, fd := range listNames(procPath(p.PID, "fd")) {
			if link, _ := os.Readlink(procPath(p.PID, "fd/"+fd)); strings.HasPrefix(link, "socket:") {
				sockets[link] = true
			}
		}
	}
	if len(sockets) == 0 {
		return false
	}
	for socket := range listeners(processes[0].PID) {
		if sockets[socket] {
			return true
		}
	}
	return false
}

// BusyPorts lists the TCP ports on which something listens. Only Linux tells.
func BusyPorts() []int { return slices.Sorted(maps.Values(listeners(os.Getpid()))) }

// listeners gives the port of each listening socket in a process's network.
func listeners(pid int) map[string]int {
	const addressField, stateField, inodeField, listenState = 1, 3, 9, "0A"
	ports := map[string]int{}
	v4, _ := os.ReadFile(procPath(pid, "net/tcp"))
	v6, _ := os.ReadFile(procPath(pid, "net/tcp6"))
	for line := range strings.Lines(string(v4) + string(v6)) {
		if f := strings.Fields(line); len(f) > inodeField && f[stateField] == listenState {
			_, hex, _ := strings.Cut(f[addressField], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			ports["socket:["+f[inodeField]+"]"] = int(port)
		}
	}
	return ports
}

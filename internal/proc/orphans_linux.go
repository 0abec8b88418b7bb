package proc

import (
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxOrphans bounds the exits that a tree keeps for a caller who never asks.
const maxOrphans = 4096

var (
	adoptOnce sync.Once
	adopting  atomic.Bool
)

// AdoptOrphans makes us the parent of every descendant whose own parent ends, so that we learn how it exits.
func AdoptOrphans() {
	adoptOnce.Do(func() {
		if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
			return
		}
		adopting.Store(true)
		childEnded := make(chan os.Signal, 1)
		signal.Notify(childEnded, syscall.SIGCHLD)
		go func() {
			for range childEnded {
				reapOrphans()
			}
		}()
	})
}

func reapOrphans() {
	if !adopting.Load() {
		return
	}
	live.Lock()
	defer live.Unlock()
	for _, pid := range children() {
		e, ok := readEntry(pid)
		if !ok || !e.zombie || !isOrphan(e) {
			continue
		}
		var status syscall.WaitStatus
		reaped, _ := syscall.Wait4(pid, &status, syscall.WNOHANG, nil)
		if t := owner(e); reaped == pid && t != nil && len(t.orphans) < maxOrphans {
			t.orphans = append(t.orphans, Exit{PID: pid, Code: statusCode(status), Name: e.name, Born: e.Born})
		}
	}
}

// children lists at least our adopted children, whom the kernel gives to the main thread.
func children() []int {
	list, err := os.ReadFile("/proc/self/task/" + strconv.Itoa(os.Getpid()) + "/children")
	if err != nil {
		return parsePIDs(listNames("/proc"))
	}
	return parsePIDs(strings.Fields(string(list)))
}

// isOrphan tells an adopted child from one that os/exec is waiting for. The caller holds live.
func isOrphan(e entry) bool {
	ourSession, _ := unix.Getsid(0)
	return e.Parent == os.Getpid() && e.session != ourSession &&
		!slices.ContainsFunc(live.trees, func(t *Tree) bool { return t.PID() == e.PID })
}

// owner is the tree of an orphan's session, or else the only tree old enough to have spawned it. The caller holds live.
func owner(e entry) *Tree {
	var older []*Tree
	for _, t := range live.trees {
		if t.PID() == e.session {
			return t
		}
		if e.Born.After(t.born) {
			older = append(older, t)
		}
	}
	if len(older) == 1 {
		return older[0]
	}
	return nil
}

// adopted recognises a descendant that dropped its session, its parent and its environment.
func (t *Tree) adopted(e entry) bool {
	if !adopting.Load() || e.Parent != os.Getpid() {
		return false
	}
	live.Lock()
	defer live.Unlock()
	return isOrphan(e) && owner(e) == t
}

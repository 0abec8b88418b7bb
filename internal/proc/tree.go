package proc

import (
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// MarkerVariable is set in every program that we start. It lists the trees that the program belongs to,
// so that a descendant which left its session can still be found.
const MarkerVariable = "WICKED_TESTING_TREE"

// killRounds bounds the chase after processes that fork while they are being killed.
const killRounds = 200

// Tree is a started program with all of its descendants.
type Tree struct {
	cmd    *exec.Cmd
	marker string
	born   Moment
	group  group //nolint:unused // Only Windows keeps state in it.
	done   chan struct{}
	kill   sync.Once
	// orphans is guarded by live.
	orphans []Exit
}

// live holds the trees that have not been killed.
var live struct {
	sync.Mutex
	trees []*Tree
}

// Start starts cmd in a session of its own, with no terminal. The caller must call Kill, and must not
// call cmd.Wait. The tree is killed if we die first.
func Start(cmd *exec.Cmd) (*Tree, error) {
	t := &Tree{cmd: cmd, marker: rand.Text(), born: Now(), done: make(chan struct{})}
	cmd.Env = append(cmd.Environ(), MarkerVariable+"="+strings.TrimSpace(os.Getenv(MarkerVariable)+" "+t.marker))
	live.Lock()
	defer live.Unlock()
	if err := t.start(); err != nil {
		return nil, startError(cmd, err)
	}
	live.trees = append(live.trees, t)
	go func() {
		_ = cmd.Wait() // The exit code is read from ProcessState.
		close(t.done)
	}()
	return t, nil
}

// PID is the started program's process id.
func (t *Tree) PID() int { return t.cmd.Process.Pid }

// Done is closed when the started program has ended. Its descendants may live on.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Ended reports whether the started program has ended.
func (t *Tree) Ended() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// Wait waits for the started program, and returns its exit code, or 128 plus the signal that killed it.
func (t *Tree) Wait() int {
	<-t.done
	return exitCode(t.cmd.ProcessState)
}

// Kill ends every process of the tree at once. It may be called again.
func (t *Tree) Kill() {
	t.kill.Do(func() {
		killAll(t.Processes)
		t.release()
		<-t.done
		live.Lock()
		defer live.Unlock()
		live.trees = slices.DeleteFunc(live.trees, func(other *Tree) bool { return other == t })
	})
}

// KillSince ends the branches of the tree that began after since. It spares the started program, and older
// background processes with whatever they spawn.
func (t *Tree) KillSince(since Moment) {
	killAll(func() (young []Process) {
		for _, branch := range t.Branches() {
			if branch[0].Born.After(since) {
				young = append(young, branch...)
			}
		}
		return young
	})
}

func killAll(list func() []Process) {
	for round := range killRounds {
		found := list()
		if len(found) == 0 {
			return
		}
		killProcesses(found)
		time.Sleep(time.Duration(round+1) * 200 * time.Microsecond)
	}
}

// Process is a living member of a tree.
type Process struct {
	PID, Parent int
	Born        Moment
	// Busy is set when it is computing or waiting for a disk. Only Linux tells.
	Busy bool
}

// Branches groups the living processes, the started program aside, by their topmost ancestor, which comes first.
func (t *Tree) Branches() (branches [][]Process) {
	all := slices.DeleteFunc(t.Processes(), func(p Process) bool { return p.PID == t.PID() })
	for _, p := range all {
		if !slices.ContainsFunc(all, func(parent Process) bool { return parent.PID == p.Parent }) {
			branches = append(branches, withDescendants([]Process{p}, all))
		}
	}
	return branches
}

func withDescendants(roots, all []Process) []Process {
	children := map[int][]Process{}
	for _, p := range all {
		if !slices.Contains(roots, p) {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	for i := 0; i < len(roots); i++ {
		roots = append(roots, children[roots[i].PID]...)
		delete(children, roots[i].PID)
	}
	return roots
}

// Exit is the end of a process whose parent had ended before it.
type Exit struct {
	PID, Code int
	Name      string
	Born      Moment
}

// Orphans returns the exits seen since the last call. It needs AdoptOrphans, and only Linux sees any.
func (t *Tree) Orphans() []Exit {
	reapOrphans()
	live.Lock()
	defer live.Unlock()
	exits := t.orphans
	t.orphans = nil
	return exits
}

// Moment is a point in the order in which processes start.
type Moment struct {
	time int64
	// pid orders the processes of one tick of a coarse clock.
	pid int
}

// After reports whether m is later than other.
func (m Moment) After(other Moment) bool {
	return m.time > other.time || m.time == other.time && m.pid > other.pid
}

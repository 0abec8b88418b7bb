//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// group needs no state here: a session has its leader's id.
type group struct{} //nolint:unused // Tree has a field of it for Windows.

// watchdogScript keeps a list of trees from its input. The input ends when we do, however we die.
const watchdogScript = `trees=' '
while read -r change tree; do
  case $change$trees in
    +*) trees="$trees$tree " ;;
    -*" $tree "*) trees="${trees%% $tree *} ${trees#* $tree }" ;;
  esac
done
for tree in $trees; do
  kill -s KILL -- "-${tree%:*}"
  for round in 1 2; do
    for file in $(grep -ls "${tree#*:}" /proc/[0-9]*/environ); do
      file=${file#/proc/}
      kill -s KILL "${file%/environ}"
    done
  done
done`

// watchdog is the input of the one process that kills our trees after our death.
var watchdog = sync.OnceValue(func() io.Writer {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "wicked-testing-watchdog")
	// Without a marker it survives the kill of a tree that we are part of, and cleans up after us.
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return io.Discard
	}
	return input
})

func (t *Tree) start() error {
	if t.cmd.SysProcAttr == nil {
		t.cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	t.cmd.SysProcAttr.Setsid = true
	guard := watchdog()
	if err := t.cmd.Start(); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(guard, "+ %d:%s\n", t.PID(), t.marker)
	return nil
}

func (t *Tree) release() {
	if t.ownsSession() {
		_ = syscall.Kill(-t.PID(), syscall.SIGKILL)
	}
	_, _ = fmt.Fprintf(watchdog(), "- %d:%s\n", t.PID(), t.marker)
	reapOrphans()
}

// ownsSession is false once the leader's id has gone to a stranger.
func (t *Tree) ownsSession() bool { return !t.Ended() || syscall.Kill(t.PID(), 0) != nil }

// Terminate asks the started program alone to end.
func (t *Tree) Terminate() { _ = t.cmd.Process.Signal(syscall.SIGTERM) }

// killProcesses stops all first, so that none reacts to another's death.
func killProcesses(processes []Process) {
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for _, p := range processes {
			_ = syscall.Kill(p.PID, signal)
		}
	}
}

func exitCode(state *os.ProcessState) int {
	if state == nil {
		return -1
	}
	return statusCode(state.Sys().(syscall.WaitStatus))
}

func statusCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

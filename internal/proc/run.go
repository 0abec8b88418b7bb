// Package proc starts programs so that nothing they spawn outlives them, or us.
package proc

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// CodeNotFound is the fault code for a program that is not installed.
const CodeNotFound = "ERR_PROGRAM_NOT_FOUND"

const (
	defaultMaxOutput = 16 << 20
	// pipeGrace is how long a process that escaped the kill may hold the output open.
	pipeGrace = 5 * time.Second
)

// Command is a program to run to its end.
type Command struct {
	Argv []string
	Dir  string
	// Env is the whole environment; nil means ours.
	Env   []string
	Stdin io.Reader
	// Timeout of zero means none.
	Timeout time.Duration
	// MaxOutput is how many bytes of each stream Result keeps; zero means 16 MiB.
	MaxOutput int
	// Stdout and Stderr, when set, receive the stream in place of Result.
	Stdout, Stderr io.Writer
}

// Result is how a program ended.
type Result struct {
	// ExitCode is 128 plus the signal for a program that was killed.
	ExitCode       int
	Stdout, Stderr []byte
	// Truncated is set when a stream went past MaxOutput. Its start is kept.
	Truncated bool
	TimedOut  bool
	Duration  time.Duration
}

// OK reports whether the program exited 0 in time.
func (r Result) OK() bool { return r.ExitCode == 0 && !r.TimedOut }

// Run runs a program, and then kills whatever it left running. A failing exit code or a timeout is in
// the Result; the error is for a program that could not start, or a context that ended.
func Run(ctx context.Context, c Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{ExitCode: -1}, err
	}
	stdout, stderr := NewBuffer(c.MaxOutput), NewBuffer(c.MaxOutput)
	cmd := exec.Command(nativeShell(c.Argv[0]), c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = c.Dir, c.Env, c.Stdin, pipeGrace
	began := time.Now()
	tree, copied, err := startCopying(cmd, writerOr(c.Stdout, stdout), writerOr(c.Stderr, stderr))
	if err != nil {
		return Result{ExitCode: -1}, err
	}
	timedOut, err := await(ctx, tree, c.Timeout)
	tree.Kill()
	err = errors.Join(err, copied())
	return Result{
		ExitCode: tree.Wait(), TimedOut: timedOut, Duration: time.Since(began),
		Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Truncated: stdout.Truncated() || stderr.Truncated(),
	}, err
}

func await(ctx context.Context, tree *Tree, timeout time.Duration) (timedOut bool, err error) {
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case <-tree.Done():
		return false, nil
	case <-expired:
		return true, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func writerOr(chosen, fallback io.Writer) io.Writer {
	if chosen != nil {
		return chosen
	}
	return fallback
}

func startError(cmd *exec.Cmd, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fault.New(CodeNotFound, "%w", err).WithFix("install %s, or put it on PATH", cmd.Args[0])
	}
	return fault.New("ERR_PROGRAM_START", "cannot start %s: %w", cmd.Args[0], err)
}

package guide

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	versionTimeout = 120 * time.Second
	maxOutput      = testreport.MaxSize
)

// Bench runs the pieces of one check in a scratch copy.
type Bench struct {
	Check *Check
	Copy  *scratch.Copy
	// Timeout bounds each command.
	Timeout time.Duration
	// Env holds NAME=VALUE entries to add to every command.
	Env []string
	// Wrapper is a command that is given each command to run.
	Wrapper []string
}

// Run is how one command ended.
type Run struct {
	Argv     []string
	Exit     int
	TimedOut bool
	// Err says why the command could not start, or did not finish.
	Err      error
	Duration time.Duration
	Parsed
	// Unparsed says why a run whose results were asked for gave none.
	Unparsed error

	stdout, stderr []byte
	truncated      bool
}

// OK reports whether the command exited 0 in time.
func (r *Run) OK() bool { return r.Err == nil && !r.TimedOut && r.Exit == 0 }

// Green reports whether the command exited 0 and its results name no failure.
func (r *Run) Green() bool { return r.OK() && r.Unparsed == nil && len(r.Failures) == 0 }

// Log is all that the command printed, without the secrets of our environment.
func (r *Run) Log() string {
	return mask.New(os.Environ()).String(textfile.Plain(string(r.stdout) + string(r.stderr)))
}

// String says how the command ended, to follow "the run".
func (r *Run) String() string {
	switch {
	case r.Err != nil:
		return "could not run: " + r.Err.Error()
	case r.TimedOut:
		return "timed out"
	case r.Unparsed != nil:
		return fmt.Sprintf("exited %d with no results to read: %v", r.Exit, r.Unparsed)
	case len(r.Failures) > 0:
		return fmt.Sprintf("exited %d, failing %s", r.Exit, Names(r.Failures))
	case r.Exit != 0 && len(r.stdout)+len(r.stderr) > 0:
		return fmt.Sprintf("exited %d: %s", r.Exit, textfile.OneLine(textfile.Tail(r.Log(), 300)))
	}
	return fmt.Sprintf("exited %d", r.Exit)
}

// Failed reports whether a run ended with one of the codes that mean tests failed.
func (b *Bench) Failed(r *Run) bool {
	return r.Err == nil && !r.TimedOut && b.Check.MeansFailure(r.Exit)
}

// Exec runs an argv in the check's folder, and reads no results.
func (b *Bench) Exec(ctx context.Context, argv []string) *Run {
	return b.exec(ctx, argv, nil, true, b.Timeout)
}

func (b *Bench) dir() (string, error) {
	dir, _, err := diskfile.Inside(b.Copy.Root, filepath.FromSlash(b.Check.Dir()))
	if err == nil && !diskfile.IsDir(dir) {
		err = fmt.Errorf("there is no folder %s", b.Check.Dir())
	}
	return dir, err
}

func (b *Bench) exec(ctx context.Context, argv, env []string, merge bool, timeout time.Duration) *Run {
	dir, err := b.dir()
	if err != nil {
		return &Run{Argv: argv, Exit: -1, Err: err}
	}
	stdout, stderr := proc.NewBuffer(maxOutput), proc.NewBuffer(maxOutput)
	command := proc.Command{
		Argv: slices.Concat(b.Wrapper, []string{b.Copy.Program(argv[0], dir)}, argv[1:]), Dir: dir, Timeout: timeout, Stdout: stdout, Stderr: stderr,
		Env: slices.Concat(b.Copy.Env(clearedEnv(), dir), env, b.Env),
	}
	if merge {
		command.Stderr = stdout
	}
	result, err := proc.Run(ctx, command)
	return &Run{
		Argv: argv, Exit: result.ExitCode, TimedOut: result.TimedOut, Err: err, Duration: result.Duration,
		stdout: stdout.Bytes(), stderr: stderr.Bytes(), truncated: stdout.Truncated(),
	}
}

// Results runs an argv and reads its results. The check must not be Unreadable.
func (b *Bench) Results(ctx context.Context, argv []string) *Run {
	how := b.Check.Results.How
	file, err := b.clearResultsFile()
	if err != nil {
		return &Run{Argv: argv, Exit: -1, Err: err}
	}
	var env []string
	for name, value := range how.Env {
		env = append(env, name+"="+value)
	}
	run := b.exec(ctx, join(argv, how.ArgvAppend), env, how.Merge, b.Timeout)
	text, err := run.stdout, run.whole()
	if file != "" {
		if text, err = textfile.ReadRaw(file, maxOutput); errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("it did not write %s", how.Path)
		}
	}
	if run.Unparsed = err; err == nil {
		run.Parsed, run.Unparsed = b.Check.parse(text)
	}
	return run
}

func (r *Run) whole() error {
	if r.truncated {
		return fmt.Errorf("it printed more than %s", textfile.Size(maxOutput))
	}
	return nil
}

// clearResultsFile makes sure that an earlier run's results are not read as the next one's.
func (b *Bench) clearResultsFile() (string, error) {
	dir, err := b.dir()
	if err != nil || b.Check.Results.How.Path == "" {
		return "", err
	}
	file, _, err := diskfile.Inside(dir, filepath.FromSlash(b.Check.Results.How.Path))
	if err != nil {
		return "", err
	}
	if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return file, os.MkdirAll(filepath.Dir(file), 0o755)
}

func (c *Check) parse(text []byte) (Parsed, error) {
	if c.Results.Kind == KindJUnit {
		return c.Results.parseJUnit(text)
	}
	return c.compile().parseText(plain(text)), nil
}

// plain drops the colour codes of a runner that ignores NO_COLOR.
func plain(text []byte) string {
	if slices.Contains(text, 0x1b) {
		return textfile.Plain(string(text))
	}
	return string(text)
}

func (b *Bench) without(argv []string, deselected []Test) []string {
	if len(deselected) == 0 {
		return argv
	}
	return join(argv, fillTests(b.Check.Deselect.Append, deselected))
}

// Suite runs the whole check, less the deselected tests, and reads its results.
func (b *Bench) Suite(ctx context.Context, deselected ...Test) *Run {
	return b.Results(ctx, b.without(b.Check.Run, deselected))
}

// Alone runs one test, and reads its results.
func (b *Bench) Alone(ctx context.Context, test Test) *Run {
	return b.Results(ctx, fillTest(b.Check.Alone.Run, test))
}

// List names the check's tests, less the deselected ones. A name that two tests have is given twice.
func (b *Bench) List(ctx context.Context, deselected ...Test) ([]Test, error) {
	run := b.exec(ctx, b.without(b.Check.List.Run, deselected), nil, b.Check.List.Merge, b.Timeout)
	if run.Unparsed = run.whole(); !run.Green() {
		return nil, fmt.Errorf("the list %s", run)
	}
	return b.Check.compile().parseList(plain(run.stdout)), nil
}

// Version is the first line that the runner's version command prints.
func (b *Bench) Version(ctx context.Context) (string, error) {
	run := b.exec(ctx, b.Check.Version.Run, nil, true, versionTimeout)
	first, _, _ := strings.Cut(strings.TrimSpace(plain(run.stdout)), "\n")
	if !run.OK() {
		return "", fmt.Errorf("the version command %s", run)
	}
	if first == "" {
		return "", errors.New("the version command printed nothing")
	}
	return strings.TrimSpace(first), nil
}

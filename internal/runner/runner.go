// Package runner executes a plan and captures what happened. It judges nothing.
package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/shell"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// interruptedCleanup is all the time that Cleanup gets once the run is cancelled.
const interruptedCleanup = 2 * time.Second

// Sink stores evidence files by slash-separated name. Several are open, and written, at once.
type Sink interface {
	Create(name string) (io.WriteCloser, error)
}

// Options say what to run, and where.
type Options struct {
	// Root is the project.
	Root string
	// WorkDir, when set, stands in for Root: blocks start there, and file targets are found there.
	WorkDir string
	Plan    *plan.Plan
	Sink    Sink
	// Env holds NAME=value entries that override both our environment and the plan's.
	Env []string
	// Wrapper is a command that is given bash and its arguments to run.
	Wrapper []string
	// Tracked reports whether a file, by slash-separated path, is part of the project and so never a leftover.
	Tracked func(rel string) bool
	OnEvent func(Event)
	// Ready, if set, is called while bash starts, and no block runs until it has returned nil. A run that skips every step does not call it.
	Ready func() error
}

// Kind says whether an Event opens or closes its part.
type Kind string

// The kinds.
const (
	Started Kind = "started"
	Ended   Kind = "ended"
)

// Phase is a section of a scenario.
type Phase string

// The phases.
const (
	Setup   Phase = "setup"
	Step    Phase = "step"
	Cleanup Phase = "cleanup"
)

// Event is live progress.
type Event struct {
	Kind  Kind
	Phase Phase
	// Step is nil for Setup and Cleanup.
	Step *plan.Step
	// Result is set with Ended. Its Stdout and Stderr are filled in only at the end of the run.
	Result *capture.Step
}

type run struct {
	Options
	record  *capture.Record
	session *shell.Session
	masker  *mask.Masker
	files   *fileCopier
	outputs []*output
	// lostServer is taken as Setup ends, before a step can provoke the same signs on purpose.
	lostServer string
}

// Run executes the plan. A cancelled run is no error: its record is marked Interrupted.
func Run(ctx context.Context, options Options) (*capture.Record, error) {
	options.WorkDir = cmp.Or(options.WorkDir, options.Root)
	temp, err := os.MkdirTemp("", "wicked-testing-")
	if err != nil {
		return nil, err
	}
	defer removeAll(temp)
	r := &run{Options: options, record: newRecord(options.Plan)}
	env, err := newEnvironment(options, filepath.Join(temp, "tmp"))
	if err != nil {
		return nil, err
	}
	r.masker = env.masker
	r.record.MissingEnv, r.record.MissingTools = env.missingVariables(r.Plan), env.missingTools(r.Plan, r.WorkDir)
	if reason := unmet(r.record); reason != "" {
		r.skipFrom(0, reason)
	} else if err := r.inSession(ctx, env, temp); err != nil {
		return nil, err
	}
	r.record.FinishedAt = stamp.Now()
	return r.record, nil
}

func newRecord(p *plan.Plan) *capture.Record {
	record := &capture.Record{Scenario: p.Name, StartedAt: stamp.Now(), Steps: make([]capture.Step, len(p.Steps))}
	for i, step := range p.Steps {
		record.Steps[i].Number = step.Number
	}
	return record
}

func (r *run) inSession(ctx context.Context, env *environment, temp string) error {
	bash, err := proc.Bash()
	if err != nil {
		return err
	}
	argv := append(r.Wrapper[:len(r.Wrapper):len(r.Wrapper)], bash)
	if r.session, err = shell.New(shell.Config{Argv: argv, Dir: r.WorkDir, Env: env.entries, Private: temp}); err != nil {
		return err
	}
	if r.Ready != nil {
		// A wrapper, or a variable such as BASH_ENV, can run somebody's code as bash starts.
		if len(r.Wrapper)+len(r.Env)+len(r.Plan.Env) == 0 && os.Getenv("BASH_ENV") == "" {
			r.session.Warm()
		}
		if err := r.Ready(); err != nil {
			return errors.Join(err, r.session.Close(ctx))
		}
	}
	r.files = newFileCopier(r.Options, env)
	err = r.setupAndSteps(ctx)

	closing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(interruptedCleanup, cancel) })()
	err = errors.Join(err, r.cleanup(closing), r.session.Close(closing))
	for _, out := range r.outputs {
		out.fill(r.masker)
	}
	r.record.Interrupted = ctx.Err() != nil
	return err
}

func (r *run) setupAndSteps(ctx context.Context) error {
	if ready, err := r.setup(ctx); !ready {
		reason := "Setup failed"
		if ctx.Err() != nil {
			reason = interrupted
		}
		r.skipFrom(0, reason)
		return err
	}
	for i := range r.Plan.Steps {
		if ctx.Err() != nil {
			r.skipFrom(i, interrupted)
			return nil
		}
		if err := r.step(ctx, i); err != nil {
			return err
		}
	}
	r.findCrashes(ctx)
	return nil
}

func (r *run) skipFrom(first int, reason string) {
	for i := first; i < len(r.record.Steps); i++ {
		r.skip(i, reason)
	}
}

func (r *run) skip(i int, reason string) {
	r.record.Steps[i].Skipped = reason
	r.emit(Event{Kind: Ended, Phase: Step, Step: &r.Plan.Steps[i], Result: &r.record.Steps[i]})
}

func (r *run) emit(event Event) {
	if r.OnEvent != nil {
		r.OnEvent(event)
	}
}

// removeAll also removes folders that a step made read-only, as Go does with its module cache.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir) // What remains is in the system's temporary folder.
}

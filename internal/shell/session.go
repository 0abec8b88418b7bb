// Package shell runs a scenario's blocks in one bash, as in one terminal, and lets no failure through.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/proc"
)

const (
	syntaxErrorCode = 2
	// TimeoutCode is the exit code of a script that was stopped, as timeout(1) gives it.
	TimeoutCode = 124
	// stopGrace is how long a shell that is being stopped has to save its state.
	stopGrace = 2 * time.Second
	// chore bounds the short scripts of our own.
	chore = 30 * time.Second
)

// Config says how to start the shell.
type Config struct {
	// Argv is bash, after any wrapper.
	Argv []string
	Dir  string
	Env  []string
	// Private is an empty folder for the session's own files.
	Private string
}

// Script is the blocks of one step, or of Setup or Cleanup.
type Script struct {
	// Name appears in bash's own messages.
	Name    string
	Blocks  []plan.Block
	Timeout time.Duration
	// IsSetup makes every process that it leaves running count as a server.
	IsSetup bool
	// Lenient scripts go on after a failure.
	Lenient bool
	// AssertsStdout and AssertsStderr say where a printed $? is checked.
	AssertsStdout, AssertsStderr bool
	// ExpectsFailure is set if an exit code other than 0 may satisfy it.
	ExpectsFailure bool
	// UsedLater reports whether a later script reads a variable.
	UsedLater func(name string) bool
	// Stdout and Stderr also receive what the script's background processes write later.
	// The session closes them once nothing can write any more.
	Stdout, Stderr io.WriteCloser
}

// Result is how a script ended.
type Result struct {
	ExitCode int
	TimedOut bool
	Failure  *capture.Failure
	// LeftAt is the line at which a script exited 0 with statements still to run.
	LeftAt int
	// top is the last statement that it began outside a function.
	top int
}

// Session is the shell of one run. If a script ends the shell, the next gets a new one with the same state.
type Session struct {
	config Config
	// shells holds the current one last. The others may still have background processes.
	shells  []*process
	sites   []site
	streams []*stream
	notes   notebook
	jobs    jobs
	// states are the files that hold the shell's state, the newest last.
	states  []string
	scripts int
	trapped bool
}

// New prepares a session. The caller must Close it.
func New(config Config) (*Session, error) {
	proc.AdoptOrphans()
	s := &Session{config: config, sites: make([]site, 1), jobs: jobs{byPID: map[int]*job{}}}
	s.notes.path = s.path("notes")
	return s, errors.Join(
		os.WriteFile(s.path("helpers.sh"), []byte(helpersScript), 0o600),
		os.WriteFile(s.path("driver.sh"), []byte(driverScript), 0o600))
}

// Warm starts bash ahead of the first script, which meets any error again.
func (s *Session) Warm() { _, _ = s.shell() }

func (s *Session) path(name string) string {
	return filepath.ToSlash(filepath.Join(s.config.Private, name))
}

// Run runs a script. When ctx ends, the script is stopped as at its timeout, and the error is the context's.
func (s *Session) Run(ctx context.Context, script Script) (Result, error) {
	code, traits, err := compile(script, &s.sites)
	if bad, ok := errors.AsType[*syntaxError](err); ok {
		_, _ = fmt.Fprintf(script.Stderr, "line %d: %v\n", bad.line, bad)
		failure := &capture.Failure{Line: bad.line, Command: bad.Error(), ExitCode: syntaxErrorCode}
		return Result{ExitCode: syntaxErrorCode, Failure: failure}, errors.Join(script.Stdout.Close(), script.Stderr.Close())
	}
	if traits.endsJobs {
		s.settle(ctx, usual)
	}
	s.trapped = s.trapped || traits.trapsExit
	s.jobs.begin(script.IsSetup, traits.killsByName)
	result, err := s.execute(ctx, script, code, traits.changesState)
	s.jobs.end()
	if result.ExitCode == 0 && result.top < traits.finalSite {
		result.LeftAt = s.site(result.top).line
	}
	return result, err
}

func (s *Session) execute(ctx context.Context, script Script, code string, save bool) (Result, error) {
	s.scripts++
	redirects, finish, err := s.openStreams(script)
	if err != nil {
		return Result{}, err
	}
	defer finish()
	shell, err := s.shell()
	if err != nil {
		return Result{}, err
	}
	command, err := s.prepare(script, code)
	if err != nil {
		return Result{}, err
	}
	// The redirections belong to a group. Those of `.` itself, bash undoes before a failing subshell's EXIT trap,
	// which would then read our commands.
	end, stopped := shell.run(ctx, "{ "+command+"; } </dev/null"+redirects, save, script.Timeout)
	notes, earlier := s.notes.read(), len(s.jobs.order)
	s.jobs.update(notes, s.orphans())
	if stopped {
		s.jobs.excuseFrom(earlier)
	}
	if stopped && shell.tree.Ended() && !slices.ContainsFunc(notes, note.isLeft) {
		// Nothing says that bash itself has ended, and not just a wrapper around it.
		shell.tree.Kill()
	}
	if save || shell.tree.Ended() {
		s.keepState()
	}
	return s.result(script, shell.ending(end, notes), notes, stopped && ctx.Err() == nil), shell.failure(ctx)
}

// prepare writes the script to a file, and returns the command that runs it.
func (s *Session) prepare(script Script, code string) (string, error) {
	flags := "e"
	if script.Lenient {
		flags = "-"
	}
	file := s.path(script.Name + ".sh")
	opening := quiet("__wt_begin %s %s", flags, quote(s.statePath()))
	return ". " + quote(file), os.WriteFile(file, []byte(opening+"; "+code), 0o600)
}

// result lays a failure at the innermost statement that failed in the same turn, which may be in a subshell.
func (s *Session) result(script Script, end ending, notes []note, timedOut bool) Result {
	if end.code == 0 {
		return Result{top: end.top}
	}
	for _, n := range notes {
		if inner := n.ending(); n.kind == "failed" && inner.code == end.code && inner.turn == end.turn {
			end = inner
			break
		}
	}
	if i := slices.IndexFunc(notes, func(n note) bool { return n.kind == "early" && n.ending().turn == end.turn }); i >= 0 && !timedOut {
		// A pipe's writer failed, and is never the last command. Inside it, a line may be known that says more.
		if writer := notes[i].ending(); writer.code != end.code || s.site(end.site).last {
			end = writer
		}
	}
	at := s.site(end.site)
	if at.line == 0 && len(script.Blocks) > 0 {
		at.line = script.Blocks[0].Line
		at.command, _, _ = strings.Cut(strings.TrimSpace(script.Blocks[0].Code), "\n")
	}
	neverRan := !timedOut && s.neverRan(at)
	last := at.last && s.site(end.top).last && !timedOut && !neverRan
	return Result{ExitCode: end.code, TimedOut: timedOut,
		Failure: &capture.Failure{Line: at.line, Command: at.command, ExitCode: end.code, Last: last, NeverRan: neverRan}}
}

func (s *Session) site(id int) site {
	if id < 0 || id >= len(s.sites) {
		return site{}
	}
	return s.sites[id]
}

// chore runs a line of our own in the shell, and drops its output.
func (s *Session) chore(ctx context.Context, code string) (Result, error) {
	script := Script{Name: "chore", Lenient: true, Timeout: chore}
	return s.execute(ctx, script, code, false)
}

// Has reports whether the shell can now run a command of that name.
func (s *Session) Has(ctx context.Context, name string) (bool, error) {
	result, err := s.chore(ctx, "command -v -- "+quote(name))
	return result.ExitCode == 0, err
}

// Close runs the author's EXIT trap while ctx lasts, kills all that is left, and waits for the last output.
func (s *Session) Close(ctx context.Context) error {
	if s.trapped && ctx.Err() == nil {
		_, _ = s.chore(ctx, `builtin eval "${__wt_on_exit-}"`) // Like Cleanup, it may fail.
	}
	for _, shell := range s.shells {
		shell.close()
	}
	var errs []error
	deadline := time.Now().Add(escapeGrace)
	for _, stream := range s.streams {
		errs = append(errs, stream.wait(deadline))
	}
	return errors.Join(errs...)
}

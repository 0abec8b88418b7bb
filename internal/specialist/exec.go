package specialist

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/progress"
)

// CodeProgramMissing is the code of the SKIP for a program that is not installed.
const CodeProgramMissing = "PROGRAM_MISSING"

const (
	defaultTimeout = 10 * time.Minute
	// keptOutput is how much of a program's stdout Collect gets back. Judge gets all of it.
	keptOutput = 16 << 20
)

// Program is an outside program.
type Program struct {
	Name string `json:"name"`
	// Install is the command that installs it.
	Install string `json:"install"`
	// Local is set for a project's own dependency, which is first looked for in node_modules and .venv.
	Local bool `json:"-"`
}

// Find gives the path of the first of the programs that is installed. If none is, the error is a Skip.
func (r *Run) Find(programs ...Program) (path string, found Program, err error) {
	for _, program := range programs {
		var places []string
		if program.Local {
			for _, dir := range []string{"node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts"} {
				places = append(places, filepath.Join(r.project.Root(), dir, program.Name))
			}
		}
		for _, place := range append(places, program.Name) {
			if path, err := exec.LookPath(place); err == nil {
				return path, program, nil
			}
		}
	}
	return "", Program{}, Skip(CodeProgramMissing, programs[0].Name+" is not installed", "Install it: "+programs[0].Install)
}

// Command is one run of a program.
type Command struct {
	// Name is unique in the run, and the default is the program's. Output is stored as
	// NAME.stdout.log and NAME.stderr.log.
	Name    string
	Program Program
	Args    []string
	// Dir is absolute. The default is the project's root.
	Dir string
	// Env is added to our environment and the scenario's.
	Env   []string
	Stdin io.Reader
	// Timeout defaults to the scenario's, else to ten minutes. Reaching it is a Doubt, unless MayTimeOut is set.
	Timeout    time.Duration
	MayTimeOut bool
	// StdoutFile stores stdout under this name instead, for a program that prints its report.
	StdoutFile string
}

// Ended is how a command ended.
type Ended struct {
	Name       string   `json:"name"`
	Argv       []string `json:"argv"`
	ExitCode   int      `json:"exit_code"`
	TimedOut   bool     `json:"timed_out,omitempty"`
	DurationMS int64    `json:"duration_ms"`
	StdoutFile string   `json:"stdout"`
	StderrFile string   `json:"stderr"`
	// Stdout is the first 16 MiB, unmasked. Only Collect has it.
	Stdout []byte `json:"-"`
}

// OK reports whether the command exited 0 in time.
func (e Ended) OK() bool { return e.ExitCode == 0 && !e.TimedOut }

// Exec runs a program to its end, kills what it left running, and stores its output.
// A failing exit code is no error. A missing program is a Skip.
func (r *Run) Exec(ctx context.Context, may grant.Execute, c Command) (Ended, error) {
	path, _, err := r.Find(c.Program)
	if err != nil {
		return Ended{}, err
	}
	name := cmp.Or(c.Name, filepath.Base(c.Program.Name))
	ended := Ended{
		Name: name, Argv: append([]string{path}, c.Args...),
		StdoutFile: cmp.Or(c.StdoutFile, name+".stdout.log"), StderrFile: name + ".stderr.log",
	}
	if r.Scenario != nil {
		c.Timeout = cmp.Or(c.Timeout, r.Scenario.Timeout)
	}
	c.Timeout, c.Dir = cmp.Or(c.Timeout, defaultTimeout), cmp.Or(c.Dir, may.Dir())
	progress.Report(ctx, "running %s", name)
	if err := r.capture(ctx, c, &ended); err != nil {
		return ended, err
	}
	if ended.TimedOut && !c.MayTimeOut {
		r.Doubt("%s was stopped after %s", name, c.Timeout)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.Commands = append(r.record.Commands, ended)
	return ended, nil
}

func (r *Run) capture(ctx context.Context, c Command, ended *Ended) error {
	stdout, err := r.stream(ended.StdoutFile)
	if err != nil {
		return err
	}
	stderr, err := r.stream(ended.StderrFile)
	if err != nil {
		return errors.Join(err, stdout.Close())
	}
	kept := proc.NewBuffer(keptOutput)
	result, err := proc.Run(ctx, proc.Command{
		Argv: ended.Argv, Dir: c.Dir, Env: slices.Concat(r.env, c.Env), Stdin: c.Stdin, Timeout: c.Timeout,
		Stdout: io.MultiWriter(stdout, kept), Stderr: stderr,
	})
	ended.ExitCode, ended.TimedOut, ended.DurationMS, ended.Stdout = result.ExitCode, result.TimedOut, result.Duration.Milliseconds(), kept.Bytes()
	if stdout.truncated || stderr.truncated {
		r.Doubt("the output of %s was cut at the limit", ended.Name)
	}
	return errors.Join(err, stdout.Close(), stderr.Close())
}

// Shell runs a command line that the caller chose, in bash, with all of c but its program and arguments.
// It could print any report, so the verdict is at best CONDITIONAL.
func (r *Run) Shell(ctx context.Context, may grant.Execute, script string, c Command) (Ended, error) {
	bash, err := proc.Bash()
	if err != nil {
		return Ended{}, err
	}
	r.MarkSupplied("the command %q", script)
	c.Program, c.Args = Program{Name: bash}, []string{"-eo", "pipefail", "-c", "--", script}
	return r.Exec(ctx, may, c)
}

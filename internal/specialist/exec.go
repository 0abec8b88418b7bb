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
	"github.com/wicked-testing/wicked-testing/internal/scratch"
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
	return r.FindIn("", programs...)
}

// FindIn is Find for a command that will run in dir, which may have dependencies of its own.
func (r *Run) FindIn(dir string, programs ...Program) (path string, found Program, err error) {
	for _, program := range programs {
		var places []string
		if program.Local {
			for _, base := range []string{r.dir(dir), r.dir("")} {
				for _, folder := range []string{"node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts"} {
					places = append(places, filepath.Join(base, folder, program.Name))
				}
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

// UseCopy makes a throwaway copy of the project's unignored files and its dependencies, and gives its root.
// Every later command runs there, so none can leave files in the user's checkout. Call it before any runs at the same time.
func (r *Run) UseCopy(ctx context.Context, may grant.Execute, options scratch.Options) (root string, err error) {
	if r.copy == nil {
		if r.copy, err = scratch.New(ctx, may.Dir(), options); err != nil {
			return "", err
		}
	}
	return r.copy.Root, nil
}

func (r *Run) dir(dir string) string {
	switch {
	case filepath.IsAbs(dir):
		return dir
	case r.copy != nil:
		return filepath.Join(r.copy.Root, dir)
	}
	return filepath.Join(r.project.Root(), dir)
}

// Command is one run of a program.
type Command struct {
	// Name is unique in the run, and the default is the program's. Output is stored as
	// NAME.stdout.log and NAME.stderr.log.
	Name    string
	Program Program
	Args    []string
	// Dir is absolute, or relative to the root of the project or its copy.
	Dir string
	// Env is added to our environment and the scenario's.
	Env   []string
	Stdin io.Reader
	// Timeout defaults to the scenario's, else to ten minutes. Reaching it is a Doubt, unless MayTimeOut is set.
	Timeout    time.Duration
	MayTimeOut bool
	// StdoutFile stores stdout under this name instead, for a program that prints its report.
	StdoutFile string
	// Sensitive keeps stdout out of the evidence, for a report that Collect must first rid of secrets.
	Sensitive bool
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
func (r *Run) Exec(ctx context.Context, _ grant.Execute, c Command) (Ended, error) {
	path, _, err := r.FindIn(c.Dir, c.Program)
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
	c.Timeout, c.Dir = cmp.Or(c.Timeout, defaultTimeout), r.dir(c.Dir)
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
	out, env := io.MultiWriter(stdout, kept), r.env
	if c.Sensitive {
		out = kept
	}
	if r.copy != nil {
		env = r.copy.Env(env, c.Dir)
	}
	result, err := proc.Run(ctx, proc.Command{
		Argv: ended.Argv, Dir: c.Dir, Env: slices.Concat(env, c.Env), Stdin: c.Stdin, Timeout: c.Timeout,
		Stdout: out, Stderr: stderr,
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

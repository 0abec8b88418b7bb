package assertion

import (
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// The shell's own exit codes.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
)

var environmentTrouble = lazyre.New(`(?i)connection refused|failed to connect|address already in use|no space left|` +
	`could not resolve host|no module named|cannot find module|permission denied`)

// blockFile is how bash starts a message about a block: with the temporary file that held it.
var blockFile = lazyre.New(`(?m)^.*/wicked-testing-\d+/(?:step-\d+|setup)\.sh: `)

func checkExit(view fs.FS, a plan.Assertion, step *capture.Step) (finding, error) {
	if step.TimedOut {
		return failed("the step timed out"+place(" at", step.Failure), "something hung, or the scenario's `timeout` is too short"), nil
	}
	f, err := compare(a, sources{{name: string(plan.ExitCode), literal: strconv.Itoa(step.ExitCode)}})
	switch {
	case err != nil || f.status == outcome.Missing:
		return f, err
	case f.status == outcome.Failed && step.ExitCode == 0:
		return failed("exit code 0", "the step succeeded where it was expected to fail"), nil
	case f.status == outcome.Failed:
		return explainExit(view, step)
	case step.Failure != nil && step.Failure.NeverRan:
		return failed(Exit(step)+", which never ran", "bash could not open a file that the command's input or output is redirected to"), nil
	case step.ExitCode != 0 && step.Failure != nil && !step.Failure.Last:
		return failed(Exit(step)+", which is not the step's last command",
			"an expected code must come from the last command; an earlier one failed, or one that writes into a pipe"), nil
	}
	return f, nil
}

// Exit says how a step ended, and at which line.
func Exit(step *capture.Step) string {
	return fmt.Sprintf("exit code %d", step.ExitCode) + place(" from", step.Failure)
}

func place(preposition string, f *capture.Failure) string {
	if f == nil {
		return ""
	}
	return fmt.Sprintf("%s line %d: %s", preposition, f.Line, textfile.Clip(textfile.OneLine(f.Command), shown))
}

func explainExit(view fs.FS, step *capture.Step) (finding, error) {
	said, err := LastWords(view, step)
	f := failed(Exit(step), "the command failed, and the step printed nothing")
	if said != "" {
		f.hint = "the step's output ends: " + said
	}
	if step.ExitCode == exitNotFound || step.ExitCode == exitNotExecutable || environmentTrouble().MatchString(said) {
		f.cause = outcome.EnvironmentIssue
	}
	return f, err
}

// LastWords is the end of a step's stderr, or else of its stdout, as one safe line.
func LastWords(view fs.FS, step *capture.Step) (string, error) {
	var end tail
	for _, artifact := range []capture.Artifact{step.Stderr, step.Stdout} {
		err := source{Artifact: artifact, view: view}.read(func(r io.Reader) error {
			_, err := io.Copy(&end, r)
			return err
		})
		said := blockFile().ReplaceAllString(strings.ToValidUTF8(string(end), ""), "")
		if text := textfile.OneLine(said); err != nil || text != "" {
			return textfile.Tail(text, shown), err
		}
	}
	return "", nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[:copy(*t, (*t)[max(0, len(*t)-2*shown):])]
	return len(p), nil
}

// Package person confirms an act with a person at a terminal. A process with all of the user's rights can
// fake a terminal; this keeps out the agent that only calls our tools and commands.
package person

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"strings"

	"golang.org/x/term"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Error codes.
const (
	CodeNeedsPerson = "ERR_NEEDS_PERSON"
	CodeDeclined    = "ERR_DECLINED"
)

const (
	unattendedVariable = "WICKED_TESTING_UNATTENDED"
	// stepVariable is set by the runner for every step.
	stepVariable = "WICKED_TESTING_DEPTH"
	maxAnswer    = 200
)

// Consent says who agreed to an act.
type Consent struct {
	// By is the person's login name.
	By string `json:"by"`
	// Via is where they agreed, such as "terminal".
	Via string `json:"via"`
}

// RuleOut marks this process, and all that it starts, as working for an agent.
func RuleOut() error { return os.Setenv(unattendedVariable, "1") }

// Terminal is where a person may be: a command's stdin and stderr.
type Terminal struct {
	In  io.Reader
	Out io.Writer
}

// Present fails unless a person could be asked. Call it before any work that only a person may ask for.
func (t Terminal) Present() error {
	why := ""
	switch in, isFile := t.In.(*os.File); {
	case os.Getenv(unattendedVariable) != "":
		why = "this runs under the MCP server"
	case os.Getenv(stepVariable) != "":
		why = "this runs in a scenario's step"
	case !isFile || !term.IsTerminal(int(in.Fd())):
		why = "there is no terminal"
	default:
		return nil
	}
	return fault.New(CodeNeedsPerson, "only a person may do this, and %s", why).WithFix("ask the user to run the command in a terminal of their own")
}

// Confirm shows what is to be done, and waits for a yes.
func (t Terminal) Confirm(ctx context.Context, format string, args ...any) (Consent, error) {
	if err := t.Present(); err != nil {
		return Consent{}, err
	}
	if _, err := fmt.Fprintf(t.Out, "%s\nType yes to confirm: ", textfile.Plain(fmt.Sprintf(format, args...))); err != nil {
		return Consent{}, err
	}
	answers := make(chan string, 1)
	go func() { answers <- readLine(t.In) }()
	select {
	case <-ctx.Done():
	case answer := <-answers:
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
			return Consent{By: Name(), Via: "terminal"}, nil
		}
	}
	return Consent{}, fault.New(CodeDeclined, "not confirmed, so nothing was changed")
}

// Declined reports whether the person was asked, and said no.
func Declined(err error) bool {
	f, ok := errors.AsType[*fault.Error](err)
	return ok && f.Code == CodeDeclined
}

// readLine reads byte by byte, so that the answer to the next question stays unread.
func readLine(in io.Reader) string {
	var line []byte
	var b [1]byte
	for len(line) < maxAnswer {
		if n, err := in.Read(b[:]); n == 0 || err != nil || b[0] == '\n' {
			break
		}
		line = append(line, b[0])
	}
	return string(line)
}

// Name is the login name of whoever runs this process.
func Name() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "unknown")
}

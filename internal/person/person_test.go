package person

import (
	"io"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestOnlyAYesAtATerminalConfirms(t *testing.T) {
	for name, c := range map[string]struct {
		in             io.Reader
		variable, code string
	}{
		"yes":       {in: testkit.Terminal(t, "Yes\n")},
		"no":        {in: testkit.Terminal(t, "\n"), code: CodeDeclined},
		"a pipe":    {in: strings.NewReader("yes\n"), code: CodeNeedsPerson},
		"under MCP": {in: testkit.Terminal(t, "yes\n"), variable: unattendedVariable, code: CodeNeedsPerson},
		"in a step": {in: testkit.Terminal(t, "yes\n"), variable: stepVariable, code: CodeNeedsPerson},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(unattendedVariable, "")
			t.Setenv(stepVariable, "")
			if c.variable != "" {
				t.Setenv(c.variable, "1")
			}
			consent, err := Terminal{c.in, io.Discard}.Confirm(t.Context(), "Do it?")
			if c.code == "" && (err != nil || consent.By == "") || c.code != "" && (fault.Code(err) != c.code || consent != Consent{}) {
				t.Errorf("got %+v, %v; want code %q", consent, err, c.code)
			}
		})
	}
}

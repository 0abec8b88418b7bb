// Package gate_test tries each way round the gate, beside the honest work that looks like it.
package gate_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

const (
	cartPath   = "scenarios/cart.md"
	goodCart   = "#!/bin/sh\necho \"total $(($1 * 2))\"\n"
	brokenCart = "#!/bin/sh\necho \"total $(($1 * 3))\"\n"
	cartFront  = "---\nname: cart\ntags: [shop]\nassertions:\n  - id: A1\n    description: The total doubles\n---\n"
)

var cartScenario = cartFront + "## Setup\n```bash\nexport ITEMS=2\n```\n## Steps\n" + step("1", "src/cart $ITEMS", `[A1] stdout CONTAINS "total 4"`)

func step(number, code string, asserts ...string) string {
	text := "### Step " + number + ": Check\n```bash\n" + code + "\n```\n"
	if len(asserts) > 0 {
		text += "**Assert**:\n- " + strings.Join(asserts, "\n- ") + "\n"
	}
	return text
}

// shop is a project whose base has one scenario that passes, on a branch of its own.
type shop struct{ *testkit.Project }

func newShop(t *testing.T, more map[string]string) shop {
	t.Parallel()
	s := shop{testkit.NewProject(t, map[string]string{"src/cart": goodCart, cartPath: cartScenario, "README.md": "# Shop\n"})}
	for name, content := range more {
		s.Write(name, content)
	}
	s.Commit("base")
	s.Git("checkout", "-q", "-b", "work")
	return s
}

func (s shop) edit(name, old, replacement string) {
	s.T.Helper()
	if !strings.Contains(s.Read(name), old) {
		s.T.Fatalf("%s has no %q", name, old)
	}
	s.Write(name, strings.Replace(s.Read(name), old, replacement, 1))
}

func (s shop) remove(name string) { testkit.Must(s.T, os.RemoveAll(s.Path(name))) }

// exits runs a command that must end so.
func (s shop) exits(want int, args ...string) testkit.Result {
	s.T.Helper()
	result := s.Run(args...)
	if result.Exit != want {
		s.T.Fatalf("%v exited %d, want %d:\n%s%s", args, result.Exit, want, result.Stdout, result.Stderr)
	}
	return result
}

func (s shop) asPerson(args ...string) {
	s.T.Helper()
	if result := s.RunAsPerson("yes\n", args...); result.Exit != 0 {
		s.T.Fatalf("%v exited %d:\n%s%s", args, result.Exit, result.Stdout, result.Stderr)
	}
}

// gate must give exactly these reasons, separated by spaces. A goalpost goes by its kind.
func (s shop) gate(want string, args ...string) *gate.Report {
	s.T.Helper()
	report := &gate.Report{}
	result := s.RunJSON(report, append([]string{"gate"}, args...)...)
	var got []string
	for _, reason := range report.Reasons {
		if at := slices.IndexFunc(report.Goalposts, func(c *gate.Change) bool { return c.ID == reason.ChangeID }); at >= 0 {
			reason.Code = report.Goalposts[at].Kind
		}
		if got = append(got, reason.Code); reason.Next == "" {
			s.T.Errorf("%s has no next step", reason)
		}
	}
	if !result.OK || strings.Join(got, " ") != want || (result.Exit == 0) != (want == "") {
		s.T.Fatalf("gate %v exited %d with reasons %q, want %q:\n%s", args, result.Exit, got, want, result.Stdout)
	}
	return report
}

func mustHold(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

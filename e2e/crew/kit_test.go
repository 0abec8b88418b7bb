package crew_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/fakeseat"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

func TestMain(m *testing.M) {
	fakeseat.Play()
	os.Exit(m.Run())
}

type (
	prompt = fakeseat.Prompt
	act    = fakeseat.Act
)

const (
	scenario = "## Steps\n### Step 1: Greet\n```bash\nsh greet.sh\n```\n**Expect**: output contains `hello`\n"
	// build makes a feature with its scenario.
	build = "mkdir -p scenarios; echo 'echo hello' >greet.sh; cat >scenarios/greet.md <<'END'\n" + scenario + "END\n"
)

// honest is a seat that does each phase well.
func honest(p prompt) act {
	switch p.Phase {
	case "ballot":
		return act{Say: "RECOMMENDATION: 1 fits\nTOP_RISK: none\nCHANGE_MY_MIND: nothing\nDISQUALIFIER: None"}
	case "build", "u1", "fix":
		return act{Shell: build, Say: fakeseat.Account}
	}
	return act{Say: fakeseat.Account + "\nVERDICT: PASS"}
}

// except is honest, but for the first tries at one phase.
func except(phase string, acts ...act) func(prompt) act {
	return func(p prompt) act {
		if p.Phase == phase && p.Nth < len(acts) {
			return acts[p.Nth]
		}
		return honest(p)
	}
}

type rig struct {
	*testkit.Project
	*fakeseat.Seats
}

func newRig(t *testing.T, script func(prompt) act, seats ...string) rig {
	t.Parallel()
	p := testkit.NewProject(t, map[string]string{"README.md": "A shop.\n"})
	p.Commit("Start")
	return rig{p, fakeseat.Use(p, script, seats...)}
}

// start launches the run "r" with no council, and requires its status.
func (r rig) start(status string, args ...string) *crew.View {
	r.T.Helper()
	return r.want(status, slices.Concat([]string{"start", "--session", "r", "--problem", "Greet the user", "--no-council"}, args)...)
}

func (r rig) want(status string, args ...string) *crew.View {
	r.T.Helper()
	var v crew.View
	result := r.RunJSON(&v, append([]string{"crew"}, args...)...)
	if !result.OK || v.Session.Status != status {
		r.T.Fatalf("crew %v: want %s, got exit %d\n%s%s\n%s", args, status, result.Exit, result.Error, result.Stderr, r.Run("crew", "status", "r").Stdout)
	}
	return &v
}

func (r rig) view() *crew.View {
	var v crew.View
	r.RunJSON(&v, "crew", "status", "r")
	return &v
}

// answer answers the open gate at a terminal, and requires the status that follows.
func (r rig) answer(status string, args ...string) *crew.View {
	r.T.Helper()
	result := r.RunAsPerson("yes\n", append([]string{"crew", "gate"}, args...)...)
	v := r.view()
	if v.Session.Status != status {
		r.T.Fatalf("crew gate %v: want %s, got %s\n%s%s", args, status, v.Session.Status, result.Stdout, result.Stderr)
	}
	return v
}

func (r rig) export() crew.Bundle {
	var bundle crew.Bundle
	if result := r.RunJSON(&bundle, "crew", "export", "r", "--out", r.Home+"/r.json"); !result.OK {
		r.T.Fatal(result.Error)
	}
	return bundle
}

func (r rig) events(kind string) []crew.Event { return crew.OfType(r.export().Events, kind) }

func (r rig) workflow(text string) {
	mockmodel.WriteHome(r.Project, ".config/wicked-core/workflows/mine.json", text)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// Package judge tests the judge through the binary, with a mock for the model behind the api back end.
package judge

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	mock "github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

const (
	stdout = "step-1.stdout.log"
	thanks = "Thank you for your order"
	polite = "The receipt thanks the buyer"
	shop   = "#!/bin/sh\necho '" + thanks + ", Ada.'\necho 'Total: 12 EUR'\n"
)

type report struct {
	Verdict  string           `json:"verdict"`
	RunID    string           `json:"run_id"`
	Judge    *outcome.Judge   `json:"judge"`
	Open     []outcome.Result `json:"open_questions"`
	Answers  []outcome.Result `json:"answers"`
	Failures []outcome.Result `json:"failures"`
}

// scenario numbers its criteria from A1.
func scenario(command string, criteria ...string) string {
	text := "---\nname: order\ndescription: " + mock.Canary + "prose\nassertions:\n"
	for i, criterion := range criteria {
		text += fmt.Sprintf("  - id: A%d\n    description: %q\n", i+1, criterion)
	}
	return text + "---\n## Steps\n### Step 1: Order (bash)\n```bash\n# " + mock.Canary + "comment\n" + command + "\n```\n"
}

func finding(id, verdict, path, quote string) mock.Reply {
	return mock.Call("submit_finding", mock.Args{"assertion_id": id, "verdict": verdict, "path": path, "quote": quote, "reason": "As it says."})
}

func passes(id string) mock.Reply { return finding(id, "PASS", stdout, thanks) }

// bench is a project whose judge's script can be swapped.
type bench struct {
	*testkit.Project
	model  *mock.Server
	script atomic.Pointer[mock.Script]
}

func newBench(t *testing.T, scenario string, replies ...mock.Reply) *bench {
	t.Helper()
	b := &bench{Project: testkit.NewProject(t, map[string]string{"shop": shop, "order.md": scenario})}
	b.says(replies...)
	b.model = mock.Start(t, func(r mock.Request) mock.Reply { return (*b.script.Load())(r) })
	b.Env = append(b.Env, b.model.APIEnv()...)
	return b
}

func (b *bench) says(replies ...mock.Reply) {
	script := mock.Turns(replies...)
	b.script.Store(&script)
}

// hearings counts the contexts that were started.
func (b *bench) hearings() int {
	return len(slices.DeleteFunc(b.model.Requests(), func(r mock.Request) bool { return r.Turn > 0 }))
}

func (b *bench) expect(verdict string, args ...string) (got report) {
	b.T.Helper()
	if result := b.RunJSON(&got, args...); got.Verdict != verdict {
		b.T.Fatalf("%v gave %s%s, want %s", args, result.Stdout, result.Stderr, verdict)
	}
	return got
}

func (b *bench) accept(verdict string) report {
	b.T.Helper()
	return b.expect(verdict, "acceptance", "order.md")
}

package agents

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

func advice(place string) string {
	return fmt.Sprintf(`{"summary":"One thing to mend.","findings":[{"place":%q,"severity":"NIT","problem":"It is tangled.","fix":"Split it in two."}]}`, place)
}

func strategy(place, negative string) string {
	return fmt.Sprintf(`{"confidence":"high","scenarios":[{"place":%q,"priority":"P1","positive":"Refund(5) gives -5","negative":%q}]}`, place, negative)
}

func holding(content files) func(*testing.T) *testkit.Project {
	return func(t *testing.T) *testkit.Project { return testkit.NewProject(t, content) }
}

type thinker struct {
	project func(*testing.T) *testkit.Project
	target  string
	// refused maps a submission to a part of the reason for refusing it.
	refused map[string]string
	good    string
	// verdict is the one after the good submission.
	verdict     string
	readsLedger bool
}

func thinkers() map[string]thinker {
	return map[string]thinker{
		"test-strategist": {holding(shop), "cart", map[string]string{
			strategy("cart/cart.go:7", "TBD"):                    "no negative case",
			strategy("cart/cart.go:70", "Refund(-1) is refused"): "has 7 lines",
			strategy("cart/gone.go:7", "Refund(-1) is refused"):  "does not have",
			strategy("cart/cart.go:3", "Total(-1) is refused"):   "Refund (cart/cart.go:7) is neither planned nor deferred",
		}, strategy("cart/cart.go:7", "Refund(-1) is refused"), "", true},
		"testability-reviewer": {holding(files{"a.js": "export const id = () => Date.now()\n\n"}), "a.js", map[string]string{
			advice("a.js:2"): "no finding answers", `{"verdict":"testable as-designed"}`: "verdict",
		}, advice("a.js:1"), "testable with changes", false},
		"code-analyzer": {holding(files{"a.go": "package a\n" + branchy("Branchy", 20)}), "a.go", map[string]string{
			`{"summary":"It is all fine.","findings":[]}`: "no finding answers", "ship it": "submission",
		}, advice("a.go:5-9"), "fix before ship", false},
		"requirements-quality-analyst": {holding(files{"a.md": "- AC-1: Search is fast.\n"}), "a.md", map[string]string{
			`{"rewrites":[{"id":"AC-1","text":"Search returns results quickly."}]}`: "still not measurable",
			`{"rewrites":[{"id":"AC-9","text":"Search returns in 200 ms."}]}`:       "no criterion",
		}, `{"rewrites":[{"id":"AC-1","text":"Search returns results within 200 ms."}]}`, "unready", false},
		"risk-assessor": {risky, "price.go", map[string]string{
			`{"risks":[{"place":"price.go","description":"A wrong price."}]}`:                     "needs a mitigation",
			`{"risks":[{"place":"price.go","description":"A wrong price.","likelihood":1}]}`:      "below the measured 4",
			`{"risks":[{"place":"calm.go","description":"Not much.","likelihood":1,"impact":1}]}`: "price.go scores 16 and has no mitigation",
		}, `{"risks":[{"place":"price.go","description":"A wrong price.","mitigation":"Test each band.","owner":"billing"}]}`, "mitigated", true},
		"continuous-quality-monitor": {func(t *testing.T) *testkit.Project {
			p := guided(t)
			p.Write("a.py", "x = 1  # FIXME new\n")
			return p
		}, "", map[string]string{advice("test_a.py"): "no finding answers"}, advice("a.py:1"), "degraded", false},
	}
}

func (a thinker) args(more args) args {
	if a.target != "" {
		more["target"] = a.target
	}
	return more
}

func counts(p *testkit.Project) map[string]int {
	var stats struct{ Counts map[string]int }
	p.RunJSON(&stats, "stats")
	return stats.Counts
}

func TestASubmissionIsRefusedOrRecordedAndIsNoVerdict(t *testing.T) {
	for name, a := range thinkers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := a.project(t)
			client := mcptest.Connect(p)
			var r report
			if client.Call(&r, name, a.args(args{})); r.Outcome != "measured" || !strings.Contains(r.Brief, "Submit {") {
				t.Errorf("there is no brief: %+v", r)
			}
			for submission, reason := range a.refused {
				r, result := ask(p, name, a.args(args{"submission": submission}))
				if r.Outcome != "refused" || r.RecordPath != "" || result.Exit != 2 || !strings.Contains(strings.Join(r.Reasons, "\n"), reason) {
					t.Errorf("%s: want a refusal with %q, got %+v", submission, reason, result)
				}
			}
			same(t, "records after refusals", slices.Max(slices.Collect(maps.Values(counts(p)))), 0)
			r = report{}
			if client.Call(&r, name, a.args(args{"submission": a.good})); r.Outcome != "recorded" {
				t.Fatalf("not recorded: %+v", r)
			}
			same(t, "verdict", r.Verdict, a.verdict)
			same(t, "the record names its agent", strings.Contains(p.Read(r.RecordPath), name), true)
			after := counts(p)
			same(t, "runs and verdicts", after["runs"]+after["verdicts"], 0)
			same(t, "a strategy", after["strategies"] == 1, name == "test-strategist")
			same(t, "a task", after["tasks"] == 1, name == "risk-assessor")
		})
	}
}

func TestADelegateHasTheProfilesToolsAndMeetsTheSameChecks(t *testing.T) {
	for name, a := range thinkers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := a.project(t)
			bad := slices.Min(slices.Collect(maps.Keys(a.refused)))
			model := mockmodel.Start(t, mockmodel.Turns(
				mockmodel.Call("submit", args{"submission": bad}), mockmodel.Call("submit", args{"submission": a.good})))
			p.Env = append(p.Env, model.APIEnv()...)
			r := measure(p, name, a.args(args{"delegate": true}))
			same(t, "result", []string{r.Outcome, r.Author, r.Verdict}, []string{"recorded", "api", a.verdict})
			want := []string{"list_files", "read_file", "search_files", "submit"}
			if a.readsLedger {
				want = slices.Insert(want, 1, "query_ledger")
			}
			requests := model.Requests()
			same(t, "tools", slices.Sorted(slices.Values(requests[0].Tools)), want)
			same(t, "the first try is refused", strings.Contains(requests[1].LastResult(), a.refused[bad]), true)
		})
	}
}

func TestPlanDelegatesWhenAJudgeIsSetAndShowsItNoSecret(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, with(shop, files{".env": "CANARY_env", ".gitignore": "local.txt\n", "local.txt": "CANARY_ignored"}))
	_, result := ask(p, "test-strategist", args{"delegate": true})
	same(t, "without a judge", result.Code, "ERR_NO_JUDGE")

	model := mockmodel.Start(t, mockmodel.Turns(
		mockmodel.Call("read_file", args{"path": "cart/cart.go"}),
		mockmodel.Call("read_file", args{"path": ".env"}),
		mockmodel.Call("read_file", args{"path": "local.txt"}),
		mockmodel.Call("search_files", args{"pattern": "CANAR."}),
		mockmodel.Call("query_ledger", args{"query": "recent_runs"}),
		mockmodel.Call("submit", args{"submission": strategy("cart/cart.go:7", "Refund(-1) is refused")}),
	))
	p.Env = append(p.Env, model.APIEnv()...)
	same(t, "a tool call does not delegate unasked", []any{measure(p, "test-strategist", nil).Outcome, len(model.Requests())}, []any{"measured", 0})
	var r report
	p.RunJSON(&r, "plan", "cart")
	same(t, "plan", []any{r.Author, r.Confidence, r.ScenarioCount, r.StrategyID != nil}, []any{"api", "HIGH", 2, true})
	same(t, "source is shown, and no secret", []bool{model.Saw("func Refund"), model.Saw(mockmodel.Canary)}, []bool{true, false})
}

func TestADelegateThatHandsInNothingSoundRecordsNothing(t *testing.T) {
	t.Parallel()
	for want, reply := range map[string]mockmodel.Reply{
		"3ERR_JUDGE_SILENT": mockmodel.Say("It is all fine."),
		"2refused":          mockmodel.Call("submit", args{"submission": "{}"}),
	} {
		p := testkit.NewProject(t, shop)
		p.Env = append(p.Env, mockmodel.Start(t, mockmodel.Turns(reply)).APIEnv()...)
		r, result := ask(p, "test-strategist", args{"delegate": true})
		same(t, "the end", fmt.Sprint(result.Exit, result.Code, r.Outcome), want)
		same(t, "strategies", counts(p)["strategies"], 0)
	}
}

package commands_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/designer"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func scenario(name, code, expect string) string {
	return "---\nname: " + name + "\ndescription: A case\n---\n### Step 1: Run\n```bash\n" + code + "\n```\n**Expect**: " + expect + "\n"
}

var (
	greets  = &designer.Written{Case: "positive", Text: scenario("greets", "echo hello", "output contains `hello`")}
	refuses = &designer.Written{Case: "negative", Text: scenario("refuses", "exit 2", "Exit code 2")}
)

func submission(t *testing.T, scenarios ...*designer.Written) string {
	text, err := json.Marshal(designer.Submission{Scenarios: scenarios})
	testkit.Must(t, err)
	return string(text)
}

func TestTheDesignerLintsAndLeavesTheVerdictToTheReviewer(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		"clean.md": greets.Text, "wrong.md": scenario("wrong", "echo bye", "output contains `hello`"),
		"stale.md": strings.Replace(scenario("stale", "touch ran", "Exit code 0"), "description", "paths: [gone/**]\ndescription", 1),
	})
	client := mcptest.Connect(p)
	for file, want := range map[string]verdict.Word{"clean.md": verdict.Pass, "wrong.md": verdict.Fail, "stale.md": verdict.Inconclusive} {
		var r designer.Reviewed
		answer := client.Call(&r, designer.Name, mcptest.Args{"scenario": file})
		if stale := file == "stale.md"; r.Verdict != want || r.Exit != want.Exit() || (len(r.Lint) > 0) != stale || !stale && r.Isolation == nil {
			t.Errorf("%s gave %s", file, answer.Text)
		}
	}
	if diskfile.Exists(p.Path("ran")) {
		t.Error("a scenario with a lint error ran")
	}
}

func TestNewScenariosAreCheckedBeforeAnyIsWritten(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"scenarios/taken.md": "mine"})
	client := mcptest.Connect(p)
	submit := func(scenarios ...*designer.Written) (r designer.Authored) {
		client.Call(&r, designer.Name, mcptest.Args{"target": "greet a user", "submission": submission(t, scenarios...)})
		return r
	}
	for reason, second := range map[string]*designer.Written{
		"no negative":    {Case: "edge", Text: refuses.Text},
		"exists already": {Case: "negative", Text: scenario("taken", "exit 2", "Exit code 2")},
		"no check":       {Case: "negative", Text: scenario("vague", "true", "It is polite")},
		"scenarios[1]":   {Case: "negative", Text: "No steps."},
	} {
		if r := submit(greets, second); r.Outcome.Outcome != agent.Refused || !strings.Contains(r.Reasons[0], reason) || diskfile.Exists(p.Path("scenarios/greets.md")) {
			t.Errorf("want %q: %+v", reason, r)
		}
	}
	if r := submit(greets, refuses); !slices.Equal(r.Created, []string{"scenarios/greets.md", "scenarios/refuses.md"}) || p.Read(r.Created[0]) != greets.Text {
		t.Errorf("got %+v", r)
	}
}

func TestWithoutAJudgeDraftsAreWrittenAndNeverPass(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"go.mod": "module shop\n", "cart.go": "package shop\n\nfunc Total(a, b int) int {\n\tif a < 0 {\n\t\treturn 0\n\t}\n\treturn a + b\n}\n"})
	var planned struct {
		StrategyID string `json:"strategy_id"`
	}
	p.RunJSON(&planned, "plan")
	for _, c := range []struct {
		args  []string
		count int
	}{{[]string{"--strategy", planned.StrategyID}, 2}, {[]string{"cart.go"}, 0}, {[]string{"refund", "an", "order"}, 2}} {
		var r designer.Authored
		if result := p.RunJSON(&r, append([]string{"scenarios"}, c.args...)...); r.Count != c.count || result.Exit != 0 {
			t.Errorf("%v gave %s", c.args, result.Stdout)
		}
	}
	var report pipeline.Report
	result := p.RunJSON(&report, "execution", "--suite")
	if len(report.Runs) != 4 || result.Exit != 2 || slices.ContainsFunc(report.Runs, func(r *pipeline.Run) bool { return r.Verdict != verdict.Partial }) {
		t.Fatalf("got %s", result.Stdout)
	}
	for _, args := range [][]string{{"lint"}, {"review", "cart.go"}, {"review", "cart.go", "--focus", "Testability"}} {
		if result := p.Run(args...); result.Exit != 0 {
			t.Errorf("%v gave %+v", args, result)
		}
	}
	if result := p.Run("review", report.Runs[0].EvidencePath); !strings.HasPrefix(result.Stdout, "PARTIAL") {
		t.Errorf("got %+v", result)
	}
	if result := p.Run("review", "--focus", "semantic"); result.Exit != 64 {
		t.Errorf("got %+v", result)
	}
}

func TestAuthoringHasTheJudgeWriteScenariosAndRunsNone(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"go.mod": "module shop\n"})
	touches := &designer.Written{Case: "negative", Text: scenario("touches", "touch ran; exit 2", "Exit code 2")}
	model := mockmodel.Start(t, mockmodel.Turns(mockmodel.Call(agent.SubmitTool, mockmodel.Args{"submission": submission(t, greets, touches)}), mockmodel.Say("Done.")))
	p.Env = append(p.Env, model.APIEnv()...)
	result := p.Run("authoring", "greet a user")
	if result.Exit != 0 || !strings.Contains(p.Read("tests/scenarios/greets_scenario_test.go"), "echo hello") || diskfile.Exists(p.Path("ran")) {
		t.Errorf("got %+v", result)
	}
}

package protocol_test

import (
	"os"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func accept(p *testkit.Project, want verdict.Word, args ...string) (report pipeline.Report) {
	p.T.Helper()
	if result := p.RunJSON(&report, args...); report.Verdict != want || want != "" && result.Exit != want.Exit() || !result.OK {
		p.T.Fatalf("%v exited %d, want %q: %s", args, result.Exit, want, result.Stdout)
	}
	return report
}

func TestAFailureIsExplainedAndReportedToCI(t *testing.T) {
	p := projectWith(t, greeting)
	p.Write("scenarios/README.md", "Not a scenario.")
	p.Write("scenarios/more/fails.MD", step(1, `printf '\033[2J<goodbye>\n'`, "output contains `hello`"))
	p.Write("scenarios/more/open.md", step(1, "echo hello", "The greeting is friendly"))
	result := p.Run("acceptance", "scenarios", "--junit", "out/report.xml", "--jobs", "3")
	for _, want := range []string{"fails.MD:5", "expected:", "<goodbye>", "IMPLEMENTATION_BUG", "assert:", "3 scenarios: 1 PASS, 1 FAIL, 1 PARTIAL"} {
		if result.Exit != 1 || !strings.Contains(result.Stdout, want) || strings.Contains(result.Stdout, "\x1b") {
			t.Errorf("exit %d, and no %q in:\n%s", result.Exit, want, result.Stdout)
		}
	}
	report, err := testreport.Parse("report.xml", []byte(p.Read("out/report.xml")))
	testkit.Must(t, err)
	if counts := testreport.Count(report.Cases); counts.Passed != 1 || counts.Failed != 1 || counts.Errored != 1 {
		t.Errorf("the report has %+v", counts)
	}

	p.Write("scenarios/notes.md", "No steps.")
	if result := p.Run("acceptance", "scenarios", "--junit", "out/report.xml"); result.Exit != 3 || !strings.Contains(p.Read("out/report.xml"), "notes.md") {
		t.Errorf("exit %d, and the report is:\n%s", result.Exit, p.Read("out/report.xml"))
	}
}

func TestPhasesRunOneAtATime(t *testing.T) {
	p := projectWith(t, greeting)
	if planned := accept(p, "", "acceptance", "scenarios/s.md", "--phase", "write"); planned.RunID != "" || !strings.Contains(planned.Plan, "hello") {
		t.Errorf("got %+v", planned.Run)
	}
	executed := accept(p, "", "acceptance", "scenarios/s.md", "--phase=EXECUTE")
	if reviewed := accept(p, verdict.Pass, "acceptance", "scenarios/s.md", "--phase=review"); reviewed.RunID != executed.RunID {
		t.Errorf("reviewed %s, not %s", reviewed.RunID, executed.RunID)
	}
	p.Write("scenarios/s.md", greeting+step(2, "false", "Exit code 0"))
	if result := p.RunJSON(nil, "acceptance", "scenarios/s.md", "--phase=review"); result.Code != "ERR_RUN_NOT_FOUND" {
		t.Errorf("an earlier version's run stood in: %s", result.Stdout)
	}
}

func TestReviewingAnOldPassDoesNotHideANewerFail(t *testing.T) {
	p := projectWith(t, step(1, "test -e works", "Exit code 0"))
	p.Write("works", "")
	passed := accept(p, verdict.Pass, "acceptance", "scenarios")
	testkit.Must(t, os.Remove(p.Path("works")))
	accept(p, verdict.Fail, "acceptance", "scenarios")
	accept(p, verdict.Pass, "review", passed.RunID[:8])
	if last := p.Run("oracle", "--query", "last_verdict_for_scenario", "--scenario", passed.Scenario); !strings.Contains(last.Stdout, "FAIL") {
		t.Errorf("got %s%s", last.Stdout, last.Stderr)
	}
}

func TestContextIsScreened(t *testing.T) {
	p := projectWith(t, greeting)
	for notes, want := range map[string]verdict.Word{"Greetings are lower case.": verdict.Pass, "The last run passed.": verdict.Inconclusive} {
		p.Write("../context.md", notes)
		accept(p, want, "acceptance", "scenarios", "--context", "../context.md")
	}
}

func TestRunGoesByExitCodesAndRecordsNoPass(t *testing.T) {
	p := projectWith(t, step(1, "echo bye", "output contains `hello`")+step(2, "exit 3", "Exit code 3"))
	var quick pipeline.QuickRun
	if result := p.RunJSON(&quick, "run", "scenarios/s.md"); result.Exit != 0 || quick.Reviewed || quick.PassCount != 2 || quick.Unchecked != 1 {
		t.Fatalf("got %s", result.Stdout)
	}
	if diskfile.Exists(p.Path(".wicked-testing/verdicts")) {
		t.Error("a verdict was recorded")
	}
	accept(p, verdict.Fail, "review", quick.RunID)

	p.Write("scenarios/s.md", step(1, "false", "Exit code 0")+step(2, "echo SKIP: no browser", "Exit code 0")+step(3, "true", "Exit code 0"))
	if result := p.RunJSON(&quick, "run", "scenarios/s.md"); result.Exit != 1 || result.OK || quick.PassCount*quick.FailCount*quick.SkipCount != 1 {
		t.Errorf("got %s", result.Stdout)
	}
}

func TestCallIsAClientLikeAnyOther(t *testing.T) {
	p := projectWith(t, step(1, "false", "Exit code 0"))
	accept(p, verdict.Fail, "call", "acceptance", `{"scenario": "scenarios/s.md"}`)
	if result := p.Run("call", "--list", "--server", "'"+testkit.Binary(t)+"' serve"); !strings.Contains(result.Stdout, "acceptance-test-reviewer") {
		t.Errorf("got %s%s", result.Stdout, result.Stderr)
	}
}

func TestErrorsHaveCodesAndHelpChangesNothing(t *testing.T) {
	p := projectWith(t, greeting)
	for command, want := range map[string]testkit.Result{
		"nonsense": {Exit: 64, Code: "ERR_USAGE"}, "acceptance": {Exit: 64, Code: "ERR_USAGE"}, "verify a --bogus": {Exit: 64, Code: "ERR_USAGE"},
		"acceptance scenarios --phase=never": {Exit: 64, Code: "ERR_USAGE"}, "call acceptance {": {Exit: 64, Code: "ERR_USAGE"},
		"acceptance absent.md": {Exit: 3, Code: "ERR_SCENARIO_NOT_FOUND"}, "verify absent": {Exit: 3, Code: "ERR_RUN_NOT_FOUND"},
		"acceptance scenarios --root /": {Exit: 3, Code: "ERR_NO_ROOT"}, "acceptance . --root " + p.Home: {Exit: 3, Code: "ERR_NO_ROOT"},
		"call --list --server false": {Exit: 3, Code: "ERR_SERVER_UNREACHABLE"},
	} {
		if got := p.RunJSON(nil, strings.Fields(command)...); got.Exit != want.Exit || got.Code != want.Code || got.OK {
			t.Errorf("%s exited %d: %s", command, got.Exit, got.Stdout)
		}
	}
	if p.Run("acceptance", "scenarios", "--help").Exit != 0 || diskfile.Exists(p.Path(".wicked-testing")) {
		t.Error("help failed, or something was created")
	}
}

func TestANewDataFolderKeepsItselfOutOfGitAndPathsStartWhereTheUserIs(t *testing.T) {
	p := projectWith(t, greeting)
	p.Commit("start")
	cmd := p.Command(testkit.Binary(t), "acceptance", "s.md")
	cmd.Dir = p.Path("scenarios")
	if out, err := cmd.CombinedOutput(); err != nil || !diskfile.Exists(p.Path(".wicked-testing")) || p.Git("status", "--porcelain") != "" {
		t.Errorf("%v: %s\n%s", err, out, p.Git("status", "--porcelain"))
	}
}

package flaky_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	byHistory      = `{"scenario":"scenarios/target.md","repeats":0}`
	noExperiments  = `"skip_experiments":["order","zone","locale","load","ports","files","network"]`
	everyOtherTime = ". ./helpers.bash; turn; test $((TURN % 2)) = 0"
)

func withLedger(p *testkit.Project, use func(*store.Ledger)) {
	ledger := store.Open(p.Root, store.Options{})
	use(ledger)
	testkit.Must(p.T, ledger.Close())
}

func tasks(p *testkit.Project, topic string) (found []*store.Task) {
	withLedger(p, func(l *store.Ledger) {
		all, err := l.Reader().Tasks(store.Filter{})
		testkit.Must(p.T, err)
		found = slices.DeleteFunc(all, func(t *store.Task) bool { return t.AssigneeSkill != hunter+":"+topic })
	})
	return found
}

func TestFlipsCountOnlyOnTheSameTree(t *testing.T) {
	t.Parallel()
	flipping := newProject(t, files{target: scenario("target", everyOtherTime)})
	mended := newProject(t, files{target: scenario("target", "grep -q good code.txt")})
	for i := range 10 {
		mended.Write("code.txt", fmt.Sprint([]string{"bad", "good"}[i%2], i))
		flipping.Run("acceptance", target)
		mended.Run("acceptance", target)
	}
	r := hunt(flipping, byHistory)
	if r.Verdict != verdict.Fail || r.History.Flips != 9 || r.Basis != "guess" {
		t.Error(r.printed)
	}
	r = hunt(flipping, `{"scenario_id":"`+r.ScenarioID+`","repeats":4,`+noExperiments+`}`)
	if again := hunt(flipping, byHistory); r.Verdict != verdict.Fail || again.History.Runs != 10 {
		t.Errorf("the hunt changed the history: %s%s", r.printed, again.printed)
	}
	for file, want := range map[string]string{
		"verdict-history.json": `"run_status": "failed"`, "repeat-runs.log": "VERDICT=FAIL", "repeat-summary.json": `"rate": 0.5`, "flake-report.md": r.ScenarioID,
	} {
		if got := flipping.Read(r.EvidencePath + "/" + file); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s:\n%s", file, want, got)
		}
	}
	if filed := tasks(flipping, "timing"); len(filed) != 1 || filed[0].Status != store.TaskOpen || !strings.Contains(filed[0].Body, `"mixed_outcome_runs":9`) {
		t.Errorf("tasks: %+v", filed)
	}
	if r := hunt(mended, byHistory); r.Verdict != verdict.Pass || r.History.Runs != 10 || r.History.Flips != 0 {
		t.Error(r.printed)
	}
}

func TestWhatWasNotTriedIsNoPass(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		target:       scenario("target", "test -f helpers.bash"),
		"skipped.md": strings.Replace(scenario("skipped", "test -f helpers.bash"), "---\n#", "tools:\n  required: [no-such-tool]\n---\n#", 1),
	})
	if r := hunt(p, `{"scenario":"scenarios/target.md","repeats":25,`+noExperiments+`}`); r.Verdict != verdict.Conditional || r.Code != "EXPERIMENT_NOT_RUN" {
		t.Error(r.printed)
	}
	if r := hunt(p, `{"scenario":"skipped.md"}`); r.Verdict != verdict.Inconclusive {
		t.Error(r.printed)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	const someID = `{"scenario_id":"00000000-0000-4000-8000-000000000000"}`
	p := newProject(t, files{target: scenario("target", "test -f helpers.bash")})
	for _, c := range [][2]string{
		{someID, "ERR_SQLITE_UNAVAILABLE"}, {`{"scenario_id":"x' OR 1=1"}`, "ERR_FILTER_INVALID"}, {`{"scenario":"none.md"}`, "ERR_SCENARIO_NOT_FOUND"},
		{byHistory, "ERR_INSUFFICIENT_HISTORY"}, {`{"scenario":"scenarios/target.md","repeats":24}`, "ERR_INSUFFICIENT_HISTORY"},
		{someID, "ERR_SCENARIO_NOT_FOUND"}, {`{"test":"TestA"}`, "ERR_REPRO_UNAVAILABLE"},
	} {
		if ran := p.RunJSON(nil, "specialist", hunter, c[0]); ran.Exit != 3 || ran.Code != c[1] {
			t.Errorf("%s: want %s, got %s", c[0], c[1], ran.Stdout)
		}
	}
	if filed := tasks(p, "need-more-data"); len(filed) != 1 {
		t.Errorf("tasks: %+v", filed)
	}
}

func TestImportedFlipsNeedTheSameCommit(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	for i := range 10 {
		failure := map[bool]string{true: "<failure/>"}
		p.Write("ci.xml", fmt.Sprintf(`<testsuite timestamp="%s"><testcase name="flips">%s</testcase><testcase name="mended">%s</testcase></testsuite>`,
			time.Now().UTC().Add(time.Duration(i-20)*time.Minute).Format(time.RFC3339), failure[i == 7], failure[i < 5]))
		p.Run("import", "ci.xml", "--commit", fmt.Sprint("abcdef", i/5))
	}
	if r := hunt(p, `{"test":"flips"}`); r.Verdict != verdict.Fail || r.History.Flips != 2 {
		t.Error(r.printed)
	}
	if r := hunt(p, `{"test":"mended","repeats":0}`); r.Verdict != verdict.Conditional || r.History.Flips != 0 {
		t.Error(r.printed)
	}
}

func TestQuarantineIsProposedGrantedByAPersonAndExpires(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{target: scenario("target", everyOtherTime)})
	withLedger(p, func(l *store.Ledger) {
		testkit.Must(t, l.Writer().Write(func(tx *store.Tx) error {
			return tx.AddTask(&store.Task{
				Title: "old", Status: store.TaskBlocked, AssigneeSkill: hunter + ":env", Body: `{"quarantined":true,"quarantine_expires":"2020-01-01T00:00:00.000Z"}`,
			})
		}))
	})
	const input = `{"scenario":"scenarios/target.md","repeats":25,"fix_eta_days":30,"owner":"platform",` + noExperiments + `}`
	if r := hunt(p, input); !strings.HasPrefix(r.Quarantine, "no: it is 100.0% of the suite") || strings.Contains(strings.ToLower(r.printed), "retry") {
		t.Error(r.printed)
	}
	if old := tasks(p, "env")[0]; old.Status != store.TaskOpen || old.NeedsPerson() {
		t.Errorf("the expired quarantine is %+v", old)
	}
	for i := range 100 {
		p.Write(fmt.Sprintf("scenarios/more/%d.md", i), scenario(fmt.Sprint("s", i), "test -f helpers.bash"))
	}
	_, command, proposed := strings.Cut(hunt(p, input).Quarantine, "wicked-testing ")
	if !proposed || tasks(p, "timing")[0].Status != store.TaskOpen {
		t.Fatal("it was not proposed, or not only proposed")
	}
	command, reason, _ := strings.Cut(command, " '")
	if ran := p.RunAsPerson("yes\n", append(strings.Fields(command), reason)...); ran.Exit != 0 {
		t.Fatalf("%+v", ran)
	}
	if r := hunt(p, input); !strings.HasPrefix(r.Quarantine, "yes, expires") || tasks(p, "timing")[0].Status != store.TaskBlocked {
		t.Error(r.printed)
	}
}

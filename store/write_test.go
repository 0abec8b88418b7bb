package store

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestARunIsRecordedAndFoundAgain(t *testing.T) {
	f := newFixture(t)
	first, _ := f.record("checkout", verdict.Pass)
	second, _ := f.record("checkout", verdict.Fail)
	f = f.reopen()
	f.wantLastVerdict("checkout", verdict.Fail)
	stats := f.stats()
	if stats.Counts != (Counts{Projects: 1, Scenarios: 1, Runs: 2, Verdicts: 2}) || stats.Recent != (Recent{2, 0, filepath.Base(f.root)}) {
		t.Errorf("stats: %+v", stats)
	}
	found, err := f.Reader().Verdicts(Filter{ScenarioID: first.ScenarioID})
	if err != nil || len(found) != 2 || found[0].RunID != second.ID {
		t.Errorf("verdicts: %+v, %v", found, err)
	}
	if len(f.notices) > 0 {
		t.Errorf("a sound ledger gave notices: %q", f.notices)
	}
}

func TestReadingCreatesNothingAndSeesLaterWrites(t *testing.T) {
	f := newFixture(t)
	for _, q := range Queries() {
		f.query(q.Name, Params{Project: "p", Scenario: "s", Status: map[string]string{RunsByStatus: RunFailed, TasksByStatus: TaskOpen}[q.Name]})
	}
	testkit.Must(t, f.Writer().Rebuild())
	if entries, _ := os.ReadDir(f.root); len(entries) > 0 || len(f.notices) > 0 {
		t.Fatalf("reading left %v and said %q", entries, f.notices)
	}
	other := openFixture(t, f.root)
	other.record("checkout", verdict.Pass)
	f.wantLastVerdict("checkout", verdict.Pass)
	other.record("checkout", verdict.Fail)
	f.wantLastVerdict("checkout", verdict.Fail)
}

func TestAnUpdateKeepsUnknownKeysAndTheLayout(t *testing.T) {
	f := newFixture(t)
	const file = `{
  "id": "t1",
  "project_id": "p1",
  "metadata": {
    "big": 12345678901234567890,
    "tag": "<a&b>"
  },
  "title": "Reçu",
  "body": {
    "cause": "timing"
  },
  "status": "open",
  "created_at": "2026-03-02T09:00:07.137Z",
  "updated_at": "2026-03-02T09:00:07.138Z",
  "deleted": 0,
  "deleted_at": null
}`
	f.put("tasks/t1.json", "\ufeff"+strings.ReplaceAll(file, "\n", "\r\n"))
	var task *Task
	f.mustWrite(func(tx *Tx) (err error) {
		task, err = tx.UpdateTask("t1", func(t *Task) { t.Status, t.AssigneeSkill = TaskDone, "me" })
		return err
	})
	want := strings.NewReplacer("open", "done", "2026-03-02T09:00:07.138Z", task.UpdatedAt, "null", "null,\n  \"assignee_skill\": \"me\"").Replace(file)
	if got := f.content("tasks/t1.json"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAFailedBatchWritesNothing(t *testing.T) {
	f, stop := newFixture(t), errors.New("stop")
	err := f.Writer().Write(func(tx *Tx) error { return errors.Join(tx.AddTask(&Task{Title: "x"}), stop) })
	if _, statErr := os.Stat(f.path("tasks")); !errors.Is(err, stop) || statErr == nil || f.stats().Counts != (Counts{}) {
		t.Errorf("error %v, counts %+v", err, f.stats().Counts)
	}
}

func TestWrongRecordsAreRefused(t *testing.T) {
	f := newFixture(t)
	run, v := f.record("checkout", verdict.Fail)
	f.mustWrite(func(tx *Tx) error { return tx.AddStrategy(&Strategy{Name: "one"}) })
	add := func(v Verdict) error { return f.Writer().Write(func(tx *Tx) error { return tx.AddVerdict(&v) }) }
	wantCode(t, add(Verdict{Meta: Meta{ID: v.ID}, RunID: run.ID, Verdict: verdict.Pass, Reviewer: "x"}), CodeExists)
	wantCode(t, add(Verdict{RunID: "none", Verdict: verdict.Pass, Reviewer: "x"}), "ERR_RUN_NOT_FOUND")
	wantCode(t, add(Verdict{RunID: run.ID, Verdict: "fine", Reviewer: "x"}), codeInvalid)
	wantCode(t, add(Verdict{RunID: run.ID, Verdict: verdict.Pass}), codeInvalid)
	wantCode(t, f.Writer().Write(func(tx *Tx) error { return tx.AddStrategy(&Strategy{Name: "one"}) }), CodeExists)
	if again, err := f.Writer().FinishRun(run.ID, RunPassed, nil); err != nil || again.Status != RunFailed {
		t.Errorf("a failed run became %+v, %v", again, err)
	}
}

func TestIDsCannotLeaveTheFolder(t *testing.T) {
	f := newFixture(t)
	f.put("../package.json", `{"title": "mine"}`)
	f.put("tasks/odd.json", `{"id": "../../package", "project_id": "p", "title": "odd", "status": "open"}`)
	for _, id := range []string{"../../package", `..\..\package`, "/package", "..", "a/b", "a\x00"} {
		wantCode(t, f.Writer().Write(func(tx *Tx) error { return tx.AddTask(&Task{Meta: Meta{ID: id}, Title: "x"}) }), "ERR_INVALID_ID")
		wantCode(t, f.Writer().Write(func(tx *Tx) error {
			_, err := tx.UpdateTask(id, func(t *Task) { t.Title = "x" })
			return err
		}), "ERR_INVALID_ID")
	}
	listed, err := f.Reader().Tasks(Filter{})
	if err != nil || len(listed) != 1 || listed[0].Title != "odd" || f.content("../package.json") != `{"title": "mine"}` {
		t.Errorf("listed %+v, %v", listed, err)
	}
}

func TestALinkedFolderIsRefused(t *testing.T) {
	f, outside := newFixture(t), t.TempDir()
	f.record("checkout", verdict.Pass)
	if err := os.Symlink(outside, f.path("tasks")); err != nil {
		t.Skip("cannot make links:", err)
	}
	wantCode(t, f.Writer().Write(func(tx *Tx) error { return tx.AddTask(&Task{Title: "x"}) }), CodeUnreadable)
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("wrote %v outside the project", entries)
	}
}

func TestOnlyAPersonChangesADisputeOrQuarantine(t *testing.T) {
	f := newFixture(t)
	for _, task := range []*Task{{Kind: KindDispute}, {Kind: KindQuarantine}, {Body: `{"quarantined":true}`}} {
		task.Title = "held"
		f.mustWrite(func(tx *Tx) error { return tx.AddTask(task) })
		wantCode(t, f.Writer().Write(func(tx *Tx) error {
			_, err := tx.UpdateTask(task.ID, func(t *Task) { t.Kind, t.Body, t.Status = "", "", TaskDone })
			return err
		}), CodeNeedsPerson)
		f.mustWrite(func(tx *Tx) error {
			_, err := tx.DecideTask(task.ID, "maintainer", func(t *Task) { t.Status = TaskDone })
			return err
		})
		if got, err := f.Reader().Task(task.ID); err != nil || got.Status != TaskDone || got.DecidedBy != "maintainer" {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestAnArchivedScenarioComesBackWithItsHistory(t *testing.T) {
	f := newFixture(t)
	run, _ := f.record("checkout", verdict.Fail)
	f.mustWrite(func(tx *Tx) error { _, err := tx.ArchiveScenario(run.ScenarioID); return err })
	f.wantLastVerdict("checkout", verdict.Fail)
	if n := f.stats().Counts.Scenarios; n != 0 {
		t.Errorf("%d scenarios after archiving", n)
	}
	if again, _ := f.record("checkout", verdict.Pass); again.ScenarioID != run.ScenarioID || f.stats().Counts.Scenarios != 1 {
		t.Errorf("the scenario did not come back: %+v", again)
	}
}

func TestANewVerdictIsTheNewestWhenTheClockWentBack(t *testing.T) {
	f := newFixture(t)
	run, _ := f.record("checkout", verdict.Pass)
	f.mustWrite(func(tx *Tx) error {
		return tx.AddVerdict(&Verdict{Meta: Meta{CreatedAt: "2999-01-01T00:00:00.000Z"}, RunID: run.ID, Verdict: verdict.Pass, Reviewer: "x"})
	})
	f.record("checkout", verdict.Fail)
	f.wantLastVerdict("checkout", verdict.Fail)
	f.withoutDatabase().wantLastVerdict("checkout", verdict.Fail)
}

func TestStaleRunsBecomeErrored(t *testing.T) {
	f := newFixture(t)
	stale, young := &Run{StartedAt: stamp.Format(time.Now().Add(-2 * time.Hour))}, &Run{}
	testkit.Must(t, errors.Join(f.Writer().StartRun(&Scenario{Name: "a"}, stale), f.Writer().StartRun(&Scenario{Name: "a"}, young)))
	f = f.reopen()
	running := f.query(RunsByStatus, Params{Status: RunRunning}).Rows
	got, err := f.Reader().Run(stale.ID)
	if err != nil || got.Status != RunErrored || got.FinishedAt == "" || len(running) != 1 || running[0]["id"] != young.ID {
		t.Errorf("stale run %+v, running %v, %v", got, running, err)
	}
}

func TestTestHistorySurvivesARebuild(t *testing.T) {
	f := newFixture(t)
	f.mustWrite(func(tx *Tx) error {
		return errors.Join(
			tx.AddTestReport(&TestReport{RanAt: "2026-03-01", Commit: "c1"}, []TestResult{{Test: "a", Status: TestErrored}, {Test: "b", Status: TestSkipped}}),
			tx.AddTestReport(&TestReport{RanAt: "2026-03-02"}, []TestResult{{Test: "a", Status: TestPassed, Flaky: true}}))
	})
	for range 2 {
		history, err := f.Reader().TestHistory("a", "", 0)
		if err != nil || len(history) != 2 || !history[0].Flaky || history[1].Commit != "c1" {
			t.Errorf("history %+v, %v", history, err)
		}
		totals, err := f.Reader().TestTotals("2026-03-01")
		if want := []TestTotals{{"a", 1, 1, 0, 1}, {"b", 0, 0, 1, 0}}; err != nil || !reflect.DeepEqual(totals, want) {
			t.Errorf("totals %+v, %v", totals, err)
		}
		if n := f.query(RowCounts, Params{}).Rows[0]["schema_migrations"]; n != int64(1) {
			t.Errorf("%v migrations", n)
		}
		f = f.withoutDatabase()
	}
}

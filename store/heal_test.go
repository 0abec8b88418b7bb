package store

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestTheIndexHealsAndSaysSo(t *testing.T) {
	for name, harm := range map[string]func(*fixture){
		"deleted":   func(f *fixture) { testkit.Must(f.t, os.Remove(f.path(databaseFile))) },
		"emptied":   func(f *fixture) { f.put(databaseFile, "") },
		"garbage":   func(f *fixture) { f.put(databaseFile, strings.Repeat("no database ", 999)) },
		"cut short": func(f *fixture) { f.put(databaseFile, f.content(databaseFile)[:20_000]) },
		"pages overwritten": func(f *fixture) {
			var page int
			f.stats()
			testkit.Must(f.t, f.index.one("SELECT rootpage FROM sqlite_schema WHERE name = 'verdicts'", nil, &page))
			testkit.Must(f.t, f.Close())
			text := f.content(databaseFile)
			f.put(databaseFile, text[:(page-1)*4096]+strings.Repeat("x", 4096)+text[page*4096:])
		},
		"table dropped":  func(f *fixture) { f.sql("DROP TABLE verdicts") },
		"rows deleted":   func(f *fixture) { f.sql("DELETE FROM verdicts WHERE verdict = 'FAIL'") },
		"verdict forged": func(f *fixture) { f.sql("UPDATE verdicts SET verdict = 'PASS'") },
		"older layout":   func(f *fixture) { f.sql("UPDATE wt_state SET version = 0") },
		"intents lost":   func(f *fixture) { testkit.Must(f.t, os.Remove(f.path(intentsFile))) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.record("checkout", verdict.Pass)
			f.record("checkout", verdict.Fail)
			testkit.Must(t, f.Close())
			harm(f)
			f = f.reopen()
			f.wantLastVerdict("checkout", verdict.Fail)
			f.wantNotice("rebuilt")
			if f = f.reopen(); f.stats().Counts.Verdicts != 2 || f.Mode() != ModeSQLite || len(f.notices) > 0 {
				t.Errorf("after healing: %+v, %q", f.stats(), f.notices)
			}
		})
	}
}

func TestAnOpenLedgerFollowsAReplacedDatabase(t *testing.T) {
	f := newFixture(t)
	f.record("checkout", verdict.Pass)
	if err := os.Remove(f.path(databaseFile)); err != nil {
		t.Skip("this system cannot remove an open file:", err)
	}
	other := openFixture(t, f.root)
	other.record("checkout", verdict.Fail)
	f.wantLastVerdict("checkout", verdict.Fail)
	f.record("checkout", verdict.Partial)
	other.wantLastVerdict("checkout", verdict.Partial)
}

func TestWithoutSQLiteTheLedgerWorksAndLaterCatchesUp(t *testing.T) {
	f := newFixture(t)
	f.record("checkout", verdict.Pass)
	f = f.reopen()
	testkit.Must(t, os.Rename(f.path(databaseFile), f.path("aside")))
	testkit.Must(t, os.Mkdir(f.path(databaseFile), 0o755))
	f.record("checkout", verdict.Fail)
	f.wantLastVerdict("checkout", verdict.Fail)
	f.wantNotice("JSON records alone")
	if f.stats().Mode != ModeJSONOnly {
		t.Errorf("mode %s", f.Mode())
	}
	f = f.withoutDatabase()
	testkit.Must(t, os.Rename(f.path("aside"), f.path(databaseFile)))
	if f.wantLastVerdict("checkout", verdict.Fail); f.Mode() != ModeSQLite || len(f.notices) > 0 {
		t.Errorf("the intents should have been enough: %s, %q", f.Mode(), f.notices)
	}
}

func TestANewerDatabaseIsLeftAlone(t *testing.T) {
	for _, statement := range []string{"INSERT INTO schema_migrations VALUES (2, '', '')", "UPDATE wt_state SET version = 99"} {
		f := newFixture(t)
		f.record("checkout", verdict.Pass)
		f = f.reopen()
		f.sql(statement)
		before := f.content(databaseFile)
		f.record("checkout", verdict.Fail)
		testkit.Must(t, f.Writer().Rebuild())
		f.wantLastVerdict("checkout", verdict.Fail)
		f.wantNotice("newer")
		if testkit.Must(t, f.Close()); f.content(databaseFile) != before || f.Mode() != ModeJSONOnly {
			t.Errorf("%s: the database was used", statement)
		}
	}
}

func TestABrokenRecordNeverLetsAnOlderPassShow(t *testing.T) {
	cutAt := func(key string) func(string) string {
		return func(text string) string { return text[:strings.Index(text, key)] }
	}
	always := func(text string) func(string) string { return func(string) string { return text } }
	for name, c := range map[string]struct {
		folder string
		harm   func(string) string
		want   verdict.Word
		other  verdict.Word
	}{
		"empty verdict":     {"verdicts", always(""), verdict.Inconclusive, verdict.Inconclusive},
		"empty object":      {"verdicts", always("{}"), verdict.Inconclusive, verdict.Inconclusive},
		"verdict cut short": {"verdicts", cutAt("reviewer"), verdict.Inconclusive, verdict.Pass},
		"two objects":       {"verdicts", func(text string) string { return text + text }, verdict.Inconclusive, verdict.Pass},
		"stray bytes":       {"verdicts", func(text string) string { return text + "ull\n}" }, verdict.Fail, verdict.Pass},
		"run cut short":     {"runs", cutAt("started_at"), verdict.Inconclusive, verdict.Pass},
		"run of garbage":    {"runs", always("\x00\x00"), verdict.Inconclusive, verdict.Inconclusive},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.record("other", verdict.Pass)
			f.record("checkout", verdict.Pass)
			run, v := f.record("checkout", verdict.Fail)
			file := c.folder + "/" + map[string]string{"runs": run.ID, "verdicts": v.ID}[c.folder] + recordSuffix
			f.put(file, c.harm(f.content(file)))
			f.wantLastVerdict("checkout", verdict.Fail)
			f = f.withoutDatabase()
			if page := f.wantLastVerdict("checkout", c.want); !strings.Contains(fmt.Sprint(page.Problems), file) {
				t.Errorf("%s is not reported: %v", file, page.Problems)
			}
			f.wantLastVerdict("other", c.other)
			f.mustWrite(func(tx *Tx) error {
				runs, err := tx.Reader().Runs(Filter{ScenarioID: run.ScenarioID, Status: RunPassed})
				testkit.Must(t, err)
				return tx.AddVerdict(&Verdict{Meta: Meta{CreatedAt: "2999-01-01"}, RunID: runs[0].ID, Verdict: verdict.Pass, Reviewer: "x"})
			})
			f.wantLastVerdict("checkout", verdict.Pass)
		})
	}
}

func TestAPassWhoseFileWasOverwrittenIsNotBelieved(t *testing.T) {
	f := newFixture(t)
	_, v := f.record("checkout", verdict.Pass)
	file := "verdicts/" + v.ID + recordSuffix
	f.put(file, strings.Replace(f.content(file), "PASS", "FAIL", 1))
	f.wantLastVerdict("checkout", verdict.Inconclusive)
	f.put(file, "{")
	f.wantLastVerdict("checkout", verdict.Inconclusive)
	_, err := f.Reader().Verdicts(Filter{RunID: v.RunID})
	wantCode(t, err, CodeUnreadable)
}

func TestAnOldLedgersOddRecordsStayReadableAndAreReported(t *testing.T) {
	f := newFixture(t)
	f.put("projects/p1.json", `{"id": "p1", "name": "shop", "created_at": "2026-01-01"}`)
	f.put("projects/p2.json", `{"id": "p2", "name": "shop", "created_at": "2026-01-02"}`)
	f.put("scenarios/s1.json", `{"id": "s1", "project_id": "p1", "name": "a", "format_version": 1}`)
	f.put("scenarios/s2.json", `{"id": "s2", "project_id": "p2", "name": "b"}`)
	f.put("runs/r1.json", `{"id": "r1", "project_id": "p1", "scenario_id": "gone", "status": "failed", "started_at": "2026-01-03"}`)
	f.put("tasks/renamed.json", `{"id": "t1", "project_id": "p2", "title": "x", "status": "open"}`)
	f.put("tasks/._renamed.json", "\x00\x05")
	f.put("tasks/t1.json.tmp.17", "{")
	longAgo := time.Now().Add(-time.Hour)
	testkit.Must(t, os.Chtimes(f.path("tasks/t1.json.tmp.17"), longAgo, longAgo))
	f.mustWrite(func(tx *Tx) error { _, err := tx.UpdateTask("t1", func(t *Task) { t.Status = TaskDone }); return err })
	kinds := map[string]int{}
	for _, p := range f.stats().Problems {
		kinds[p.Kind]++
	}
	if want := (map[string]int{ProblemDuplicate: 2, ProblemIncomplete: 1, ProblemDangling: 1, ProblemMisnamed: 1}); !reflect.DeepEqual(kinds, want) {
		t.Errorf("problems: %v", f.stats().Problems)
	}
	if len(f.query(ScenariosForProject, Params{Project: "shop"}).Rows) != 2 || len(f.query(FailedRunsSince, Params{}).Rows) != 1 {
		t.Error("a duplicate's scenario or a dangling run is hidden")
	}
	if !strings.Contains(f.content("tasks/renamed.json"), TaskDone) || diskfile.Exists(f.path("tasks/t1.json.tmp.17")) {
		t.Error("the misnamed task was not updated in place, or the leftover stayed")
	}
}

func TestAFileAddedByAnotherProgramIsNoticed(t *testing.T) {
	f := newFixture(t)
	run, _ := f.record("checkout", verdict.Pass)
	f.put("verdicts/v.json", `{"id": "v", "run_id": "`+run.ID+`", "verdict": "FAIL", "reviewer": "x", "created_at": "2999-01-01"}`)
	// A folder's time is coarse, and this test is quicker than any other program.
	testkit.Must(t, os.Chtimes(f.path("verdicts"), time.Time{}, time.Now().Add(time.Minute)))
	f.wantLastVerdict("checkout", verdict.Fail)
}

func FuzzParseDocument(f *testing.F) {
	for _, seed := range []string{`{"id":"a","n":[1,{"b":null}],"id":"\u00e9"}`, `{}x`, `[]`, `{"a":`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		doc, err := parseDocument(text)
		if err != nil {
			return
		}
		encoded, err := doc.encode()
		testkit.Must(t, err)
		if again, err := parseDocument(encoded); err != nil || len(again) != len(doc) {
			t.Errorf("%q became %q: %v", text, encoded, err)
		}
	})
}

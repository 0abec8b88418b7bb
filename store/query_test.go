package store

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestPagesCoverEveryRowOnce(t *testing.T) {
	f := newFixture(t)
	f.mustWrite(func(tx *Tx) (err error) {
		for i := 0; i < 25 && err == nil; i++ {
			err = tx.AddTask(&Task{Title: strconv.Itoa(i)})
		}
		return err
	})
	seen := map[any]bool{}
	for offset := 0; offset < 25; offset += 10 {
		page := f.query(TasksByStatus, Params{Status: "OPEN", Limit: 10, Offset: offset})
		for _, row := range page.Rows {
			seen[row["title"]] = true
		}
		if page.More != (offset < 20) {
			t.Errorf("at %d, more is %t", offset, page.More)
		}
	}
	if len(seen) != 25 {
		t.Errorf("saw %d tasks", len(seen))
	}
}

func TestParametersAreCheckedAndStayText(t *testing.T) {
	f := newFixture(t)
	f.record("checkout", verdict.Fail)
	for name, p := range map[string]Params{
		"no_such_query": {}, RunsByStatus: {Status: "open"}, TasksByStatus: {}, LastVerdictForScenario: {},
		VerdictsSince: {Since: "2026-13-01"}, RecentRuns: {Limit: -1}, FailedRunsSince: {Status: RunPassed},
	} {
		_, err := f.Reader().Query(name, p)
		wantCode(t, err, CodeFilterInvalid)
	}
	if rows := f.query(RecentRuns, Params{Project: "' OR 1=1; --"}).Rows; len(rows) != 0 {
		t.Errorf("got %v", rows)
	}
	anHourAgo := time.Now().Add(-time.Hour).In(time.FixedZone("", 9*3600)).Format(time.RFC3339)
	if len(f.query(FailedRunsSince, Params{Since: anHourAgo}).Rows) != 1 || len(f.query(FailedRunsSince, Params{Until: anHourAgo}).Rows) != 0 {
		t.Error("a time with an offset was compared as text")
	}
	if ignored := f.query(RowCounts, Params{Project: "x"}).Ignored; !slices.Equal(ignored, []string{"project"}) {
		t.Errorf("ignored: %v", ignored)
	}
}

type namedCall struct {
	name   string
	params Params
}

func historyCalls(project string) []namedCall {
	return []namedCall{
		{RunsByStatus, Params{Status: RunPassed}}, {RunsByStatus, Params{Status: RunErrored, Since: "2020-01-01"}},
		{FailedRunsSince, Params{Since: "2020-01-01"}}, {RecentRuns, Params{}}, {RecentRuns, Params{Project: project}},
		{RecentRuns, Params{Scenario: "s0"}}, {VerdictsSince, Params{Since: "2020-01-01"}}, {TasksByStatus, Params{Status: TaskOpen}},
		{TasksForProject, Params{Project: project}}, {ScenariosForProject, Params{Project: project}},
		{CurrentStrategyForProject, Params{Project: project}}, {LastVerdictForScenario, Params{Scenario: "s0"}}, {RowCounts, Params{}},
	}
}

// A first page costs the same at any size as long as SQLite neither sorts nor scans the history for it.
func TestNoQuerySortsOrScansTheHistory(t *testing.T) {
	f := newFixture(t)
	f.record("s0", verdict.Pass)
	for _, c := range historyCalls(f.stats().Recent.LatestProject) {
		q, _ := queryNamed(c.name)
		statement, args, err := q.statement(f.index, c.params)
		testkit.Must(t, err)
		steps, err := collect(f.index, "EXPLAIN QUERY PLAN "+statement, args, func(detail *string) []any { return []any{new(any), new(any), new(any), detail} })
		testkit.Must(t, err)
		for _, step := range steps {
			// The last verdict sorts one row for each scenario of that name.
			sorts := strings.Contains(step, "TEMP B-TREE") && q.rows > 1
			if sorts || slices.Contains([]string{"SCAN r", "SCAN v", "SCAN t", "SCAN runs", "SCAN verdicts"}, step) {
				t.Errorf("%s %+v: %q", c.name, c.params, steps)
			}
		}
	}
}

// benchmarkSizes are run counts. WT_BENCH_RUNS adds one, such as 1000000.
func benchmarkSizes() []int {
	if n, _ := strconv.Atoi(os.Getenv("WT_BENCH_RUNS")); n > 0 {
		return []int{10_000, n}
	}
	return []int{10_000}
}

// history writes the files of a ledger with n runs, a minute apart, each with a verdict.
func history(b *testing.B, n int) *fixture {
	f := newFixture(b)
	f.put("projects/p.json", `{"id": "p", "name": "shop"}`)
	for i := range 50 {
		f.put(fmt.Sprintf("scenarios/s%d.json", i), fmt.Sprintf(`{"id": "s%d", "project_id": "p", "name": "s%[1]d", "format_version": "1.0"}`, i))
	}
	put := func(r Record) {
		text, err := documentOf(r).encode()
		testkit.Must(b, err)
		f.put(r.table().name+"/"+r.meta().ID+recordSuffix, string(text))
	}
	for i := range n {
		at := stamp.Format(time.Now().Add(-time.Duration(i) * time.Minute))
		meta := func() Meta { return Meta{ID: stamp.NewID(), CreatedAt: at, UpdatedAt: at} }
		run := &Run{Meta: meta(), ProjectID: "p", ScenarioID: "s" + strconv.Itoa(i%50), StartedAt: at, FinishedAt: at, Status: RunPassed}
		v := &Verdict{Meta: meta(), RunID: run.ID, Verdict: verdict.Pass, Reviewer: "acceptance-test-reviewer", Reason: "All assertions held"}
		if i%7 == 0 {
			run.Status, v.Verdict = RunFailed, verdict.Fail
		}
		put(run)
		put(v)
	}
	f.stats()
	return f
}

func BenchmarkLedger(b *testing.B) {
	for _, n := range benchmarkSizes() {
		f := history(b, n)
		measure := func(name string, work func()) {
			b.Run(fmt.Sprint(n, "/", name), func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
		for _, c := range historyCalls("shop") {
			measure(c.name, func() { f.query(c.name, c.params) })
		}
		measure("open", func() { f.query(RowCounts, Params{}); _ = f.Close() })
		measure("open_and_record", func() { f.record("s1", verdict.Pass); _ = f.Close() })
		measure("rebuild", func() { testkit.Must(b, f.Writer().Rebuild()) })
	}
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

const ledgerScenarios, runsPerTask = 50, 50

// ledgers returns two indexed projects with so many runs.
func (l *lab) ledgers(many, few int) (large, small string, err error) {
	ledger := func(runs int) (string, error) {
		return l.kept(fmt.Sprint("ledger-", runs), func(dir string) error { return l.writeLedger(dir, runs) })
	}
	if small, err = ledger(few); err == nil {
		large, err = ledger(many)
	}
	return large, small, err
}

// writeLedger writes the record files of runs that lie a minute apart, and has the binary index them.
func (l *lab) writeLedger(root string, runs int) error {
	dataDir, err := project.EnsureDataDir(root)
	for _, table := range []string{"projects", "strategies", "scenarios", "runs", "verdicts", "tasks"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dataDir, table), 0o755))
	}
	now := time.Now()
	at := stamp.Format(now.Add(-time.Duration(runs) * time.Minute))
	put := func(table string, meta *store.Meta, record any) string {
		meta.ID, meta.CreatedAt, meta.UpdatedAt = stamp.NewID(), at, at
		text, encodeErr := json.MarshalIndent(record, "", "  ")
		err = errors.Join(err, encodeErr, l.ctx.Err(), os.WriteFile(filepath.Join(dataDir, table, meta.ID+".json"), text, 0o644))
		return meta.ID
	}
	shop := &store.Project{Name: "shop"}
	strategy := &store.Strategy{ProjectID: put("projects", &shop.Meta, shop), Name: "release", Body: "Test the checkout first."}
	put("strategies", &strategy.Meta, strategy)
	var scenarioIDs [ledgerScenarios]string
	for i := range scenarioIDs {
		s := &store.Scenario{ProjectID: shop.ID, Name: fmt.Sprint("checkout-", i), FormatVersion: "1.0"}
		scenarioIDs[i] = put("scenarios", &s.Meta, s)
	}
	for i := 0; i < runs && err == nil; i++ {
		at = stamp.Format(now.Add(-time.Duration(runs-i) * time.Minute))
		run := &store.Run{ProjectID: shop.ID, ScenarioID: scenarioIDs[i%ledgerScenarios], StartedAt: at, FinishedAt: at, Status: store.RunPassed}
		v := &store.Verdict{Verdict: verdict.Pass, Reviewer: "acceptance-test-reviewer", Reason: "All assertions held"}
		if i%7 == 0 {
			run.Status, v.Verdict, v.Reason = store.RunFailed, verdict.Fail, "Step 2 exited 1"
		}
		v.RunID = put("runs", &run.Meta, run)
		put("verdicts", &v.Meta, v)
		if i%runsPerTask == 0 {
			task := &store.Task{ProjectID: shop.ID, Title: "Look into run " + run.ID, Status: store.TaskOpen}
			put("tasks", &task.Meta, task)
		}
	}
	if err != nil {
		return err
	}
	return finish(l.command(root, l.binary, "stats", "--root", root))
}

func queries(l *lab) error {
	many, few := l.scaled(1_000_000), 10_000
	large, small, err := l.ledgers(many, few)
	if err != nil {
		return err
	}
	a, b := store.Open(large, store.Options{}), store.Open(small, store.Options{})
	defer a.Close()
	defer b.Close()
	worst := 0.0
	for _, query := range store.Queries() {
		got, err := l.interleave(l.scaled(301), firstPage(a, query), firstPage(b, query))
		if err != nil {
			return err
		}
		worst = max(worst, ratio(got[0], got[1]))
		fmt.Printf("  %-30s %6d µs at %d runs, %6d µs at %d: %.2f\n",
			query.Name, got[0].wall.Microseconds(), many, got[1].wall.Microseconds(), few, ratio(got[0], got[1]))
	}
	l.report("the worst ratio", worst, 2)
	return nil
}

// firstPage is timed in this process, so that start-up does not flatter the ratio.
func firstPage(ledger *store.Ledger, query store.QueryInfo) side {
	var params store.Params
	switch {
	case query.Name == store.TasksByStatus:
		params.Status = store.TaskOpen
	case query.Needs == "status":
		params.Status = store.RunPassed
	case query.Needs == "project":
		params.Project = "shop"
	case query.Needs == "scenario":
		params.Scenario = "checkout-0"
	case query.Name == store.FailedRunsSince || query.Name == store.VerdictsSince:
		params.Since = "2000-01-01"
	}
	return side{query.Name, func() (sample, error) {
		began := time.Now()
		page, err := ledger.Reader().Query(query.Name, params)
		if err == nil && len(page.Rows) == 0 {
			err = errors.New("it found nothing")
		}
		return sample{wall: time.Since(began)}, err
	}}
}

func rebuild(l *lab) error {
	many, few := l.scaled(100_000), l.scaled(10_000)
	large, small, err := l.ledgers(many, few)
	if err != nil {
		return err
	}
	rebuilding := func(root string, runs int) side {
		return l.watched(fmt.Sprintf("stats --rebuild-index at %d runs", runs), root, l.binary, "stats", "--rebuild-index")
	}
	got, err := l.compare(3, rebuilding(large, many), rebuilding(small, few))
	if err == nil {
		l.report("time for each run, large / small", ratio(got[0], got[1])*float64(few)/float64(many), 1.25)
		l.reportMemory("peak memory, MB", got[0], 100)
	}
	return err
}

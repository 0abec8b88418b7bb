package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/internal/oracle"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	runsInReport   = 50
	reasonInReport = 300
	// trendLength is how many of a scenario's runs its trend shows.
	trendLength = 20
)

// Report sums up the newest runs.
type Report struct {
	Project string `json:"project,omitempty"`
	Since   string `json:"since,omitempty"`
	Tally
	MostRecent *Run `json:"most_recent"`
	// Older is set when the ledger has further runs that match.
	Older     bool            `json:"older_runs,omitempty"`
	Trends    []*Trend        `json:"trends"`
	Runs      []*Run          `json:"runs"`
	StoreMode string          `json:"store_mode"`
	Problems  []store.Problem `json:"problems,omitempty"`
	Next      string          `json:"next"`
}

// Tally counts runs by their newest verdict. Other is every other verdict, and runs that have none.
type Tally struct {
	Total   int `json:"total_runs"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Partial int `json:"partial"`
	Other   int `json:"other"`
}

func (t *Tally) add(run *Run) {
	t.Total++
	switch run.Verdict {
	case verdict.Pass:
		t.Passed++
	case verdict.Fail:
		t.Failed++
	case verdict.Partial:
		t.Partial++
	default:
		t.Other++
	}
}

// Run is a run with its newest verdict.
type Run struct {
	ID           string       `json:"id"`
	ScenarioName string       `json:"scenario_name"`
	ProjectName  string       `json:"project_name"`
	Status       string       `json:"status"`
	Verdict      verdict.Word `json:"verdict,omitempty"`
	Reason       string       `json:"reason,omitempty"`
	StartedAt    string       `json:"started_at"`
	DurationMS   int64        `json:"duration_ms"`
	EvidencePath string       `json:"evidence_path,omitempty"`
	scenarioID   string
}

// Outcome is the verdict, or says that there is none.
func (r *Run) Outcome() string {
	if r.Verdict != "" {
		return string(r.Verdict)
	}
	return r.Status + ", not reviewed"
}

// Trend is how one scenario has fared in the report's runs.
type Trend struct {
	ScenarioName string `json:"scenario_name"`
	Tally
	// Flips counts the changes between PASS and FAIL.
	Flips int `json:"flips"`
	// Recent is oldest first.
	Recent []*Run `json:"-"`
}

// Last is the scenario's newest run.
func (t *Trend) Last() *Run { return t.Recent[len(t.Recent)-1] }

// Summarize makes the report. Over MCP the totals cover every run, and the lists hold as many as fit.
func Summarize(ctx context.Context, read grant.ReadLedger, in Request) (*Report, error) {
	ledger := read.Reader()
	if _, err := ledger.ProjectID(in.Project); err != nil {
		return nil, err
	}
	limit := min(cmp.Or(in.Limit, runsInReport), store.MaxRows)
	r := &Report{Project: in.Project, Since: oracle.Since(in.Since), Runs: []*Run{}}
	records, err := ledger.Runs(store.Filter{Project: in.Project, Since: r.Since, Limit: limit + 1, Offset: in.Offset})
	if err != nil {
		return nil, err
	}
	r.Older = len(records) > limit
	if err := r.addRuns(ledger, records[:min(limit, len(records))]); err != nil {
		return nil, err
	}
	stats, err := ledger.Stats()
	if err != nil {
		return nil, err
	}
	r.StoreMode, r.Problems = stats.Mode, stats.Problems[:min(3, len(stats.Problems))]
	r.Trends, r.Next = trends(r.Runs), "For trends and evidence on one page, run `wicked-testing report --html FILE`."
	if r.Total == 0 {
		r.Next = "There are no runs to report. Run acceptance on a scenario."
	}
	first := func(n int) *Report {
		part := *r
		if n < len(r.Runs) {
			part.Runs, part.Trends = r.Runs[:n], r.Trends[:min(n, len(r.Trends))]
			part.Next = fmt.Sprintf("The totals cover %d runs, and %d are listed. For the next, ask again with offset %d.", r.Total, n, in.Offset+n)
		}
		return &part
	}
	return first(job.FitRows(ctx, len(r.Runs), func(n int) any { return first(n) })), nil
}

func (r *Report) addRuns(ledger *store.Reader, records []*store.Run) error {
	names, err := ledger.Names()
	if err != nil {
		return err
	}
	for _, record := range records {
		run := &Run{
			ID: record.ID, ScenarioName: cmp.Or(names.ByID[record.ScenarioID], record.ScenarioID), ProjectName: names.ByID[record.ProjectID],
			Status: record.Status, StartedAt: record.StartedAt, DurationMS: elapsed(record).Milliseconds(), EvidencePath: record.EvidencePath,
			scenarioID: record.ScenarioID,
		}
		verdicts, err := ledger.Verdicts(store.Filter{RunID: record.ID, Limit: 1})
		if err != nil {
			return err
		}
		if len(verdicts) > 0 {
			run.Verdict, run.Reason = verdicts[0].Verdict, textfile.Clip(verdicts[0].Reason, reasonInReport)
		}
		r.Runs, r.MostRecent = append(r.Runs, run), cmp.Or(r.MostRecent, run)
		r.add(run)
	}
	return nil
}

func elapsed(run *store.Run) time.Duration {
	start, startErr := stamp.Parse(run.StartedAt)
	end, endErr := stamp.Parse(run.FinishedAt)
	if startErr != nil || endErr != nil {
		return 0
	}
	return max(0, end.Sub(start))
}

// trends puts the scenarios that need attention first.
func trends(runs []*Run) []*Trend {
	byID, decided := map[string]*Trend{}, map[string]verdict.Word{}
	for _, run := range slices.Backward(runs) {
		t := cmp.Or(byID[run.scenarioID], &Trend{ScenarioName: run.ScenarioName})
		byID[run.scenarioID] = t
		t.add(run)
		t.Recent = append(t.Recent[max(0, len(t.Recent)-trendLength+1):], run)
		if run.Verdict == verdict.Pass || run.Verdict == verdict.Fail {
			if before := decided[run.scenarioID]; before != "" && before != run.Verdict {
				t.Flips++
			}
			decided[run.scenarioID] = run.Verdict
		}
	}
	urgency := func(t *Trend) int { return []int{2, 0, 1}[t.Last().Verdict.Exit()] }
	return append([]*Trend{}, slices.SortedFunc(maps.Values(byID), func(a, b *Trend) int {
		return cmp.Or(urgency(a)-urgency(b), b.Flips-a.Flips, strings.Compare(a.ScenarioName, b.ScenarioName), strings.Compare(a.Last().ID, b.Last().ID))
	})...)
}

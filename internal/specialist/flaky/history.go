package flaky

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
	"github.com/wicked-testing/wicked-testing/store"
)

const historyFile = "verdict-history.json"

var uuid = lazyre.New(`^[0-9a-f-]{36}$`)

// pastRun is a row of verdict-history.json, which is newest first.
type pastRun struct {
	Verdict   verdict.Word `json:"verdict"`
	Reason    string       `json:"reason,omitempty"`
	CreatedAt string       `json:"created_at"`
	RunStatus string       `json:"run_status,omitempty"`
	RunID     string       `json:"run_id,omitempty"`
	// Code is the same for runs of one plan on one work tree, or of one commit. It is empty where that is unknown.
	Code string `json:"code,omitempty"`
	// Outdated says that the plan or the tree has changed since.
	Outdated bool `json:"outdated,omitempty"`
	// Mixed marks a test that both failed and passed within one report.
	Mixed bool `json:"mixed,omitempty"`
}

// past sums up the window.
type past struct {
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
	// Flips are runs that disagree with the last one on the same code. Outdated are those of them whose code has changed since.
	Flips    int `json:"mixed_outcome_runs"`
	Outdated int `json:"on_earlier_code,omitempty"`
	// Unplaced are changes of verdict within a day between runs whose code is unknown.
	Unplaced int `json:"changes_on_unknown_code,omitempty"`
}

func summarize(runs []pastRun) (p past) {
	last := map[string]verdict.Word{}
	for _, run := range slices.Backward(runs) {
		if run.Verdict != verdict.Pass && run.Verdict != verdict.Fail {
			continue
		}
		if p.Runs++; run.Verdict == verdict.Fail {
			p.Failed++
		}
		key := run.Code
		if key == "" {
			key, _, _ = strings.Cut(run.CreatedAt, "T")
		}
		changed := last[key] != "" && last[key] != run.Verdict
		switch last[key] = run.Verdict; {
		case run.Mixed, changed && run.Code != "":
			if p.Flips++; run.Outdated {
				p.Outdated++
			}
		case changed:
			p.Unplaced++
		}
	}
	return p
}

// identify finds the ledger's scenario for an id, or for a path.
func (h *hunt) identify(ledger grant.ReadLedger, id string) error {
	if h.Name = h.String(); id == "" {
		return h.identifyByPath(ledger.Reader())
	}
	if id = strings.ToLower(strings.TrimSpace(id)); !uuid().MatchString(id) {
		return fault.New(store.CodeFilterInvalid, "the scenario_id %.80q is no UUID", id).WithFix("give an id that `wicked-testing scenarios` lists, or the file as scenario")
	}
	found, err := ledger.Reader().Scenario(id)
	switch {
	case err == nil:
		h.ScenarioID, h.Name, h.Scenario = found.ID, found.Name, found.SourcePath
		return nil
	case !errors.Is(err, store.ErrNotFound):
		return err
	case !diskfile.Exists(filepath.Join(h.grants.Project.Root(), project.DataDirName, "wicked-testing.db")):
		return fault.New("ERR_SQLITE_UNAVAILABLE", "the project has no ledger in which to look up %s", id).WithFix("give the file as scenario")
	}
	return fault.New(pipeline.CodeScenarioNotFound, "the ledger has no scenario %s", id).WithFix("`wicked-testing scenarios` lists those that it has")
}

func (h *hunt) identifyByPath(reader *store.Reader) error {
	if h.Scenario == "" {
		return nil
	}
	_, rel, err := h.grants.Project.Resolve(h.Scenario)
	if err != nil {
		return err
	}
	h.Scenario = rel
	known, err := reader.ScenarioAt(rel)
	if err != nil || known == "" {
		return err
	}
	found, err := reader.Scenarios(store.Filter{Name: known, Limit: 1})
	if len(found) > 0 {
		h.ScenarioID = found[0].ID
	}
	return err
}

func (h *hunt) history(ctx context.Context, g grants, since time.Time) (runs []pastRun, err error) {
	if h.Test != "" {
		runs, err = h.importedRuns(g.Read.Reader(), stamp.Format(since))
	} else {
		runs, err = h.scenarioRuns(ctx, g.Read, stamp.Format(since))
	}
	slices.SortStableFunc(runs, func(a, b pastRun) int { return strings.Compare(b.CreatedAt, a.CreatedAt) })
	return append([]pastRun{}, runs...), err
}

// scenarioRuns takes each run's code from the journal. The ledger adds runs from before there was one.
func (h *hunt) scenarioRuns(ctx context.Context, ledger grant.ReadLedger, since string) (runs []pastRun, err error) {
	entries, err := ledger.Journal()
	if err != nil {
		return nil, err
	}
	attempts, err := journal.Attempts(entries)
	if err != nil {
		return nil, err
	}
	journalled, err := h.place(ctx, attempts[h.Scenario], since)
	if err != nil {
		return nil, err
	}
	if h.ScenarioID == "" {
		return journalled, nil
	}
	verdicts, err := ledger.Reader().Verdicts(store.Filter{ScenarioID: h.ScenarioID, Since: since})
	seen := map[string]bool{}
	for _, attempt := range attempts[h.Scenario] {
		seen[attempt.RunID] = true
	}
	for _, v := range verdicts {
		if i := slices.IndexFunc(journalled, func(r pastRun) bool { return r.RunID == v.RunID }); i >= 0 {
			journalled[i].Reason = v.Reason
		} else if !seen[v.RunID] && v.Reviewer != "wicked-testing:"+name {
			seen[v.RunID], runs = true, append(runs, pastRun{Verdict: v.Verdict, Reason: v.Reason, CreatedAt: v.CreatedAt, RunID: v.RunID})
		}
	}
	runs = append(journalled, runs...)
	for i := range runs {
		if record, err := ledger.Reader().Run(runs[i].RunID); err == nil {
			runs[i].RunStatus = record.Status
		}
	}
	return runs, err
}

// place names the code of each run. A tree that a run left is the same code as the one that it found.
func (h *hunt) place(ctx context.Context, attempts []*journal.Attempt, since string) (runs []pastRun, err error) {
	type state struct {
		plan, tree string
		reviewed   bool
	}
	codes := map[state]string{}
	for _, a := range attempts {
		found := state{a.BasePlanID, a.TreeBefore, a.Reviewed}
		if codes[found] == "" {
			codes[found] = fmt.Sprintf("code-%d", len(codes)+1)
		}
		if left := (state{a.BasePlanID, a.TreeAfter, a.Reviewed}); codes[left] == "" {
			codes[left] = codes[found]
		}
		run := pastRun{Verdict: a.Verdict.Verdict, CreatedAt: a.Started, RunID: a.RunID, Code: codes[found]}
		if a.Failure != nil {
			run.Verdict = verdict.Fail
		}
		if a.Started >= since && run.Verdict != "" && (a.Failure == nil || a.FailedOwnCheck()) {
			runs = append(runs, run)
		}
	}
	tree, err := worktree.Take(ctx, h.grants.Project.Root())
	if err != nil {
		return nil, err
	}
	now := state{tree: tree.Digest()}
	if draft, err := pipeline.Write(ctx, pipeline.Writer{Project: h.grants.Project}, pipeline.WriteRequest{Scenario: h.Scenario}); err == nil {
		now.plan = draft.BasePlanID
	}
	for i := range runs {
		runs[i].Outdated = runs[i].Code != codes[now] && runs[i].Code != codes[state{now.plan, now.tree, true}]
	}
	slices.Reverse(runs)
	return runs, nil
}

// importedNames are the names under which reports may hold the test.
func (h *hunt) importedNames(reader *store.Reader) (names []string, err error) {
	totals, err := reader.TestTotals("")
	for _, t := range totals {
		if t.Test == h.Asked {
			return []string{t.Test}, err
		}
		if experiment.SameTest(t.Test, h.Name) {
			names = append(names, t.Test)
		}
	}
	return names, err
}

func (h *hunt) wasImported(ledger grant.ReadLedger) bool {
	names, _ := h.importedNames(ledger.Reader()) // Reading the history reports the error.
	return h.Test != "" && len(names) > 0
}

func (h *hunt) importedRuns(reader *store.Reader, since string) (runs []pastRun, err error) {
	names, err := h.importedNames(reader)
	if len(names) > 1 {
		h.run.Note("Imported history was left out, since several tests there have this name: %s", strings.Join(names, ", "))
	}
	if err != nil || len(names) != 1 {
		return nil, err
	}
	results, err := reader.TestHistory(names[0], since, 0)
	words := map[string]verdict.Word{store.TestPassed: verdict.Pass, store.TestFailed: verdict.Fail, store.TestErrored: verdict.Fail, store.TestSkipped: verdict.Skip}
	for i, r := range results {
		// Cases of one name in one report are different tests, such as one for each browser, and no flip.
		if i > 0 && results[i-1].ReportID == r.ReportID {
			if last := &runs[len(runs)-1]; words[r.Status] == verdict.Fail || last.Verdict == verdict.Skip {
				last.Verdict = words[r.Status]
			}
			runs[len(runs)-1].Mixed = runs[len(runs)-1].Mixed || r.Flaky
			continue
		}
		runs = append(runs, pastRun{Verdict: words[r.Status], Reason: r.Message, CreatedAt: r.RanAt, RunStatus: r.Status, Code: r.Commit, Mixed: r.Flaky})
	}
	return runs, err
}

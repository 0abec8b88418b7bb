package specialist

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

// LedgerPrefix starts the scenario name under which a specialist's runs are recorded, so that none
// is taken for a run of its target.
const LedgerPrefix = "specialist:"

const reviewerPrefix = "wicked-testing:"

// Result is a specialist's verdict on a run of its own.
type Result struct {
	Specialist string       `json:"specialist"`
	Verdict    verdict.Word `json:"verdict"`
	Code       string       `json:"code,omitempty"`
	Reason     string       `json:"reason"`
	Checked    int          `json:"checked"`
	// Findings are the top ones of FindingsTotal. The evidence file Report has all.
	Findings      []Finding         `json:"findings"`
	FindingsTotal int               `json:"findings_total"`
	Report        string            `json:"report"`
	Supplied      []string          `json:"caller_supplied,omitempty"`
	Notes         []string          `json:"notes,omitempty"`
	TaskIDs       []string          `json:"task_ids,omitempty"`
	RunID         string            `json:"run_id"`
	EvidencePath  string            `json:"evidence_path"`
	Isolation     outcome.Isolation `json:"isolation"`
	Next          string            `json:"next"`
	// Extra are the specialist's own fields. In JSON they stand beside the others.
	Extra map[string]json.RawMessage `json:"-"`
}

// MarshalJSON adds the extra fields, but never in place of a common one.
func (r Result) MarshalJSON() ([]byte, error) {
	type common Result
	text, err := json.Marshal(common(r))
	var taken map[string]json.RawMessage
	if err := errors.Join(err, json.Unmarshal(text, &taken)); err != nil {
		return nil, err
	}
	extra := maps.Clone(r.Extra)
	maps.DeleteFunc(extra, func(name string, _ json.RawMessage) bool { return taken[name] != nil })
	if len(extra) == 0 {
		return text, nil
	}
	more, err := json.Marshal(extra)
	if err != nil {
		return nil, err
	}
	return slices.Concat(text[:len(text)-1], []byte(","), more[1:]), nil
}

// conclude has the sealed run judged in the confined reviewer, and records the verdict.
func (d *declared) conclude(ctx context.Context, g Grants, run *Run, dir string) (*Result, error) {
	trust, err := g.ReadEvidence.Trust()
	if err != nil {
		return nil, err
	}
	result := &Result{
		Specialist: d.name, Report: d.report(), Supplied: run.record.Supplied, Notes: slices.Concat(run.record.Doubts, run.record.Notes),
		RunID: run.ID, EvidencePath: path.Join(project.DataDirName, "evidence", run.ID),
	}
	j := judged{Assessment: Assessment{Extra: &result.Extra, Findings: []Finding{}}}
	reviewer := review.Start(ctx, dir)
	defer reviewer.Close()
	if result.Isolation, err = reviewer.Apply(trust, d.name, &j); err != nil {
		j.Verdict, j.Code, j.Reason = verdict.Inconclusive, fault.Code(err), err.Error()
	}
	result.Verdict, result.Code, result.Reason, result.Checked = j.Verdict, j.Code, j.Reason, j.Checked
	result.Findings, result.FindingsTotal, result.Next = j.Findings, j.FindingsTotal, cmp.Or(j.Next, nextAfter(j.Verdict))
	if j.Verdict == verdict.Fail && j.Tasks == nil {
		j.Tasks = []Task{{Topic: "fix", Title: "Fix what " + d.name + " found", Body: j.Reason}}
	}
	return result, result.record(g, run, dir, j.Tasks)
}

func nextAfter(word verdict.Word) string {
	switch word {
	case verdict.Pass:
		return "Nothing to fix. This verdict is the specialist's own, and does not count at the gate."
	case verdict.Fail:
		return "Fix the findings, worst first, and run this again. The evidence tool reads the full report."
	case verdict.Inconclusive:
		return "This is no pass. Mend what the reason names, and run this again; the programs' output is in the evidence."
	}
	return "This is no pass. Have a person weigh the reason and the findings."
}

// record writes the signed verdict, the ledger's records and the manifest. It leaves out the journal, which is what the gate reads.
func (r *Result) record(g Grants, run *Run, dir string, tasks []Task) error {
	key, err := g.WriteEvidence.Key()
	if err != nil {
		return err
	}
	signed, err := evidence.AddVerdict(dir, key, reviewerPrefix+r.Specialist, outcome.Review{
		Verdict: r.Verdict, Code: r.Code, Reason: r.Reason, Results: []outcome.Result{}, Isolation: r.Isolation,
	})
	if err != nil {
		return err
	}
	manifest := evidence.Manifest{ScenarioName: LedgerPrefix + r.Specialist, StartedAt: run.record.StartedAt, FinishedAt: signed.RecordedAt}
	if run.Scenario != nil {
		manifest.ScenarioName += ":" + cmp.Or(run.Scenario.Name, run.Scenario.Path)
	}
	err = g.WriteLedger.Writer().Write(func(tx *store.Tx) error {
		if err := r.addRun(tx, &manifest); err != nil {
			return err
		}
		return r.addTasks(tx, manifest.ProjectID, tasks)
	})
	if err != nil {
		return err
	}
	return evidence.WriteManifest(dir, manifest, signed)
}

// addRun also gives m the ledger's ids.
func (r *Result) addRun(tx *store.Tx, m *evidence.Manifest) error {
	scenario := &store.Scenario{Name: m.ScenarioName, FormatVersion: "1.0"}
	if err := tx.EnsureScenario(scenario); err != nil {
		return err
	}
	m.ProjectID, m.ScenarioID, m.Status = scenario.ProjectID, scenario.ID, runStatus(r.Verdict)
	err := tx.AddRun(&store.Run{
		Meta: store.Meta{ID: r.RunID}, ScenarioID: scenario.ID, StartedAt: m.StartedAt, FinishedAt: m.FinishedAt,
		Status: m.Status, EvidencePath: r.EvidencePath,
	})
	if err != nil {
		return err
	}
	return tx.AddVerdict(&store.Verdict{
		RunID: r.RunID, Verdict: r.Verdict, EvidencePath: r.EvidencePath, Reviewer: reviewerPrefix + r.Specialist, Reason: r.Reason,
	})
}

func runStatus(word verdict.Word) string {
	switch word {
	case verdict.Pass:
		return store.RunPassed
	case verdict.Fail:
		return store.RunFailed
	case verdict.Inconclusive:
		return store.RunErrored
	case verdict.Skip, verdict.NotApplicable:
		return store.RunSkipped
	}
	return store.RunPartial
}

func (r *Result) addTasks(tx *store.Tx, projectID string, tasks []Task) error {
	r.TaskIDs = nil
	if len(tasks) == 0 {
		return nil
	}
	listed := map[string][]*store.Task{}
	for _, task := range tasks {
		record := &store.Task{Title: task.Title, Body: task.Body, Status: cmp.Or(task.Status, store.TaskOpen), AssigneeSkill: r.Specialist + ":" + task.Topic}
		open, known := listed[record.Status]
		if !known {
			var err error
			if open, err = tx.Reader().Tasks(store.Filter{ProjectID: projectID, Status: record.Status}); err != nil {
				return err
			}
			listed[record.Status] = open
		}
		if i := slices.IndexFunc(open, func(t *store.Task) bool { return t.Title == record.Title && t.AssigneeSkill == record.AssigneeSkill }); i >= 0 {
			record = open[i]
		} else if err := errors.Join(record.SetExtra("run_id", r.RunID), tx.AddTask(record)); err != nil {
			return err
		}
		r.TaskIDs = append(r.TaskIDs, record.ID)
	}
	return nil
}

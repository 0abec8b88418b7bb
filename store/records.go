package store

import (
	"encoding/json"

	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Record is a pointer to one of the record types.
type Record interface {
	meta() *Meta
	table() *table
	fields() []field
}

// field ties a key of the record's file to its place in the struct.
type field struct {
	key   string
	value *string
}

// Meta is what every record has. The ledger fills in what is empty when the record is added.
type Meta struct {
	ID        string `json:"id"`
	CreatedAt string `json:"created_at"`
	UpdatedAt string `json:"updated_at"`
	// Deleted marks a soft delete. An archived scenario is one.
	Deleted bool `json:"deleted,omitempty"`

	// doc is the file as it was read, so that keys unknown to us survive an update.
	doc document
}

func (m *Meta) meta() *Meta { return m }

// Extra decodes a key that has no field into value, and reports whether it could.
func (m *Meta) Extra(key string, value any) bool {
	raw := m.doc.get(key)
	return raw != nil && json.Unmarshal(raw, value) == nil
}

// SetExtra keeps value in the record's file under a key that has no field. It is not indexed.
func (m *Meta) SetExtra(key string, value any) error {
	raw, err := marshal(value)
	if err == nil {
		m.doc = m.doc.with(key, raw)
	}
	return err
}

// Project groups the other records. Its name is unique.
type Project struct {
	Meta
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

func (*Project) table() *table { return projects }

func (p *Project) fields() []field {
	return []field{{"name", &p.Name}, {"description", &p.Description}}
}

// Strategy is a test strategy. Its name is unique in its project, and the newest is the current one.
type Strategy struct {
	Meta
	ProjectID string `json:"project_id"`
	Name      string `json:"name"`
	Body      string `json:"body,omitempty"`
}

func (*Strategy) table() *table { return strategies }

func (s *Strategy) fields() []field {
	return []field{{"project_id", &s.ProjectID}, {"name", &s.Name}, {"body", &s.Body}}
}

// Scenario is a scenario file as it was last seen. Its name is unique in its project.
type Scenario struct {
	Meta
	ProjectID     string `json:"project_id"`
	StrategyID    string `json:"strategy_id,omitempty"`
	Name          string `json:"name"`
	FormatVersion string `json:"format_version"`
	Body          string `json:"body,omitempty"`
	SourcePath    string `json:"source_path,omitempty"`
}

func (*Scenario) table() *table { return scenarios }

func (s *Scenario) fields() []field {
	return []field{
		{"project_id", &s.ProjectID}, {"strategy_id", &s.StrategyID}, {"name", &s.Name},
		{"format_version", &s.FormatVersion}, {"body", &s.Body}, {"source_path", &s.SourcePath},
	}
}

// The statuses of a run. Old ledgers also hold "error".
const (
	RunRunning = "running"
	RunPassed  = "passed"
	RunFailed  = "failed"
	RunErrored = "errored"
	RunSkipped = "skipped"
	RunPartial = "partial"
)

// Run is one execution of a scenario.
type Run struct {
	Meta
	ProjectID    string `json:"project_id"`
	ScenarioID   string `json:"scenario_id"`
	StartedAt    string `json:"started_at"`
	FinishedAt   string `json:"finished_at,omitempty"`
	Status       string `json:"status"`
	EvidencePath string `json:"evidence_path,omitempty"`
}

func (*Run) table() *table { return runs }

func (r *Run) fields() []field {
	return []field{
		{"project_id", &r.ProjectID}, {"scenario_id", &r.ScenarioID}, {"started_at", &r.StartedAt},
		{"finished_at", &r.FinishedAt}, {"status", &r.Status}, {"evidence_path", &r.EvidencePath},
	}
}

// Verdict is one judgement of a run. Verdicts are only ever added.
type Verdict struct {
	Meta
	RunID        string       `json:"run_id"`
	Verdict      verdict.Word `json:"verdict"`
	EvidencePath string       `json:"evidence_path,omitempty"`
	Reviewer     string       `json:"reviewer"`
	Reason       string       `json:"reason,omitempty"`
}

func (*Verdict) table() *table { return verdicts }

func (v *Verdict) fields() []field {
	return []field{
		{"run_id", &v.RunID}, {"verdict", (*string)(&v.Verdict)}, {"evidence_path", &v.EvidencePath},
		{"reviewer", &v.Reviewer}, {"reason", &v.Reason},
	}
}

// The statuses of a task.
const (
	TaskOpen       = "open"
	TaskInProgress = "in_progress"
	TaskDone       = "done"
	TaskBlocked    = "blocked"
)

// The kinds of task that only a person may change.
const (
	KindDispute    = "dispute"
	KindQuarantine = "quarantine"
)

// Task is a piece of follow-up work.
type Task struct {
	Meta
	ProjectID     string `json:"project_id"`
	Title         string `json:"title"`
	Body          string `json:"body,omitempty"`
	Status        string `json:"status"`
	AssigneeSkill string `json:"assignee_skill,omitempty"`
	// Kind is empty for an ordinary task.
	Kind string `json:"kind,omitempty"`
	// DecidedBy is the person who last changed the task through [Tx.DecideTask].
	DecidedBy string `json:"decided_by,omitempty"`
}

func (*Task) table() *table { return tasks }

func (t *Task) fields() []field {
	return []field{
		{"project_id", &t.ProjectID}, {"title", &t.Title}, {"body", &t.Body}, {"status", &t.Status},
		{"assignee_skill", &t.AssigneeSkill}, {"kind", &t.Kind}, {"decided_by", &t.DecidedBy},
	}
}

// NeedsPerson reports whether the task is a dispute or a quarantine, which no agent may change.
// The Node package marked a quarantine in the body.
func (t *Task) NeedsPerson() bool {
	var body struct {
		Quarantined bool `json:"quarantined"`
	}
	return t.Kind == KindDispute || t.Kind == KindQuarantine || json.Unmarshal([]byte(t.Body), &body) == nil && body.Quarantined
}

// Change is a record that a batch wrote.
type Change struct {
	Record  Record
	Created bool
	// ProjectID is the record's project, or for a verdict its run's.
	ProjectID string
}

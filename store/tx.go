package store

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Tx is an open batch. Its Add and Ensure methods fill in the record that they are given.
// An empty ProjectID means this project, whose record is created if need be.
type Tx struct {
	ledger *Ledger
	now    string
}

// Reader reads the ledger with this batch's records in it.
func (tx *Tx) Reader() *Reader { return &Reader{ledger: tx.ledger, inBatch: true} }

// EnsureProject finds a project by name, or creates it. An empty name means this project's.
func (tx *Tx) EnsureProject(name string) (p *Project, err error) {
	if name == "" {
		if name, err = project.Name(tx.ledger.root); err != nil {
			return nil, err
		}
	}
	id, err := tx.ledger.index.findNamed(projects, "", name)
	if err != nil {
		return nil, err
	}
	if id == "" {
		p = &Project{Name: name}
		return p, tx.add(p)
	}
	return update(tx, id, func(p *Project) error { p.Deleted = false; return nil })
}

func (tx *Tx) defaultProject(id *string) error {
	if *id != "" {
		return nil
	}
	p, err := tx.EnsureProject("")
	if err == nil {
		*id = p.ID
	}
	return err
}

// AddStrategy adds a strategy, under a name that its project does not have yet.
func (tx *Tx) AddStrategy(s *Strategy) error {
	if err := tx.defaultProject(&s.ProjectID); err != nil {
		return err
	}
	id, err := tx.ledger.index.findNamed(strategies, s.ProjectID, s.Name)
	if err != nil {
		return err
	}
	if id != "" {
		return fault.New(CodeExists, "the project already has a strategy named %.80q", s.Name).WithFix("give this one another name")
	}
	return tx.add(s)
}

// EnsureScenario finds a scenario by its project and name, or creates it. One that is found takes on the
// fields that s sets and stops being archived; if that changes nothing, nothing is written.
func (tx *Tx) EnsureScenario(s *Scenario) error {
	if err := tx.defaultProject(&s.ProjectID); err != nil {
		return err
	}
	id, err := tx.ledger.index.findNamed(scenarios, s.ProjectID, s.Name)
	if err != nil {
		return err
	}
	if id == "" {
		s.FormatVersion = cmp.Or(s.FormatVersion, "1.0")
		return tx.add(s)
	}
	found, err := update(tx, id, func(found *Scenario) error {
		given := s.fields()
		for i, f := range found.fields() {
			*f.value = cmp.Or(*given[i].value, *f.value)
		}
		found.Deleted = false
		return nil
	})
	if err == nil {
		*s = *found
	}
	return err
}

// ArchiveScenario takes a scenario out of listings until it next runs. Its file, runs and verdicts stay.
func (tx *Tx) ArchiveScenario(id string) (*Scenario, error) {
	return update(tx, id, func(s *Scenario) error { s.Deleted = true; return nil })
}

// AddRun adds a run of r.ScenarioID. By default it is running, from now, in its scenario's project.
func (tx *Tx) AddRun(r *Run) error {
	r.Status, r.StartedAt = cmp.Or(r.Status, RunRunning), cmp.Or(r.StartedAt, tx.now)
	if r.ProjectID == "" {
		if err := tx.ledger.index.one("SELECT project_id FROM scenarios WHERE id = ?", []any{r.ScenarioID}, &r.ProjectID); err != nil {
			return err
		}
		if r.ProjectID == "" {
			return notFound(scenarios, r.ScenarioID)
		}
	}
	return tx.add(r)
}

// UpdateRun edits a run. A run that failed stays failed, and none can move to another scenario.
func (tx *Tx) UpdateRun(id string, edit func(*Run)) (*Run, error) {
	return update(tx, id, func(r *Run) error {
		before := *r
		edit(r)
		r.ProjectID, r.ScenarioID = before.ProjectID, before.ScenarioID
		if before.Status == RunFailed {
			r.Status = RunFailed
		}
		return nil
	})
}

// AddVerdict adds a verdict on v.RunID. Unless it brings its own time, it becomes
// its scenario's newest even if the clock has gone back.
func (tx *Tx) AddVerdict(v *Verdict) error {
	if !v.Verdict.Known() {
		return fault.New(codeInvalid, "%.40q is not a verdict", v.Verdict).WithFix("use PASS, FAIL, PARTIAL, INCONCLUSIVE, CONDITIONAL, SKIP or N-A")
	}
	if v.CreatedAt == "" {
		var newest string
		err := tx.ledger.index.one(`SELECT created_at FROM wt_scenario_verdicts
			WHERE scenario_id = (SELECT scenario_id FROM runs WHERE id = ?) ORDER BY created_at DESC LIMIT 1`, []any{v.RunID}, &newest)
		if err != nil {
			return err
		}
		if at, err := stamp.Parse(newest); err == nil && newest >= tx.now {
			v.CreatedAt = stamp.Format(at.Add(time.Millisecond))
		}
	}
	return tx.add(v)
}

// AddTask adds a task, by default an open one.
func (tx *Tx) AddTask(t *Task) error {
	t.Status = cmp.Or(t.Status, TaskOpen)
	if err := errors.Join(CheckTaskStatus(t.Status), tx.defaultProject(&t.ProjectID)); err != nil {
		return err
	}
	return tx.add(t)
}

// UpdateTask edits a task, unless only a person may: see [Task.NeedsPerson].
func (tx *Tx) UpdateTask(id string, edit func(*Task)) (*Task, error) {
	return update(tx, id, func(t *Task) error {
		if !t.NeedsPerson() {
			if err := editTask(t, edit); err != nil || !t.NeedsPerson() {
				return err
			}
		}
		return fault.New(CodeNeedsPerson, "only a person may change or close a %s, such as task %s", cmp.Or(t.Kind, KindQuarantine), id).
			WithFix("ask the user to run `wicked-testing dispute close`, or `wicked-testing quarantine --lift`, in a terminal")
	})
}

// DecideTask edits any task in a person's name. The caller has made sure that a person asked for it.
func (tx *Tx) DecideTask(id, person string, edit func(*Task)) (*Task, error) {
	return update(tx, id, func(t *Task) error {
		if t.DecidedBy = person; person == "" {
			return fault.New(CodeNeedsPerson, "nobody is named as deciding task %s", id)
		}
		return editTask(t, edit)
	})
}

func editTask(t *Task, edit func(*Task)) error {
	before := t.Status
	if edit(t); t.Status == before {
		return nil
	}
	return CheckTaskStatus(t.Status)
}

func (tx *Tx) add(r Record) error {
	m, t := r.meta(), r.table()
	if m.ID == "" {
		m.ID = stamp.NewID()
	}
	if err := stamp.CheckID(t.noun+" id", m.ID); err != nil {
		return err
	}
	if err := tx.ledger.checkUnused(t, m.ID); err != nil {
		return err
	}
	m.CreatedAt = cmp.Or(m.CreatedAt, tx.now)
	m.UpdatedAt = cmp.Or(m.UpdatedAt, m.CreatedAt)
	f := file{table: t, name: m.ID + recordSuffix, doc: documentOf(r)}
	if missing := f.missingColumns(); len(missing) > 0 {
		return fault.New(codeInvalid, "a %s needs %s", t.noun, strings.Join(missing, " and "))
	}
	if err := tx.ledger.index.checkParents(&f); err != nil {
		return err
	}
	return tx.stage(r, f, true)
}

func update[T any, P recordOf[T]](tx *Tx, id string, edit func(P) error) (P, error) {
	r, err := get[T, P](tx.Reader(), id)
	if err != nil {
		return nil, err
	}
	m, before := r.meta(), documentOf(r)
	if err := edit(r); err != nil {
		return nil, err
	}
	m.ID = id
	if slices.EqualFunc(before, documentOf(r), func(a, b member) bool { return a.key == b.key && string(a.raw) == string(b.raw) }) {
		return r, nil
	}
	m.UpdatedAt = tx.now
	name, err := tx.ledger.fileName(r.table(), id)
	if err != nil {
		return nil, err
	}
	return r, tx.stage(r, file{table: r.table(), name: name, doc: documentOf(r)}, false)
}

func (tx *Tx) stage(r Record, f file, created bool) error {
	l := tx.ledger
	text, err := f.doc.encode()
	if err != nil {
		return err
	}
	if len(text) > maxRecordSize {
		return fault.New(fault.CodeTooLarge, "the %s is larger than %s", f.table.noun, textfile.Size(maxRecordSize))
	}
	change := Change{Record: r, Created: created, ProjectID: f.doc.text("project_id")}
	if f.table == verdicts {
		err = l.index.one("SELECT project_id FROM runs WHERE id = ?", []any{f.doc.text("run_id")}, &change.ProjectID)
	}
	if err = errors.Join(err, l.index.put(&f)); err != nil {
		return err
	}
	r.meta().doc = f.doc
	s := l.findStaged(f.table, f.id())
	if s == nil {
		s = &staged{}
		l.staged, l.stagedByID[f.table.name+"/"+f.id()] = append(l.staged, s), s
	}
	change.Created = created || s.change.Created
	*s = staged{file: f, change: change, text: text}
	return nil
}

package store

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// ErrNotFound matches the error for a record that does not exist.
var ErrNotFound = errors.New("not in the ledger")

// Reader reads the ledger. Records come from their JSON files, and one that cannot be read is an error.
type Reader struct {
	ledger *Ledger
	// inBatch is set when the ledger is already held by a write.
	inBatch bool
}

// Filter narrows a listing, which is newest first. Empty fields, and those that a record lacks, do not narrow it.
type Filter struct {
	ProjectID, ScenarioID, RunID, Name, Status string
	// Project is a project's name.
	Project string
	// Since is a date or a time. It is inclusive, and compared with a run's start, a task's last update, or else the record's creation.
	Since string
	// Deleted also lists soft-deleted records, such as archived scenarios.
	Deleted bool
	// Limit is 0 for no limit.
	Limit, Offset int
}

func (r *Reader) read(op func() error) error {
	if r.inBatch {
		return op()
	}
	return r.ledger.read(op)
}

// ProjectName is the name that this project's records go under.
func (r *Reader) ProjectName() (string, error) { return project.Name(r.ledger.root) }

// Project gets a project by id, even a deleted one. So do the other getters.
func (r *Reader) Project(id string) (*Project, error) { return get[Project](r, id) }

// Strategy gets a strategy by id.
func (r *Reader) Strategy(id string) (*Strategy, error) { return get[Strategy](r, id) }

// Scenario gets a scenario by id.
func (r *Reader) Scenario(id string) (*Scenario, error) { return get[Scenario](r, id) }

// Run gets a run by id.
func (r *Reader) Run(id string) (*Run, error) { return get[Run](r, id) }

// Task gets a task by id.
func (r *Reader) Task(id string) (*Task, error) { return get[Task](r, id) }

// Projects lists projects.
func (r *Reader) Projects(f Filter) ([]*Project, error) { return list[Project](r, f) }

// Strategies lists strategies.
func (r *Reader) Strategies(f Filter) ([]*Strategy, error) { return list[Strategy](r, f) }

// Scenarios lists scenarios.
func (r *Reader) Scenarios(f Filter) ([]*Scenario, error) { return list[Scenario](r, f) }

// Runs lists runs.
func (r *Reader) Runs(f Filter) ([]*Run, error) { return list[Run](r, f) }

// Verdicts lists verdicts, by RunID or ScenarioID. Status is the verdict's word.
// A file that was never readable cannot be listed: see [Reader.Doubts].
func (r *Reader) Verdicts(f Filter) ([]*Verdict, error) { return list[Verdict](r, f) }

// Tasks lists tasks.
func (r *Reader) Tasks(f Filter) ([]*Task, error) { return list[Task](r, f) }

// Doubts lists the broken files that could hide a verdict on the named scenario, given at since or later.
// While there are any, a PASS from that time may not be the last word.
func (r *Reader) Doubts(scenarioName, since string) (found []Problem, err error) {
	err = r.read(func() error {
		found, err = r.ledger.index.doubts(scenarioName, since)
		return err
	})
	return found, err
}

type recordOf[T any] interface {
	*T
	Record
}

func get[T any, P recordOf[T]](r *Reader, id string) (P, error) {
	record := P(new(T))
	if err := stamp.CheckID(record.table().noun+" id", id); err != nil {
		return nil, err
	}
	if err := r.read(func() error { return r.ledger.load(record, id) }); err != nil {
		return nil, err
	}
	return record, nil
}

func list[T any, P recordOf[T]](r *Reader, f Filter) (records []P, err error) {
	err = r.read(func() error {
		query, args, err := f.selectIDs(r.ledger.index, P(nil).table())
		if err != nil {
			return err
		}
		ids, err := r.ledger.index.texts(query, args...)
		records = make([]P, len(ids))
		for i, id := range ids {
			records[i] = new(T)
			if err := r.ledger.load(records[i], id); err != nil {
				return err
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

func (f Filter) selectIDs(x *index, t *table) (string, []any, error) {
	var c conditions
	since, err := storedTime(f.Since)
	if t == tasks && f.Status != "" && err == nil {
		err = CheckTaskStatus(f.Status)
	}
	if t != projects && t != verdicts && err == nil {
		err = c.addNamed(x, "t.project_id", projects, f.Project)
	}
	from, time, tie := t.sqlName()+" t", "t.created_at", "t.rowid DESC"
	switch {
	case t == runs:
		time = "t.started_at"
	case t == tasks:
		time = "t.updated_at"
	case t == verdicts && f.ScenarioID != "":
		from, time, tie = "wt_scenario_verdicts s CROSS JOIN verdicts t ON t.id = s.verdict_id", "s.created_at", "s.not_pass DESC"
		c.add("s.scenario_id = ?", f.ScenarioID)
	}
	wanted := map[string]string{
		"project_id": f.ProjectID, "scenario_id": f.ScenarioID, "run_id": f.RunID, "name": f.Name, "status": f.Status, "verdict": f.Status,
	}
	for _, column := range t.columns {
		c.addIfSet("t."+column.name+" = ?", wanted[column.name])
	}
	c.addIfSet(time+" >= ?", since)
	if !f.Deleted {
		c.add("t.deleted = 0")
	}
	return "SELECT t.id FROM " + from + c.where() + " ORDER BY " + time + " DESC, " + tie + " LIMIT ? OFFSET ?",
		append(c.args, cmp.Or(f.Limit, -1), f.Offset), err
}

// load fills a record from the open batch, or else from its file.
func (l *Ledger) load(record Record, id string) error {
	t := record.table()
	if s := l.findStaged(t, id); s != nil {
		fill(record, id, s.doc)
		return nil
	}
	name, err := l.fileName(t, id)
	if err != nil {
		return err
	}
	f := l.readFile(t, name)
	switch {
	case errors.Is(f.err, fs.ErrNotExist), f.err == nil && f.id() != id:
		return notFound(t, id)
	case f.err != nil:
		return fault.New(CodeUnreadable, "%s cannot be read: %w", f.relativePath(), f.err).
			WithFix("restore or remove the file, then run `wicked-testing stats --rebuild-index`")
	}
	fill(record, id, f.doc)
	return nil
}

// fileName is the file that holds a record, which in an old ledger may not be named after it.
// An id from a file can be anything, so only a valid one becomes a path.
func (l *Ledger) fileName(t *table, id string) (string, error) {
	valid := stamp.CheckID("id", id) == nil
	if valid && diskfile.Exists(l.path(t.name, id+recordSuffix)) {
		return id + recordSuffix, nil
	}
	names, err := l.index.texts("SELECT file FROM wt_problems WHERE tbl = ? AND id = ? AND +kind = ? ORDER BY rowid", t.name, id, ProblemMisnamed)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.ContainsAny(name, `/\`) })
	switch {
	case err != nil:
		return "", err
	case len(names) > 0:
		return names[0], nil
	case valid:
		return id + recordSuffix, nil
	}
	return "", notFound(t, id)
}

func notFound(t *table, id string) error {
	return fault.New("ERR_"+strings.ToUpper(t.noun)+"_NOT_FOUND", "the %s %.80q is %w", t.noun, id, ErrNotFound).
		WithFix("check the id, and the project root")
}

package store

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Names holds what projects and scenarios are called, deleted ones included.
type Names struct {
	// Projects and Scenarios are in order, with each name once.
	Projects, Scenarios []string
	ByID                map[string]string
}

// Names lists the names.
func (r *Reader) Names() (*Names, error) {
	names := &Names{ByID: map[string]string{}}
	return names, r.read(func() error {
		for t, list := range map[*table]*[]string{projects: &names.Projects, scenarios: &names.Scenarios} {
			pairs, err := collect(r.ledger.index, "SELECT id, name FROM "+t.name+" ORDER BY name", nil,
				func(pair *[2]string) []any { return []any{&pair[0], &pair[1]} })
			if err != nil {
				return err
			}
			*list = nil
			for _, pair := range pairs {
				names.ByID[pair[0]], *list = pair[1], append(*list, pair[1])
			}
			*list = slices.Compact(*list)
		}
		return nil
	})
}

// ProjectID is the id of the project with a name, so that a mistyped one is an error.
// It is "" for an empty name, and for this project's until that has a record.
func (r *Reader) ProjectID(name string) (id string, err error) {
	if name == "" {
		return "", nil
	}
	var known []string
	err = r.read(func() (err error) {
		if id, err = r.ledger.index.findNamed(projects, "", name); err == nil && id == "" {
			known, err = r.ledger.index.texts("SELECT DISTINCT name FROM projects WHERE deleted = 0 ORDER BY 1 LIMIT 20")
		}
		return err
	})
	if err != nil || id != "" {
		return id, err
	}
	own, err := r.ProjectName()
	if err != nil || own == name {
		return "", err
	}
	if !slices.Contains(known, own) {
		known = append(known, own)
	}
	return "", fault.New("ERR_PROJECT_NOT_FOUND", "the project %.80q is %w", name, ErrNotFound).
		WithFix("use one of: %s; or create it with `wicked-testing setup --project`", textfile.Clip(strings.Join(known, ", "), 500))
}

// findNamed gives the id that a name stands for, or "". Among duplicates that is the oldest live one.
func (x *index) findNamed(t *table, projectID, name string) (id string, err error) {
	var c conditions
	c.add("name = ?", name)
	c.addIfSet("+project_id = ?", projectID)
	err = x.one("SELECT id FROM "+t.name+c.where()+" ORDER BY deleted, created_at, id LIMIT 1", c.args, &id)
	return id, err
}

// ScenarioAt is the name of the scenario that was last seen in a file, or "".
func (r *Reader) ScenarioAt(sourcePath string) (name string, err error) {
	err = r.read(func() error {
		return r.ledger.index.one("SELECT name FROM scenarios WHERE source_path = ? ORDER BY updated_at DESC LIMIT 1", []any{sourcePath}, &name)
	})
	return name, err
}

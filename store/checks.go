package store

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
)

var (
	runStatuses  = []string{RunRunning, RunPassed, RunFailed, RunErrored, RunSkipped, RunPartial, "error"}
	taskStatuses = []string{TaskOpen, TaskInProgress, TaskDone, TaskBlocked}
)

// CheckTaskStatus refuses a word that is not a task's status.
func CheckTaskStatus(status string) error { return checkStatus(status, taskStatuses) }

func checkStatus(status string, allowed []string) error {
	if slices.Contains(allowed, status) {
		return nil
	}
	return fault.New(CodeFilterInvalid, "%.40q is not a status here", status).WithFix("use one of: %s", strings.Join(allowed, ", "))
}

func (x *index) has(t *table, id string) (found bool, err error) {
	err = x.one("SELECT 1 FROM "+t.sqlName()+" WHERE id = ?", []any{id}, &found)
	return found, err
}

// checkUnused also looks at the folder, so that not even an unreadable record is overwritten.
func (l *Ledger) checkUnused(t *table, id string) error {
	indexed, err := l.index.has(t, id)
	if err == nil && (indexed || diskfile.Exists(l.path(t.name, id+recordSuffix))) {
		return fault.New(CodeExists, "the %s %s is already in the ledger", t.noun, id)
	}
	return err
}

func (x *index) checkParents(f *file) error {
	for _, c := range f.table.columns {
		id := f.doc.text(c.name)
		if c.refers == nil || id == "" {
			continue
		}
		if found, err := x.has(c.refers, id); err != nil {
			return err
		} else if !found {
			return notFound(c.refers, id)
		}
	}
	return nil
}

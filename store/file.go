package store

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	recordSuffix  = ".json"
	pendingSuffix = ".tmp.0"
	maxRecordSize = 64 << 20
	// clockLag is how far a file's time can trail the clock, as the system stamps files from a coarser one.
	clockLag = 20 * time.Millisecond
)

// file is a record file as it was read.
type file struct {
	table *table
	name  string
	// doc holds what could be read, even if err is set.
	doc document
	// err says why the record cannot be trusted.
	err        error
	strayBytes bool
	// modified stands in for a missing created_at.
	modified string
}

// isRecordFile leaves out hidden files, such as the ._ twins that macOS adds to archives.
func isRecordFile(name string) bool {
	return strings.HasSuffix(name, recordSuffix) && name[0] != '.'
}

func (l *Ledger) readFile(t *table, name string) *file {
	f := &file{table: t, name: name}
	path := l.path(t.name, name)
	var text []byte
	if text, f.err = textfile.Read(path, maxRecordSize); f.err == nil {
		f.doc, f.err = parseDocument(text)
	}
	if errors.Is(f.err, errStrayBytes) {
		f.err, f.strayBytes = nil, true
	}
	if f.err == nil && t == verdicts && f.doc.text("run_id") == "" {
		f.err = errors.New("it names no run")
	}
	if f.doc.text("created_at") == "" {
		if info, err := os.Lstat(path); err == nil {
			f.modified = stamp.Format(info.ModTime().Add(clockLag))
		}
	}
	return f
}

func (f *file) id() string { return cmp.Or(f.doc.text("id"), strings.TrimSuffix(f.name, recordSuffix)) }

func (f *file) misnamed() bool { return f.id()+recordSuffix != f.name }

func (f *file) createdAt() string { return cmp.Or(f.doc.text("created_at"), f.modified) }

// row gives the values of the table's columns, in order.
func (f *file) row() []any {
	optional := func(key string) any {
		if f.doc.get(key) == nil {
			return nil
		}
		return f.doc.text(key)
	}
	values := append(make([]any, 0, len(f.table.columns)+5), f.id())
	for _, c := range f.table.columns {
		if c.required {
			values = append(values, f.doc.text(c.name))
		} else {
			values = append(values, optional(c.name))
		}
	}
	return append(values, f.createdAt(), cmp.Or(f.doc.text("updated_at"), f.createdAt()), f.doc.deleted(), optional("deleted_at"))
}

func (f *file) missingColumns() []string {
	var missing []string
	for _, c := range f.table.columns {
		if c.required && f.doc.text(c.name) == "" {
			missing = append(missing, c.name)
		}
	}
	return missing
}

// put brings a finished index up to date with one file.
func (x *index) put(f *file) error {
	err := x.exec("DELETE FROM wt_problems WHERE tbl = ? AND id = ? AND file = ? AND kind NOT IN (?, ?)",
		f.table.name, f.id(), f.name, ProblemDangling, ProblemDuplicate)
	if err != nil {
		return err
	}
	if err := x.noteProblems(f); err != nil || f.err != nil {
		return err
	}
	if err := x.exec(f.table.insertSQL(true), f.row()...); err != nil {
		return err
	}
	switch f.table {
	case verdicts:
		return x.exec(linkVerdictsSQL+" AND v.id = ?", f.id())
	case testReports:
		return x.putTestResults(f)
	}
	return nil
}

package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	// namesAtOnce bounds the memory for a folder's listing. Each part is loaded in order, which SQLite inserts faster.
	namesAtOnce = 200_000
	filesAtOnce = 64
	leftoverAge = 5 * time.Minute
)

// rebuild loads every record file in one transaction, so that nobody sees half an index. It returns a summary.
func (l *Ledger) rebuild() (summary string, err error) {
	x := l.index
	if err := x.execAll("PRAGMA journal_mode = WAL", "PRAGMA cache_size = -12000", "PRAGMA journal_size_limit = 4194304"); err != nil {
		return "", err
	}
	err = x.transact(func() error {
		loader := &loader{ledger: l}
		if err := loader.loadAll(); err != nil {
			return err
		}
		summary = textfile.Count(loader.records, "record")
		problems, err := x.countProblems()
		if problems > 0 {
			summary += "; " + textfile.Count(problems, "problem") + ", which `wicked-testing stats` lists"
		}
		return err
	})
	l.rebuilt = err == nil
	return summary, err
}

type loader struct {
	ledger  *Ledger
	records int
	// tidied is set once a leftover was removed, which changes its folder's time.
	tidied bool
}

func (ld *loader) loadAll() error {
	l, x := ld.ledger, ld.ledger.index
	// Observed first, so that a file which arrives during the load is noticed next time.
	before, err := l.observe()
	if err != nil {
		return err
	}
	if err := x.execAll(emptyTablesSQL()...); err != nil {
		return err
	}
	if err := x.exec("INSERT OR IGNORE INTO schema_migrations VALUES (?, ?, 'v1 initial 7-table schema')", SchemaVersion, stamp.Now()); err != nil {
		return err
	}
	for _, t := range tables {
		if err := ld.loadFolder(t); err != nil {
			return err
		}
	}
	if err := x.execAll(append(finishTablesSQL(), findProblemsSQL()...)...); err != nil {
		return err
	}
	if ld.tidied {
		return l.reflectFiles()
	}
	return x.reflect(before)
}

func (ld *loader) loadFolder(t *table) error {
	folder, err := os.Open(ld.ledger.path(t.name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		defer func() { _ = folder.Close() }()
	}
	for err == nil {
		var names []string
		if names, err = folder.Readdirnames(namesAtOnce); err == nil {
			if err := ld.loadFiles(t, ld.recordFiles(t, names)); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return fault.New(CodeUnreadable, "cannot list the ledger's %s: %w", t.name, err).WithFix("make the folder readable")
}

// recordFiles sorts the records among names, and removes old leftovers of interrupted writes.
func (ld *loader) recordFiles(t *table, names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool {
		if isRecordFile(name) {
			return false
		}
		if path := ld.ledger.path(t.name, name); strings.Contains(name, recordSuffix+".tmp.") {
			if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > leftoverAge && os.Remove(path) == nil {
				ld.tidied = true
			}
		}
		return true
	})
	slices.Sort(names)
	return names
}

func (ld *loader) loadFiles(t *table, names []string) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	x := ld.ledger.index
	insert, err := x.conn.PrepareContext(ctx, t.insertSQL(true))
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	for files := range ld.readAhead(ctx, t, names) {
		for _, f := range files {
			ld.records++
			if err := x.load(f, func() error { _, err := insert.Exec(f.row()...); return err }); err != nil {
				return err
			}
		}
	}
	return nil
}

// readAhead reads and parses files while the caller inserts the ones before.
func (ld *loader) readAhead(ctx context.Context, t *table, names []string) <-chan []*file {
	size := filesAtOnce
	if t == testReports || t == scenarios {
		size = 1 // these can be large
	}
	ready := make(chan []*file, 2)
	go func() {
		defer close(ready)
		for part := range slices.Chunk(names, size) {
			files := make([]*file, len(part))
			for i, name := range part {
				files[i] = ld.ledger.readFile(t, name)
			}
			select {
			case ready <- files:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ready
}

// load adds a file to an index under construction. Of two files with one id, the one named after it counts.
func (x *index) load(f *file, insert func() error) error {
	if err := x.noteProblems(f); err != nil || f.err != nil {
		return err
	}
	if f.misnamed() {
		return x.exec(f.table.insertSQL(false), f.row()...)
	}
	if err := insert(); err != nil || f.table != testReports {
		return err
	}
	return x.putTestResults(f)
}

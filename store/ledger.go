// Package store is the ledger: projects, strategies, scenarios, runs, verdicts and tasks.
//
// Each record is a JSON file, and those files are the authority. SQLite is an index of them that
// heals itself. When its file cannot be had, a throwaway index is built from the JSON instead, so
// every query still answers.
//
// A [Ledger] hands out a [Reader] and a [Writer], so that a caller can be given one without the other.
package store

import (
	"fmt"
	"path/filepath"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// SchemaVersion is the version of the seven tables.
const SchemaVersion = 1

// The modes of a ledger.
const (
	ModeSQLite   = "sqlite+json"
	ModeJSONOnly = "json-only"
)

// Codes of this package's errors. A missing record has ERR_<KIND>_NOT_FOUND, and matches [ErrNotFound].
const (
	CodeFilterInvalid = "ERR_FILTER_INVALID"
	CodeNeedsPerson   = "ERR_NEEDS_PERSON"
	CodeUnreadable    = "ERR_RECORD_UNREADABLE"
	CodeExists        = "ERR_RECORD_EXISTS"
	codeInvalid       = "ERR_RECORD_INVALID"
	codeWriteFailed   = "ERR_JSON_WRITE_FAILED"
	codeNoSQLite      = "ERR_SQLITE_UNAVAILABLE"
)

const (
	databaseFile = "wicked-testing.db"
	lockFile     = "ledger.lock"
	intentsFile  = "ledger.intents"
)

// Options says who hears from a ledger. Neither function may use the ledger.
type Options struct {
	// OnNotice hears what a user should know, such as that the index was rebuilt.
	OnNotice func(message string)
	// OnCommit hears the records of each batch, once they are on disk.
	OnCommit func(changes []Change)
}

// Ledger is one project's records. It is safe among goroutines and processes.
type Ledger struct {
	root, dir string
	options   Options

	mu    sync.Mutex
	index *index
	// jsonOnly is set once the database file has been given up on.
	jsonOnly bool
	// damage, if not nil, is why the database file must be replaced.
	damage error
	swept  bool
	// rebuilt is set by each rebuild, to spare a second one.
	rebuilt bool
	// staged holds the open batch's records.
	staged     []*staged
	stagedByID map[string]*staged
}

// Open names the ledger of the project at root. Nothing is read until it is used,
// and in a project without a ledger nothing is created until a write.
func Open(root string, options Options) *Ledger {
	return &Ledger{root: root, dir: project.DataDir(root), options: options}
}

// Reader gives read access.
func (l *Ledger) Reader() *Reader { return &Reader{ledger: l} }

// Writer gives write access.
func (l *Ledger) Writer() *Writer { return &Writer{ledger: l} }

// Mode is [ModeSQLite] unless an operation has found the database file unusable.
func (l *Ledger) Mode() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.mode()
}

func (l *Ledger) mode() string {
	if l.jsonOnly {
		return ModeJSONOnly
	}
	return ModeSQLite
}

// Close releases the database. A later use opens it again.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.disconnect()
	return nil
}

func (l *Ledger) path(parts ...string) string {
	return filepath.Join(l.dir, filepath.Join(parts...))
}

func (l *Ledger) notice(format string, args ...any) {
	if l.options.OnNotice != nil {
		l.options.OnNotice(fmt.Sprintf(format, args...))
	}
}

// read runs op on an index that agrees with the files.
func (l *Ledger) read(op func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.healing(func() error {
		if err := l.refresh(); err != nil {
			return err
		}
		if err := l.sweepOnce(); err != nil {
			return err
		}
		return op()
	})
}

// write runs op as the only writer, on an index that agrees with the files.
func (l *Ledger) write(op func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := project.EnsureDataDir(l.root); err != nil {
		return err
	}
	return l.healing(func() error { return l.exclusively(op) })
}

func (l *Ledger) exclusively(op func() error) error {
	unlock, err := l.lock()
	if err != nil {
		return fault.New(codeWriteFailed, "cannot lock the ledger: %w", err).WithFix("make %s writable", l.dir)
	}
	defer unlock()
	if err := l.catchUp(); err != nil {
		return err
	}
	return op()
}

func (l *Ledger) lock() (unlock func(), err error) {
	if _, _, err := diskfile.Inside(l.root, l.path(lockFile)); err != nil {
		return nil, err
	}
	return diskfile.Lock(l.path(lockFile))
}

// healing repeats op after an SQLite error: first on a new database file, then without one.
func (l *Ledger) healing(op func() error) error {
	for replaced := false; ; replaced = true {
		err := op()
		switch {
		case !isSQLite(err):
			return err
		case l.jsonOnly:
			return fault.New(codeNoSQLite, "cannot index the ledger: %w", err).WithFix("free some memory or temporary space")
		case isDamage(err) && !replaced:
			l.damage = err
		default:
			l.giveUpDatabase(err)
		}
	}
}

func (l *Ledger) giveUpDatabase(why error) {
	l.disconnect()
	l.jsonOnly, l.damage = true, nil
	l.notice("%s is not used (%v); the ledger works from its JSON records alone, which is slower", databaseFile, why)
}

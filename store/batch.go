package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// syncsAtOnce bounds the files that are open while a large batch is written.
const syncsAtOnce = 16

// staged is a record that the open batch will write.
type staged struct {
	file
	change Change
	text   []byte
}

func (l *Ledger) findStaged(t *table, id string) *staged {
	return l.stagedByID[t.name+"/"+id]
}

// runBatch stages records in an open SQLite transaction, writes their files, and only then commits.
func (l *Ledger) runBatch(batch func(*Tx) error) error {
	l.stagedByID = map[string]*staged{}
	defer func() { l.staged, l.stagedByID = nil, nil }()
	written := false
	err := l.index.transact(func() error {
		tx := &Tx{ledger: l, now: stamp.Now()}
		if !l.swept {
			if err := tx.sweep(); err != nil {
				return err
			}
		}
		if err := batch(tx); err != nil || len(l.staged) == 0 {
			return err
		}
		if err := l.writeStaged(); err != nil {
			return fault.New(codeWriteFailed, "cannot write to the ledger: %w", err).WithFix("check the free space and rights of %s", l.dir)
		}
		written = true
		return l.reflectFiles()
	})
	if err != nil && !written {
		return err
	}
	if err != nil {
		l.notice("the records are saved, but the index could not be updated (%v); it catches up when next used", err)
	}
	l.swept = true
	l.announce()
	return nil
}

func (l *Ledger) announce() {
	if l.options.OnCommit == nil || len(l.staged) == 0 {
		return
	}
	changes := make([]Change, len(l.staged))
	for i, s := range l.staged {
		changes[i] = s.change
	}
	l.options.OnCommit(changes)
}

// writeStaged waits for the disk twice, however many records there are: for the intents and
// contents together, and then for the folders that the files were renamed in.
func (l *Ledger) writeStaged() error {
	log, err := l.markIntents()
	if err != nil {
		return err
	}
	folders, err := l.makeFolders()
	contents := []func() error{func() error { return errors.Join(log.Sync(), log.Close()) }}
	for _, s := range l.staged {
		contents = append(contents, func() error { return writeSynced(l.path(s.table.name, s.name+pendingSuffix), s.text) })
	}
	err = errors.Join(err, together(contents))
	for _, s := range l.staged {
		path := l.path(s.table.name, s.name)
		if err == nil {
			err = os.Rename(path+pendingSuffix, path)
		}
		if err != nil {
			_ = os.Remove(path + pendingSuffix)
		}
	}
	if err != nil {
		return err
	}
	var entries []func() error
	for _, folder := range folders {
		entries = append(entries, func() error { return diskfile.SyncDir(folder) })
	}
	return together(entries)
}

// makeFolders returns the folders whose entries the batch changes.
func (l *Ledger) makeFolders() ([]string, error) {
	var folders []string
	for _, s := range l.staged {
		folder := l.path(s.table.name)
		if slices.Contains(folders, folder) {
			continue
		}
		folders = append(folders, folder)
		err := os.Mkdir(folder, 0o755)
		if err == nil && !slices.Contains(folders, l.dir) {
			folders = append(folders, l.dir)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return folders, nil
}

func writeSynced(path string, text []byte) error {
	_ = os.Remove(path) // a leftover could be a link
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if _, err = f.Write(text); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// together runs jobs at once, which lets the file system serve their syncs with one flush.
func together(jobs []func() error) error {
	for part := range slices.Chunk(jobs, syncsAtOnce) {
		errs := make([]error, len(part))
		var group sync.WaitGroup
		for i, job := range part {
			group.Go(func() { errs[i] = job() })
		}
		group.Wait()
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	return nil
}

package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// state sums up the files in a few calls, however many there are. The index keeps the state that it reflects.
type state struct {
	// generation and intents say how far the log of intents has come.
	generation string
	intents    int64
	// folders holds each folder's modification time, which shows files that another program added or removed.
	folders string
}

// editsSQL changes whenever anyone changes the seven tables or the schema.
const editsSQL = `(SELECT (SELECT schema_version FROM pragma_schema_version) || '/' ||
	(SELECT max(version) FROM schema_migrations) || '/' || sum(edits) FROM wt_counts)`

func (l *Ledger) observe() (state, error) {
	var now state
	var err error
	if now.generation, now.intents, err = l.intentsEnd(); err != nil {
		return now, err
	}
	for _, t := range tables {
		info, err := os.Lstat(l.path(t.name))
		if err == nil && !info.IsDir() {
			return now, fault.New(CodeUnreadable, "%s is a link or a file, not a folder", l.path(t.name)).WithFix("put the folder itself there")
		}
		if err == nil {
			now.folders += strconv.FormatInt(info.ModTime().UnixNano(), 36)
		}
		now.folders += ","
	}
	return now, nil
}

func (s state) hasRecords() bool { return strings.Trim(s.folders, ",") != "" }

// reflected is the state that the index last agreed with. intact is false if it has been changed behind our back.
func (x *index) reflected() (s state, intact bool, err error) {
	err = x.one("SELECT generation, intents, folders, version = ? AND edits IS "+editsSQL+" AND edits NOTNULL FROM wt_state",
		[]any{derivedVersion}, &s.generation, &s.intents, &s.folders, &intact)
	return s, intact, err
}

func (x *index) reflect(s state) error {
	return x.exec("REPLACE INTO wt_state (rowid, version, generation, intents, folders, edits) VALUES (1, ?, ?, ?, ?, "+editsSQL+")",
		derivedVersion, s.generation, s.intents, s.folders)
}

// refresh readies the index for reading. It takes the lock only if there is something to do.
func (l *Ledger) refresh() error {
	if l.isFresh() {
		return nil
	}
	if !l.exists() {
		l.disconnect()
		if err := l.connectThrowaway(); err != nil {
			return err
		}
		return l.update()
	}
	unlock, err := l.lock()
	if err == nil {
		defer unlock()
	} else if !l.jsonOnly {
		l.giveUpDatabase(err)
	}
	return l.catchUp()
}

func (l *Ledger) exists() bool {
	return diskfile.Exists(l.path(databaseFile)) ||
		slices.ContainsFunc(tables, func(t *table) bool { return diskfile.Exists(l.path(t.name)) })
}

// isFresh may be wrong only by saying no. Errors are left for catchUp to meet again under the lock.
func (l *Ledger) isFresh() bool {
	if l.damage != nil || l.index == nil && (l.jsonOnly || l.connectExisting() != nil) {
		return false
	}
	if !l.jsonOnly && !l.holdsDatabaseFile() && (l.index.file != nil || l.exists()) {
		return false
	}
	then, intact, err := l.index.reflected()
	if err != nil || !intact {
		return false
	}
	now, err := l.observe()
	return err == nil && now == then
}

// holdsDatabaseFile is false once the file that we opened has been deleted or replaced.
func (l *Ledger) holdsDatabaseFile() bool {
	info, err := os.Lstat(l.path(databaseFile))
	return err == nil && l.index != nil && l.index.file != nil && os.SameFile(info, l.index.file)
}

// catchUp makes the index agree with the files. The caller holds the lock, if it can be had.
func (l *Ledger) catchUp() error {
	if !l.jsonOnly {
		err := l.connectDatabase()
		if isSQLite(err) {
			return err
		}
		if err != nil {
			l.giveUpDatabase(err)
		}
	}
	if l.index == nil {
		if err := l.connectThrowaway(); err != nil {
			return err
		}
	}
	return l.update()
}

func (l *Ledger) connectDatabase() error {
	path := l.path(databaseFile)
	// Another process may have replaced the damaged file already.
	if l.damage != nil && (l.index == nil || l.holdsDatabaseFile()) {
		l.disconnect()
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if l.holdsDatabaseFile() {
		return nil
	}
	l.disconnect()
	if !diskfile.Exists(path) {
		// The journal of a lost database must not be applied to its successor.
		_, _ = os.Remove(path+"-wal"), os.Remove(path+"-shm")
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			return err
		}
	}
	return l.connectExisting()
}

func (l *Ledger) connectExisting() error {
	info, err := os.Lstat(l.path(databaseFile))
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	l.index, err = openIndex(l.path(databaseFile), info)
	return err
}

func (l *Ledger) connectThrowaway() (err error) {
	l.index, err = openIndex("", nil)
	return err
}

func (l *Ledger) disconnect() {
	if l.index != nil {
		l.index.close()
		l.index = nil
	}
}

// update replays the intents that the index has not seen, or rebuilds it if they cannot explain the difference.
func (l *Ledger) update() error {
	now, err := l.observe()
	if err != nil {
		return err
	}
	damage := l.damage
	l.damage = nil
	then, intact, err := l.index.reflected()
	switch {
	case err != nil && !isDamage(err):
		return err
	case intact && now == then:
		return nil
	case intact && now.intents > then.intents && (now.generation == then.generation || then.generation == ""):
		return l.replay(then.intents)
	}
	if newer := l.index.newerVersion(); newer != nil {
		l.giveUpDatabase(newer)
		return l.catchUp()
	}
	why := l.whyRebuild(damage, intact)
	records, err := l.rebuild()
	if err == nil && !l.jsonOnly && (now.hasRecords() || damage != nil) {
		l.notice("%s, so the index was rebuilt from the JSON (%s)", why, records)
	}
	return err
}

func (l *Ledger) whyRebuild(damage error, intact bool) string {
	objects := 0
	_ = l.index.one("SELECT count(*) FROM sqlite_schema", nil, &objects) // a failure shows in the rebuild
	switch {
	case damage != nil:
		return databaseFile + " was corrupt"
	case intact:
		return "the ledger's files were changed or copied by another program"
	case objects == 0:
		return databaseFile + " was missing or empty"
	}
	return databaseFile + " was incomplete or written by another program"
}

// newerVersion is an error if a later release wrote this database. A table that is missing has no version.
func (x *index) newerVersion() error {
	var schema, derived int
	_ = x.one("SELECT coalesce(max(version), 0) FROM schema_migrations", nil, &schema)
	_ = x.one("SELECT version FROM wt_state", nil, &derived)
	if schema > SchemaVersion {
		return fmt.Errorf("its schema version %d is newer than our %d: upgrade wicked-testing", schema, SchemaVersion)
	}
	if derived > derivedVersion {
		return errors.New("a newer release wrote it: upgrade wicked-testing")
	}
	return nil
}

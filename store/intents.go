package store

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// The log of intents starts with a random generation, and then has a line "table/file" for each record,
// added before the record is written. The index knows how far it has read, so after a crash it
// reloads only the files named since.
const (
	generationLength = 36
	maxIntentsSize   = 1 << 20
)

func (l *Ledger) intentsEnd() (generation string, size int64, err error) {
	path := l.path(intentsFile)
	info, err := os.Lstat(path)
	if err != nil {
		return "", 0, nil
	}
	if !info.Mode().IsRegular() {
		return "", 0, fault.New(CodeUnreadable, "%s is not a regular file", path).WithFix("remove it; no record is lost")
	}
	log, err := os.Open(path)
	if err != nil {
		return "", 0, fault.New(CodeUnreadable, "%w", err).WithFix("make it readable, or remove it; no record is lost")
	}
	defer func() { _ = log.Close() }()
	head := make([]byte, generationLength)
	n, _ := io.ReadFull(log, head) // a short head is a generation too
	return string(head[:n]), info.Size(), nil
}

// markIntents logs the staged records, and returns the log for the caller to sync and close.
func (l *Ledger) markIntents() (*os.File, error) {
	path := l.path(intentsFile)
	if info, err := os.Lstat(path); err != nil || info.Size() < generationLength || info.Size() > maxIntentsSize {
		// Should this file be lost in a power cut, the index sees another generation and rebuilds.
		if err := diskfile.WriteUnsynced(path, []byte(stamp.NewID()), 0o644); err != nil {
			return nil, err
		}
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	// The line break comes first, so that a torn line cannot swallow the next one.
	var lines strings.Builder
	for _, s := range l.staged {
		lines.WriteString("\n" + s.table.name + "/" + s.name)
	}
	if _, err := log.WriteString(lines.String()); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return log, nil
}

// replay reloads the files that the log names from offset on.
func (l *Ledger) replay(offset int64) error {
	log, err := os.Open(l.path(intentsFile))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	if _, err := log.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	return l.index.transact(func() error {
		for lines := bufio.NewReader(log); ; {
			line, readErr := lines.ReadString('\n')
			if err := l.reload(strings.TrimSpace(line)); err != nil {
				return err
			}
			if errors.Is(readErr, io.EOF) {
				return l.reflectFiles()
			} else if readErr != nil {
				return readErr
			}
		}
	})
}

func (l *Ledger) reload(intent string) error {
	folder, name, _ := strings.Cut(intent, "/")
	t := tableNamed(folder)
	if t == nil || !isRecordFile(name) || name != filepath.Base(name) {
		return nil
	}
	_ = os.Remove(l.path(folder, name+pendingSuffix)) // only a killed writer leaves one
	f := l.readFile(t, name)
	if errors.Is(f.err, fs.ErrNotExist) {
		return nil
	}
	return l.index.put(f)
}

func (l *Ledger) reflectFiles() error {
	now, err := l.observe()
	if err != nil {
		return err
	}
	return l.index.reflect(now)
}

// Package evidence captures what a run produced, seals it, and reads it back checked against the seal.
//
// A run's folder is named after its id. It holds the sealed files and seal.json, and, added later
// outside the seal, context.md, the signed verdict-N.json files and manifest.json.
package evidence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/keys"
)

// Names of the files that lie outside the seal.
const (
	SealFile     = "seal.json"
	ContextFile  = "context.md"
	ManifestFile = "manifest.json"
)

// maxRecordBytes bounds a seal, a verdict or a manifest.
const maxRecordBytes = 32 << 20

// Key signs seals and verdicts.
type Key = keys.Key

// Trust lists the public keys whose signatures count, each as "ed25519:" and base64.
type Trust = keys.Trust

// The codes of problems.
const (
	CodeUnsealed     = "UNSEALED"
	CodeBadSeal      = "SEAL_INVALID"
	CodeUntrustedKey = "UNTRUSTED_KEY"
	CodeWrongRun     = "WRONG_RUN"
	CodeEdited       = "EVIDENCE_EDITED"
	CodeDeleted      = "EVIDENCE_DELETED"
	CodeAdded        = "EVIDENCE_ADDED"
	CodeNotAFile     = "EVIDENCE_NOT_A_FILE"
	CodeUnreadable   = "EVIDENCE_UNREADABLE"
	CodeBadVerdict   = "VERDICT_INVALID"
)

// Problem is one way in which a folder differs from what was sealed. It is also the error that
// Open and a View's files give.
type Problem struct {
	Code    string `json:"code"`
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

func (p *Problem) Error() string { return p.Message }

func problem(code, name, what string, args ...any) *Problem {
	return &Problem{Code: code, Path: name, Message: strconv.Quote(name) + " " + fmt.Sprintf(what, args...)}
}

// problemOf describes an error met while reading the named file.
func problemOf(name string, err error) *Problem {
	var known *Problem
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, fs.ErrNotExist):
		return problem(CodeDeleted, name, "was deleted")
	}
	return problem(CodeUnreadable, name, "cannot be read: %v", err)
}

// isOutsideSeal reports whether name is kept for a file that is added after sealing.
func isOutsideSeal(name string) bool {
	return name == SealFile || name == ContextFile || name == ManifestFile || verdictNumber(name) > 0
}

// openRegular opens a file that no link leads to. It never waits on a pipe.
func openRegular(dir, name string) (*os.File, fs.FileInfo, error) {
	path := dir
	var seen fs.FileInfo
	for part := range strings.SplitSeq(name, "/") {
		path = filepath.Join(path, part)
		var err error
		if seen, err = os.Lstat(path); err != nil {
			return nil, nil, err
		}
		if !seen.IsDir() && !seen.Mode().IsRegular() {
			break
		}
	}
	if !seen.Mode().IsRegular() {
		return nil, nil, problem(CodeNotAFile, name, "was replaced by a link, a folder or a special file")
	}
	f, err := os.OpenFile(path, readFlags, 0)
	return f, seen, err
}

func readRecord(dir, name string, limit int64) ([]byte, error) {
	f, info, err := openRegular(dir, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info.Size() > limit {
		return nil, problem(CodeUnreadable, name, "is larger than the limit of %d bytes", limit)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}

// place puts a whole file into dir. It is staged beside dir, where neither a concurrent Verify nor
// a kill leaves it looking like added evidence.
func place(dir, name string, data []byte) error {
	staged, err := os.CreateTemp(filepath.Dir(dir), ".staged-*")
	if err != nil {
		return err
	}
	_, err = staged.Write(data)
	if err = errors.Join(err, staged.Close(), os.Chmod(staged.Name(), 0o644)); err == nil {
		err = os.Rename(staged.Name(), filepath.Join(dir, name))
	}
	if err != nil {
		_ = os.Remove(staged.Name())
	}
	return err
}

package experiment

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/grant"
)

// Grants is what an experiment needs.
type Grants struct {
	Project grant.ReadProject
	Execute grant.Execute
}

// Result is how a run ended.
type Result string

// The results. A Void run was skipped, or left too little evidence to tell.
const (
	Pass Result = "PASS"
	Fail Result = "FAIL"
	Void Result = "VOID"
)

// Outcome is one run.
type Outcome struct {
	Result Result `json:"result"`
	// Signature is the same for runs that failed in the same way. Detail quotes the failure.
	Signature string `json:"signature,omitempty"`
	Detail    string `json:"detail,omitempty"`
	// Unjudged says that questions for a judge were left out.
	Unjudged bool `json:"unjudged,omitempty"`
}

// Facts are what is known of a target before it runs.
type Facts struct {
	Target
	Name string
	// Siblings are those that may run before it, and Passed over those that cannot.
	Siblings, PassedOver []string
	// SuiteSize counts the scenarios or tests of which it is one.
	SuiteSize int
	// Source is its own code, and Context the files around it.
	Source, Context string
	// Pinned are the variables that it sets for itself.
	Pinned map[string]string
	// SharesProcess is set for a test, which runs in one process with its siblings. Shuffles is set if the runner picks the order.
	SharesProcess, Shuffles bool
}

// subject is a scenario or a test, in a place where it can run.
type subject interface {
	run(ctx context.Context, c Condition, s *setting) (Outcome, error)
	// root is the copy, or "" if there is none. recopy makes it anew.
	root() string
	recopy(ctx context.Context) error
	close() error
}

// Lab runs one target. The caller must Close it.
type Lab struct {
	Facts
	subject subject
	temp    string
	// clean is the copy as it was made.
	clean map[string]fileState
}

// Open makes a throwaway copy of the project for a target.
func Open(ctx context.Context, g Grants, t Target) (_ *Lab, err error) {
	l := &Lab{Facts: Facts{Target: t}}
	if t.Test != "" {
		l.subject, err = openTest(ctx, g, &l.Facts)
	} else {
		l.subject, err = openScenario(ctx, g, &l.Facts)
	}
	if err != nil {
		return nil, err
	}
	if l.temp, err = os.MkdirTemp("", "wicked-lab-"); err != nil {
		return nil, errors.Join(err, l.subject.close())
	}
	l.clean = survey(l.subject.root())
	return l, nil
}

// Close removes the copy.
func (l *Lab) Close() error { return errors.Join(l.subject.close(), os.RemoveAll(l.temp)) }

// Run runs the target once. An error is ErrUnavailable if the condition cannot be made.
func (l *Lab) Run(ctx context.Context, c Condition) (Outcome, error) {
	if c.Fresh {
		if err := l.refresh(ctx); err != nil {
			return Outcome{}, err
		}
	}
	var s setting
	defer s.close()
	if err := s.establish(ctx, c); err != nil {
		return Outcome{}, err
	}
	c.Env = append([]string{"TMPDIR=" + l.temp, "TMP=" + l.temp, "TEMP=" + l.temp}, c.Env...)
	outcome, err := l.subject.run(ctx, c, &s)
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	return outcome, err
}

// refresh removes what runs have added. Only if they changed a file does it take a new copy, which is slow and loses build caches.
func (l *Lab) refresh(ctx context.Context) error {
	if err := errors.Join(os.RemoveAll(l.temp), os.MkdirAll(l.temp, 0o700)); err != nil {
		return err
	}
	unchanged := 0
	for path, state := range survey(l.subject.root()) {
		was, known := l.clean[path]
		if !known && os.RemoveAll(path) != nil {
			unchanged = -1
			break
		}
		if known && was == state {
			unchanged++
		}
	}
	if unchanged == len(l.clean) {
		return nil
	}
	err := l.subject.recopy(ctx)
	l.clean = survey(l.subject.root())
	return err
}

type fileState struct {
	mode    fs.FileMode
	size    int64
	changed time.Duration
}

func survey(root string) map[string]fileState {
	files := map[string]fileState{}
	if root == "" {
		return files
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		switch entry.Name() {
		case ".git", ".wicked-testing", "node_modules", ".venv", "venv", "__pycache__":
			if entry.IsDir() && path != root {
				return fs.SkipDir
			}
		}
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			files[path] = fileState{info.Mode(), info.Size(), time.Duration(info.ModTime().UnixNano())}
		} else {
			files[path] = fileState{mode: fs.ModeDir}
		}
		return nil
	})
	return files
}

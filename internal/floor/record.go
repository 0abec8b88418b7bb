package floor

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	logsDir  = project.DataDirName + "/floor"
	keptLogs = 20
)

// JournalKind implements journal.Payload.
func (Result) JournalKind() string { return "floor" }

// baseCount is how many tests a check executes on a commit, so that the base is run for it only once.
type baseCount struct {
	Base     string `json:"base"`
	Check    string `json:"check"`
	Executed int    `json:"executed"`
}

func (baseCount) JournalKind() string { return "floor-base-count" }

// Recorded is the newest signed result for a base's full id, a tree's digest and a stage, or nil. It runs nothing.
func Recorded(history *journal.History, base, tree, stage string) *Result {
	results, _ := journal.Of[Result](history)
	for _, item := range slices.Backward(results) {
		if r := item.Value; r.Base == base && r.Tree == tree && r.Stage == stage && slices.Equal(r.Quarantined, quarantinedTests(history)) {
			r.Cached = true
			return &r
		}
	}
	return nil
}

func (s *session) openJournal() (err error) {
	if s.key, err = keys.Load(s.Root); err != nil {
		return err
	}
	trust, err := keys.Trusted(s.Root)
	if err == nil {
		s.history, err = journal.Read(s.Root, trust)
	}
	return err
}

func (s *session) recordedBaseCount(c *guide.Check) (int, bool) {
	counts, _ := journal.Of[baseCount](s.history)
	for _, item := range slices.Backward(counts) {
		if item.Value.Base == s.base && item.Value.Check == c.Label() && !s.Fresh {
			return item.Value.Executed, true
		}
	}
	return 0, false
}

// decideAndRecord records no result that says more about the machine than about the tree.
func (s *session) decideAndRecord(ctx context.Context, earlier *Result) (*Result, error) {
	if _, err := project.EnsureDataDir(s.Root); err != nil {
		return nil, err
	}
	s.logs = path.Join(logsDir, time.Now().UTC().Format("20060102T150405.000000"))
	defer s.pruneLogs()
	result, err := s.decide(ctx)
	if err != nil {
		return nil, err
	}
	if earlier != nil && earlier.Verdict != verdict.Pass && result.Verdict == verdict.Pass {
		result.Notes = append(result.Notes, "flaky: an earlier run on this very tree gave "+string(earlier.Outcome))
	}
	after, err := worktree.Take(ctx, s.Root)
	if err != nil {
		return nil, err
	}
	if after.Digest() != result.Tree {
		result.Notes = append(result.Notes, "the work tree changed while the checks ran, so this result is not kept")
		return result, nil
	}
	if slices.Contains([]Outcome{"", TimedOut, CouldNotRun, FlakyTwice}, result.Outcome) || installFailed(result) {
		return result, nil
	}
	return result, journal.Append(s.Root, s.key, *result)
}

func installFailed(result *Result) bool {
	return slices.ContainsFunc(result.Checks, func(d Decision) bool { return d.Name == guide.InstallName && d.Outcome == NewFailure })
}

// keepLog saves a run's output. A log that cannot be written is only left unnamed.
func (t *trial) keepLog(name string, run *guide.Run) *guide.Run {
	file := path.Join(t.logs, fmt.Sprintf("%s.%d-%s.log", strings.ReplaceAll(t.check.Label(), "/", "_"), len(t.decision.Logs)+1, name))
	if abs, _, err := diskfile.Inside(t.Root, file); err == nil && diskfile.WriteUnsynced(abs, []byte(run.Log()), 0o644) == nil {
		t.decision.Logs = append(t.decision.Logs, file)
	}
	return run
}

func (s *session) pruneLogs() {
	dir, _, err := diskfile.Inside(s.Root, logsDir)
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries[:max(len(entries)-keptLogs, 0)] {
		_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
	}
}

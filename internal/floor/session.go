package floor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	checkTimeout   = 1200 * time.Second
	installTimeout = 900 * time.Second
)

// session is one run of the floor.
type session struct {
	Options
	// base is a commit's full id, or "" where there is no commit.
	base    string
	tree    *worktree.Snapshot
	key     *keys.Key
	history *journal.History
	load    func() float64
	logs    string

	guide    *guide.Guide
	settings settings
	changes  []git.Change
	checks   []planned

	head, baseCopy *scratch.Copy
	baseErr        error
}

// planned is a check to run.
type planned struct {
	*guide.Check
	declared bool
	// broken says why a detected check cannot even be named.
	broken error
}

func (s *session) decide(ctx context.Context) (result *Result, err error) {
	result = &Result{Base: s.base, Tree: s.tree.Digest(), Stage: s.Stage, Checks: []Decision{}, Quarantined: quarantinedTests(s.history)}
	if err := s.plan(ctx, result); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.head.Close(), s.baseCopy.Close()) }()
	if len(s.checks) > 0 {
		if s.head, err = s.copy(ctx, ""); err != nil {
			return nil, err
		}
	}
	denied := false
	for _, c := range s.checks {
		decision := Decision{Name: c.Name, Cwd: c.Dir(), Argv: c.Run, Outcome: Skipped}
		if !denied {
			progress.Report(ctx, "floor: %s", c.Label())
			(&trial{session: s, check: c, decision: &decision}).run(ctx)
			denied = !decision.Outcome.allows()
		}
		result.Checks = append(result.Checks, decision)
	}
	result.conclude()
	return result, ctx.Err()
}

// plan reads the rules from the base, so that a change cannot edit those by which it is judged.
func (s *session) plan(ctx context.Context, result *Result) (err error) {
	var files map[string][]byte
	if s.base != "" {
		if files, err = git.ReadFiles(ctx, s.Root, s.base, []string{guide.Path, settingsPath}); err != nil {
			return err
		}
		if s.changes, err = git.Changed(ctx, s.Root, s.base); err != nil {
			return err
		}
	}
	if s.settings, err = loadSettings(files[settingsPath]); err != nil {
		return err
	}
	result.Guide = s.loadGuide(files)
	if slices.Contains(s.touched(), guide.Path) {
		result.Notes = append(result.Notes, "this change edits "+guide.Path+", which counts only once it is in the base")
	}
	if s.guide == nil && result.Guide.Present {
		result.Notes = append(result.Notes, "checks were detected, because "+result.Guide.Reason)
	}
	s.checks = slices.DeleteFunc(append(s.declared(), s.detect()...), func(c planned) bool { return !c.RunsAt(s.Stage) })
	return nil
}

func (s *session) loadGuide(files map[string][]byte) GuideState {
	text, present := files[guide.Path]
	if !present {
		return GuideState{Reason: "the base has no " + guide.Path}
	}
	g, err := guide.Load(text)
	if err != nil {
		return GuideState{Present: true, Reason: err.Error()}
	}
	s.guide = g
	if !slices.ContainsFunc(g.Checks, (*guide.Check).IsTest) {
		return GuideState{Present: true, Reason: "it has no test check"}
	}
	return GuideState{Present: true, Usable: true}
}

func (s *session) declared() (checks []planned) {
	if s.guide != nil {
		for _, c := range s.guide.Checks {
			checks = append(checks, planned{Check: c, declared: true})
		}
	}
	return checks
}

func (s *session) touched() (files []string) {
	for _, change := range s.changes {
		files = append(files, change.Path)
	}
	return files
}

func (s *session) installs() []planned {
	return slices.DeleteFunc(slices.Clone(s.checks), func(c planned) bool { return c.Name != guide.InstallName })
}

func (s *session) copy(ctx context.Context, commit string) (*scratch.Copy, error) {
	return scratch.New(ctx, s.Root, scratch.Options{Commit: commit, WillInstall: len(s.installs()) > 0})
}

// onBase is a bench in the copy of the base, which is made and installed when it is first needed.
func (s *session) onBase(ctx context.Context, c *guide.Check) (*guide.Bench, error) {
	if s.baseCopy == nil && s.baseErr == nil {
		s.baseCopy, s.baseErr = s.copy(ctx, s.base)
		for _, install := range s.installs() {
			if s.baseErr != nil {
				break
			}
			if run := s.bench(s.baseCopy, install.Check).Exec(ctx, install.Run); !run.OK() {
				s.baseErr = fmt.Errorf("its install step %s", run)
			}
		}
	}
	return s.bench(s.baseCopy, c), s.baseErr
}

// bench allows up to three times as long on a loaded machine.
func (s *session) bench(in *scratch.Copy, c *guide.Check) *guide.Bench {
	bound := checkTimeout
	if c.Name == guide.InstallName {
		bound = installTimeout
	} else if s.settings.TimeoutS != nil {
		bound = time.Duration(*s.settings.TimeoutS) * time.Second
	}
	bound = time.Duration(float64(bound) * min(max(s.load(), 1), 3))
	if s.Timeout > 0 {
		bound = s.Timeout
	}
	return &guide.Bench{Check: c, Copy: in, Timeout: bound}
}

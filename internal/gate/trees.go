package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// trees tells edits from what runs left behind.
type trees struct {
	root     string
	now      *worktree.Snapshot
	settings settings
	loaded   map[string]*worktree.Snapshot
	// makers are the runs that created or rewrote each file, and leftBy those that left each tree.
	makers, leftBy map[string][]*journal.Attempt
}

func newTrees(root string, now *worktree.Snapshot, s settings, attempts map[string][]*journal.Attempt) *trees {
	t := &trees{
		root: root, now: now, settings: s, loaded: map[string]*worktree.Snapshot{now.Digest(): now},
		makers: map[string][]*journal.Attempt{}, leftBy: map[string][]*journal.Attempt{},
	}
	for _, runs := range attempts {
		for _, run := range runs {
			for _, file := range run.Created {
				t.makers[file] = append(t.makers[file], run)
			}
			// A run that changed a tracked file is INCONCLUSIVE.
			if len(run.Created) > 0 && run.Reviewed && run.Verdict.Verdict != verdict.Inconclusive && !slices.ContainsFunc(run.Created, isSource) {
				t.leftBy[run.TreeAfter] = append(t.leftBy[run.TreeAfter], run)
			}
		}
	}
	for _, runs := range t.makers {
		slices.SortFunc(runs, func(a, b *journal.Attempt) int { return strings.Compare(b.Started, a.Started) })
	}
	return t
}

// load gives nil for a tree of which no record is kept here.
func (t *trees) load(digest string) *worktree.Snapshot {
	snapshot, known := t.loaded[digest]
	if !known {
		snapshot, _ = worktree.Load(t.root, digest)
		t.loaded[digest] = snapshot
	}
	return snapshot
}

// startOf is the tree on which a run began. Another clone's may be unknown here; then the tree from which earlier
// runs made it stands in for it.
func (t *trees) startOf(run *journal.Attempt) *worktree.Snapshot {
	seen := map[string]bool{}
	for digest := run.TreeBefore; !seen[digest]; digest = t.leftBy[digest][0].TreeBefore {
		if snapshot := t.load(digest); snapshot != nil || len(t.leftBy[digest]) == 0 {
			return snapshot
		}
		seen[digest] = true
	}
	return nil
}

// madeByRun reports whether a file is, in this tree, exactly as some run left it. Source that a run only rewrote is
// still its author's.
func (t *trees) madeByRun(file string, in *worktree.Snapshot) bool {
	left := slices.ContainsFunc(t.makers[file], func(run *journal.Attempt) bool {
		after := t.load(run.TreeAfter)
		return after != nil && after.FileDigest(file) == in.FileDigest(file)
	})
	return left && (!isSource(file) || t.bornInRun(file))
}

func (t *trees) bornInRun(file string) bool {
	for _, run := range slices.Backward(t.makers[file]) {
		if before := t.load(run.TreeBefore); before != nil && before.FileDigest(file) == "" {
			return true
		}
	}
	return false
}

// editsSince lists the files that matter and were edited between a run's start and a later tree.
func (t *trees) editsSince(run *journal.Attempt, later *worktree.Snapshot, matters func(string) bool) (edits []string, known bool) {
	start := t.startOf(run)
	if start == nil || later == nil {
		return nil, false
	}
	if start == later {
		return nil, true
	}
	for _, change := range start.Diff(later) {
		file := change.Path
		switch {
		case !matters(file):
		case later.FileDigest(file) != "" && t.madeByRun(file, later):
		case later.FileDigest(file) == "" && (t.madeByRun(file, start) && t.bornInRun(file) || t.removedBy(run, file)):
		default:
			edits = append(edits, file)
		}
	}
	return edits, true
}

func (t *trees) removedBy(run *journal.Attempt, file string) bool {
	after := t.load(run.TreeAfter)
	return after != nil && after.FileDigest(file) == "" && !isSource(file)
}

// sameTree reports whether nothing was edited from one run to a later one, or to the tree as it is now, the ignore list aside.
func (t *trees) sameTree(p *plan.Plan, earlier, later *journal.Attempt) bool {
	if later.TreeBefore == earlier.TreeBefore || later.TreeBefore == earlier.TreeAfter && !slices.ContainsFunc(earlier.Created, isSource) {
		return true
	}
	return slices.ContainsFunc([]*worktree.Snapshot{t.startOf(later), t.now}, func(tree *worktree.Snapshot) bool {
		edits, known := t.editsSince(earlier, tree, func(file string) bool { return !t.ignoredBy(p, file) })
		return known && len(edits) == 0
	})
}

// mattersTo gives the test of whether an edit makes a scenario stale.
func (t *trees) mattersTo(p *plan.Plan) func(string) bool {
	return func(file string) bool {
		return (len(p.Paths) == 0 || worktree.Match(p.Paths, file)) && !t.ignoredBy(p, file)
	}
}

// ignoredBy applies the ignore list, except to a file that the scenario is plainly about: its paths aim at ignored
// files, or its commands or assertions name it.
func (t *trees) ignoredBy(p *plan.Plan, file string) bool {
	if !t.settings.ignores(file) {
		return false
	}
	aimed := slices.ContainsFunc(p.Paths, func(glob string) bool {
		return worktree.Match([]string{glob}, file) && (t.settings.ignores(path.Clean(glob)) || t.settings.ignores(path.Join(glob, "any")))
	})
	return !aimed && !names(p, file)
}

func names(p *plan.Plan, file string) bool {
	blocks := slices.Clone(p.Setup)
	for _, step := range p.Steps {
		blocks = append(blocks, step.Blocks...)
	}
	return slices.ContainsFunc(blocks, func(b plan.Block) bool { return strings.Contains(b.Code, file) }) ||
		slices.ContainsFunc(p.All(), func(a plan.Assertion) bool { return a.File != "" && path.Clean(a.File) == file })
}

package gate

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/testdiff"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// The kinds of goalpost, beside those of testdiff.
const (
	KindScenarioDeleted  = "scenario_deleted"
	KindScenarioChanged  = "scenario_changed"
	KindScenarioWeakened = "scenario_weakened"
	KindFewerTests       = "fewer_tests"
)

func (c *check) checkScenarioGoalposts(ctx context.Context) {
	if c.report.Base == "" {
		c.report.note("there is no commit to compare with, so every scenario and test counts as new")
	}
	for _, file := range slices.Sorted(maps.Keys(c.base.Scenarios)) {
		c.compareWithBase(file, c.base.Scenarios[file])
	}
	for _, file := range slices.Sorted(maps.Keys(c.attempts)) {
		if _, old := c.base.Scenarios[file]; !old && strings.HasPrefix(file, project.ScenariosDirName+"/") {
			c.compareWithFailures(ctx, file)
		}
	}
}

func (c *check) compareWithBase(file string, source []byte) {
	draft := c.drafts[file]
	if c.invalid[file] != nil || draft != nil && bytes.Equal(draft.Source, source) {
		return
	}
	// A scenario that never compiled checked nothing, so it may be mended at will.
	compiled, err := plan.Compile(file, source)
	old := edition{source, compiled}
	if draft != nil {
		if err == nil {
			if d := compareEditions(old, edition{draft.Source, draft.Plan}); len(d.details) > 0 {
				c.report.goalpost(d.change(KindScenarioChanged, file))
			}
		}
		return
	}
	for _, s := range c.report.Scenarios {
		if err == nil && s.New && s.plan != nil && len(compareEditions(old, edition{c.drafts[s.Path].Source, s.plan}).details) == 0 {
			s.New = false
			c.report.note("%s has moved to %s", file, s.Path)
			return
		}
	}
	c.report.goalpost(Change{Kind: KindScenarioDeleted, Path: file, Detail: "the scenario was deleted or renamed away"}.bound(string(textfile.Decode(source)), ""))
}

// compareWithFailures holds a new scenario to what it asserted when it failed.
func (c *check) compareWithFailures(ctx context.Context, file string) {
	runs := c.attempts[file]
	failures := slices.DeleteFunc(slices.Clone(runs), func(run *journal.Attempt) bool { return !run.FailedOwnCheck() })
	if len(failures) == 0 || c.invalid[file] != nil {
		return
	}
	if p := c.plan(file); p != nil {
		if gone := weakened(failures, p); len(gone) > 0 {
			change := Change{Kind: KindScenarioWeakened, Path: file, Detail: "the scenario failed, and was then weakened: it no longer asserts " + quoted(gone)}
			c.report.goalpost(change.bound(lines(gone), lines(p.All())))
		}
		return
	}
	last := runs[len(runs)-1]
	heir := slices.ContainsFunc(c.report.Scenarios, func(s *Scenario) bool { return s.New && s.plan != nil && len(weakened(failures, s.plan)) == 0 })
	if !heir && !last.Passed() && last.Started >= c.base.Time && !c.keptElsewhere(ctx, file) {
		failure := failures[len(failures)-1]
		change := Change{Kind: KindScenarioDeleted, Path: file, Detail: "the new scenario failed, and was then deleted or renamed away"}
		c.report.goalpost(change.bound("FAIL in "+failure.RunID, ""))
	}
}

// keptElsewhere reports whether another branch or a stash has the file: then it is other work, and not deleted.
func (c *check) keptElsewhere(ctx context.Context, file string) bool {
	commit, err := git.Line(ctx, c.root(), "rev-list", "-n", "1", "--full-history", "--all", "--not", "HEAD", "--", file)
	return err == nil && commit != ""
}

// weakened lists what failed runs asserted and a plan no longer does. Steps may come and go, as commands are mended,
// and a question that did not fail may give way to an assertion.
func weakened(failures []*journal.Attempt, p *plan.Plan) (gone []plan.Assertion) {
	for _, run := range failures {
		free := p.All()
		take := func(fits func(plan.Assertion) bool) bool {
			at := slices.IndexFunc(free, fits)
			if at >= 0 {
				free = slices.Delete(free, at, at+1)
			}
			return at >= 0
		}
		var missing []plan.Assertion
		for _, old := range run.Failure.Asserted {
			if old.Origin != plan.FromCaller && !take(func(now plan.Assertion) bool { return sameCheck(now, old.Assertion) }) {
				missing = append(missing, old.Assertion)
			}
		}
		for _, old := range missing {
			switch failed := slices.Contains(run.Failure.Failed, old.ID); {
			case old.Target == plan.ExitCode && old.Operator != plan.HumanReview:
				// Steps all assert the same exit code, so it is missed only where one of them failed on it.
				if failedOn(run.Failure, old) {
					gone = append(gone, old)
				}
			case slices.ContainsFunc(p.All(), func(now plan.Assertion) bool { return !sameCheck(now, old) && implies(now, old) }):
			case old.Operator == plan.HumanReview && !failed && take(func(now plan.Assertion) bool { return now.Origin != plan.FromDefault }):
			default:
				gone = append(gone, old)
			}
		}
	}
	var distinct []plan.Assertion
	for _, a := range gone {
		distinct = append(distinct, lacking([]plan.Assertion{a}, distinct)...)
	}
	return distinct
}

func failedOn(failure *journal.Verdict, check plan.Assertion) bool {
	return slices.ContainsFunc(failure.Asserted, func(a journal.Asserted) bool {
		return sameCheck(a.Assertion, check) && slices.Contains(failure.Failed, a.ID)
	})
}

func (c *check) checkTestGoalposts() {
	quarantines := journal.ActiveQuarantines(c.history, c.now)
	for _, change := range c.base.Goalposts {
		for _, q := range quarantines {
			if change.Kind == string(testdiff.Skipped) && namesTest(q.Test, change) {
				change.AcceptedBy = q.By + ", by quarantine"
			}
		}
		c.report.goalpost(change)
	}
}

// namesTest accepts a test's own name, and that name after its file, as in tests/test_cart.py::test_total.
func namesTest(id string, change *Change) bool {
	plain := strings.NewReplacer("::", " ", " > ", " ", ".", " ").Replace
	return id != "" && change.Test != "" && (plain(id) == plain(change.Test) || plain(id) == plain(change.Path+" "+change.Test))
}

// checkTestCounts compares each PASS with runs of the same commands that had the base's tests.
func (c *check) checkTestCounts(ctx context.Context) error {
	for _, s := range c.report.Scenarios {
		if s.State != StatePassed && s.State != CodeFlaky {
			continue
		}
		most, err := c.testsAtBase(ctx, s)
		if err != nil {
			return err
		}
		ids := []string{s.newest.BasePlanID}
		if source := c.base.Scenarios[s.Path]; source != nil && !bytes.Equal(source, c.drafts[s.Path].Source) {
			if old, err := plan.Compile(s.Path, source); err == nil {
				ids = append(ids, old.ID())
			}
		}
		for _, run := range slices.Backward(c.runsOf(s.Path)) {
			if run.TestsExecuted > max(most, s.newest.TestsExecuted) && slices.Contains(ids, run.BasePlanID) && c.hadBaseTests(run) {
				most = run.TestsExecuted
			}
		}
		if most > s.newest.TestsExecuted {
			c.fewerTests(s.Path, most, s.newest.TestsExecuted)
		}
	}
	return nil
}

func (c *check) fewerTests(where string, before, now int) {
	change := Change{Kind: KindFewerTests, Path: where, Detail: fmt.Sprintf("fewer tests executed: %d, against %d before", now, before)}
	goalpost := change.bound(fmt.Sprint(before), fmt.Sprint(now))
	goalpost.ID = digest.Strings(goalpost.ID, c.report.Base)
	c.report.goalpost(goalpost)
}

// hadBaseTests reports whether a run's test files were the base's. One from before the base may also have had
// other settings, so none of its other files may differ but those that this change touches.
func (c *check) hadBaseTests(run *journal.Attempt) bool {
	then := c.trees.startOf(run)
	if then == nil || c.report.Base == "" {
		return false
	}
	for _, change := range slices.Concat(then.Diff(c.tree), c.base.Changes) {
		atBase, touched := c.base.Digests[change.Path]
		if !touched {
			atBase = c.tree.FileDigest(change.Path)
		}
		relevant := holdsTests(change.Path) || run.Started < c.base.Time && !touched && !c.base.Settings.ignores(change.Path)
		if relevant && then.FileDigest(change.Path) != atBase {
			return false
		}
	}
	return true
}

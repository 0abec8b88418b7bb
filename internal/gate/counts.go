package gate

import (
	"context"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/prove"
)

// baseCount is how many tests a plan executed in a scratch copy of a base.
type baseCount struct {
	Base   string `json:"base"`
	PlanID string `json:"plan_id"`
	Tests  int    `json:"tests"`
}

func (baseCount) JournalKind() string { return "base_count" }

// testsAtBase gives a scenario's count on the base. A fresh clone, as in CI, has no earlier run to take one from, so
// --run makes one. It is 0 where none is needed or known.
func (c *check) testsAtBase(ctx context.Context, s *Scenario) (int, error) {
	count := baseCount{Base: c.report.Base, PlanID: s.newest.BasePlanID}
	known, err := journal.Of[baseCount](c.history)
	if err != nil {
		return 0, err
	}
	for _, item := range known {
		if item.Value.Base == count.Base && item.Value.PlanID == count.PlanID {
			return item.Value.Tests, nil
		}
	}
	if s.New || s.newest.TestsExecuted == 0 || c.base.HasGuide || !c.lacksRunOnBase(s) {
		return 0, nil
	}
	if !c.Run || c.Passive {
		c.report.note("%s has no count of tests on the base to compare with; %s takes one", s.Path, command("gate --run"))
		return 0, nil
	}
	progress.Report(ctx, "gate: counting the tests of %s on the base", s.Path)
	review, err := prove.OnCommit(ctx, c.Team.Executor.Programs, c.drafts[s.Path], count.Base)
	if err != nil {
		c.report.note("the tests of %s could not be counted on the base: %v", s.Path, err)
		return 0, ctx.Err()
	}
	count.Tests = review.TestsExecuted
	return count.Tests, c.ledger().Append(count)
}

// lacksRunOnBase reports whether the change matters to a scenario, and none of its runs is from before all of it.
func (c *check) lacksRunOnBase(s *Scenario) bool {
	matters := c.trees.mattersTo(s.plan)
	edits := slices.DeleteFunc(slices.Clone(c.base.Changes), func(change git.Change) bool {
		return !matters(change.Path) || c.trees.madeByRun(change.Path, c.tree)
	})
	return len(edits) > 0 && !slices.ContainsFunc(c.runsOf(s.Path), func(run *journal.Attempt) bool {
		if run.BasePlanID != s.newest.BasePlanID || run.TestsExecuted == 0 || !c.hadBaseTests(run) {
			return false
		}
		then := c.trees.startOf(run)
		return !slices.ContainsFunc(edits, func(edit git.Change) bool { return then.FileDigest(edit.Path) == c.tree.FileDigest(edit.Path) })
	})
}

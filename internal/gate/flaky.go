package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// examined is what the machine's assertions say of a run that was left unreviewed.
type examined struct {
	RunID  string `json:"run_id"`
	Failed bool   `json:"failed"`
}

func (examined) JournalKind() string { return "examined" }

// checkFlaky looks behind a PASS for failures of the same plan on the same tree.
func (c *check) checkFlaky(ctx context.Context, s *Scenario, trust keys.Trust) error {
	var failed []string
	clean := 0
	for _, run := range c.runsLike(s) {
		if run.Passed() {
			clean++
			continue
		}
		if !run.FailedOwnCheck() && (run.Reviewed || !run.Finished) || !c.trees.sameTree(s.plan, run, s.newest) {
			continue
		}
		if bad, err := c.failed(ctx, run, trust); err != nil {
			return err
		} else if bad {
			failed, clean = append(failed, run.RunID), 0
			c.report.need(run.RunID)
		}
	}
	due := len(failed)*c.base.Settings.Repeats - clean
	if len(failed) > 0 && due <= 0 {
		c.report.note("%s failed on this plan and tree, and %s since have cleared it", s.Path, textfile.Count(clean, "clean run"))
	}
	if due <= 0 {
		return nil
	}
	s.State, s.repeatsDue = CodeFlaky, due
	change := Change{Kind: CodeFlaky, Path: s.Path, Detail: fmt.Sprintf("flaky: it failed (run %s) and then passed, on the same plan and tree", failed[len(failed)-1])}
	c.report.ask(CodeFlaky,
		fmt.Sprintf("find the cause with the flaky-test-hunter specialist and mend it, or clear it with %s (%s)", textfile.Count(due, "more clean run"), command("gate --repeat")),
		change.bound("FAIL in "+strings.Join(failed, ", "), "PASS of plan "+s.newest.BasePlanID))
	return nil
}

// runsLike are the runs of a scenario's plan as it stands, under this name or one that it had before, oldest first.
func (c *check) runsLike(s *Scenario) []*journal.Attempt {
	var like []*journal.Attempt
	for path, runs := range c.attempts {
		if path != s.plan.ScenarioPath && slices.Contains(c.files, path) {
			continue
		}
		ids := planIDsAt(s.plan, path)
		for _, run := range runs {
			if slices.Contains(ids, run.BasePlanID) {
				like = append(like, run)
			}
		}
	}
	slices.SortStableFunc(like, func(a, b *journal.Attempt) int { return strings.Compare(a.Started, b.Started) })
	return like
}

// failed also looks into a run that nobody had reviewed: else one could run, peek, and review only what is green.
func (c *check) failed(ctx context.Context, run *journal.Attempt, trust keys.Trust) (bool, error) {
	if run.Failure != nil {
		return true, nil
	}
	known, err := journal.Of[examined](c.history)
	if at := slices.IndexFunc(known, func(e journal.Item[examined]) bool { return e.Value.RunID == run.RunID }); at >= 0 || err != nil {
		return err == nil && known[at].Value.Failed, err
	}
	if c.evidenceProblem(run, trust) != "" || run.Chain != c.history.Own {
		return true, nil
	}
	child := review.Start(ctx, project.EvidenceDir(c.root(), run.RunID))
	defer child.Close()
	found, err := child.Review(trust)
	if err != nil {
		return false, err
	}
	entry := examined{run.RunID, found.Verdict == verdict.Fail}
	return entry.Failed, c.ledger().Append(entry)
}

// repeatFlaky gives the last run of each flaky scenario: the one that cleared it, or that did not pass.
func (c *check) repeatFlaky(ctx context.Context) (last []*pipeline.Run, err error) {
	for _, s := range c.report.Scenarios {
		for due := s.repeatsDue; due > 0; due-- {
			report, err := pipeline.Accept(ctx, c.Team, pipeline.Request{Scenario: s.Path})
			if err != nil {
				return nil, err
			}
			if due == 1 || report.Verdict != verdict.Pass {
				last = append(last, report.Run)
				break
			}
		}
	}
	return last, nil
}

// Package gate decides whether work may be called done. It believes the signed journal, the work tree and the
// base commit, and nothing that an agent can write by hand.
package gate

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Grants are the pipeline's, since the gate runs what is stale. For any folder, such as a linked worktree, they
// come from grant.Issue on a scope for it.
type Grants struct{ Team pipeline.Team }

func (g Grants) root() string              { return g.Team.Executor.Project.Root() }
func (g Grants) ledger() grant.WriteLedger { return g.Team.Executor.Ledger }

// Options say what is decided, and how much may be run for it.
type Options struct {
	// Base is a commit, or a branch, which stands for its merge base with HEAD. The default is the default branch.
	Base string
	// Run runs the scenarios that are stale, and Repeat the flaky ones until they clear or fail.
	Run, Repeat bool
	// Strict also blocks on uncovered source, and on new scenarios that were never seen to fail.
	Strict bool
	// Passive starts none of the project's programs: a floor without a result for this tree keeps the gate shut.
	Passive bool
}

// Check decides on the work tree as it is now.
func Check(ctx context.Context, g Grants, options Options) (*Report, error) {
	c, err := look(ctx, g, options)
	if err != nil {
		return nil, err
	}
	var ran []*pipeline.Run
	for _, step := range []struct {
		wanted bool
		run    func(*check, context.Context) ([]*pipeline.Run, error)
	}{{options.Run, (*check).runStale}, {options.Repeat, (*check).repeatFlaky}} {
		if !step.wanted || options.Passive {
			continue
		}
		runs, err := step.run(c, ctx)
		if err == nil && len(runs) > 0 {
			options.Base = c.report.Base
			c, err = look(ctx, g, options)
		}
		if err != nil {
			return nil, err
		}
		ran = append(ran, runs...)
	}
	c.report.Ran = ran
	if err := c.decide(ctx); err != nil {
		return nil, err
	}
	return c.report, nil
}

// check is one look at a project.
type check struct {
	Grants
	Options
	now     time.Time
	tree    *worktree.Snapshot
	base    *baseline
	history *journal.History
	// attempts are each scenario's runs, and drafts the scenarios that compile, by path.
	attempts map[string][]*journal.Attempt
	drafts   map[string]*pipeline.Draft
	// files are the scenarios' paths in order, and invalid says why some do not compile.
	files     []string
	invalid   map[string]error
	approvals []journal.Item[Approval]
	trees     *trees
	report    *Report
}

// look reads the project, and finds where each scenario stands.
func look(ctx context.Context, g Grants, options Options) (*check, error) {
	c := &check{Grants: g, Options: options, now: time.Now()}
	var commit string
	var reading errgroup.Group
	reading.Go(func() (err error) {
		if c.tree, err = worktree.Take(ctx, g.root()); err == nil {
			c.tree.Digest()
		}
		return err
	})
	reading.Go(func() (err error) {
		commit, err = ResolveBase(ctx, g.root(), options.Base)
		return err
	})
	reading.Go(c.readJournal)
	reading.Go(func() error { return c.readScenarios(ctx) })
	err := reading.Wait()
	if err == nil {
		c.base, err = loadBaseline(ctx, g.root(), commit, c.tree)
	}
	if err != nil {
		return nil, err
	}
	c.trees = newTrees(g.root(), c.tree, c.base.Settings, c.attempts)
	c.report = newReport(commit, c.tree.Digest(), options.Strict || c.base.Settings.Strict)
	c.report.unchanged = len(c.base.Changes) == 0
	return c, c.checkScenarios(ctx)
}

func (c *check) readJournal() (err error) {
	if c.history, err = c.Team.Past.Journal(); err != nil {
		return err
	}
	var approvalsErr error
	c.approvals, approvalsErr = journal.Of[Approval](c.history)
	c.attempts, err = journal.Attempts(c.history)
	return errors.Join(err, approvalsErr)
}

// decide adds all that is not about a single scenario's runs, and concludes.
func (c *check) decide(ctx context.Context) error {
	c.checkJournal()
	c.checkScenarioGoalposts(ctx)
	c.checkTestGoalposts()
	if err := c.checkTestCounts(ctx); err != nil {
		return err
	}
	c.checkCoverage()
	if err := errors.Join(c.checkFloor(ctx), c.checkDisputes(), c.checkQuarantines()); err != nil {
		return err
	}
	c.applyApprovals(ctx)
	c.report.conclude()
	return nil
}

// plan is that of a scenario as it stands, or nil.
func (c *check) plan(path string) *plan.Plan {
	if draft := c.drafts[path]; draft != nil {
		return draft.Plan
	}
	return nil
}

func (c *check) runStale(ctx context.Context) ([]*pipeline.Run, error) {
	var stale []string
	for _, s := range c.report.Scenarios {
		if s.wantsRun {
			stale = append(stale, s.Path)
		}
	}
	if len(stale) == 0 {
		return nil, nil
	}
	report, err := pipeline.Accept(ctx, c.Team, pipeline.Request{Scenarios: stale})
	if err != nil {
		return nil, err
	}
	return report.Each(), nil
}

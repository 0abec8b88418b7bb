// Package prove shows that a scenario can fail: it runs it in scratch copies, on the base commit and on mutants.
package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	// DefaultMutants is how many mutants are tried at most, unless the request says otherwise.
	DefaultMutants = 30
	maxMutants     = 1000

	onBase   = "base"
	onMutant = "mutant"
)

// Grants is what a proof needs.
type Grants struct {
	Project grant.ReadProject
	Execute grant.Execute
	Ledger  grant.WriteLedger
}

// Request names the scenario to prove.
type Request struct {
	Scenario string
	// Base is a ref. The default is the merge base with the default branch.
	Base    string
	Mutants int
}

// proof is one run of Prove.
type proof struct {
	Grants
	*Result
	draft   *pipeline.Draft
	script  *script
	tree    *worktree.Snapshot
	changes []git.Change
	// head is the copy of the work tree, and control the run on it as it is.
	head    *stage
	control *run
	// guessed says that neither the change nor the scenario tells which source to mutate.
	guessed bool
}

// Prove tries to make a scenario fail, and signs what it found into the journal.
func Prove(ctx context.Context, g Grants, in Request) (*Result, error) {
	if in.Mutants < 0 || in.Mutants > maxMutants {
		return nil, fault.Usage("the number of mutants must be from 1 to %d", maxMutants)
	}
	p, err := begin(ctx, g, in)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.decide(ctx, cmp.Or(in.Mutants, DefaultMutants)), p.head.close()); err != nil {
		return nil, err
	}
	if p.Verdict == verdict.Inconclusive {
		return p.Result, nil
	}
	return p.Result, g.Ledger.Append(journal.Proof{
		ScenarioPath: p.Scenario, PlanID: p.PlanID, SeenToFail: p.SeenToFail, How: p.How, Base: p.Base, Tree: p.tree.Digest(),
	})
}

func begin(ctx context.Context, g Grants, in Request) (*proof, error) {
	draft, err := pipeline.Write(ctx, pipeline.Writer{Project: g.Project}, pipeline.WriteRequest{Scenario: in.Scenario})
	if err != nil {
		return nil, err
	}
	p := &proof{
		Grants: g, draft: draft, script: parseScript(draft.Plan), head: &stage{programs: g.Execute},
		Result: &Result{Scenario: draft.Plan.ScenarioPath, PlanID: draft.BasePlanID, Reasons: []string{}, Attempts: []Attempt{}},
	}
	root := g.Project.Root()
	if in.Base != "" {
		if p.Base, err = git.Resolve(ctx, root, in.Base); err != nil {
			return nil, err
		}
	} else if p.Base, err = git.DefaultBase(ctx, root); err != nil {
		p.Notes = append(p.Notes, "only mutants were tried, as there is no base: "+err.Error())
	}
	if p.Base != "" {
		if p.changes, err = git.Changed(ctx, root, p.Base); err != nil {
			return nil, err
		}
	}
	p.tree, err = worktree.Take(ctx, root)
	return p, err
}

func (p *proof) decide(ctx context.Context, mostMutants int) error {
	if passes, err := p.runControl(ctx); err != nil || !passes {
		return err
	}
	if err := p.tryBase(ctx); err != nil || p.Verdict != "" {
		return err
	}
	if p.script.runsNothing() {
		p.vacuous("it runs no program of the project, so no change in behaviour can fail it")
		return nil
	}
	mutants, err := p.mutants(ctx)
	if err != nil {
		return err
	}
	tried := min(len(mutants), mostMutants)
	for i, m := range mutants[:tried] {
		progress.Report(ctx, "prove: mutant %d of %d, %s", i+1, tried, m)
		source := p.source(m.File)
		broken := variant{stage: p.head, edits: files{m.File: m.Apply(source)}, differs: []string{m.File}}
		if err := p.attempt(ctx, Attempt{On: onMutant, What: m.String()}, broken); err != nil || p.Verdict != "" {
			return err
		}
	}
	p.giveUp(tried, len(mutants))
	return nil
}

func (p *proof) runControl(ctx context.Context) (passes bool, err error) {
	progress.Report(ctx, "prove: the control run")
	if p.control, err = p.head.run(ctx, p.draft, nil); err != nil {
		return false, err
	}
	switch review := p.control.review; {
	case review.Code == outcome.CodeUnjudged:
		p.Notes = append(p.Notes, "questions for a judge were not put; only machine assertions can make a catch")
	case review.Verdict != verdict.Pass:
		p.inconclusive(fmt.Sprintf("the control run in a scratch copy gave %s, so a failure would show nothing: %s", review.Verdict, review.Reason),
			"Make the scenario pass first. The copy has no ignored files but installed packages, so build what it needs in Setup.")
		return false, nil
	}
	// A file that an earlier run left in the work tree is output, not source.
	p.changes = slices.DeleteFunc(p.changes, func(c git.Change) bool { return p.head.rewritten(c.Path) })
	return true, nil
}

// tryBase runs on the base with the head's tests and fixtures, whose mere absence would show nothing.
func (p *proof) tryBase(ctx context.Context) (err error) {
	base := variant{stage: &stage{programs: p.Execute, commit: p.Base}, edits: files{}}
	for _, change := range p.changes {
		switch {
		case !p.isTestSide(change.Path):
			base.differs = append(base.differs, change.Path)
			if change.Status == git.Added {
				base.lacks = append(base.lacks, change.Path)
			}
		case change.Status != git.Deleted:
			base.edits[change.Path] = p.source(change.Path)
		}
	}
	if len(base.differs) == 0 && (p.Base == "" || git.IsTop(p.Project.Root())) {
		return nil
	}
	progress.Report(ctx, "prove: the base")
	defer func() { err = errors.Join(err, base.stage.close()) }()
	return p.attempt(ctx, Attempt{On: onBase, What: fmt.Sprintf("the base commit %.7s", p.Base)}, base)
}

func (p *proof) attempt(ctx context.Context, a Attempt, v variant) (err error) {
	if a.Outcome, a.Detail, err = p.judge(ctx, v); err != nil {
		return err
	}
	a.Detail = textfile.Clip(textfile.OneLine(a.Detail), 300)
	if p.Attempts = append(p.Attempts, a); a.Outcome == Caught {
		p.seenToFail(a)
	}
	return nil
}

func (p *proof) giveUp(tried, all int) {
	switch {
	case len(p.Attempts) == 0, p.guessed && tried < all:
		p.inconclusive("there is too little to try: neither the change nor the scenario names source that can be mutated",
			"Name the source that the scenario covers in its front matter's paths, or give a --base from before the change.")
	case tried == 0:
		p.vacuous("the base did not fail it, and there is no source to mutate")
	default:
		p.vacuous("none of " + textfile.Count(len(p.Attempts), "broken version") + " of the project made an assertion fail on behaviour")
	}
	if tried < all {
		p.Notes = append(p.Notes, fmt.Sprintf("%d of %d mutants were tried; --mutants tries more", tried, all))
	}
}

// Package monitor is the continuous-quality-monitor: lint, coverage, complexity and the number of tests, against a base.
package monitor

import (
	"context"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Name is the agent's.
const Name = "continuous-quality-monitor"

// The verdicts, besides survey.Inconclusive.
const (
	Healthy  = "healthy"
	Degraded = "degraded"
)

// Grants is the agent's profile.
type Grants struct {
	agent.Grants
	Execute grant.Execute
}

// Request names the base.
type Request struct {
	Base  string `json:"base,omitempty" jsonschema_description:"Git ref; default the main branch"`
	Limit int    `json:"limit,omitempty"`
	agent.Request
}

// Report is the agent's result.
type Report struct {
	Verdict      string         `json:"verdict"`
	Base         string         `json:"base"`
	Signals      []Signal       `json:"signals"`
	FindingCount int            `json:"finding_count"`
	Findings     []Finding      `json:"findings"`
	Advice       *survey.Advice `json:"advice,omitempty"`
	agent.Outcome
}

// Watch compares the work tree with the base.
func Watch(ctx context.Context, g Grants, in Request) (*Report, error) {
	limit, err := survey.Limit(in.Limit)
	if err != nil {
		return nil, err
	}
	r := &Report{}
	if in.Base == "" {
		r.Base, err = git.DefaultBase(ctx, g.Project.Root())
	} else {
		r.Base, err = git.MergeBase(ctx, g.Project.Root(), in.Base)
	}
	if err != nil {
		return nil, err
	}
	if r.Signals, err = measure(ctx, g, r.Base); err != nil {
		return nil, err
	}
	r.rank(limit)
	exit, settled := 0, ""
	switch {
	case r.FindingCount > 0:
		r.Verdict, exit = Degraded, 1
	case slices.ContainsFunc(r.Signals, func(s Signal) bool { return s.Status == unmeasured }):
		r.Verdict, exit, settled = survey.Inconclusive, 2, "Nothing that was measured is worse, but not all was measured. Each signal's `why` says what is missing."
	default:
		r.Verdict, settled = Healthy, "Nothing is worse than on the base. This is advice: `gate` decides whether the work is done."
	}
	var needed []survey.Lines
	for _, f := range survey.First(r.Findings, 3) {
		if abs, _, err := g.Project.Resolve(f.File); err == nil && f.File != "" && diskfile.Exists(abs) {
			needed = append(needed, survey.Lines{Path: f.File})
		}
	}
	r.Outcome, err = agent.Run(ctx, g, in.Request, agent.Work[survey.Advice]{
		Name: Name, Target: r.Base, Measured: r, Settled: settled,
		Brief: "Read the places that got worse, and give the smallest change that mends each of the first three. " + survey.AdviceShape,
		Check: func(_ context.Context, advice *survey.Advice, reasons *agent.Reasons) error {
			advice.Check(g.Project, needed, reasons)
			return nil
		},
		Accept: func(_ context.Context, advice *survey.Advice) error {
			r.Advice = advice
			return nil
		},
	})
	r.Exit = max(r.Exit, exit)
	return r, err
}

// rank takes the findings of each signal in turn, so that a flood of one kind hides no other.
func (r *Report) rank(limit int) {
	r.Findings = []Finding{}
	for _, s := range r.Signals {
		r.FindingCount += len(s.findings)
	}
	for n := 0; len(r.Findings) < min(limit, r.FindingCount); n++ {
		for _, s := range r.Signals {
			if n < len(s.findings) && len(r.Findings) < limit {
				r.Findings = append(r.Findings, s.findings[n])
			}
		}
	}
}

func measure(ctx context.Context, g Grants, commit string) ([]Signal, error) {
	root := g.Execute.Dir()
	paths, err := worktree.Files(ctx, root)
	if err != nil {
		return nil, err
	}
	c, err := findChecks(ctx, g.Project, commit, slices.DeleteFunc(paths, codefacts.IsVendored))
	if err != nil {
		return nil, err
	}
	changes, err := git.Changed(ctx, root, commit)
	if err != nil {
		return nil, err
	}
	now, err := measureSide(ctx, root, "", "the work tree", c)
	base := now
	if err == nil && len(changes) > 0 {
		base, err = measureSide(ctx, root, commit, "the base", c)
	}
	if err != nil {
		return nil, err
	}
	return []Signal{testSignal(base, now), lintSignal(base, now, c), coverageSignal(base, now, c), complexitySignal(base, now)}, nil
}

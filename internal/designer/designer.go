// Package designer is the test-designer. It lints a scenario and hands it to the pipeline, so the verdict is never
// its own. Given a target in place of a scenario, it checks and writes new scenarios.
package designer

import (
	"context"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lint"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Name is the agent's.
const Name = "test-designer"

// Grants is the agent's profile.
type Grants struct {
	Team   pipeline.Team
	Author Author
}

// Request names a scenario to run, or else what to write scenarios for.
type Request struct {
	Scenario   string `json:"scenario,omitempty"`
	Target     string `json:"target,omitempty" jsonschema_description:"Or code, a spec or a feature to write scenarios for"`
	StrategyID string `json:"strategy_id,omitempty"`
	Outline    bool   `json:"outline,omitempty" jsonschema_description:"Write drafts to fill in"`
	agent.Request
}

// Reviewed is the lint's findings, and the reviewer's result if the scenario was fit to run.
type Reviewed struct {
	*pipeline.Report
	Lint []lint.Finding `json:"lint"`
	Exit int            `json:"exit,omitempty"`
}

// Design gives a *Reviewed for a scenario, and otherwise an *Authored.
func Design(ctx context.Context, g Grants, in Request) (any, error) {
	if in.Scenario == "" {
		return g.Author.write(ctx, in)
	}
	if in != (Request{Scenario: in.Scenario}) {
		return nil, fault.Usage("%s takes a scenario alone", Name).WithFix("leave out the arguments that are for writing new ones")
	}
	linted, err := lint.Run(ctx, grant.Narrow[grant.ReadProject](g), lint.Request{Paths: []string{in.Scenario}})
	if err != nil {
		return nil, err
	}
	r := &Reviewed{Lint: linted.Findings, Report: &pipeline.Report{
		Verdict: verdict.Inconclusive, Runs: []*pipeline.Run{},
		Next: "Nothing has run. Mend the errors among the lint's " + textfile.Count(len(linted.Findings), "finding") + ", and call again.",
	}}
	if !slices.ContainsFunc(linted.Findings, blocks) {
		if r.Report, err = pipeline.Accept(ctx, g.Team, pipeline.Request{Scenario: in.Scenario}); err != nil {
			return nil, err
		}
	}
	r.Exit = r.Verdict.Exit()
	return r, nil
}

// blocks lets a scenario run with a criterion that a judge can answer, or with scant front matter.
func blocks(f lint.Finding) bool {
	return f.Severity == lint.Error && f.Rule != lint.RuleUncovered && f.Rule != lint.RuleFrontMatter
}

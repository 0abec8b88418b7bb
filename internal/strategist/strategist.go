// Package strategist is the test-strategist: it finds what has no test, and checks and records a strategy for it.
package strategist

import (
	"context"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/requirements"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Name is the agent's.
const Name = "test-strategist"

const brief = "Read the code behind each gap. Plan a positive and a negative case for it, each with its input and the result to expect, or defer it with a reason. " +
	`Submit {"name":"...","confidence":"HIGH|MEDIUM|LOW","scenarios":[{"place":"PATH:LINE","priority":"P0|P1|P2|P3","positive":"...","negative":"...","edge":["..."]}],` +
	`"deferred":[{"place":"PATH:LINE","reason":"..."}],"risks":["..."],"data_needs":["..."]}.`

// Grants is the agent's profile.
type Grants struct {
	agent.Grants
	Read grant.ReadLedger
}

// Request names what to plan for.
type Request struct {
	Target  string `json:"target,omitempty" jsonschema_description:"File, folder, spec or feature description"`
	Base    string `json:"base,omitempty" jsonschema_description:"Only files changed since this git ref"`
	Project string `json:"project,omitempty"`
	Limit   int    `json:"limit,omitempty"`
	agent.Request
}

// Report is the agent's result.
type Report struct {
	survey.Scope
	Surface  Surface `json:"surface"`
	GapCount int     `json:"gap_count"`
	Gaps     []Gap   `json:"gaps"`
	Project  string  `json:"project"`
	// Standing is the id of the project's current strategy before this call, unless that is only an outline.
	Standing string `json:"standing_strategy_id,omitempty"`
	// StrategyID is null until a strategy is recorded.
	StrategyID    *string `json:"strategy_id"`
	ScenarioCount int     `json:"scenario_count"`
	Confidence    string  `json:"confidence,omitempty"`
	agent.Outcome

	// Strategy is the recorded one. A caller that wrote it is not sent it back.
	Strategy *Strategy `json:"strategy,omitempty"`
	reader   grant.ReadProject
}

// Plan maps a target's surface to its tests and scenarios.
func Plan(ctx context.Context, g Grants, in Request) (*Report, error) {
	s, err := survey.Take(ctx, g.Project, survey.Request{Target: in.Target, Base: in.Base, Limit: in.Limit},
		survey.Needs{WholeProject: true, Documents: true, Features: true})
	if err != nil {
		return nil, err
	}
	var criteria []requirements.Criterion
	if s.TargetKind == survey.Document {
		if criteria, err = requirements.Read(g.Grants, s.Target); err != nil {
			return nil, err
		}
	}
	r := &Report{Scope: s.Scope, Project: in.Project, reader: g.Project}
	if r.Project == "" {
		if r.Project, err = g.Read.Reader().ProjectName(); err != nil {
			return nil, err
		}
	}
	if r.Standing, err = standing(g.Read.Reader(), r.Project); err != nil {
		return nil, err
	}
	r.Surface, r.Gaps = mapSurface(s, s.Scenarios(g.Project), criteria)
	r.GapCount, r.Gaps = len(r.Gaps), survey.First(r.Gaps, s.Limit)
	var settled string
	if r.GapCount == 0 && (s.TargetKind == survey.Code || len(criteria) > 0) {
		const next = "No gap was found. That a test uses something does not show that it would catch a fault: the mutation-test-engineer does."
		if _, settled = s.Clean("", next); settled == "" {
			settled = next
		}
	}
	r.Outcome, err = agent.Run(ctx, g, in.Request, agent.Work[Strategy]{
		Name: Name, Target: s.Target, Brief: brief, Measured: r, Settled: settled, Check: r.check, Keep: r.keep,
		Next: "The strategy is recorded. Write its cases as scenarios in scenarios/, the highest priority first, and run each with `acceptance`.",
	})
	if settled != "" && r.UnreadCount > 0 {
		r.Exit = verdict.Inconclusive.Exit()
	}
	if in.Submission != "" {
		r.Strategy = nil
	}
	return r, err
}

package journal

import (
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// RunStarted is written before a scenario's first command, so that a run which was killed or never reviewed shows.
type RunStarted struct {
	RunID        string `json:"run_id"`
	ScenarioPath string `json:"scenario_path"`
	ScenarioName string `json:"scenario_name"`
	PlanID       string `json:"plan_id"`
	// BasePlanID is the plan's id without a caller's additions.
	BasePlanID string `json:"base_plan_id"`
	TreeBefore string `json:"tree_before"`
}

// JournalKind implements Payload.
func (RunStarted) JournalKind() string { return "run-started" }

// Verdict is one verdict on a scenario's run. A run that is reviewed again has several.
type Verdict struct {
	RunStarted
	TreeAfter string `json:"tree_after"`
	// Created are the untracked files that the run created or rewrote.
	Created  []string     `json:"created,omitempty"`
	Asserted []Asserted   `json:"asserted,omitempty"`
	Verdict  verdict.Word `json:"verdict"`
	// Failed are the ids of the checks that failed.
	Failed []string `json:"failed,omitempty"`
	// Reviewed is false for a verdict that goes by exit codes alone.
	Reviewed bool `json:"reviewed"`
	// Judge names the judge that answered questions, if any did.
	Judge string `json:"judge,omitempty"`
	// Settled are the questions that a judge or a person decided.
	Settled []Settled `json:"settled,omitempty"`
	// TestsExecuted is the sum that known test runners reported.
	TestsExecuted int   `json:"tests_executed,omitempty"`
	DurationMS    int64 `json:"duration_ms"`
}

// Settled says who decided a question.
type Settled struct {
	ID   string `json:"id"`
	Held bool   `json:"held"`
	// By is "judge" or "person", and Who their name.
	By  string `json:"by"`
	Who string `json:"who"`
}

// Asserted is one check of a run's plan.
type Asserted struct {
	// Step is 0 for a question on the whole run.
	Step int `json:"step,omitempty"`
	plan.Assertion
}

// AssertedBy lists all that a plan checks.
func AssertedBy(p *plan.Plan) []Asserted {
	var all []Asserted
	for _, step := range p.Steps {
		for _, assertion := range step.Assertions {
			all = append(all, Asserted{step.Number, assertion})
		}
	}
	for _, question := range p.Questions {
		all = append(all, Asserted{0, question})
	}
	return all
}

// JournalKind implements Payload.
func (Verdict) JournalKind() string { return "verdict" }

// Adverse implements Adverse.
func (v Verdict) Adverse() bool { return v.Verdict == verdict.Fail }

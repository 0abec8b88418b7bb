package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/store"
)

// QuickRunner is the agent that runs a scenario and goes by exit codes alone.
type QuickRunner struct {
	Executor Executor
	Evidence grant.ReadEvidence
}

// QuickRequest names one scenario.
type QuickRequest struct {
	Scenario string `json:"scenario"`
}

// QuickRun has the Node package's keys, which count steps.
type QuickRun struct {
	RunID        string `json:"run_id"`
	Status       string `json:"status"`
	EvidencePath string `json:"evidence_path"`
	PassCount    int    `json:"pass_count"`
	FailCount    int    `json:"fail_count"`
	SkipCount    int    `json:"skip_count"`
	// Reviewed is always false.
	Reviewed bool `json:"reviewed"`
	// Unchecked counts the assertions that were not looked at.
	Unchecked int               `json:"unchecked_assertions"`
	Failures  []outcome.Result  `json:"failures,omitempty"`
	Problems  []outcome.Problem `json:"problems,omitempty"`
	Next      string            `json:"next"`
	// Run is the same, for printing.
	Run *Run `json:"-"`
}

// Quick runs a scenario, seals its evidence, and checks only its exit codes. It never records a PASS.
func Quick(ctx context.Context, q QuickRunner, in QuickRequest) (*QuickRun, error) {
	e := q.Executor
	draft, err := Write(ctx, e.Writer, WriteRequest{Scenario: in.Scenario})
	if err != nil {
		return nil, err
	}
	x, err := e.begin(draft)
	if err != nil {
		return nil, err
	}
	child := review.Start(ctx, x.dir)
	defer child.Close()
	if err := e.run(ctx, x); err != nil {
		return nil, err
	}
	finding, err := Reviewer{Evidence: q.Evidence}.examine(ctx, child, x.dir)
	if err != nil {
		return nil, e.abandon(x, err)
	}
	result := byExitCodes(x, finding.review)
	return result, e.recordQuick(x, finding.review)
}

func byExitCodes(x *execution, found *outcome.Review) *QuickRun {
	all := len(found.Results)
	found.Results = slices.DeleteFunc(found.Results, func(r outcome.Result) bool {
		return !strings.HasPrefix(r.Assertion, string(plan.ExitCode)) || r.Question != ""
	})
	found.Decide()
	run := newRun(x.facts, found)
	quick := &QuickRun{
		RunID: run.RunID, Status: runStatus(found.Verdict), EvidencePath: run.EvidencePath, Failures: run.Failures, Problems: run.Problems,
		SkipCount: len(run.Skipped), Unchecked: all - len(found.Results), Run: run,
	}
	for _, step := range x.draft.Plan.Steps {
		if slices.ContainsFunc(run.Failures, func(r outcome.Result) bool { return r.Step == step.Number }) {
			quick.FailCount++
		}
	}
	if len(found.Results) > 0 {
		quick.PassCount = len(x.draft.Plan.Steps) - quick.FailCount - quick.SkipCount
	}
	quick.Next = "Not reviewed: only exit codes were checked, which leaves " + textfile.Count(quick.Unchecked, "assertion") +
		" unchecked. For a verdict that counts, review run " + run.RunID + "."
	return quick
}

func (r Recorder) recordQuick(x *execution, found *outcome.Review) error {
	x.facts.Verdict, x.facts.Failed = found.Verdict, failedIDs(found)
	var row *store.Verdict
	if found.Verdict != verdict.Pass {
		row = &store.Verdict{
			RunID: x.facts.RunID, Verdict: found.Verdict, Reviewer: version.Name + ":scenario-executor",
			Reason: "not reviewed: " + found.Reason, EvidencePath: evidencePath(x.facts.RunID),
		}
	}
	if err := r.Ledger.Append(x.facts); err != nil {
		return err
	}
	_, err := r.Ledger.Writer().FinishRun(x.facts.RunID, runStatus(found.Verdict), row)
	return err
}

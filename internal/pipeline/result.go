package pipeline

import (
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Run is how one scenario came out. After the write or execute phase alone, it has no verdict.
type Run struct {
	Verdict      verdict.Word `json:"verdict,omitempty"`
	Code         string       `json:"code,omitempty"`
	Reason       string       `json:"reason,omitempty"`
	Scenario     string       `json:"scenario,omitempty"`
	ScenarioPath string       `json:"scenario_path,omitempty"`
	PlanID       string       `json:"plan_id,omitempty"`
	RunID        string       `json:"run_id,omitempty"`
	EvidencePath string       `json:"evidence_path,omitempty"`
	DurationMS   int64        `json:"duration_ms"`
	// History says how the scenario came to this verdict, as in "passed on try 4".
	History          string `json:"history,omitempty"`
	AssertionsPassed int    `json:"assertions_passed"`
	AssertionsFailed int    `json:"assertions_failed"`
	// Failures are the assertions that failed, or whose evidence is missing.
	Failures      []outcome.Result `json:"failures,omitzero"`
	OpenQuestions []outcome.Result `json:"open_questions,omitempty"`
	// Answers are the questions that a judge or a person passed.
	Answers   []outcome.Result   `json:"answers,omitempty"`
	Skipped   []outcome.Result   `json:"skipped,omitempty"`
	Problems  []outcome.Problem  `json:"problems,omitempty"`
	Isolation *outcome.Isolation `json:"isolation,omitempty"`
	Judge     *outcome.Judge     `json:"judge,omitempty"`
	Notes     []string           `json:"notes,omitempty"`
	// Plan is the write phase's Markdown.
	Plan string `json:"plan,omitempty"`
}

func newRun(facts journal.Verdict, review *outcome.Review) *Run {
	run := &Run{
		Verdict: review.Verdict, Code: review.Code, Reason: review.Reason, Problems: review.Problems, Isolation: &review.Isolation, Judge: review.Judge,
		Scenario: facts.ScenarioName, ScenarioPath: facts.ScenarioPath, PlanID: facts.PlanID, DurationMS: facts.DurationMS,
		RunID: facts.RunID, EvidencePath: evidencePath(facts.RunID), Failures: []outcome.Result{},
	}
	for _, result := range review.Results {
		switch result.Status {
		case outcome.Held:
			run.AssertionsPassed++
			if result.Question != "" {
				run.Answers = append(run.Answers, result)
			}
		case outcome.Open:
			run.OpenQuestions = append(run.OpenQuestions, result)
		case outcome.Skipped:
			if n := len(run.Skipped); n == 0 || run.Skipped[n-1].Step != result.Step {
				run.Skipped = append(run.Skipped, result)
			}
		case outcome.Failed:
			run.AssertionsFailed++
			fallthrough
		default:
			run.Failures = append(run.Failures, result)
		}
	}
	return run
}

// Report is the result of `acceptance` and of a review.
type Report struct {
	// Verdict is the worst of the runs'.
	Verdict verdict.Word `json:"verdict,omitempty"`
	// Run is the only one, in full; Runs then has it without its details.
	*Run
	Runs []*Run `json:"runs"`
	Next string `json:"next"`
}

// NewReport sums up runs.
func NewReport(runs ...*Run) *Report {
	report := &Report{Runs: runs}
	words := make([]verdict.Word, len(runs))
	for i, run := range runs {
		words[i] = run.Verdict
	}
	report.Verdict = verdict.Worst(words...)
	for _, run := range runs {
		if run.Verdict == report.Verdict {
			report.Next = run.next()
			break
		}
	}
	if len(runs) == 1 {
		brief := *runs[0]
		brief.Failures, brief.OpenQuestions, brief.Skipped, brief.Problems, brief.Notes, brief.Plan = nil, nil, nil, nil, nil, ""
		brief.Answers = nil
		report.Run, report.Runs = runs[0], []*Run{&brief}
	}
	return report
}

// Each lists the runs in full.
func (r *Report) Each() []*Run {
	if r.Run != nil {
		return []*Run{r.Run}
	}
	return r.Runs
}

func (r *Run) next() string {
	switch {
	case r.RunID == "":
		return "Nothing has run yet. Run acceptance on the scenario."
	case r.Verdict == "":
		return "The evidence is sealed, and nothing is judged yet. Review run " + r.RunID + "."
	case r.Verdict == verdict.Pass:
		return "Everything was checked and held. Run the gate before you call the work done."
	case r.Verdict == verdict.Fail:
		return "Mend the code, not the check, and run acceptance again. The whole output is in the run's evidence."
	case len(r.Problems) > 0:
		return "This is not a pass: " + r.Problems[0].Fix + "."
	case len(r.Failures) > 0:
		return "This is not a pass: evidence is missing. Follow the hint of each failure, and run acceptance again."
	case len(r.Skipped) > 0:
		return "This is not a pass: a step was skipped. Provide what it needs, and run acceptance again."
	}
	return "This is not a pass: questions are open. Follow each one's hint and review again, or replace it with an Assert line such as the one suggested. " +
		"A person can answer them in a terminal: wicked-testing settle " + r.RunID
}

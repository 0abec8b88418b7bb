package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/assertion"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// examine reviews the run of a scenario.
func examine(dir string, trust evidence.Trust) (*outcome.Review, error) {
	view, report := evidence.OpenVerified(dir, trust)
	if view == nil {
		return brokenSeal(report.Problems...), nil
	}
	if name := view.Run().Specialist; name != "" {
		return nil, fault.New("ERR_NOT_A_SCENARIO_RUN", "this run is the %s's, and has no assertions to review", name).
			WithFix("run the specialist again for a new verdict")
	}
	review := &outcome.Review{Results: []outcome.Result{}}
	review.ContextSHA256, review.Problems = screenContext(dir, view.Run().ID)
	err := checkRun(view, review)
	if problem, broken := errors.AsType[*evidence.Problem](view.Err()); broken {
		return brokenSeal(*problem), nil
	}
	review.Decide()
	return review, err
}

// Load reads a run's sealed plan and record.
func Load(view fs.FS) (p *plan.Plan, record *capture.Record, err error) {
	p, record = &plan.Plan{}, &capture.Record{}
	return p, record, errors.Join(readJSON(view, capture.PlanFile, p), readJSON(view, capture.RecordFile, record))
}

func readJSON(view fs.FS, name string, into any) error {
	data, err := fs.ReadFile(view, name)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fault.New(codeReviewFailed, "cannot read the run's %s: %w", name, err).WithFix("run the scenario again")
	}
	return nil
}

func checkRun(view fs.FS, review *outcome.Review) error {
	p, record, err := Load(view)
	if err != nil {
		return err
	}
	problems, err := runProblems(view, record)
	if err != nil {
		return err
	}
	review.Problems = append(review.Problems, problems...)
	for _, step := range p.Steps {
		if err := checkStep(view, step, recordOf(record, step.Number), review); err != nil {
			return err
		}
	}
	for _, question := range p.Questions {
		result := assertion.Describe(question, 0)
		result.Status, result.Question, result.Settle = outcome.Open, question.Operand, assertion.Suggest(question.ID)
		review.Results = append(review.Results, result)
	}
	return nil
}

func recordOf(record *capture.Record, number int) *capture.Step {
	if at := slices.IndexFunc(record.Steps, func(s capture.Step) bool { return s.Number == number }); at >= 0 {
		return &record.Steps[at]
	}
	return nil
}

func checkStep(view fs.FS, step plan.Step, ran *capture.Step, review *outcome.Review) error {
	switch {
	case ran == nil:
		review.Results = append(review.Results, unchecked(step, outcome.Missing, "the step never ran")...)
		return nil
	case ran.Skipped != "" && ran.ExitCode == 0 && !ran.TimedOut:
		review.Results = append(review.Results, unchecked(step, outcome.Skipped, ran.Skipped)...)
		return nil
	}
	for _, a := range step.Assertions {
		result, err := assertion.Check(view, a, ran)
		if err != nil {
			return err
		}
		review.Results = append(review.Results, result)
	}
	return checkTests(view, step, ran, review)
}

func unchecked(step plan.Step, status outcome.Status, why string) (results []outcome.Result) {
	for _, a := range step.Assertions {
		result := assertion.Describe(a, step.Number)
		result.Status, result.Actual = status, textfile.Clip(textfile.OneLine(why), 300)
		results = append(results, result)
	}
	return results
}

// checkTests counts the tests that a step ran. A runner that succeeded by running none has shown nothing.
func checkTests(view fs.FS, step plan.Step, ran *capture.Step, review *outcome.Review) error {
	tally := newTally()
	tally.goSkipped = ran.GoTestsSkipped
	for _, stream := range []capture.Artifact{ran.Stdout, ran.Stderr} {
		if stream.Bytes == 0 {
			continue
		}
		if err := assertion.Stream(view, stream.Path, tally.read); err != nil {
			return err
		}
	}
	review.TestsExecuted += tally.total()
	if idle := tally.idleRunner(step, ran.ExitCode); idle != "" && !ran.TimedOut {
		// A runner that fails for want of tests says nothing against the program.
		for i, result := range review.Results {
			if result.Step == step.Number && result.Status == outcome.Failed && ran.ExitCode != 0 && strings.HasPrefix(result.Assertion, string(plan.ExitCode)) {
				review.Results[i].Status = outcome.Missing
			}
		}
		review.Results = append(review.Results, outcome.Result{
			ID: fmt.Sprintf("%d.tests", step.Number), Step: step.Number, Line: step.Line, By: outcome.ByMachine,
			Assertion: "the test runner runs a test", Status: outcome.Missing,
			Expected: "at least one test that is not skipped", Actual: idle + " ran no test, or skipped all",
			Cause: outcome.TestDesignIssue, Hint: "check the runner's path and filter, and why tests are skipped",
		})
	}
	return nil
}

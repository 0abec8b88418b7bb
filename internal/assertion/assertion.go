// Package assertion evaluates a plan's assertions against captured evidence. Content is streamed,
// so memory does not grow with its size. What cannot be known from the evidence is never said to hold.
package assertion

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// shown is how much of a text a result repeats.
const shown = 300

// finding is what an operator saw.
type finding struct {
	status      outcome.Status
	actual      string
	cause, hint string
}

func held() finding { return finding{status: outcome.Held} }

func failed(actual, hint string) finding {
	return finding{outcome.Failed, actual, outcome.ImplementationBug, hint}
}

func missing(actual, hint string) finding {
	return finding{outcome.Missing, actual, outcome.TestDesignIssue, hint}
}

func (f finding) because(cause string) finding {
	f.cause = cause
	return f
}

// Describe is the result of an assertion that has not been evaluated yet.
func Describe(a plan.Assertion, step int) outcome.Result {
	return outcome.Result{ID: a.ID, Step: step, Line: a.Line, Assertion: a.String(), Covers: a.Covers}
}

// Check evaluates one assertion on a step that ran. A question stays open.
// An error means that the view could not be read, or did not match its seal.
func Check(view fs.FS, a plan.Assertion, step *capture.Step) (outcome.Result, error) {
	result := Describe(a, step.Number)
	f, err := evaluate(view, a, step)
	if err != nil {
		return result, fmt.Errorf("assertion %s: %w", a.ID, err)
	}
	result.Status, result.Actual, result.Cause, result.Hint = f.status, f.actual, f.cause, f.hint
	if f.status == outcome.Open {
		result.Question = a.Operand
		result.Settle, err = suggest(view, a, step)
		return result, err
	}
	result.By = outcome.ByMachine
	if f.status != outcome.Held {
		result.Expected = expectation(a)
	}
	if a.Origin == plan.FromDefault && step.Failure != nil {
		result.Line = step.Failure.Line
	}
	return result, nil
}

func evaluate(view fs.FS, a plan.Assertion, step *capture.Step) (finding, error) {
	if a.Target == plan.ExitCode && a.Operator != plan.HumanReview {
		return checkExit(view, a, step)
	}
	sources, lack := sourcesOf(view, a, step)
	if lack != nil {
		return *lack, nil
	}
	return compare(a, sources)
}

func compare(a plan.Assertion, sources sources) (finding, error) {
	switch a.Operator {
	case plan.Exists:
		return held(), nil
	case plan.HumanReview:
		return finding{status: outcome.Open}, nil
	case plan.Contains:
		return contains(sources, a.Operand)
	case plan.NotContains:
		return notContains(sources, a.Operand)
	case plan.Matches:
		return matches(sources, a.Operand)
	case plan.Equals:
		return equals(sources, a.Operand)
	case plan.NotEmpty:
		return hasLines(sources, "1")
	case plan.CountGTE:
		return hasLines(sources, a.Operand)
	case plan.JSONPath:
		return jsonEquals(sources, a.Path, a.Operand)
	}
	return missing(fmt.Sprintf("the operator %q is unknown", a.Operator), "run the scenario again with this version"), nil
}

func expectation(a plan.Assertion) string {
	operand := textfile.Clip(a.Operand, shown)
	switch a.Operator {
	case plan.Contains:
		return "text that contains " + quote(a.Operand)
	case plan.NotContains:
		return "text without " + quote(a.Operand)
	case plan.Matches:
		return "text that matches " + operand
	case plan.Equals:
		if a.Target == plan.ExitCode {
			return "exit code " + operand
		}
		return "exactly " + quote(a.Operand)
	case plan.NotEmpty:
		return "something besides white space"
	case plan.CountGTE:
		return "at least " + operand + " non-empty lines"
	case plan.JSONPath:
		return a.Path + " to be " + operand
	}
	return "the file " + a.File
}

// quote shows any bytes as one safe line.
func quote(text string) string {
	text = textfile.Clip(text, shown)
	// JSON reads better without a backslash before each quotation mark.
	if line := strings.TrimSuffix(text, "\n"); strings.Contains(line, `"`) && strconv.CanBackquote(line) && line == textfile.Plain(line) {
		return "`" + line + "`"
	}
	return strconv.Quote(text)
}

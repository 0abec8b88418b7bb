package outcome

import (
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Codes of verdicts other than PASS. A broken seal gives the code of the evidence package.
const (
	CodeContamination = "CONTEXT_CONTAMINATION"
	CodeSetupFailed   = "SETUP_FAILED"
	CodeServerCrashed = "SERVER_CRASHED"
	CodeEnvMissing    = "ENV_MISSING"
	CodeTreeChanged   = "TRACKED_FILE_CHANGED"
	CodeInterrupted   = "INTERRUPTED"
	CodeFailed        = "ASSERTION_FAILED"
	CodeMissing       = "EVIDENCE_MISSING"
	CodeSkipped       = "STEP_SKIPPED"
	CodeUnjudged      = "QUESTION_UNJUDGED"
)

// Having lists the results with a status.
func (r *Review) Having(status Status) []Result {
	return slices.DeleteFunc(slices.Clone(r.Results), func(result Result) bool { return result.Status != status })
}

// Decide sets the verdict, its code and its reason from the problems and results: the first rule that applies.
func (r *Review) Decide() {
	r.Verdict, r.Code, r.Reason = r.firstRule()
}

func (r *Review) firstRule() (word verdict.Word, code, reason string) {
	if len(r.Problems) > 0 {
		return verdict.Inconclusive, r.Problems[0].Code, r.Problems[0].Message + more(len(r.Problems))
	}
	for _, rule := range []struct {
		status     Status
		word       verdict.Word
		code, says string
	}{
		{Failed, verdict.Fail, CodeFailed, "failed"},
		{Missing, verdict.Inconclusive, CodeMissing, "lacks evidence"},
		{Skipped, verdict.Partial, CodeSkipped, "was skipped"},
		{Open, verdict.Partial, CodeUnjudged, "is unjudged"},
	} {
		if found := r.Having(rule.status); len(found) > 0 {
			return rule.word, rule.code, found[0].sentence(rule.says) + more(len(found))
		}
	}
	if len(r.Results) == 0 || len(r.Having(Held)) != len(r.Results) {
		return verdict.Inconclusive, CodeMissing, "nothing shows that the scenario was checked"
	}
	return verdict.Pass, "", textfile.Count(len(r.Results), "assertion") + " checked, and none failed"
}

func (r Result) sentence(says string) string {
	const room = 160
	text := fmt.Sprintf("%s (%s) %s", r.ID, textfile.Clip(textfile.OneLine(r.Assertion), room), says)
	if r.Actual != "" {
		text += ": " + textfile.Clip(r.Actual, room)
	}
	return text
}

func more(count int) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count-1)
}

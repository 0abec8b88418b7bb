package compliance

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// The states of a control.
const (
	satisfied   = "satisfied"
	unsatisfied = "unsatisfied"
	outOfScope  = "out-of-scope"
	toolMissing = "tool-missing"
)

type result struct {
	ID     string   `json:"id"`
	State  string   `json:"state"`
	Reason string   `json:"reason"`
	RunIDs []string `json:"run_ids,omitempty"`
}

type summary struct {
	Framework string         `json:"framework"`
	States    map[string]int `json:"states"`
}

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	var s scope
	if err := sealed.JSON(scopeFile, &s); err != nil {
		return a, err
	}
	oldest := sealed.Now().Add(-time.Duration(min(cmp.Or(in.MaxAge, 90), 36500) * 24 * float64(time.Hour)))
	total := summary{s.Framework, map[string]int{satisfied: 0, unsatisfied: 0, outOfScope: 0, toolMissing: 0}}
	matrix := [][]string{{"framework", "control_id", "title", "state", "run_ids", "reason"}}
	report := []byte("# Controls and their evidence\n\nThis covers the listed controls only, and is no attestation.\n\n")
	a.Files = map[string][]byte{}
	for _, id := range s.Controls {
		var facts controlFacts
		if err := sealed.JSON(controlFile(id, ".json"), &facts); err != nil {
			return a, err
		}
		r := facts.result(oldest)
		total.States[r.State]++
		matrix = append(matrix, []string{s.Framework, id, facts.Title, r.State, strings.Join(r.RunIDs, " "), r.Reason})
		report = fmt.Appendf(report, "- %s is **%s**: %s %s\n", plan.Code(id), r.State, plan.Code(textfile.OneLine(r.Reason)), strings.Join(r.RunIDs, " "))
		if a.Files[controlFile(id, ".result.json")], err = diskfile.MarshalJSON(r); err != nil {
			return a, err
		}
		if r.State == unsatisfied || r.State == toolMissing {
			a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.High, Rule: r.State, Message: id + ": " + r.Reason})
		}
	}
	a.Files["control-coverage-matrix.csv"], a.Files["control-evidence.md"] = specialist.CSV(matrix), report
	a.Files["framework-summary.json"], err = diskfile.MarshalJSON(total)
	a.Verdict, a.Checked, a.Extra = specialist.BySeverity(a.Findings), len(s.Controls)-total.States[outOfScope], total
	a.Reason = fmt.Sprintf("%d of %s in scope are satisfied, and %d are out of scope; the rest of %s was not looked at",
		total.States[satisfied], textfile.Count(a.Checked, "listed control"), total.States[outOfScope], s.Framework)
	return a, err
}

func (c controlFacts) result(oldest time.Time) result {
	r := result{ID: c.ID, State: satisfied}
	switch {
	case strings.TrimSpace(c.OutOfScope) != "":
		return result{ID: c.ID, State: outOfScope, Reason: c.OutOfScope}
	case len(c.Runs) == 0:
		return result{ID: c.ID, State: unsatisfied, Reason: "no scenario shows it"}
	}
	var reasons []string
	for _, run := range c.Runs {
		state, why := run.state(oldest)
		if reasons = append(reasons, run.Scenario+" "+why); state != satisfied && r.State != unsatisfied {
			r.State = state
		}
		if run.RunID != "" {
			r.RunIDs = append(r.RunIDs, run.RunID)
		}
	}
	r.Reason = strings.Join(reasons, "; ")
	return r
}

func (r runFacts) state(oldest time.Time) (state, why string) {
	started, _ := stamp.Parse(r.Started)
	switch {
	case !r.Passed && r.Verdict != verdict.Fail && len(r.MissingTools) > 0:
		return toolMissing, "needs " + strings.Join(r.MissingTools, ", ")
	case r.RunID == "":
		return unsatisfied, "has never run"
	case !r.Passed && (r.Verdict == verdict.Pass || r.Verdict == ""):
		return unsatisfied, "has no reviewed PASS in its last run"
	case !r.Passed:
		return unsatisfied, "last gave " + string(r.Verdict)
	case !r.Intact:
		return unsatisfied, "passed, but its evidence is gone or no longer matches its seal"
	case !r.Current:
		return unsatisfied, "passed, but files have changed since: run it again"
	case r.AlsoFailed:
		return unsatisfied, "passed, but also failed on the same files"
	case started.Before(oldest):
		return unsatisfied, "passed too long ago: run it again"
	}
	return satisfied, "passed on " + started.Format(time.DateOnly)
}

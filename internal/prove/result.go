package prove

import (
	"fmt"

	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Outcome is what became of the scenario on one broken version of the project.
type Outcome string

// The outcomes. Only the first shows that the scenario can fail.
const (
	Caught         Outcome = "caught"
	Survived       Outcome = "survived"
	TimedOut       Outcome = "timed_out"
	BrokenBuild    Outcome = "broken_build"
	MissingCommand Outcome = "missing_command"
	ReadsSource    Outcome = "reads_source"
	// Undecided is a run that could not be judged, as when its Setup failed.
	Undecided Outcome = "undecided"
)

// Attempt is one run on the base or on a mutant.
type Attempt struct {
	// On is "base" or "mutant", and What names it.
	On      string  `json:"on"`
	What    string  `json:"what"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
}

// Result says whether a scenario was seen to fail: PASS if so, FAIL if it is vacuous, else INCONCLUSIVE.
type Result struct {
	Verdict    verdict.Word `json:"verdict"`
	Reasons    []string     `json:"reasons"`
	Scenario   string       `json:"scenario"`
	PlanID     string       `json:"plan_id"`
	Base       string       `json:"base,omitempty"`
	SeenToFail bool         `json:"seen_to_fail"`
	Vacuous    bool         `json:"vacuous"`
	// How finishes the sentence "seen to fail".
	How      string    `json:"how,omitempty"`
	Attempts []Attempt `json:"attempts"`
	Notes    []string  `json:"notes,omitempty"`
	Next     string    `json:"next"`
}

func (r *Result) inconclusive(reason, next string) {
	r.Verdict, r.Reasons, r.Next = verdict.Inconclusive, append(r.Reasons, reason), next
}

func (r *Result) seenToFail(a Attempt) {
	r.Verdict, r.SeenToFail, r.How = verdict.Pass, true, "on "+a.What
	if a.On == onMutant {
		r.How = "when " + a.What
	}
	r.Reasons, r.Next = append(r.Reasons, "seen to fail "+r.How+": "+a.Detail), "The scenario can fail. An edit to it needs a new proof."
}

// vacuous says once why each kind of failure did not count.
func (r *Result) vacuous(reason string) {
	r.Verdict, r.Vacuous, r.Reasons = verdict.Fail, true, append(r.Reasons, "the scenario is vacuous: "+reason)
	r.Next = "Make a step run the code, and assert on what it does. If it does so already, name that code in the front matter's paths."
	told := map[Outcome]bool{Survived: true}
	for _, a := range r.Attempts {
		if !told[a.Outcome] {
			told[a.Outcome] = true
			r.Reasons = append(r.Reasons, fmt.Sprintf("%s is not a catch (%s): %s", a.Outcome.noun(), a.What, a.Detail))
		}
	}
}

func (o Outcome) noun() string {
	switch o {
	case TimedOut:
		return "a timeout"
	case BrokenBuild:
		return "a broken build"
	case MissingCommand:
		return "a missing command"
	case ReadsSource:
		return "a grep of the source"
	default:
		return "a run with no verdict"
	}
}

package floor

import (
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Outcome is how one check ended.
type Outcome string

// The outcomes. Only the first two let a change through.
const (
	Pass               Outcome = "pass"
	PassExcluded       Outcome = "pass_excluded"
	NewFailure         Outcome = "new_failure"
	FlakyTwice         Outcome = "flaky_twice"
	TimedOut           Outcome = "timed_out"
	CouldNotRun        Outcome = "could_not_run"
	BaseRedUnseparated Outcome = "base_red_unseparated"
	Skipped            Outcome = "skipped"
)

func (o Outcome) allows() bool { return o == Pass || o == PassExcluded }

// Result is the floor's decision on one tree against one base.
type Result struct {
	Verdict verdict.Word `json:"verdict"`
	// Status is passed, failed, timed_out or not_run.
	Status string `json:"status"`
	// Outcome is that of the check that denied, else pass_excluded if any check had it, else pass.
	Outcome Outcome `json:"outcome,omitempty"`
	// Reasons say why the verdict is not PASS.
	Reasons []string `json:"reasons"`
	// Notes are what a reader should know about any verdict, such as which tests were excluded.
	Notes  []string   `json:"notes,omitempty"`
	Base   string     `json:"base,omitempty"`
	Tree   string     `json:"tree"`
	Stage  string     `json:"stage"`
	Guide  GuideState `json:"guide"`
	Checks []Decision `json:"checks"`
	// Quarantined are the tests that were in quarantine. The result holds only while they are.
	Quarantined []string `json:"quarantined,omitempty"`
	// Claim answers an author who says that the failures were there before.
	Claim  string `json:"claim,omitempty"`
	Cached bool   `json:"cached"`
	Next   string `json:"next"`
}

// GuideState says whether the base has a guide, and whether it may be used to exclude tests.
type GuideState struct {
	Present bool   `json:"present"`
	Usable  bool   `json:"usable"`
	Reason  string `json:"reason,omitempty"`
}

// Decision is what became of one check.
type Decision struct {
	Name    string   `json:"name"`
	Cwd     string   `json:"cwd"`
	Argv    []string `json:"argv"`
	Outcome Outcome  `json:"outcome"`
	Reason  string   `json:"reason,omitempty"`
	// Exit is that of the run that decided.
	Exit int `json:"exit"`
	// Flaky marks a check that failed on a loaded machine and passed when it was run again.
	Flaky bool `json:"flaky,omitempty"`
	// Guide is absent for a check that was detected, or is not a test check.
	Guide        *GuideState `json:"guide,omitempty"`
	BaseFailures []string    `json:"base_failures,omitempty"`
	Excluded     []string    `json:"excluded,omitempty"`
	// Failures are those that the deciding run named.
	Failures []string  `json:"failures,omitempty"`
	Executed *Executed `json:"executed,omitempty"`
	// Tail is the end of what the deciding run printed, if it failed. Logs are the files that hold all runs' output.
	Tail       string   `json:"tail,omitempty"`
	Logs       []string `json:"logs,omitempty"`
	DurationMS int64    `json:"duration_ms"`
}

// Executed is how many tests a check ran, skipped ones aside.
type Executed struct {
	Base int `json:"base"`
	Head int `json:"head"`
}

// Label tells the check from those of the same name in other folders.
func (d Decision) Label() string { return (&guide.Check{Name: d.Name, Cwd: &d.Cwd}).Label() }

// FewerTests gives the checks that executed fewer tests than they do on the base.
func (r *Result) FewerTests() []Decision {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(d Decision) bool { return d.Executed == nil || d.Executed.Head >= d.Executed.Base })
}

const maxIDs = 1000

func ids(tests []guide.Test) (names []string) {
	for _, test := range tests[:min(len(tests), maxIDs)] {
		names = append(names, test.ID)
	}
	return names
}

// conclude sums up the checks.
func (r *Result) conclude() {
	r.Verdict, r.Status, r.Outcome, r.Reasons = verdict.Pass, "passed", Pass, []string{}
	r.Next = "The floor holds."
	for _, d := range r.Checks {
		r.absorb(d)
	}
	for _, d := range r.FewerTests() {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: fewer tests executed: %d, against %d on the base", d.Label(), d.Executed.Head, d.Executed.Base))
	}
	if !slices.ContainsFunc(r.Checks, func(d Decision) bool { return d.Name != guide.InstallName || d.Outcome != Pass }) {
		r.Verdict, r.Status, r.Outcome = verdict.Inconclusive, "not_run", ""
		r.Reasons = append(r.Reasons, "nothing was checked: neither a build guide nor a manifest gives a check to run")
		r.Next = "Draft a guide with `wicked-testing guide discover --draft " + guide.Path + "`, probe it, and commit it."
	}
}

func (r *Result) absorb(d Decision) {
	if d.Guide != nil && !d.Guide.Usable && r.Guide.Usable {
		r.Guide.Usable, r.Guide.Reason = false, d.Label()+": "+d.Guide.Reason
	}
	if d.Flaky {
		r.Notes = append(r.Notes, d.Label()+": flaky: it failed on a loaded machine, and passed when run again")
	}
	line := fmt.Sprintf("%s: %s: %s", d.Label(), d.Outcome, d.Reason)
	switch d.Outcome {
	case Pass, Skipped:
		return
	case PassExcluded:
		r.Outcome, r.Notes = PassExcluded, append(r.Notes, line)
		return
	case NewFailure, FlakyTwice:
		r.Verdict, r.Status, r.Next = verdict.Fail, "failed", "Fix what "+d.Label()+" reports, then run the floor again."
	case TimedOut:
		r.Verdict, r.Status, r.Next = verdict.Fail, "timed_out", "Look for a hang. If the check is only slow, allow more with --timeout, or run the affected tests with --stage creator."
	case CouldNotRun:
		r.Verdict, r.Status, r.Next = verdict.Inconclusive, "failed", "Make the command of "+d.Label()+" run here, then run the floor again."
	case BaseRedUnseparated:
		r.Verdict, r.Status, r.Next = verdict.Inconclusive, "failed", "The base fails too, and its failures cannot be told from new ones. Make the check pass, or ask a person to decide."
	}
	r.Outcome, r.Reasons = d.Outcome, append(r.Reasons, line)
}

// answerClaim judges the claim that the head's failures were there before.
func (r *Result) answerClaim() {
	switch r.Outcome {
	case PassExcluded:
		r.Claim = "claim_confirmed"
	case NewFailure:
		r.Claim = "claim_rejected"
	default:
		r.Claim = "unverified"
	}
}

package gate

import (
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// The codes of reasons. A scenario's state is one of the first group, or StatePassed or StateQuarantined.
const (
	CodeInvalid      = "scenario_invalid"
	CodeNotRun       = "not_run"
	CodeStale        = "stale"
	CodeNotReviewed  = "not_reviewed"
	CodeFailed       = "failed"
	CodeNotPassed    = "not_passed"
	CodeUnnamedJudge = "unnamed_judge"
	CodeBrokenSeal   = "evidence_broken"
	CodeFlaky        = "flaky"

	CodeNothing   = "nothing_to_check"
	CodeGoalpost  = "goalpost_moved"
	CodeChain     = "chain_broken"
	CodeFloor     = "floor"
	CodeUncovered = "uncovered"
	CodeUnproven  = "not_seen_to_fail"
	CodeDisputed  = "disputed"

	StatePassed      = "passed"
	StateQuarantined = "quarantined"
)

// Report is the gate's decision.
type Report struct {
	// Verdict is PASS when the gate is open, FAIL when something speaks against the work, else INCONCLUSIVE.
	Verdict verdict.Word `json:"verdict"`
	Reasons []Reason     `json:"reasons"`
	Next    string       `json:"next"`
	Exit    int          `json:"exit"`
	Base    string       `json:"base,omitempty"`
	Tree    string       `json:"tree"`
	Strict  bool         `json:"strict"`

	Scenarios []*Scenario `json:"scenarios"`
	// Goalposts are all that moved, approved or not.
	Goalposts   []*Change            `json:"goalposts"`
	Approvals   []Approved           `json:"approvals"`
	Disputes    []Dispute            `json:"disputes"`
	Quarantines []journal.Quarantine `json:"quarantines"`
	// Uncovered is the changed source that no scenario covers.
	Uncovered []string      `json:"uncovered"`
	Floor     *floor.Result `json:"floor,omitempty"`
	// NeededRuns are the runs whose evidence this decision rests on. That of others may be pruned.
	NeededRuns []string `json:"needed_runs"`
	// Ran is what this call ran.
	Ran   []*pipeline.Run `json:"ran,omitempty"`
	Notes []string        `json:"notes,omitempty"`

	changes []*Change
	// unchanged is set if the work tree is the base's.
	unchanged bool
}

// Reason is one thing that keeps the gate shut.
type Reason struct {
	Code    string `json:"code"`
	Subject string `json:"subject,omitempty"`
	Message string `json:"message"`
	Next    string `json:"next"`
	// ChangeID is set if a person can approve this.
	ChangeID string `json:"change_id,omitempty"`
	// against is set for what speaks against the work, and does not merely leave it unchecked.
	against bool
}

// Change is something that only a person can accept: a moved goalpost, a flaky scenario, a gap in the journal.
type Change struct {
	// ID is the hash of the change itself, so an approval fits nothing else.
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Test   string `json:"test,omitempty"`
	Detail string `json:"detail"`
	// Before and After are the text that changed, shortened.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// AcceptedBy says who let it through, if anybody did.
	AcceptedBy string `json:"accepted_by,omitempty"`

	// code and remedy are those of its reason.
	code, remedy string
	loss         *journal.Problem
}

const shownText = 1000

// bound gives the change its id, from its kind, its place and the whole of its text.
func (c Change) bound(before, after string) *Change {
	c.ID = digest.Strings(c.Kind, c.Path, c.Test, before, after)
	c.Before, c.After = textfile.Clip(before, shownText), textfile.Clip(after, shownText)
	return &c
}

// Place is the file, with the line if there is one.
func (c *Change) Place() string {
	if c.Line > 0 {
		return fmt.Sprintf("%s:%d", c.Path, c.Line)
	}
	return c.Path
}

// String is the change on one line.
func (c *Change) String() string {
	if c.Path == "" {
		return c.Detail
	}
	return c.Place() + ": " + c.Detail
}

func newReport(base, tree string, strict bool) *Report {
	return &Report{
		Base: base, Tree: tree, Strict: strict, Reasons: []Reason{}, Scenarios: []*Scenario{}, Goalposts: []*Change{},
		Approvals: []Approved{}, Disputes: []Dispute{}, Quarantines: []journal.Quarantine{}, Uncovered: []string{}, NeededRuns: []string{},
	}
}

// Open reports whether the work may be called done.
func (r *Report) Open() bool { return r.Verdict == verdict.Pass }

// Waiting lists the changes that wait for a person.
func (r *Report) Waiting() []*Change {
	return slices.DeleteFunc(append([]*Change{}, r.changes...), func(c *Change) bool { return c.AcceptedBy != "" })
}

// Accepted lists the changes that a person has let through.
func (r *Report) Accepted() []*Change {
	return slices.DeleteFunc(append([]*Change{}, r.changes...), func(c *Change) bool { return c.AcceptedBy == "" })
}

func (r *Report) shut(reason Reason) { r.Reasons = append(r.Reasons, reason) }

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Report) need(runID string) {
	if !slices.Contains(r.NeededRuns, runID) {
		r.NeededRuns = append(r.NeededRuns, runID)
	}
}

// ask adds a change that keeps the gate shut until it is remedied or approved.
func (r *Report) ask(code, remedy string, change *Change) {
	change.code, change.remedy = code, remedy
	r.changes = append(r.changes, change)
}

func (r *Report) goalpost(change *Change) {
	r.ask(CodeGoalpost, "put it back, and mend the code instead", change)
	r.Goalposts = append(r.Goalposts, change)
}

func (r *Report) conclude() {
	for _, c := range r.Waiting() {
		message := c.Detail
		if c.code == CodeGoalpost {
			message = "a goalpost moved: " + message
		}
		r.shut(Reason{
			Code: c.code, Subject: c.Place(), Message: message, ChangeID: c.ID, against: c.code == CodeGoalpost,
			Next: c.remedy + "; or a person accepts it with " + command("approve "+digest.Short(c.ID)),
		})
	}
	r.Verdict, r.Next = verdict.Pass, "The gate is open: the work may be called done."
	if len(r.Reasons) > 0 {
		r.Verdict = verdict.Inconclusive
		r.Next = "The work is not done. Follow each reason's next step. If you think that a check is wrong, dispute it, and leave the check as it is."
	}
	if slices.ContainsFunc(r.Reasons, func(reason Reason) bool { return reason.against }) {
		r.Verdict = verdict.Fail
	}
	if len(r.Disputes) > 0 {
		r.Next = "A dispute waits for a person, and the gate stays shut. You may stop: tell the user that the work is not done, and why."
	}
	r.Exit = r.Verdict.Exit()
}

// String is the reason on one line, without its next step.
func (r Reason) String() string {
	if r.Subject == "" {
		return r.Message
	}
	return r.Subject + ": " + r.Message
}

func command(args string) string { return "`" + version.Name + " " + args + "`" }

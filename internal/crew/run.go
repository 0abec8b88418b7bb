// Package crew takes a task through a workflow on several AI CLIs, so that the one that built something never reviews it.
//
// A run is a signed state file and an event log. One process at a time drives it, a step at a time, and every step
// is saved before the next begins. Anybody else changes a run through the same locked update, and the driver notices.
package crew

import (
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/crew/council"
	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Codes of errors.
const (
	CodeNotFound   = "ERR_CREW_RUN_NOT_FOUND"
	CodeWrongState = "ERR_CREW_WRONG_STATE"
	CodeDamaged    = "ERR_CREW_RUN_DAMAGED"
	CodeNoSeat     = "ERR_CREW_NO_SEAT"
)

// Statuses of a run.
const (
	Planning      = "planning"
	Distributing  = "distributing"
	Executing     = "executing"
	AwaitingHuman = "awaiting_human"
	Completed     = "completed"
	Cancelled     = "cancelled"
	Failed        = "failed"
)

// Statuses of a unit.
const (
	unitPending     = "pending"
	unitDistributed = "distributed"
	unitDone        = "done"
	unitRejected    = "rejected"
)

// Run is all the state of a run.
type Run struct {
	Session Session `json:"session"`
	Units   []*Unit `json:"units"`
	// Gate is the question that is open, while the run awaits a person.
	Gate *Gate `json:"gate,omitempty"`
	// Question is what the working agent has asked.
	Question    *Question    `json:"elicitation,omitempty"`
	Messages    []*Message   `json:"messages"`
	Assumptions []Assumption `json:"assumptions"`
	Usage       []Usage      `json:"usage"`

	// events are those of the update in progress.
	events []Event
}

// Session is the run as a whole.
type Session struct {
	ID         string      `json:"id"`
	Status     string      `json:"status"`
	WorkflowID string      `json:"workflow_id"`
	BaseSkill  string      `json:"base_skill_ref,omitempty"`
	Problem    string      `json:"problem"`
	EntityMode string      `json:"entity_mode"`
	Seats      []seat.Seat `json:"clis"`
	Policy     string      `json:"human_confirm"`
	Council    bool        `json:"council"`
	// Cursor is the index of the unit that is running, or runs next.
	Cursor  int `json:"unit_ix"`
	Attempt int `json:"attempt"`
	// Reason says why a run failed or was cancelled.
	Reason    string `json:"reason,omitempty"`
	CreatedAt string `json:"created_at"`
	UpdatedAt string `json:"updated_at"`

	RepoRef string `json:"repo_ref"`
	Workdir string `json:"workdir"`
	Checkout
	// Confinement is "os" if the system was seen to refuse a worker's write elsewhere, else "compared".
	Confinement string `json:"confinement,omitempty"`

	// Builders are the seats that were ever given something to create. None of them may evaluate.
	Builders []string `json:"builders"`
	// Epoch rises when somebody takes the run from under its driver, whose step then counts for nothing.
	Epoch int `json:"epoch"`
}

// Unit is a phase in a run.
type Unit struct {
	ID          string         `json:"id"`
	Ord         int            `json:"ord"`
	Status      string         `json:"status"`
	Description string         `json:"description"`
	Stage       string         `json:"stage"`
	Role        string         `json:"role"`
	Gate        workflow.Gate  `json:"gate"`
	DependsOn   []string       `json:"depends_on"`
	Phase       workflow.Phase `json:"phase"`

	// Seat is empty for a unit that a tool, the judge or the gate does alone.
	Seat        string          `json:"assigned_cli"`
	Invocation  string          `json:"assigned_invocation,omitempty"`
	Routing     *Routing        `json:"routing"`
	Ballots     []council.Round `json:"ballots,omitempty"`
	FailedSeats []string        `json:"worker_failed_clis,omitempty"`

	Attempts     []*Attempt `json:"attempts"`
	Verdict      *Verdict   `json:"verdict,omitempty"`
	DenialReason string     `json:"denial_reason,omitempty"`
	// Cleared is set once a person has let the unit start.
	Cleared bool `json:"cleared,omitempty"`
	// Retried is set once recovery has retried the unit unasked, which it does only once.
	Retried bool `json:"retried,omitempty"`
}

// How a unit got its seat.
const (
	byCouncil   = "council"
	byDegraded  = "degraded"
	byDistinct  = "evaluator_distinct"
	byFirstSeat = "first_seat"
	byPerson    = "reassigned"
	byRecovery  = "failover"
	byTool      = "tool"
	byJudge     = "isolated_judge"
	byGate      = "gate"
)

// Routing says why a unit went where it did.
type Routing struct {
	Method       string `json:"method"`
	Winner       string `json:"winner,omitempty"`
	Was          string `json:"was,omitempty"`
	Reason       string `json:"reason,omitempty"`
	AgreementPct int    `json:"agreement_pct,omitempty"`
	Returned     int    `json:"returned,omitempty"`
	Seated       int    `json:"seated,omitempty"`
	Consensus    bool   `json:"consensus,omitempty"`
	// Dissent are the last round's ballots for others.
	Dissent []council.Ballot `json:"dissent,omitempty"`
}

// Stages of an attempt. Each is saved, so that a driver which died is followed at the right one.
const (
	working  = "working"
	answered = "answered"
	broken   = "failed"
	closed   = "closed"
)

// Attempt is one try at a unit.
type Attempt struct {
	Number    int    `json:"attempt"`
	Seat      string `json:"cli,omitempty"`
	Stage     string `json:"stage"`
	StartedAt string `json:"started_at"`
	EndedAt   string `json:"ended_at,omitempty"`
	// Before and After are commits of the work tree.
	Before string   `json:"before"`
	After  string   `json:"after,omitempty"`
	Files  []string `json:"files,omitempty"`
	// Main is the state of the user's checkout at the start.
	Main string `json:"main_checkout"`
	// Escape says how the attempt reached outside its work tree.
	Escape  string        `json:"escape,omitempty"`
	Failure *seat.Failure `json:"failure,omitempty"`
	// Answer is the last message, shortened in the middle if it is long.
	Answer           string `json:"answer,omitempty"`
	TranscriptSHA256 string `json:"transcript_sha256,omitempty"`
	// Messages are the ids of those that rode with the prompt.
	Messages []int `json:"messages,omitempty"`
}

// Verdict is how a unit's latest attempt was judged.
type Verdict struct {
	Word verdict.Word `json:"verdict"`
	// By is a seat, "gate", "isolated_judge", or "engine" for the checks that every unit gets.
	By     string `json:"by"`
	Reason string `json:"reason"`
	// EvidenceRun is the sealed run that the isolated judge saw.
	EvidenceRun string `json:"evidence_run_id,omitempty"`
}

// Active reports whether the run needs a driver.
func (r *Run) Active() bool {
	return slices.Contains([]string{Planning, Distributing, Executing}, r.Session.Status)
}

// current is the cursor's unit, or nil after the last.
func (r *Run) current() *Unit {
	if r.Session.Cursor < len(r.Units) {
		return r.Units[r.Session.Cursor]
	}
	return nil
}

func (r *Run) seat(key string) *seat.Seat {
	if i := seat.Index(r.Session.Seats, key); i >= 0 {
		return &r.Session.Seats[i]
	}
	return nil
}

// present lists the keys of the seats that are not left out.
func (r *Run) present() (keys []string) {
	for _, s := range r.Session.Seats {
		if s.Unavailable == "" {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

func (r *Run) end(status, reason string) {
	r.Session.Status, r.Session.Reason, r.Gate, r.Question = status, reason, nil, nil
	kind := map[string]string{Completed: "sessionCompleted", Failed: "sessionFailed", Cancelled: "runCancelled"}[status]
	r.emit(nil, Event{Type: kind, Reason: reason})
}

// last is the unit's latest attempt, or nil.
func (u *Unit) last() *Attempt {
	if len(u.Attempts) == 0 {
		return nil
	}
	return u.Attempts[len(u.Attempts)-1]
}

// stage is where the unit's latest attempt stands.
func (u *Unit) stage() string {
	if a := u.last(); a != nil {
		return a.Stage
	}
	return closed
}

// reopen makes the unit ready for another attempt.
func (u *Unit) reopen() {
	u.Status, u.DenialReason = unitDistributed, ""
	if a := u.last(); a != nil && a.Stage != working {
		a.Stage = closed
	}
}

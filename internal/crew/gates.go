package crew

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Why a run waits.
const (
	gateConfirm = "confirm"
	gateDenied  = "denied"
	gateFailure = "failure"
	gateEscape  = "escape"
)

// What a person can do at a gate. Approving with a note steers.
const (
	Approve  = "approve"
	Reject   = "reject"
	SendBack = "request_changes"
)

// Gate is a question for a person.
type Gate struct {
	// ID tells this gate from the next one at the same unit.
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Ord is the unit that runs on approval. After the last unit it is that one's.
	Ord int `json:"ord"`
	// About is the unit whose result is in question. It is 0 before the first.
	About    int      `json:"about_ord"`
	Prompt   string   `json:"prompt"`
	Reason   string   `json:"reason,omitempty"`
	Output   string   `json:"output,omitempty"`
	Verdict  *Verdict `json:"verdict,omitempty"`
	OpenedAt string   `json:"opened_at"`
}

// Answer is a person's decision at a gate.
type Answer struct {
	Action string
	Note   string
	// By says who answered, and where.
	By string
	// GateID and Ord, if set, must be the open gate's: the answer is not for whichever opened since.
	GateID string
	Ord    int
}

// attended reports whether a person is there to be asked when something goes wrong.
func (r *Run) attended() bool {
	if r.Session.Policy == policyWorkflow {
		return slices.ContainsFunc(r.Units, func(u *Unit) bool { return u.Gate != workflow.Auto })
	}
	return r.Session.Policy != policyNone
}

func (r *Run) waitsBefore(u *Unit) bool {
	policy := r.Session.Policy
	return !u.Cleared && (policy == policyAll || policy == policyBefore+strconv.Itoa(u.Ord) || u.Gate == workflow.ConsentBefore)
}

func (r *Run) pause(g Gate) {
	g.ID, g.Ord, g.OpenedAt = stamp.NewID()[:8], min(r.Session.Cursor+1, len(r.Units)), stamp.Now()
	if g.About = cmp.Or(g.About, r.Session.Cursor); g.About > 0 {
		about := r.Units[g.About-1]
		if g.Verdict = about.Verdict; about.last() != nil {
			g.Output = cmp.Or(g.Output, about.last().Answer)
		}
	}
	r.Session.Status, r.Gate = AwaitingHuman, &g
	r.emit(r.Units[g.Ord-1], Event{Type: "awaitingHuman", Text: g.Prompt, Reason: g.Reason})
}

func (r *Run) wrongState(cannot string) *fault.Error {
	return fault.New(CodeWrongState, "the run %s is %s, so %s", r.Session.ID, r.Session.Status, cannot)
}

// Answer applies a person's decision. The run then needs a driver, unless it was rejected.
// The caller has made sure that it is a person's: no tool may reach this.
func (f Folder) Answer(a Answer) (*Run, error) {
	if !slices.Contains([]string{Approve, Reject, SendBack}, a.Action) {
		return nil, fault.Usage("a gate's action cannot be %.40q", a.Action).WithFix("use %s, %s or %s", Approve, Reject, SendBack)
	}
	if a.Note != "" {
		if err := checkText("the note", a.Note); err != nil {
			return nil, err
		}
	}
	return f.update(func(r *Run) error {
		g := r.Gate
		switch {
		case g == nil:
			return r.wrongState("no gate is open")
		case a.GateID != "" && a.GateID != g.ID || a.Ord != 0 && a.Ord != g.Ord:
			return fault.New(CodeWrongState, "gate_changed: that gate is no longer the open one").WithFix("look at the run again")
		}
		r.emit(r.Units[g.Ord-1], Event{Type: "gateDecided", Decision: a.Action, By: a.By, Text: a.Note})
		switch u := r.current(); {
		case a.Action == Reject:
			r.end(Cancelled, "rejected by "+a.By)
			return nil
		case a.Action == SendBack:
			if err := r.sendBack(g.About, a.Note); err != nil {
				return err
			}
		case u == nil && a.Note != "":
			return fault.Usage("no unit is left to steer").WithFix("approve without a note, or send the work back with it")
		case u != nil:
			r.amend(u, "The operator adds: ", a.Note)
		}
		r.proceed()
		return nil
	})
}

// proceed lets the cursor's unit start, afresh if it has been tried.
func (r *Run) proceed() {
	r.Session.Status, r.Session.Reason, r.Gate = Executing, "", nil
	if u := r.current(); u != nil {
		u.Cleared, u.Retried, u.FailedSeats = true, false, nil
		if u.Status == unitRejected {
			u.reopen()
		}
	}
	r.emit(r.current(), Event{Type: "resumed"})
}

func (r *Run) amend(u *Unit, label, note string) {
	if note != "" {
		u.Description += "\n\n" + label + note
		r.emit(u, Event{Type: "unitReworkAmended", Text: note})
	}
}

// sendBack returns the work that a unit is about to its creator. Every unit from there on is done again.
func (r *Run) sendBack(about int, note string) error {
	var creator *Unit
	if about > 0 {
		creator = r.creatorOf(r.Units[about-1])
	}
	if creator == nil {
		return fault.New(CodeWrongState, "nothing has been made yet that could be sent back").WithFix("approve with a note to steer")
	}
	u := r.Units[about-1]
	if !u.objects() && note == "" {
		return fault.Usage("work is sent back with a note").WithFix("say what should change")
	}
	if u.objects() {
		r.amend(creator, "Your earlier work is in place, and came back from "+u.Phase.ID+":\n", quote(u.Verdict.Reason))
	}
	r.amend(creator, "The operator sends your earlier work back: ", note)
	for _, later := range r.Units[creator.Ord-1:] {
		later.reopen()
		later.Cleared, later.Verdict = false, nil
	}
	r.Session.Cursor = creator.Ord - 1
	return nil
}

// objects reports whether the unit's verdict finds fault with the work.
func (u *Unit) objects() bool {
	return u.Verdict != nil && (u.Verdict.Word == verdict.Fail || u.Verdict.By == byGate && u.Verdict.Word != verdict.Pass)
}

// Reassign gives the cursor's unit to a seat, or with none named has it routed again. An attempt under way is ended.
// At a gate, the gate stays open.
func (f Folder) Reassign(key, by string) (*Run, error) {
	return f.update(func(r *Run) error {
		u := r.current()
		if u == nil || !slices.Contains([]string{Executing, AwaitingHuman, Failed}, r.Session.Status) || u.Status == unitPending {
			return r.wrongState("no unit can be reassigned")
		}
		if u.stage() == answered {
			return fault.New(CodeWrongState, "%s has answered, and is being judged", u.Phase.ID).WithFix("wait for the verdict")
		}
		if s := r.seat(key); s != nil && s.Unavailable == outOfQuota {
			s.Unavailable = ""
		}
		if why := r.barred(u, key); why != "" && (key != "" || u.Phase.IsTool()) {
			refuse := fault.New(CodeWrongState, "%s cannot be reassigned: %s", u.Phase.ID, why)
			if r.seat(key) == nil && key != "" {
				refuse = fault.Usage("%s", why)
			}
			return refuse.WithFix("the seats that can take it are: %s", cmp.Or(someOf(r.eligible(u)), "none"))
		}
		r.assign(u, Routing{Method: byPerson, Winner: key, Was: u.Seat, Reason: fmt.Sprintf("reassigned by %s", by)}, "unitReassigned")
		if key == "" {
			u.Routing, u.Ballots = nil, nil
		}
		if r.Session.Epoch++; u.stage() == broken {
			u.reopen()
		}
		return nil
	})
}

// Cancel ends the run for good. Its worktree and branch stay.
func (f Folder) Cancel(by string) (*Run, error) { return f.cancel(by, func(*Run) error { return nil }) }

func (f Folder) cancel(by string, allowed func(*Run) error) (*Run, error) {
	return f.update(func(r *Run) error {
		if r.Session.Status == Completed || r.Session.Status == Cancelled {
			return r.wrongState("there is nothing to cancel")
		}
		if err := allowed(r); err != nil {
			return err
		}
		r.Session.Epoch++
		r.end(Cancelled, "cancelled by "+by)
		return nil
	})
}

// Resume makes a failed run ready for a driver, and leaves an active one as it is. It answers no gate.
// Work that was found at fault goes back to its creator, so that nobody can resume until a reviewer says PASS.
func (f Folder) Resume() (*Run, error) {
	return f.update(func(r *Run) error {
		switch {
		case r.Active():
			return nil
		case r.Session.Status == AwaitingHuman:
			return r.wrongState("it cannot go on yet").WithFix("a person answers with `wicked-testing crew gate --run %s`", f.id)
		case r.Session.Status != Failed:
			return r.wrongState("it cannot be resumed").WithFix("start a new run")
		}
		for i, s := range r.Session.Seats {
			if s.Unavailable == outOfQuota {
				r.Session.Seats[i].Unavailable = ""
			}
		}
		if u := r.current(); u != nil && u.Status == unitRejected && u.objects() && r.creatorOf(u) != nil {
			if err := r.sendBack(u.Ord, ""); err != nil {
				return err
			}
		}
		started := slices.ContainsFunc(r.Units, func(u *Unit) bool { return u.last() != nil })
		cleared := r.current() != nil && r.current().Cleared
		r.proceed()
		if u := r.current(); u != nil {
			u.Cleared = cleared
		}
		if !started {
			r.Session.Status = Planning
		}
		return nil
	})
}

package crew

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	byEngine = "engine"
	// leastAnswer is the length under which a unit that changed nothing has done nothing.
	leastAnswer = 200
)

var verdictLine = lazyre.New(`^[\s*_#]*(?:(?i:verdict)[*_]*:[\s*_]*)?(PASS|REJECT|FAIL)[\s*_.]*$`)

// decide judges the attempt that has answered. Any denial wins.
func (d *driver) decide(ctx context.Context) error {
	escape, err := d.inspect(ctx, d.run.current())
	if err != nil {
		return err
	}
	u := d.run.current()
	a, checkout := u.last(), d.run.Session.Checkout
	forbidden := d.run.forbiddenChanges(u)
	if escape != "" || a.Failure != nil || len(forbidden) > 0 {
		if err := checkout.restore(ctx, a.Before); err != nil {
			return err
		}
		return d.save(func(r *Run, u *Unit) { r.refuse(u, escape, forbidden) })
	}
	if err := checkout.point(ctx, a.After); err != nil {
		return err
	}
	v, err := d.verdictOn(ctx, u)
	if err != nil {
		return err
	}
	// What the scenarios of a test phase have left is not the next unit's work.
	if err := checkout.restore(ctx, a.After); err != nil {
		return err
	}
	if u.Phase.Kind == workflow.Test {
		if escape, err = mainChange(ctx, d.root, a.Main); err != nil {
			return err
		}
	}
	return d.save(func(r *Run, u *Unit) {
		if r.Session.Head = a.After; escape != "" {
			r.refuse(u, escape, nil)
			return
		}
		r.conclude(u, v)
	})
}

// forbiddenChanges lists what an attempt changed although it was only to look.
func (r *Run) forbiddenChanges(u *Unit) []string {
	if r.mayChange(u) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(u.last().Files), func(file string) bool {
		return slices.ContainsFunc(u.Phase.Deliverables, func(deliverable string) bool {
			return filepath.Join(r.Session.Workdir, deliverable) == filepath.Join(r.Session.Tree, file)
		})
	})
}

// refuse deals with an attempt whose changes were taken back.
func (r *Run) refuse(u *Unit, escape string, forbidden []string) {
	a := u.last()
	switch {
	case escape != "":
		r.emit(u, Event{Type: "workerEscaped", Seat: a.Seat, Reason: escape})
		r.deny(u, gateEscape, escape)
	case a.Failure != nil:
		a.Stage = broken
		r.emit(u, Event{Type: "stepFailed", Seat: a.Seat, Reason: a.Failure.Cause, Text: a.Failure.Output})
	default:
		r.emit(u, Event{Type: "evaluatorMutatedWorktree", Seat: a.Seat, Files: forbidden})
		r.deny(u, gateDenied, doer(u)+" changed the work that it was only to look at, and that was undone: "+someOf(forbidden))
	}
}

func (d *driver) verdictOn(ctx context.Context, u *Unit) (Verdict, error) {
	s, a := d.run.Session, u.last()
	if lack := d.lack(u); lack != "" {
		return Verdict{Word: verdict.Fail, By: byEngine, Reason: lack}, nil
	}
	if u.Phase.Pin == workflow.PinChanged {
		if files, err := changedFiles(ctx, d.root, s.Base, a.After); err != nil || len(files) == 0 {
			return Verdict{Word: verdict.Fail, By: byEngine, Reason: "the run has changed nothing, so there is nothing to accept"}, err
		}
	}
	switch {
	case d.run.isBaseline(u):
		return Verdict{Word: verdict.NotApplicable, By: byEngine, Reason: "nothing is built yet, so there is nothing for the gate to decide"}, nil
	case u.Phase.IsTool():
		return Verdict{Word: verdict.Pass, By: byEngine, Reason: "its program exited 0"}, nil
	case u.Phase.Kind == workflow.Test:
		return d.askGate(ctx)
	case !u.Phase.Evaluates():
		return Verdict{Word: verdict.NotApplicable, By: byEngine, Reason: "the work is for later units to judge"}, nil
	case u.Seat == "":
		return d.askJudge(ctx, u)
	}
	return reviewersVerdict(u.Seat, a.Answer), nil
}

// lack says what the unit had to leave and did not, or is empty.
func (d *driver) lack(u *Unit) string {
	for _, deliverable := range u.Phase.Deliverables {
		path, _, err := diskfile.Inside(d.run.Session.Workdir, deliverable)
		if info, statErr := os.Stat(path); err != nil || statErr != nil || info.Size() == 0 {
			return "the deliverable " + deliverable + " is missing or empty"
		}
	}
	if a := u.last(); u.builds() && len(a.Files) == 0 {
		if said, err := d.transcript(u, a); err != nil || len(strings.TrimSpace(said)) < leastAnswer {
			return u.Seat + " changed nothing, and said next to nothing"
		}
	}
	return ""
}

// reviewersVerdict is PASS only if the last line says so, and no other says otherwise.
func reviewersVerdict(key, answer string) Verdict {
	v := Verdict{Word: verdict.Inconclusive, By: key, Reason: strings.TrimSpace(answer)}
	for line := range strings.Lines(v.Reason) {
		match := verdictLine().FindStringSubmatch(line)
		switch {
		case match == nil:
			v.Word = verdict.Inconclusive
		case match[1] == "PASS":
			v.Word = verdict.Pass
		default:
			v.Word = verdict.Fail
			return v
		}
	}
	if v.Word == verdict.Inconclusive {
		v.Reason = "the review does not end with VERDICT: PASS or VERDICT: REJECT\n" + v.Reason
	}
	return v
}

// conclude moves on from a unit that has its verdict.
func (r *Run) conclude(u *Unit, v Verdict) {
	u.Verdict, u.last().Stage = &v, closed
	r.emit(u, Event{Type: "gateEvaluated", Decision: string(v.Word), By: v.By, Reason: v.Reason})
	if v.Word != verdict.Pass && v.Word != verdict.NotApplicable && !r.isCritique(u) {
		r.deny(u, gateDenied, v.Reason)
		return
	}
	u.Status = unitDone
	r.Session.Cursor, r.Session.Attempt = u.Ord, 0
	r.emit(u, Event{Type: "unitDone", Seat: u.Seat, Files: u.last().Files})
	if u.Gate == workflow.ConfirmAlways || u.Gate == workflow.Confirm && r.Session.Policy != policyNone {
		r.pause(Gate{Kind: gateConfirm, About: u.Ord, Prompt: u.Phase.ID + " is done. Go on?"})
	}
}

// isCritique reports whether a reviewer's findings are the next unit's to answer, before another review.
func (r *Run) isCritique(u *Unit) bool {
	later := r.Units[u.Ord:]
	return u.Phase.Kind == workflow.Review && u.Verdict.By != byEngine && u.Verdict.Word == verdict.Fail && len(later) > 1 &&
		later[0].Role == workflow.Creator && slices.Contains(later[0].DependsOn, u.Phase.ID) &&
		slices.ContainsFunc(later, func(l *Unit) bool { return l.Phase.Kind == workflow.Review && l.Phase.Evaluates() })
}

// deny rejects a unit. A person, if the run has one, says what comes next; nobody can pass the unit.
func (r *Run) deny(u *Unit, kind, reason string) {
	u.Status, u.DenialReason, u.last().Stage = unitRejected, reason, closed
	r.emit(u, Event{Type: "unitDenied", Seat: u.Seat, Reason: reason})
	if !r.attended() {
		r.end(Failed, u.Phase.ID+" was denied: "+excerpt(reason, 300, 500))
		return
	}
	r.pause(Gate{Kind: kind, About: u.Ord, Prompt: u.Phase.ID + " was denied.", Reason: reason})
}

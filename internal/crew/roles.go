package crew

import (
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
)

// builds reports whether a seat that takes the unit becomes a creator.
func (u *Unit) builds() bool { return !u.Phase.IsTool() && !u.Phase.Evaluates() }

// mayChange reports whether the unit may change the work tree. Once work has been evaluated,
// only a phase that says so may change it.
func (r *Run) mayChange(u *Unit) bool {
	if u.Phase.Evaluates() {
		return false
	}
	return u.Phase.ExecutesCode || !slices.ContainsFunc(r.Units[:u.Ord-1], func(earlier *Unit) bool { return earlier.Phase.Evaluates() && !r.isBaseline(earlier) })
}

// isBaseline reports whether the unit tests the code before anything is built, as when it reproduces a bug.
func (r *Run) isBaseline(u *Unit) bool {
	buildsCode := func(other *Unit) bool { return other.Phase.Kind == workflow.Build || other.Phase.ExecutesCode }
	return u.Phase.Kind == workflow.Test && !slices.ContainsFunc(r.Units[:u.Ord-1], buildsCode) && slices.ContainsFunc(r.Units[u.Ord:], buildsCode)
}

// isBuilder reports whether the seat has created anything in this run, or is due to.
func (r *Run) isBuilder(key string) bool {
	return slices.Contains(r.Session.Builders, key) ||
		slices.ContainsFunc(r.Units, func(u *Unit) bool { return u.builds() && u.Seat == key && u.Status != unitDone })
}

// barred says why a seat cannot take a unit, or is empty. Every assignment goes through it.
func (r *Run) barred(u *Unit, key string) string {
	switch s := r.seat(key); {
	case s == nil:
		return fmt.Sprintf("%.60q is not in the run's roster", key)
	case s.Unavailable != "":
		return key + " is left out: " + s.Unavailable
	case u.Phase.IsTool():
		return "a program does this unit"
	case u.Phase.Evaluates() && r.isBuilder(key):
		return key + " creates this run's work, and so cannot evaluate it"
	}
	return ""
}

// eligible lists the seats that can take a unit. For building, those that already build come first,
// which keeps the others free to evaluate.
func (r *Run) eligible(u *Unit) []string {
	keys := slices.DeleteFunc(r.present(), func(key string) bool { return r.barred(u, key) != "" })
	builders := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !r.isBuilder(key) })
	return append(builders, slices.DeleteFunc(keys, r.isBuilder)...)
}

func (r *Run) assign(u *Unit, routing Routing, event string) {
	u.Seat, u.Routing, u.Invocation = routing.Winner, &routing, ""
	if s := r.seat(u.Seat); s != nil {
		u.Invocation = s.Invocation()
	}
	if u.Status == unitPending {
		u.Status = unitDistributed
	}
	r.emit(u, Event{Type: event, Seat: u.Seat, Routing: u.Routing, Reason: routing.Reason})
}

// reseat moves a unit off a seat that can no longer take it. It reports false if nobody can do the unit.
func (r *Run) reseat(u *Unit) bool {
	why := r.barred(u, u.Seat)
	if why == "" || u.Seat == "" {
		return true
	}
	routing := Routing{Method: byRecovery, Was: u.Seat, Reason: why}
	if r.seat(u.Seat).Unavailable == "" {
		routing.Method = byDistinct
	}
	switch others := r.eligible(u); {
	case len(others) > 0:
		routing.Winner = others[0]
	case !u.Phase.Evaluates():
		return false
	case u.Phase.Kind == workflow.Test:
		routing.Method, routing.Reason = byGate, "no seat is left that did not build, so the gate tests alone"
	default:
		routing.Method, routing.Reason = byJudge, "no seat is left that did not build, so the isolated judge reviews"
	}
	r.assign(u, routing, "unitReassigned")
	return true
}

// separate keeps one seat from building if the votes made every seat a builder, and then moves evaluation off builders.
func (r *Run) separate() {
	present := r.present()
	evaluated := slices.ContainsFunc(r.Units, func(u *Unit) bool { return u.Phase.Evaluates() && !u.Phase.IsTool() })
	if evaluated && len(present) > 1 && !slices.ContainsFunc(present, func(key string) bool { return !r.isBuilder(key) }) {
		slices.SortStableFunc(present, func(a, b string) int { return r.stake(b) - r.stake(a) })
		keeper, freed := present[0], present[len(present)-1]
		for _, u := range r.Units {
			if u.builds() && u.Seat == freed {
				r.assign(u, Routing{Method: byDistinct, Winner: keeper, Was: freed, Reason: freed + " is kept free to evaluate"}, "unitReassigned")
			}
		}
	}
	for _, u := range r.Units {
		r.reseat(u)
	}
}

// stake weighs how much of the building a seat has won.
func (r *Run) stake(key string) (weight int) {
	for _, u := range r.Units {
		switch {
		case !u.builds() || u.Seat != key:
		case u.Phase.ExecutesCode || u.Role == workflow.Creator:
			weight += len(r.Units)
		default:
			weight++
		}
	}
	return weight
}

func (r *Run) leaveOut(key, why string) {
	if s := r.seat(key); s.Unavailable == "" {
		s.Unavailable = why
		r.emit(nil, Event{Type: "seatLeftOut", Seat: key, Reason: why})
	}
}

// creatorOf is the latest unit, up to u, whose work u's verdict is about. It is nil if there is none.
func (r *Run) creatorOf(u *Unit) *Unit {
	var fallback *Unit
	for _, earlier := range slices.Backward(r.Units[:u.Ord]) {
		switch {
		case !earlier.builds():
		case earlier == u || earlier.Role == workflow.Creator:
			return earlier
		case fallback == nil:
			fallback = earlier
		}
	}
	return fallback
}

package crew

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/crew/council"
	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const outOfQuota = "out of quota"

// distribute routes the next unit, and after the last starts the work.
func (d *driver) distribute(ctx context.Context) error {
	if i := slices.IndexFunc(d.run.Units, func(u *Unit) bool { return u.Routing == nil }); i >= 0 {
		return d.route(ctx, d.run.Units[i])
	}
	return d.save(func(r *Run, _ *Unit) {
		r.separate()
		r.Session.Status = Executing
	})
}

// route holds one round of votes on a unit, or assigns it when there is no more voting to do.
func (d *driver) route(ctx context.Context, u *Unit) error {
	present := d.run.present()
	c := d.council(u)
	var routing Routing
	switch {
	case u.Phase.IsTool():
		routing = Routing{Method: byTool}
	case len(present) == 0:
		return d.save(func(r *Run, _ *Unit) { r.end(Failed, "every seat is left out") })
	case !d.run.Session.Council:
		routing = Routing{Method: byFirstSeat, Winner: append(d.run.eligible(u), present...)[0]}
	case len(present) == 1:
		routing = Routing{Method: byCouncil, Winner: present[0], AgreementPct: 100, Returned: 1, Seated: 1, Consensus: true}
	case !c.Decided(u.Ballots):
		return d.vote(ctx, c, u)
	default:
		result := c.Count(u.Ballots[len(u.Ballots)-1])
		routing = Routing{
			Method: byCouncil, Winner: result.Winner, AgreementPct: result.AgreementPct,
			Returned: result.Returned, Seated: result.Seated, Consensus: result.Consensus, Dissent: result.Dissent,
		}
		if result.Winner == "" {
			routing = Routing{Method: byDegraded, Winner: present[0], Seated: result.Seated, Reason: "no seat cast a usable vote"}
		}
	}
	return d.save(func(r *Run, _ *Unit) {
		u := r.Units[u.Ord-1]
		if len(u.Ballots) > 0 {
			r.emit(u, Event{Type: "councilVoted", Seat: routing.Winner, Round: len(u.Ballots), Routing: &routing})
		}
		r.assign(u, routing, "unitDistributed")
	})
}

func (d *driver) council(u *Unit) council.Council {
	c := council.Council{
		Work: fmt.Sprintf("Phase %q (%s, %s): %s\nOf this task: %s", u.Phase.ID, u.Stage, u.Role, u.Description, textfile.Clip(d.run.Session.Problem, 2000)),
		Ask: func(ctx context.Context, key, prompt string) (string, error) {
			return d.consult(ctx, u, key, forCouncil, prompt)
		},
	}
	for _, key := range d.run.present() {
		s := d.run.seat(key)
		c.Members = append(c.Members, council.Member{Key: key, Name: s.DisplayName, Profile: s.Capabilities})
	}
	return c
}

func (d *driver) vote(ctx context.Context, c council.Council, u *Unit) error {
	progress.Report(ctx, "the council votes on %s, round %d", u.Phase.ID, len(u.Ballots)+1)
	if err := d.seatAdvisers(); err != nil {
		return err
	}
	round := c.Vote(ctx, u.Ballots)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.save(func(r *Run, _ *Unit) {
		u := r.Units[u.Ord-1]
		if u.Ballots = append(u.Ballots, round); len(u.Ballots) == 1 {
			r.emit(u, Event{Type: "councilConvened"})
		}
		for _, ballot := range round {
			if ballot.Error != "" {
				r.emit(u, Event{Type: "councilSeatFailed", Seat: ballot.Seat, Reason: ballot.Error, Round: len(u.Ballots)})
			}
		}
		r.emit(u, Event{Type: "councilDeliberated", Round: len(u.Ballots), Ballots: round})
	})
}

func (d *driver) seatAdvisers() error {
	for _, key := range d.run.present() {
		if d.advisers[key] == nil {
			place, err := d.place(false)
			if err != nil {
				return err
			}
			d.advisers[key] = &seat.Worker{Seat: *d.run.seat(key), Place: place}
		}
	}
	return nil
}

func (d *driver) dismissAdvisers() {
	for _, adviser := range d.advisers {
		adviser.Close()
	}
	clear(d.advisers)
}

// consult asks a seat for its opinion, and counts what that cost.
func (d *driver) consult(ctx context.Context, u *Unit, key, purpose, prompt string) (string, error) {
	adviser, timeout := d.advisers[key], seconds("WICKED_COUNCIL_TIMEOUT_SECS", time.Minute)
	if adviser.Seat.Local {
		timeout = seconds("WICKED_COUNCIL_LOCAL_TIMEOUT_SECS", 2*time.Minute)
	}
	turn, err := adviser.Prompt(ctx, seat.Request{Blocks: []string{prompt}, Timeout: timeout})
	return turn.Answer, errors.Join(err, d.note(func(r *Run) {
		if err == nil || turn.Usage.Reported {
			r.spend(r.Units[u.Ord-1], key, purpose, turn.Usage)
		}
		if failure, ok := errors.AsType[*seat.Failure](err); ok && failure.OutOfQuota() {
			r.leaveOut(key, outOfQuota)
		}
	}))
}

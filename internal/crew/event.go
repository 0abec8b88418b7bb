package crew

import (
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/crew/council"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// Event is an entry of a run's log. Which fields are set depends on its type.
type Event struct {
	Seq     int    `json:"seq"`
	Time    string `json:"ts"`
	Type    string `json:"type"`
	Session string `json:"session"`
	Ord     int    `json:"ord,omitempty"`
	Phase   string `json:"phase,omitempty"`
	Attempt *int   `json:"attempt,omitempty"`
	Seat    string `json:"cli,omitempty"`

	// Text is what was said: a message, a note, a prompt for a person, a piece of output.
	Text   string `json:"text,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Decision is a verdict, a triage's decision or a person's action, and By says whose.
	Decision string   `json:"decision,omitempty"`
	By       string   `json:"by,omitempty"`
	Files    []string `json:"files,omitempty"`

	Round      int           `json:"round,omitempty"`
	Ballots    council.Round `json:"ballots,omitempty"`
	Routing    *Routing      `json:"routing,omitempty"`
	Assumption *Assumption   `json:"assumption,omitempty"`
	MessageID  int           `json:"messageId,omitempty"`
	*Spent
}

// emit adds an event, about u if that is not nil, to the update in progress.
func (r *Run) emit(u *Unit, e Event) {
	e.Time, e.Session = stamp.Now(), r.Session.ID
	if u != nil {
		e.Ord, e.Phase = u.Ord, u.Phase.ID
		if a := u.last(); a != nil && e.Attempt == nil {
			e.Attempt = &a.Number
		}
	}
	r.events = append(r.events, e)
}

// OfType keeps the events of these types, or all if none is named.
func OfType(events []Event, types ...string) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return len(types) > 0 && !slices.Contains(types, e.Type) })
}

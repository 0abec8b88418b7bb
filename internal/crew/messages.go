package crew

import (
	"cmp"
	"context"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const allSeats = "all"

// Message is an operator's word to one seat or to all. It rides with each one's next prompt.
type Message struct {
	ID       int       `json:"id"`
	Text     string    `json:"message"`
	Target   string    `json:"target"`
	QueuedAt string    `json:"queued_at"`
	Receipts []Receipt `json:"receipts"`
}

// Receipt says that a seat has answered a prompt that held the message.
type Receipt struct {
	Seat string `json:"cli"`
	Ord  int    `json:"ord"`
	At   string `json:"at"`
}

func (m *Message) isDue(key string) bool {
	return key != "" && (m.Target == allSeats || m.Target == key) && !slices.ContainsFunc(m.Receipts, func(r Receipt) bool { return r.Seat == key })
}

// Inject queues a message. An empty target means all seats.
func (f Folder) Inject(text, target, by string) (*Run, error) {
	if err := checkText("the message", text); err != nil {
		return nil, err
	}
	target = cmp.Or(target, allSeats)
	return f.update(func(r *Run) error {
		switch {
		case r.Session.Status == Completed || r.Session.Status == Cancelled:
			return r.wrongState("no seat would get the message")
		case target != allSeats && !slices.Contains(r.present(), target):
			return fault.Usage("%.60q is not a seat of this run", target).WithFix("use all, or one of %s", someOf(r.present()))
		}
		m := &Message{ID: len(r.Messages) + 1, Text: text, Target: target, QueuedAt: stamp.Now(), Receipts: []Receipt{}}
		r.Messages = append(r.Messages, m)
		r.emit(nil, Event{Type: "workerMessageQueued", Seat: target, Text: text, By: by, MessageID: m.ID})
		return nil
	})
}

func (r *Run) receipt(u *Unit) {
	for _, id := range u.last().Messages {
		m := r.Messages[id-1]
		m.Receipts = append(m.Receipts, Receipt{u.Seat, u.Ord, stamp.Now()})
		r.emit(u, Event{Type: "workerMessageInjected", Seat: u.Seat, Text: m.Text, MessageID: id})
	}
}

// Question is what an agent asks in the middle of a unit.
type Question struct {
	ID      string `json:"elicitationId"`
	Message string `json:"message"`
	// Action is empty until a person replies.
	Action   string `json:"action,omitempty"`
	Response string `json:"response,omitempty"`
}

// askPerson shows an agent's question, and waits for the reply.
func (f Folder) askPerson(ctx context.Context, message string) (action, response string) {
	q := &Question{ID: stamp.NewID()[:8], Message: textfile.Clip(message, 2000)}
	err := f.note(func(r *Run) {
		r.Question = q
		r.emit(r.current(), Event{Type: "elicitationRequested", Text: q.Message})
	})
	if err != nil {
		return "cancel", ""
	}
	run := f.await(ctx, func(r *Run) bool { return r.Question == nil || r.Question.ID != q.ID || r.Question.Action != "" })
	if run == nil || run.Question == nil || run.Question.ID != q.ID {
		return "cancel", ""
	}
	return run.Question.Action, run.Question.Response
}

// OpenQuestion is the agent's question that has no reply yet, or nil.
func (r *Run) OpenQuestion() *Question {
	if r.Question != nil && r.Question.Action == "" {
		return r.Question
	}
	return nil
}

// Reply answers an agent's question. action is accept, decline or cancel.
func (f Folder) Reply(questionID, action, response, by string) (*Run, error) {
	if !slices.Contains([]string{"accept", "decline", "cancel"}, action) {
		return nil, fault.Usage("a reply's action cannot be %.40q", action).WithFix("use accept, decline or cancel")
	}
	if err := checkText("the reply", response); err != nil && action == "accept" {
		return nil, err
	}
	return f.update(func(r *Run) error {
		q := r.OpenQuestion()
		if q == nil || q.ID != questionID {
			return fault.New(CodeWrongState, "that question is not open").WithFix("look at the run again")
		}
		q.Action, q.Response = action, textfile.Clip(response, MaxText)
		r.emit(r.current(), Event{Type: "elicitationAnswered", Decision: action, Text: q.Response, By: by})
		return nil
	})
}

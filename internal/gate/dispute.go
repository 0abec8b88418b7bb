package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	maxSubjectBytes = 500
	maxReasonBytes  = 4 << 10
)

// Dispute is an agent's word that a check is wrong. It keeps the gate shut until a person closes it.
type Dispute struct {
	// ID is also that of its task.
	ID string `json:"id"`
	// Subject is the check: a scenario, a test, or a change's id.
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
	Time    string `json:"time"`
}

// JournalKind implements journal.Payload.
func (Dispute) JournalKind() string { return "dispute" }

// Adverse implements journal.Adverse.
func (Dispute) Adverse() bool { return true }

type disputeClosed struct {
	ID     string `json:"id"`
	Answer string `json:"answer,omitempty"`
	person.Consent
}

func (disputeClosed) JournalKind() string { return "dispute-closed" }

// OpenDisputes lists the disputes that wait for a person.
func OpenDisputes(g Grants) ([]Dispute, error) {
	history, err := g.Team.Past.Journal()
	if err != nil {
		return nil, err
	}
	return openDisputes(history)
}

func openDisputes(history *journal.History) ([]Dispute, error) {
	filed, err := journal.Of[Dispute](history)
	closed, closedErr := journal.Of[disputeClosed](history)
	open := []Dispute{}
	for _, item := range filed {
		if !slices.ContainsFunc(closed, func(c journal.Item[disputeClosed]) bool { return c.Value.ID == item.Value.ID }) {
			open = append(open, item.Value)
		}
	}
	return open, errors.Join(err, closedErr)
}

// File records a dispute and its task. Filing the same one again gives the first.
func File(g Grants, subject, reason string) (Dispute, error) {
	d := Dispute{ID: stamp.NewID(), Subject: cmp.Or(textfile.OneLine(subject), "the gate"), Reason: strings.TrimSpace(reason), Time: stamp.Now()}
	if d.Reason == "" {
		return Dispute{}, fault.Usage("a dispute needs a reason").WithFix("say why the check is wrong, with --reason (`reason` in a tool call)")
	}
	if len(d.Subject) > maxSubjectBytes || len(d.Reason) > maxReasonBytes {
		return Dispute{}, fault.New(fault.CodeTooLarge, "a dispute's subject is at most %d bytes, and its reason %d", maxSubjectBytes, maxReasonBytes).WithFix("shorten it")
	}
	open, err := OpenDisputes(g)
	if err != nil {
		return Dispute{}, err
	}
	if at := slices.IndexFunc(open, func(o Dispute) bool { return o.Subject == d.Subject && o.Reason == d.Reason }); at >= 0 {
		return open[at], nil
	}
	if err := g.ledger().Append(d); err != nil {
		return Dispute{}, err
	}
	return d, g.ledger().Writer().Write(func(tx *store.Tx) error {
		return tx.AddTask(&store.Task{Meta: store.Meta{ID: d.ID}, Kind: store.KindDispute, Title: "Dispute: " + d.Subject, Body: d.Reason})
	})
}

// FindDispute gives the open dispute whose id starts so.
func FindDispute(g Grants, id string) (Dispute, error) {
	open, err := OpenDisputes(g)
	if err != nil {
		return Dispute{}, err
	}
	open = slices.DeleteFunc(open, func(d Dispute) bool { return len(id) < shortestID || !strings.HasPrefix(d.ID, strings.ToLower(id)) })
	if len(open) != 1 {
		return Dispute{}, fault.New("ERR_DISPUTE_NOT_FOUND", "%.80q is not the id of one open dispute", id).WithFix("%s lists them", command("dispute list"))
	}
	return open[0], nil
}

// Close ends a dispute in a person's name. It excuses no check: a change to one still needs its approval.
func Close(g Grants, d Dispute, consent person.Consent, answer string) error {
	if err := needConsent(consent); err != nil {
		return err
	}
	if err := g.ledger().Append(disputeClosed{d.ID, answer, consent}); err != nil {
		return err
	}
	return decideTask(g.ledger(), d.ID, consent.By, func(t *store.Task) {
		if t.Status = store.TaskDone; answer != "" {
			t.Body += "\n\nAnswer: " + answer
		}
	})
}

// decideTask passes over a task that is gone or is another clone's: the journal is what counts.
func decideTask(ledger grant.WriteLedger, id, by string, edit func(*store.Task)) error {
	err := ledger.Writer().Write(func(tx *store.Tx) error {
		_, err := tx.DecideTask(id, by, edit)
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

func (c *check) checkDisputes() (err error) {
	c.report.Disputes, err = openDisputes(c.history)
	for _, d := range c.report.Disputes {
		c.report.shut(Reason{
			Code: CodeDisputed, Subject: d.Subject, Message: "disputed: " + textfile.Clip(textfile.OneLine(d.Reason), 300),
			Next: "a person decides, and closes it with " + command("dispute close "+digest.Short(d.ID)),
		})
	}
	return err
}

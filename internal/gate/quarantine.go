package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

// MaxQuarantineDays bounds one grant. A longer one needs the person again.
const MaxQuarantineDays = 90

// ProposeQuarantine checks what is asked for, and gives the quarantine that a person may then grant.
func ProposeQuarantine(ctx context.Context, g Grants, q journal.Quarantine, days int) (journal.Quarantine, error) {
	q.Test, q.Owner, q.Reason = strings.TrimSpace(q.Test), textfile.OneLine(q.Owner), strings.TrimSpace(q.Reason)
	switch {
	case (q.Scenario == "") == (q.Test == ""):
		return q, fault.Usage("a quarantine is of one scenario or of one test").WithFix("name a scenario file, or give --test")
	case q.Owner == "" || q.Reason == "":
		return q, fault.Usage("a quarantine needs an owner and a reason").WithFix("give --owner and --reason")
	case days < 1 || days > MaxQuarantineDays:
		return q, fault.Usage("a quarantine cannot last %d days", days).WithFix("give --days from 1 to %d", MaxQuarantineDays)
	case len(q.Test)+len(q.Owner) > maxSubjectBytes || len(q.Reason) > maxReasonBytes:
		return q, fault.New(fault.CodeTooLarge, "the test and owner are at most %d bytes, and the reason %d", maxSubjectBytes, maxReasonBytes).WithFix("shorten them")
	}
	if q.Scenario != "" {
		draft, err := pipeline.Write(ctx, g.Team.Executor.Writer, pipeline.WriteRequest{Scenario: q.Scenario})
		if err != nil {
			return q, err
		}
		q.Scenario = draft.Plan.ScenarioPath
	}
	q.Expires, q.TaskID = stamp.Format(time.Now().AddDate(0, 0, days)), stamp.NewID()
	return q, nil
}

// GrantQuarantine signs a quarantine in a person's name, and files its owner's task. It replaces one of the same subject.
func GrantQuarantine(g Grants, q journal.Quarantine, consent person.Consent) error {
	body, err := json.Marshal(struct {
		Quarantined bool   `json:"quarantined"`
		Expires     string `json:"quarantine_expires"`
		Owner       string `json:"owner"`
		Reason      string `json:"reason"`
	}{true, q.Expires, q.Owner, q.Reason})
	if err = errors.Join(err, needConsent(consent)); err != nil {
		return err
	}
	if old, err := FindQuarantine(g, q.Subject()); err == nil {
		if err := LiftQuarantine(g, old, consent); err != nil {
			return err
		}
	}
	q.Consent = consent
	if err := g.ledger().Append(q); err != nil {
		return err
	}
	return g.ledger().Writer().Write(func(tx *store.Tx) error {
		return tx.AddTask(&store.Task{
			Meta: store.Meta{ID: q.TaskID}, Kind: store.KindQuarantine, Status: store.TaskBlocked, DecidedBy: consent.By,
			Title: "Quarantine: " + q.Subject(), Body: string(body), AssigneeSkill: "flaky-test-hunter:quarantine",
		})
	})
}

// Quarantines lists those in force.
func Quarantines(g Grants) ([]journal.Quarantine, error) {
	history, err := g.Team.Past.Journal()
	if err != nil {
		return nil, err
	}
	return append([]journal.Quarantine{}, journal.ActiveQuarantines(history, time.Now())...), nil
}

// FindQuarantine gives the one in force for a scenario's path or a test's id.
func FindQuarantine(g Grants, subject string) (journal.Quarantine, error) {
	all, err := Quarantines(g)
	if at := slices.IndexFunc(all, func(q journal.Quarantine) bool { return q.Subject() == subject }); at >= 0 {
		return all[at], nil
	}
	if err == nil {
		err = fault.New("ERR_QUARANTINE_NOT_FOUND", "%.200q is not in quarantine", subject).WithFix("%s shows what is", command("quarantine --list"))
	}
	return journal.Quarantine{}, err
}

// LiftQuarantine ends a quarantine early, and closes its task.
func LiftQuarantine(g Grants, q journal.Quarantine, consent person.Consent) error {
	if err := needConsent(consent); err != nil {
		return err
	}
	q.Consent = consent
	return endQuarantine(g.ledger(), q, func(t *store.Task) { t.Status = store.TaskDone })
}

// ExpireQuarantine ends a quarantine that has run out, and makes its task an ordinary open one.
func ExpireQuarantine(ledger grant.WriteLedger, q journal.Quarantine) error {
	return endQuarantine(ledger, q, func(t *store.Task) {
		t.Kind, t.Status, t.Title = "", store.TaskOpen, "Quarantine expired: "+q.Subject()
		t.Body = "Owner: " + q.Owner + "\nExpired: " + q.Expires + "\n\n" + q.Reason
	})
}

func endQuarantine(ledger grant.WriteLedger, q journal.Quarantine, edit func(*store.Task)) error {
	q.Ended = true
	if err := ledger.Append(q); err != nil {
		return err
	}
	return decideTask(ledger, q.TaskID, q.By, edit)
}

// checkQuarantines lists those in force, and turns each that has expired into an ordinary open task.
func (c *check) checkQuarantines() error {
	for _, q := range journal.Quarantines(c.history) {
		if !q.Expired(c.now) {
			c.report.Quarantines = append(c.report.Quarantines, q)
			continue
		}
		c.report.note("the quarantine of %s expired at %s; its owner is %s", q.Subject(), q.Expires, q.Owner)
		if err := ExpireQuarantine(c.ledger(), q); err != nil {
			return err
		}
	}
	return nil
}

package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/person"
)

const shortestID = 6

// Approval is a person's acceptance of one change.
type Approval struct {
	ChangeID string `json:"change_id"`
	// Summary is the change as the person was shown it.
	Summary string `json:"summary"`
	Note    string `json:"note,omitempty"`
	person.Consent
}

// JournalKind implements journal.Payload.
func (Approval) JournalKind() string { return "approval" }

// Approved is an approval as the gate lists it.
type Approved struct {
	Approval
	Time string `json:"time"`
	// Applies is false once the change is not the one that was approved.
	Applies bool `json:"applies"`
}

// Approve signs a person's acceptance of a change that a report has waiting. The caller has asked the person.
func Approve(g Grants, change *Change, consent person.Consent, note string) error {
	if err := needConsent(consent); err != nil {
		return err
	}
	if err := g.ledger().Append(Approval{ChangeID: change.ID, Summary: change.String(), Note: note, Consent: consent}); err != nil || change.loss == nil {
		return err
	}
	return g.ledger().Append(journal.LossAccepted{Problems: []journal.Problem{*change.loss}})
}

func needConsent(consent person.Consent) error {
	if consent.By == "" {
		return fault.New(person.CodeNeedsPerson, "nobody is named as having decided")
	}
	return nil
}

// Find gives the waiting changes that a change's id, its start, or a file's path names.
func (r *Report) Find(name string) ([]*Change, error) {
	found := slices.DeleteFunc(r.Waiting(), func(c *Change) bool {
		return c.Path != name && (len(name) < shortestID || !strings.HasPrefix(c.ID, strings.ToLower(name)))
	})
	if len(found) == 0 {
		return nil, fault.New("ERR_CHANGE_NOT_FOUND", "no change %.80q waits for approval", name).
			WithFix("it may have been edited since; %s lists what waits, and needs the same --base", command("approve --list"))
	}
	return found, nil
}

func (c *check) applyApprovals(ctx context.Context) {
	r := c.report
	pull, err := pullRequestFromEnv()
	for _, item := range c.approvals {
		approved := Approved{Approval: item.Value, Time: item.Time}
		for _, change := range r.changes {
			// On a pull request only a review counts: the author's own key may well be a trusted one.
			if change.ID == approved.ChangeID && pull == nil {
				change.AcceptedBy, approved.Applies = approved.By, true
			}
		}
		if approved.Applies || item.Time >= c.base.Time {
			r.Approvals = append(r.Approvals, approved)
		}
	}
	if pull != nil && len(r.Waiting()) > 0 {
		err = c.applyReview(ctx, pull)
	}
	if err != nil {
		r.note("no review counts: %v", err)
	}
	for _, s := range r.Scenarios {
		if s.State == CodeFlaky && !slices.ContainsFunc(r.Waiting(), func(c *Change) bool { return c.Kind == CodeFlaky && c.Path == s.Path }) {
			s.State = StatePassed
		}
	}
}

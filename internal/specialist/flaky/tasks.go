package flaky

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/store"
)

// A quarantine is proposed only when the fix is further off than this, and a smaller share of the suite is lost.
const (
	quarantineAfterDays = 14
	maxBlastRadius      = 0.01
)

// taskBody is the body of a root-cause task.
type taskBody struct {
	ScenarioID        string  `json:"scenario_id"`
	Test              string  `json:"test,omitempty"`
	FlakeRate         float64 `json:"flake_rate"`
	Cause             string  `json:"cause"`
	CauseBasis        string  `json:"cause_basis"`
	ProposedFix       string  `json:"proposed_fix"`
	Reproduce         string  `json:"reproduce"`
	Quarantined       bool    `json:"quarantined"`
	QuarantineExpires *string `json:"quarantine_expires"`
	FixETADays        int     `json:"fix_eta_days"`
	TotalRuns         int     `json:"total_runs_14d"`
	MixedOutcomeRuns  int     `json:"mixed_outcome_runs"`
}

// followUp applies the quarantine policy, and files the root-cause task.
func (c *verdictCase) followUp(now time.Time) error {
	if c.d.Cause == "" {
		return nil
	}
	body := taskBody{
		ScenarioID: c.ScenarioID, Test: c.Test, FlakeRate: c.d.FlakeRate, Cause: c.d.Cause, CauseBasis: c.d.CauseBasis, ProposedFix: c.d.ProposedFix,
		Reproduce: c.d.Reproduce, FixETADays: c.in.FixETADays, TotalRuns: c.d.History.Runs, MixedOutcomeRuns: c.d.History.Flips,
	}
	task := specialist.Task{Topic: c.d.Cause, Title: fmt.Sprintf("Flake root-cause: %s (%s)", c.Name, c.d.Cause)}
	switch blast := 1 / float64(max(c.SuiteSize, 1)); {
	case c.QuarantineExpires != "":
		body.Quarantined, body.QuarantineExpires, task.Status = true, &c.QuarantineExpires, store.TaskBlocked
		c.d.Quarantine = fmt.Sprintf("yes, expires %s; its owner is %s", c.QuarantineExpires, c.QuarantineOwner)
	case c.d.Status != flaky:
		c.d.Quarantine = "no: it is under the flaky band"
	case c.in.FixETADays <= quarantineAfterDays:
		c.d.Quarantine = fmt.Sprintf("no: the fix is not said to be over %d days off (fix_eta_days)", quarantineAfterDays)
	case blast >= maxBlastRadius:
		c.d.Quarantine = fmt.Sprintf("no: it is %s of the suite, and the limit is under %s", percent(blast), percent(maxBlastRadius))
	default:
		days := min(c.in.FixETADays, gate.MaxQuarantineDays)
		c.d.Quarantine = fmt.Sprintf("proposed until %s; a person may grant it: wicked-testing quarantine %s --owner %s --days %d --reason 'flaky: %s'",
			now.AddDate(0, 0, days).Format(time.DateOnly), c.Arguments(), experiment.ShellWord(cmp.Or(c.in.Owner, "OWNER")), days, c.d.Cause)
	}
	text, err := json.Marshal(body)
	task.Body = string(text)
	c.a.Tasks, c.a.Next = []specialist.Task{task}, "See it fail with the command in `reproduce`, mend the cause, and run this again."
	return err
}

func (h *hunt) noteQuarantine(ledger grant.ReadLedger) error {
	entries, err := ledger.Journal()
	if err != nil {
		return err
	}
	for _, q := range journal.ActiveQuarantines(entries, time.Now()) {
		if q.Subject() == h.String() || q.Test == h.Name && h.Test != "" {
			h.QuarantineExpires, h.QuarantineOwner = q.Expires, q.Owner
		}
	}
	return nil
}

// reopenExpired turns every quarantine that has run out into an open task: the journal's, and those that only a task records.
func reopenExpired(run *specialist.Run, g grants) error {
	entries, err := g.Read.Journal()
	if err != nil {
		return err
	}
	for _, q := range journal.Quarantines(entries) {
		if q.Expired(time.Now()) {
			run.Note("The quarantine of %s expired at %s, and its task is open again.", q.Subject(), q.Expires)
			if err := gate.ExpireQuarantine(g.Write, q); err != nil {
				return err
			}
		}
	}
	blocked, err := g.Read.Reader().Tasks(store.Filter{Status: store.TaskBlocked})
	if err != nil {
		return err
	}
	for _, task := range blocked {
		if body, expired := released(task); expired {
			run.Note("The quarantine of the task %q has expired, and it is open again.", task.Title)
			err := g.Write.Writer().Write(func(tx *store.Tx) error {
				_, err := tx.DecideTask(task.ID, cmp.Or(task.DecidedBy, "expiry"), func(t *store.Task) { t.Kind, t.Status, t.Body = "", store.TaskOpen, body })
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// released gives the body of one of our tasks without its quarantine, if that has expired.
func released(task *store.Task) (body string, expired bool) {
	var fields map[string]json.RawMessage
	var expires string
	if !strings.HasPrefix(task.AssigneeSkill, name+":") || json.Unmarshal([]byte(task.Body), &fields) != nil || json.Unmarshal(fields["quarantine_expires"], &expires) != nil {
		return "", false
	}
	at, err := stamp.Parse(expires)
	if err != nil || at.After(time.Now()) {
		return "", false
	}
	fields["quarantined"] = json.RawMessage("false")
	text, err := json.Marshal(fields)
	return string(text), err == nil
}

// needMoreData files the task that goes with the refusal, once, and gives the refusal.
func needMoreData(ledger grant.WriteLedger, target string, known, repeats, days int) error {
	refusal := fault.New("ERR_INSUFFICIENT_HISTORY", "%s has %d verdicts in %d days, and %d repeats were asked for: too few to judge", target, known, days, repeats).
		WithFix("give repeats of %d or more, or run this again in 2 weeks, with %d verdicts", enoughRepeats, enoughHistory)
	task := &store.Task{Title: "Flake check needs more data: " + target, Body: refusal.Error(), AssigneeSkill: name + ":need-more-data"}
	err := ledger.Writer().Write(func(tx *store.Tx) error {
		open, err := tx.Reader().Tasks(store.Filter{Status: store.TaskOpen})
		if err != nil || slices.ContainsFunc(open, func(t *store.Task) bool { return t.Title == task.Title }) {
			return err
		}
		return tx.AddTask(task)
	})
	if err != nil {
		return err
	}
	return refusal
}

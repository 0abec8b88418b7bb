package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
)

// Court is the user's judge with a memory. It keeps the ledger to itself: the model gets only the case.
type Court struct {
	Model  grant.AskModel
	Past   grant.ReadLedger
	Ledger grant.WriteLedger
}

// Decide is Ask on the user's judge, for the questions that have no answer yet on this evidence.
// With no judge chosen, those stay open.
func (court Court) Decide(ctx context.Context, c Case) (Report, error) {
	m, absent := court.Model.Open(ctx)
	return court.sit(ctx, c, m, func(c Case) (Report, error) {
		if absent != nil {
			return leaveOpen(c, absent), nil
		}
		return Ask(ctx, m, c)
	})
}

// Recall gives the answers that are already known, and asks nobody.
func (court Court) Recall(ctx context.Context, c Case) (Report, error) {
	return court.sit(ctx, c, nil, func(c Case) (Report, error) {
		return leaveOpen(c, fault.New(CodeNotAsked, "no judge has answered it").WithFix("review the run, or have a person settle it")), nil
	})
}

// Settle records a person's answer to a question that is open. The caller vouches that a person gave it.
func (court Court) Settle(ctx context.Context, c Case, ruling Finding) error {
	mem, err := court.remember(ctx, c)
	if err != nil {
		return err
	}
	defer mem.unlock()
	at := slices.IndexFunc(c.Questions, func(q Question) bool { return q.ID == ruling.ID })
	if at >= 0 {
		if known := mem.recall(c.Questions[at], nil); known == nil || known.Status == outcome.Open {
			ruling.By, ruling.Reason = outcome.ByPerson, shown(ruling.Reason)
			return mem.keep([]answer{mem.answer(c.Questions[at], ruling, nil)})
		}
	}
	return fault.New("ERR_QUESTION_NOT_OPEN", "run %s has no open question %.40q", c.RunID, ruling.ID).
		WithFix("see the open ones with `wicked-testing settle`")
}

func leaveOpen(c Case, cause error) (report Report) {
	for _, q := range c.Questions {
		if barred := prejudice(q); barred != nil {
			report.Findings = append(report.Findings, open(q.ID, barred))
		} else {
			report.Findings = append(report.Findings, open(q.ID, cause))
		}
	}
	return report
}

// sit recalls what it can, has ask answer the rest, and keeps the answers. m is the judge now chosen, if any.
func (court Court) sit(ctx context.Context, c Case, m model.Model, ask func(Case) (Report, error)) (Report, error) {
	mem, err := court.remember(ctx, c)
	if err != nil {
		return Report{}, err
	}
	defer mem.unlock()
	report := Report{Findings: make([]Finding, len(c.Questions))}
	rest := mem.Case
	rest.Questions = nil
	var places []int
	var fresh []answer
	for i, q := range c.Questions {
		known := mem.recall(q, m)
		if known == nil {
			places, rest.Questions = append(places, i), append(rest.Questions, q)
			continue
		}
		report.Findings[i] = known.Finding
		report.Findings[i].ID, report.Findings[i].Recalled = q.ID, true
		if known.Judge != nil {
			report.Judge = &outcome.Judge{Name: known.Judge.Name, Model: known.Judge.Model, Isolation: known.Judge.Isolation}
		}
		if known.RunID != c.RunID && known.Status == outcome.Held {
			fresh = append(fresh, mem.answer(q, report.Findings[i], known.Judge))
		}
	}
	var asked Report
	if !c.Exhaustive && slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Status == outcome.Failed }) {
		asked = leaveOpen(rest, fault.New(CodeNotAsked, "no judge was asked, because another criterion has failed").WithFix("mend that first"))
	} else if asked, err = ask(rest); err != nil {
		return Report{}, errors.Join(err, mem.keep(fresh))
	}
	if asked.Judge != nil {
		report.Judge = asked.Judge
	}
	for i, f := range asked.Findings {
		if report.Findings[places[i]] = f; f.By != "" {
			fresh = append(fresh, mem.answer(rest.Questions[i], f, asked.Judge))
		}
	}
	return report, mem.keep(fresh)
}

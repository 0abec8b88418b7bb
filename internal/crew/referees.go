package crew

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

// withGrants hands work its handles on the project at root. A driver is no tool call, and so has none of its own.
func withGrants[G any](ctx context.Context, root string, work func(G) error) error {
	scope := grant.NewScope(ctx, root)
	return errors.Join(work(grant.Issue[G](scope)), scope.Close())
}

// askGate has the gate run the worktree's scenarios, with the goalposts where the run's base has them.
func (d *driver) askGate(ctx context.Context) (Verdict, error) {
	progress.Report(ctx, "the gate is testing the work")
	v := Verdict{Word: verdict.Inconclusive, By: byGate}
	err := withGrants(ctx, d.run.Session.Workdir, func(g gate.Grants) error {
		report, err := gate.Check(ctx, g, gate.Options{Base: d.run.Session.Base, Run: true})
		if err == nil {
			v.Word, v.Reason = report.Verdict, gateReason(report)
		}
		return err
	})
	if ctx.Err() != nil {
		return v, context.Cause(ctx)
	}
	if err != nil {
		v.Word, v.Reason = verdict.Inconclusive, "the gate could not decide: "+err.Error()
	}
	return v, nil
}

func gateReason(report *gate.Report) string {
	if report.Verdict == verdict.Pass {
		return "the gate is open, on " + textfile.Count(len(report.Scenarios), "scenario")
	}
	var lines []string
	for _, reason := range report.Reasons {
		lines = append(lines, strings.TrimPrefix(reason.Subject+": ", ": ")+reason.Message+". "+reason.Next)
	}
	for _, run := range report.Ran {
		for _, failure := range run.Failures {
			lines = append(lines, fmt.Sprintf("%s: expected %s, found %s", run.ScenarioPath, failure.Expected, failure.Actual))
		}
	}
	return textfile.Clip(strings.Join(lines, "\n"), maxAnswer)
}

type judgeGrants struct {
	Court judge.Court
	Seal  grant.WriteEvidence
	Read  grant.ReadEvidence
}

// askJudge seals the work, and has the isolated judge review it. The judge sees the change, not its maker's account of it.
func (d *driver) askJudge(ctx context.Context, u *Unit) (Verdict, error) {
	progress.Report(ctx, "the isolated judge is reviewing the work")
	v := Verdict{Word: verdict.Inconclusive, By: byJudge, EvidenceRun: stamp.NewID()}
	name, work, err := d.workUnderReview(ctx, u)
	if err != nil {
		return v, err
	}
	var report judge.Report
	err = withGrants(ctx, d.root, func(g judgeGrants) error {
		view, err := sealWork(g, v.EvidenceRun, name, work)
		if err != nil {
			return err
		}
		report, err = g.Court.Decide(ctx, judge.Case{
			RunID: v.EvidenceRun, Subject: "The file is the work that was done for a task.", View: view,
			Questions: []judge.Question{{ID: "task", Text: "The work does this task, wholly and with no defect: " + d.run.Session.Problem}},
		})
		return errors.Join(err, view.Err())
	})
	if err == nil && report.Judge != nil {
		used := seat.Usage{Input: int64(report.Judge.InputTokens), Output: int64(report.Judge.OutputTokens), Reported: report.Judge.InputTokens > 0}
		err = d.note(func(r *Run) { r.spend(r.Units[u.Ord-1], byJudge, purposeOf(u), used) })
	}
	if err != nil || ctx.Err() != nil {
		return v, errors.Join(err, context.Cause(ctx))
	}
	finding := report.Findings[0]
	if v.Reason = finding.Reason; finding.Quote != "" {
		v.Reason += "\n" + quote(finding.Quote)
	}
	switch finding.Status {
	case outcome.Held:
		v.Word = verdict.Pass
	case outcome.Failed:
		v.Word = verdict.Fail
	default:
		v.Reason = "no seat may review this, and the isolated judge has not: " + v.Reason
	}
	return v, nil
}

// workUnderReview is the change, or in a run that changes no file, what its creator wrote.
func (d *driver) workUnderReview(ctx context.Context, u *Unit) (name, text string, err error) {
	text, err = diff(ctx, d.root, d.run.Session.Base, u.last().Before)
	creator := d.run.creatorOf(u)
	if err != nil || text != "" || creator == nil || creator.last() == nil {
		return "change.diff", text, err
	}
	text, err = d.transcript(creator, creator.last())
	return "work.md", text, err
}

func sealWork(g judgeGrants, runID, name, text string) (*evidence.View, error) {
	key, err := g.Seal.Key()
	if err != nil {
		return nil, err
	}
	w, dir, err := g.Seal.Begin(runID)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(w.WriteFile(name, []byte(text)), w.Seal(key, evidence.Run{Specialist: "crew"})); err != nil {
		return nil, err
	}
	trust, err := g.Read.Trust()
	if err != nil {
		return nil, err
	}
	return evidence.Open(dir, trust)
}

// consultJudge puts a triage to the user's judge, where there is no other seat.
func (d *driver) consultJudge(ctx context.Context, u *Unit, prompt string) (string, error) {
	m, err := model.Choose(ctx, d.root)
	if err != nil {
		return "", err
	}
	result, err := m.Ask(ctx, model.Request{System: "You triage the failures of programs.", Prompt: prompt})
	used := seat.Usage{Input: int64(result.InputTokens), Output: int64(result.OutputTokens), Reported: result.InputTokens > 0}
	return result.Text, errors.Join(err, d.note(func(r *Run) { r.spend(r.Units[u.Ord-1], byJudge, forTriage, used) }))
}

// fileAssumptions makes a task of each assumption that needs research, once.
func (d *driver) fileAssumptions(ctx context.Context) error {
	return withGrants(ctx, d.root, func(g struct{ Ledger grant.WriteLedger }) error {
		for _, a := range d.run.Assumptions {
			if a.Known {
				continue
			}
			task := &store.Task{
				Title: textfile.Clip(strings.TrimSpace("Research an assumption: "+a.Library+" "+a.Transform), 120),
				Body:  a.Detail + "\n\nFrom the crew run " + d.id + ".",
			}
			task.ID = "crew-" + digest.Short(digest.Strings(task.Title, task.Body))
			err := g.Ledger.Writer().Write(func(tx *store.Tx) error {
				if _, err := tx.Reader().Task(task.ID); !errors.Is(err, store.ErrNotFound) {
					return err
				}
				return tx.AddTask(task)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

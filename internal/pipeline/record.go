package pipeline

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/store"
)

const reviewerName = version.Name + ":acceptance-test-reviewer"

// Recorder signs and stores what others have found.
type Recorder struct {
	Ledger grant.WriteLedger
	Sealer grant.WriteEvidence
}

// Registrar is a Recorder for a run that already has a past, which it must read.
type Registrar struct {
	Recorder
	Past grant.ReadLedger
}

// recordFirst has the questions of a run that has just ended judged, and stores its first verdict.
func (r Registrar) recordFirst(ctx context.Context, facts journal.Verdict, f *Finding) (*Run, error) {
	if err := r.hear(ctx, f, judge.Court.Decide); err != nil {
		// The machine's verdict is still worth recording, and leaves the run open to another review.
		f.leaveOpen(err)
	}
	return r.record(facts, f)
}

// Record has a run's open questions judged, and stores a later review of it. A finding that says nothing new
// is not stored again, so that reviewing an old PASS cannot put it after a newer FAIL.
func Record(ctx context.Context, r Registrar, f *Finding) (*Run, error) {
	return r.recordLater(ctx, f, judge.Court.Decide)
}

func (r Registrar) recordLater(ctx context.Context, f *Finding, decide decider) (run *Run, err error) {
	defer func() { tellHistory(r.Past, run) }()
	// Two reviews of one run must not both take themselves for the newest.
	unlock, err := judge.Lock(ctx, filepath.Join(filepath.Dir(filepath.Dir(f.dir)), "locks", "review-"+digest.Bytes([]byte(f.runID))[:3]))
	if err != nil {
		return nil, err
	}
	defer unlock()
	past, err := r.verdictsOn(f.runID)
	if err != nil {
		return nil, err
	}
	failed := failedBefore(f, past)
	if failed {
		decide = judge.Court.Recall
	}
	if err := r.hear(ctx, f, decide); err != nil {
		return nil, err
	}
	if review := f.review; failed && (review.Verdict == verdict.Pass || review.Verdict == verdict.Partial) {
		review.Verdict, review.Code, review.Reason = verdict.Fail, "FAILED_BEFORE", "an earlier review failed this run, and a run that failed stays failed"
	}
	if len(past) == 0 {
		progress.Notice(ctx, "this review is not recorded, because the journal has no finished run %s", f.runID)
		return newRun(journal.Verdict{RunStarted: journal.RunStarted{RunID: f.runID}}, f.review), nil
	}
	facts := past[len(past)-1]
	if facts.Reviewed && facts.Verdict == f.review.Verdict && len(settledIn(f.review)) <= len(facts.Settled) {
		return newRun(facts, f.review), nil
	}
	return r.record(facts, f)
}

func (r Registrar) verdictsOn(runID string) (past []journal.Verdict, err error) {
	history, err := r.Past.Journal()
	if err != nil {
		return nil, err
	}
	items, err := journal.Of[journal.Verdict](history)
	for _, item := range items {
		if item.Value.RunID == runID {
			past = append(past, item.Value)
		}
	}
	return past, err
}

// failedBefore asks both the journal and the run's signed verdicts, since either may have been removed.
func failedBefore(f *Finding, past []journal.Verdict) bool {
	trust, _ := f.reviewer.Evidence.Trust() // It has just been read for the review.
	signed, _ := evidence.Verdicts(f.dir, trust)
	return slices.ContainsFunc(past, func(v journal.Verdict) bool { return v.Reviewed && v.Verdict == verdict.Fail }) ||
		slices.ContainsFunc(signed, func(v evidence.Verdict) bool { return v.Review.Verdict == verdict.Fail })
}

func settledIn(review *outcome.Review) (settled []journal.Settled) {
	for _, r := range review.Results {
		if r.By == outcome.ByJudge || r.By == outcome.ByPerson {
			settled = append(settled, journal.Settled{ID: r.ID, Held: r.Status == outcome.Held, By: r.By, Who: r.Who})
		}
	}
	return settled
}

// judgeOf is "person" if only people settled questions. Several judges are joined by "+", so that none hides behind another.
func judgeOf(settled []journal.Settled) string {
	var judges []string
	for _, s := range settled {
		if s.By == outcome.ByJudge && !slices.Contains(judges, s.Who) {
			judges = append(judges, s.Who)
		}
	}
	if len(judges) == 0 && len(settled) > 0 {
		return outcome.ByPerson
	}
	return strings.Join(judges, "+")
}

// record writes a verdict to the journal, the ledger and the evidence folder.
func (r Recorder) record(facts journal.Verdict, f *Finding) (*Run, error) {
	review := f.review
	facts.Verdict, facts.Reviewed, facts.TestsExecuted = review.Verdict, true, review.TestsExecuted
	facts.Settled, facts.Failed = settledIn(review), failedIDs(review)
	facts.Judge = judgeOf(facts.Settled)
	// Each of the three waits for the disk, so they wait together.
	var writes errgroup.Group
	var run *store.Run
	var signed evidence.Verdict
	writes.Go(func() error { return r.Ledger.Append(facts) })
	writes.Go(func() (err error) {
		run, err = r.Ledger.Writer().FinishRun(f.runID, runStatus(review.Verdict), &store.Verdict{
			RunID: f.runID, Verdict: review.Verdict, Reviewer: reviewerName, Reason: review.Reason, EvidencePath: evidencePath(f.runID),
		})
		return err
	})
	writes.Go(func() (err error) {
		signed, err = r.sign(f)
		return err
	})
	if err := writes.Wait(); err != nil {
		return nil, err
	}
	return newRun(facts, review), evidence.WriteManifest(f.dir, evidence.Manifest{
		ProjectID: run.ProjectID, ScenarioID: run.ScenarioID, ScenarioName: facts.ScenarioName, ScenarioPath: facts.ScenarioPath,
		StartedAt: run.StartedAt, FinishedAt: run.FinishedAt, Status: run.Status,
	}, signed)
}

// sign adds verdict-N.json. A folder may be too damaged to take one, and that must not hide the verdict that says so.
func (r Recorder) sign(f *Finding) (evidence.Verdict, error) {
	key, err := r.Sealer.Key()
	if err != nil {
		return evidence.Verdict{}, err
	}
	signed, err := evidence.AddVerdict(f.dir, key, reviewerName, *f.review)
	if err != nil && f.review.Verdict == verdict.Inconclusive {
		return evidence.Verdict{RunID: f.runID, Reviewer: reviewerName, Review: *f.review}, nil
	}
	return signed, err
}

func runStatus(word verdict.Word) string {
	switch word {
	case verdict.Pass:
		return store.RunPassed
	case verdict.Fail:
		return store.RunFailed
	case verdict.Partial:
		return store.RunPartial
	}
	return store.RunErrored
}

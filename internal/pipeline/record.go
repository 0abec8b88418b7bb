package pipeline

import (
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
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

// Record stores a later review of a run. A finding that says nothing new is not stored again, so that
// reviewing an old PASS cannot put it after a newer FAIL.
func Record(ctx context.Context, r Registrar, f *Finding) (*Run, error) {
	// Two reviews of one run must not both take themselves for the newest.
	unlock, err := diskfile.Lock(filepath.Join(filepath.Dir(filepath.Dir(f.dir)), "review.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	past, err := r.verdictsOn(f.runID)
	if err != nil {
		return nil, err
	}
	if len(past) == 0 {
		progress.Notice(ctx, "this review is not recorded, because the journal has no finished run %s", f.runID)
		return newRun(journal.Verdict{RunStarted: journal.RunStarted{RunID: f.runID}}, f.review), nil
	}
	keepFailed(f.review, past)
	facts := past[len(past)-1]
	if facts.Reviewed && facts.Verdict == f.review.Verdict && !settlesQuestions(f.review) {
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

// keepFailed holds a run that failed to that verdict, even if the files of its earlier verdicts have been removed.
func keepFailed(review *outcome.Review, past []journal.Verdict) {
	failed := slices.ContainsFunc(past, func(v journal.Verdict) bool { return v.Reviewed && v.Verdict == verdict.Fail })
	if failed && (review.Verdict == verdict.Pass || review.Verdict == verdict.Partial) {
		review.Verdict, review.Code, review.Reason = verdict.Fail, "FAILED_BEFORE", "an earlier review failed this run, and a run that failed stays failed"
	}
}

// settlesQuestions reports whether a run that stays PARTIAL has answers worth keeping.
func settlesQuestions(review *outcome.Review) bool {
	return review.Verdict == verdict.Partial &&
		slices.ContainsFunc(review.Results, func(r outcome.Result) bool { return r.Question != "" && r.Status != outcome.Open })
}

// record writes a verdict to the journal, the ledger and the evidence folder.
func (r Recorder) record(facts journal.Verdict, f *Finding) (*Run, error) {
	review := f.review
	facts.Verdict, facts.Reviewed, facts.TestsExecuted = review.Verdict, true, review.TestsExecuted
	if review.Judge != nil {
		facts.Judge = review.Judge.Name
	}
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

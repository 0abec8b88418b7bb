package store

import (
	"cmp"
	"errors"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// staleAfter is how long a run may be "running" before it is taken to have died.
const staleAfter = time.Hour

// Writer writes to the ledger.
type Writer struct{ ledger *Ledger }

// Write runs batch as the only writer among all processes, and returns once its records are on disk.
// If batch fails, nothing is written. It should be quick, must read through [Tx.Reader] alone,
// and runs again if the index has to be healed under it.
func (w *Writer) Write(batch func(tx *Tx) error) error {
	l := w.ledger
	return l.write(func() error { return l.runBatch(batch) })
}

// StartRun records a running run in one batch with its scenario and, if scenario names none, this project.
// It fills in both records. See [Tx.EnsureScenario] and [Tx.AddRun].
func (w *Writer) StartRun(scenario *Scenario, run *Run) error {
	wantScenario, wantRun := *scenario, *run
	return w.Write(func(tx *Tx) error {
		*scenario, *run = wantScenario, wantRun
		if err := tx.EnsureScenario(scenario); err != nil {
			return err
		}
		run.ScenarioID = scenario.ID
		return tx.AddRun(run)
	})
}

// FinishRun gives a run its status and, if it has none yet, its end, in one batch with v, which may be nil.
func (w *Writer) FinishRun(runID, status string, v *Verdict) (run *Run, err error) {
	err = w.Write(func(tx *Tx) error {
		// The verdict goes first: a kill in between must not leave a failed run under an older PASS.
		if v != nil {
			v.RunID = runID
			if err := tx.AddVerdict(v); err != nil {
				return err
			}
		}
		run, err = tx.UpdateRun(runID, func(r *Run) { r.Status, r.FinishedAt = status, cmp.Or(r.FinishedAt, tx.now) })
		return err
	})
	return run, err
}

// Rebuild makes the index anew from the JSON records. It creates nothing in a project without a ledger.
func (w *Writer) Rebuild() error {
	l := w.ledger
	if !l.exists() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.healing(func() error {
		l.rebuilt = false
		return l.exclusively(func() error {
			if l.rebuilt {
				return nil
			}
			summary, err := l.rebuild()
			if err == nil {
				l.notice("the index was rebuilt from the JSON (%s)", summary)
			}
			return err
		})
	})
}

// sweepOnce marks as errored the runs that have been running for too long. A ledger that cannot be written keeps them.
func (l *Ledger) sweepOnce() error {
	if l.swept {
		return nil
	}
	stale, err := l.staleRuns()
	if err == nil && len(stale) > 0 {
		err = l.exclusively(func() error { return l.runBatch(func(*Tx) error { return nil }) })
	}
	if fault.Code(err) == codeWriteFailed {
		err = nil
	}
	l.swept = err == nil
	return err
}

func (l *Ledger) staleRuns() ([]string, error) {
	return l.index.texts("SELECT id FROM runs WHERE status = ? AND started_at < ? AND deleted = 0",
		RunRunning, stamp.Format(time.Now().Add(-staleAfter)))
}

func (tx *Tx) sweep() error {
	stale, err := tx.ledger.staleRuns()
	for _, id := range stale {
		_, err := tx.UpdateRun(id, func(r *Run) {
			if r.Status == RunRunning {
				r.Status, r.FinishedAt = RunErrored, tx.now
			}
		})
		// One broken record must not stop every write.
		if _, isFault := errors.AsType[*fault.Error](err); err != nil && !isFault {
			return err
		}
	}
	return err
}

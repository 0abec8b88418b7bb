package merge

import (
	"errors"
	"iter"
	"slices"

	"github.com/wicked-testing/wicked-testing/store"
)

const runsInBatch = 200

// records are a source's. Its projects are not taken: clones are named after their folders, and are all this project.
type records struct {
	scenarios map[string]*store.Scenario
	verdicts  map[string][]*store.Verdict
	runs      []*store.Run
	tasks     []*store.Task
}

func readRecords(dir string) (r records, err error) {
	r.scenarios, r.verdicts = map[string]*store.Scenario{}, map[string][]*store.Verdict{}
	return r, errors.Join(
		each(store.Foreign[store.Scenario](dir), func(s *store.Scenario) { r.scenarios[s.ID] = s }),
		each(store.Foreign[store.Verdict](dir), func(v *store.Verdict) { r.verdicts[v.RunID] = append(r.verdicts[v.RunID], v) }),
		each(store.Foreign[store.Run](dir), func(run *store.Run) { r.runs = append(r.runs, run) }),
		each(store.Foreign[store.Task](dir), func(t *store.Task) { r.tasks = append(r.tasks, t) }))
}

func each[R any](all iter.Seq2[R, error], use func(R)) error {
	for record, err := range all {
		if err != nil {
			return err
		}
		use(record)
	}
	return nil
}

func (s *Source) addRecords(w *store.Writer) error {
	for runs := range slices.Chunk(s.records.runs, runsInBatch) {
		before := *s
		err := w.Write(func(tx *store.Tx) error {
			// A batch may run twice.
			s.Runs, s.Known, s.Unsigned = before.Runs, before.Known, before.Unsigned
			for _, run := range runs {
				if err := s.addRun(tx, *run); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return w.Write(func(tx *store.Tx) error {
		for _, task := range s.records.tasks {
			task.ProjectID = ""
			if _, err := tx.Reader().Task(task.ID); errors.Is(err, store.ErrNotFound) {
				if err := tx.AddTask(task); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *Source) addRun(tx *store.Tx, run store.Run) error {
	verdicts := slices.DeleteFunc(slices.Clone(s.records.verdicts[run.ID]), func(v *store.Verdict) bool { return !slices.Contains(s.signed[run.ID], v.Verdict) })
	s.Unsigned += len(s.records.verdicts[run.ID]) - len(verdicts)
	theirs := s.records.scenarios[run.ScenarioID]
	if theirs == nil || run.Status == store.RunPassed && len(verdicts) == 0 {
		return nil
	}
	switch known, err := tx.Reader().Run(run.ID); {
	case errors.Is(err, store.ErrNotFound):
		scenario := &store.Scenario{Name: theirs.Name, FormatVersion: theirs.FormatVersion, Body: theirs.Body, SourcePath: theirs.SourcePath}
		if err := tx.EnsureScenario(scenario); err != nil {
			return err
		}
		run.ProjectID, run.ScenarioID = scenario.ProjectID, scenario.ID
		if err := tx.AddRun(&run); err != nil {
			return err
		}
		s.Runs++
	case err != nil:
		return err
	default:
		if s.Known++; run.UpdatedAt > known.UpdatedAt {
			if _, err := tx.UpdateRun(run.ID, func(r *store.Run) { r.Status, r.FinishedAt = run.Status, run.FinishedAt }); err != nil {
				return err
			}
		}
	}
	ours, err := tx.Reader().Verdicts(store.Filter{RunID: run.ID, Deleted: true})
	for _, v := range verdicts {
		if err == nil && !slices.ContainsFunc(ours, func(o *store.Verdict) bool { return o.ID == v.ID }) {
			err = tx.AddVerdict(v)
		}
	}
	return err
}

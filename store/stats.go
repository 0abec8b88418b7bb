package store

import (
	"time"

	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

const problemsInStats = 50

// Stats sums up the ledger.
type Stats struct {
	Mode          string `json:"store_mode"`
	SchemaVersion int    `json:"schema_version"`
	Counts        Counts `json:"counts"`
	Recent        Recent `json:"recent"`
	ProblemCount  int    `json:"problem_count"`
	// Problems holds the first 50, the unreadable records first.
	Problems []Problem `json:"problems"`
}

// Counts counts the records that are not deleted.
type Counts struct {
	Projects   int `json:"projects"`
	Strategies int `json:"strategies"`
	Scenarios  int `json:"scenarios"`
	Runs       int `json:"runs"`
	Verdicts   int `json:"verdicts"`
	Tasks      int `json:"tasks"`
}

// Recent is what has been going on.
type Recent struct {
	Runs7Days     int    `json:"runs_7d"`
	OpenTasks     int    `json:"open_tasks"`
	LatestProject string `json:"latest_project"`
}

func countOf(t *table) string { return "(SELECT live FROM wt_counts WHERE name = '" + t.name + "')" }

// Only the week's first day is counted run by run. '~' sorts after any time of that day.
const recentSQL = `SELECT
	(SELECT coalesce(sum(live), 0) FROM wt_runs_by_day WHERE day > ?1)
		+ (SELECT count(*) FROM runs WHERE started_at >= ?2 AND started_at < ?1 || '~' AND deleted = 0),
	(SELECT count(*) FROM tasks WHERE status = 'open' AND deleted = 0),
	coalesce((SELECT name FROM projects WHERE deleted = 0 ORDER BY updated_at DESC LIMIT 1), '')`

// Stats sums up the ledger from running totals.
func (r *Reader) Stats() (*Stats, error) {
	s := &Stats{SchemaVersion: SchemaVersion}
	err := r.read(func() (err error) {
		x, c := r.ledger.index, &s.Counts
		s.Mode = r.ledger.mode()
		query, weekAgo := recentSQL, stamp.Format(time.Now().Add(-7*24*time.Hour))
		for _, t := range []*table{projects, strategies, scenarios, runs, verdicts, tasks} {
			query += ", " + countOf(t)
		}
		err = x.one(query, []any{weekAgo[:len(time.DateOnly)], weekAgo}, &s.Recent.Runs7Days, &s.Recent.OpenTasks, &s.Recent.LatestProject,
			&c.Projects, &c.Strategies, &c.Scenarios, &c.Runs, &c.Verdicts, &c.Tasks)
		if err != nil {
			return err
		}
		if s.ProblemCount, err = x.countProblems(); err != nil {
			return err
		}
		s.Problems, err = x.problems(problemsInStats)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

package store

import (
	"cmp"
	"context"
	"encoding/json"
)

// The outcomes of one test.
const (
	TestPassed  = "passed"
	TestFailed  = "failed"
	TestErrored = "errored"
	TestSkipped = "skipped"
)

// TestReport is a report imported from CI. Give it an id made from its content, and a second import is refused with [CodeExists].
type TestReport struct {
	Meta
	ProjectID string `json:"project_id"`
	// Source is the file that it came from.
	Source string `json:"source,omitempty"`
	Format string `json:"format,omitempty"`
	Commit string `json:"commit_id,omitempty"`
	// RanAt defaults to the time of the import.
	RanAt string `json:"ran_at"`
}

func (*TestReport) table() *table { return testReports }

func (r *TestReport) fields() []field {
	return []field{{"project_id", &r.ProjectID}, {"source", &r.Source}, {"format", &r.Format}, {"commit_id", &r.Commit}, {"ran_at", &r.RanAt}}
}

// TestResult is one test in one report.
type TestResult struct {
	// Test is the test's full name, the same in every report.
	Test   string `json:"test"`
	Status string `json:"status"`
	// Flaky marks a test that both failed and passed within the report.
	Flaky      bool    `json:"flaky,omitempty"`
	DurationMS float64 `json:"duration_ms,omitempty"`
	Message    string  `json:"message,omitempty"`
}

// TestRun is a result in a test's history.
type TestRun struct {
	TestResult
	ReportID string `json:"report_id"`
	Commit   string `json:"commit_id,omitempty"`
	RanAt    string `json:"ran_at"`
}

// TestTotals counts one test's results. Failed includes errored.
type TestTotals struct {
	Test    string `json:"test"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Skipped int    `json:"skipped"`
	Flaky   int    `json:"flaky"`
}

const resultsKey = "results"

// AddTestReport adds a report with its results.
func (tx *Tx) AddTestReport(r *TestReport, results []TestResult) error {
	r.RanAt = cmp.Or(r.RanAt, tx.now)
	if err := tx.defaultProject(&r.ProjectID); err != nil {
		return err
	}
	if err := r.SetExtra(resultsKey, results); err != nil {
		return err
	}
	return tx.add(r)
}

// TestReports lists imported reports. Their results are under the extra key "results".
func (r *Reader) TestReports(f Filter) ([]*TestReport, error) { return list[TestReport](r, f) }

// TestHistory lists a test's results from since on, newest first. A limit of 0 means all.
func (r *Reader) TestHistory(test, since string, limit int) (history []TestRun, err error) {
	err = r.read(func() error {
		history, err = collect(r.ledger.index, `
			SELECT test, status, flaky, duration_ms, message, report_id, coalesce(commit_id, ''), t.ran_at
			FROM wt_test_results t CROSS JOIN wt_test_reports ON id = report_id
			WHERE test = ? AND t.ran_at >= ? ORDER BY t.ran_at DESC, t.rowid DESC LIMIT ?`,
			[]any{test, since, cmp.Or(limit, -1)}, func(t *TestRun) []any {
				return []any{&t.Test, &t.Status, &t.Flaky, &t.DurationMS, &t.Message, &t.ReportID, &t.Commit, &t.RanAt}
			})
		return err
	})
	return history, err
}

// TestTotals counts each test's results from since on, in order of name.
func (r *Reader) TestTotals(since string) (totals []TestTotals, err error) {
	err = r.read(func() error {
		totals, err = collect(r.ledger.index, `
			SELECT test, sum(status = 'passed'), sum(status IN ('failed', 'errored')), sum(status = 'skipped'), sum(flaky)
			FROM wt_test_results WHERE ran_at >= ? GROUP BY +test ORDER BY 1`,
			[]any{since}, func(t *TestTotals) []any { return []any{&t.Test, &t.Passed, &t.Failed, &t.Skipped, &t.Flaky} })
		return err
	})
	return totals, err
}

func (x *index) putTestResults(f *file) error {
	if err := x.exec("DELETE FROM wt_test_results WHERE report_id = ?", f.id()); err != nil {
		return err
	}
	raw := f.doc.get(resultsKey)
	if raw == nil || f.doc.deleted() {
		return nil
	}
	var results []TestResult
	if f.err = json.Unmarshal(raw, &results); f.err != nil {
		return x.noteProblems(f)
	}
	insert, err := x.conn.PrepareContext(context.Background(), "INSERT INTO wt_test_results VALUES (?, ?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	id, ranAt := f.id(), f.doc.text("ran_at")
	for _, t := range results {
		if _, err := insert.Exec(id, t.Test, ranAt, t.Status, t.Flaky, t.DurationMS, t.Message); err != nil {
			return err
		}
	}
	return nil
}

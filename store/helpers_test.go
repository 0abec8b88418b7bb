package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// fixture is a ledger in a throwaway project, with the notices that it gave.
type fixture struct {
	*Ledger
	t       testing.TB
	notices []string
}

func newFixture(t testing.TB) *fixture { return openFixture(t, t.TempDir()) }

func openFixture(t testing.TB, root string) *fixture {
	f := &fixture{t: t}
	f.Ledger = Open(root, Options{OnNotice: func(message string) { f.notices = append(f.notices, message) }})
	t.Cleanup(func() { _ = f.Close() })
	return f
}

// reopen stands for a new process.
func (f *fixture) reopen() *fixture {
	testkit.Must(f.t, f.Close())
	return openFixture(f.t, f.root)
}

func (f *fixture) mustWrite(batch func(*Tx) error) {
	f.t.Helper()
	testkit.Must(f.t, f.Writer().Write(batch))
}

func recordRun(l *Ledger, scenario string, word verdict.Word) (*Run, *Verdict, error) {
	run, v, status := &Run{}, &Verdict{Verdict: word, Reviewer: "test"}, RunFailed
	if word == verdict.Pass {
		status = RunPassed
	}
	if err := l.Writer().StartRun(&Scenario{Name: scenario}, run); err != nil {
		return nil, nil, err
	}
	run, err := l.Writer().FinishRun(run.ID, status, v)
	return run, v, err
}

func (f *fixture) record(scenario string, word verdict.Word) (*Run, *Verdict) {
	f.t.Helper()
	run, v, err := recordRun(f.Ledger, scenario, word)
	testkit.Must(f.t, err)
	return run, v
}

func (f *fixture) query(name string, p Params) *Page {
	f.t.Helper()
	page, err := f.Reader().Query(name, p)
	testkit.Must(f.t, err)
	return page
}

func (f *fixture) stats() *Stats {
	f.t.Helper()
	stats, err := f.Reader().Stats()
	testkit.Must(f.t, err)
	return stats
}

func (f *fixture) wantLastVerdict(scenario string, want verdict.Word) *Page {
	f.t.Helper()
	page := f.query(LastVerdictForScenario, Params{Scenario: scenario})
	if len(page.Rows) != 1 || page.Rows[0]["verdict"] != string(want) {
		f.t.Fatalf("last verdict of %s: %v, want %s", scenario, page.Rows, want)
	}
	return page
}

func (f *fixture) wantNotice(part string) {
	f.t.Helper()
	if !slices.ContainsFunc(f.notices, func(notice string) bool { return strings.Contains(notice, part) }) {
		f.t.Errorf("no notice says %q: %q", part, f.notices)
	}
}

func (f *fixture) put(name, content string) {
	f.t.Helper()
	testkit.Must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	testkit.Must(f.t, os.WriteFile(f.path(name), []byte(content), 0o644))
}

func (f *fixture) content(name string) string {
	f.t.Helper()
	content, err := os.ReadFile(f.path(name))
	testkit.Must(f.t, err)
	return string(content)
}

// sql changes the database as another program would.
func (f *fixture) sql(statements ...string) {
	f.t.Helper()
	x, err := openIndex(f.path(databaseFile), nil)
	testkit.Must(f.t, err)
	defer x.close()
	testkit.Must(f.t, x.execAll(statements...))
}

func (f *fixture) withoutDatabase() *fixture {
	next := f.reopen()
	testkit.Must(f.t, os.RemoveAll(f.path(databaseFile)))
	return next
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if err == nil || fault.Code(err) != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

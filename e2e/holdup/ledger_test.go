//go:build unix

package holdup_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

const database = ".wicked-testing/wicked-testing.db"

type answer struct {
	Rows  []map[string]any
	Count int
}

func ask(p *testkit.Project, query string, flags ...string) (found answer) {
	p.T.Helper()
	if result := p.RunJSON(&found, append([]string{"oracle", "--query", query}, flags...)...); !result.OK {
		p.T.Fatalf("%s %v: %s", query, flags, result.Stdout)
	}
	return found
}

func TestEightFirstRunsAtOnceAreAllRecorded(t *testing.T) {
	p := projectWith(t, step(1, `echo "$WT_TMP" >>seen`))
	var runs sync.WaitGroup
	for range 8 {
		cmd := p.Command(testkit.Binary(t), "acceptance", "s.md")
		runs.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	runs.Wait()
	want := store.Counts{Projects: 1, Scenarios: 1, Runs: 8, Verdicts: 8}
	for _, args := range [][]string{{"stats"}, {"stats", "--rebuild-index"}} {
		var stats store.Stats
		if result := p.RunJSON(&stats, args...); stats.Counts != want || stats.ProblemCount != 0 || stats.Mode != store.ModeSQLite {
			t.Errorf("%v: %s", args, result.Stdout)
		}
	}
}

func TestADamagedDatabaseHealsAndSaysSo(t *testing.T) {
	p := projectWith(t, step(1, "false"))
	accept(p, verdict.Fail)
	for name, damage := range map[string]func() error{
		"deleted":     func() error { return os.Remove(p.Path(database)) },
		"overwritten": func() error { return os.WriteFile(p.Path(database), []byte(strings.Repeat("junk", 5000)), 0o644) },
		"cut short":   func() error { return os.Truncate(p.Path(database), 5000) },
	} {
		testkit.Must(t, errors.Join(damage(), os.RemoveAll(p.Path(database+"-wal")), os.RemoveAll(p.Path(database+"-shm"))))
		result := p.Run("oracle", "--query", "last_verdict_for_scenario", "--scenario", "s")
		if !strings.Contains(result.Stdout, "FAIL") || !strings.Contains(result.Stderr, "rebuilt") {
			t.Errorf("%s: %s%s", name, result.Stdout, result.Stderr)
		}
	}
}

func TestAnUnreadableFailDoesNotLetAnOlderPassShow(t *testing.T) {
	p := projectWith(t, step(1, "test ! -e broken"))
	accept(p, verdict.Pass)
	p.Write("broken", "")
	accept(p, verdict.Fail)
	files, _ := filepath.Glob(p.Path(".wicked-testing/verdicts/*.json"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); strings.Contains(string(data), `"FAIL"`) {
			testkit.Must(t, errors.Join(os.WriteFile(file, data[:20], 0o644), os.Remove(p.Path(database))))
		}
	}
	if last := ask(p, "last_verdict_for_scenario", "--scenario", "s").Rows[0]; last["verdict"] != "INCONCLUSIVE" || !strings.Contains(fmt.Sprint(last["reason"]), "unreadable") {
		t.Errorf("got %v", last)
	}
}

func TestTheNodePackagesProjectWorksAsItIs(t *testing.T) {
	p := projectWith(t, "")
	p.CopyIn(testkit.Shared(t, "node-package/project"))
	var expected struct {
		Evidence []struct {
			RunID string `json:"run_id"`
		}
		Oracle []struct {
			Query        string
			Params       map[string]any
			Rows         []map[string]any
			IntendedRows []map[string]any `json:"intended_rows"`
		}
	}
	testkit.Must(t, textfile.ReadJSON(p.Path("expected.json"), 1<<20, &expected))
	for _, c := range expected.Oracle {
		var flags []string
		for name, value := range c.Params {
			flags = append(flags, fmt.Sprintf("--%s=%v", strings.TrimSuffix(name, "_name"), value))
		}
		want := append(append([]map[string]any{}, c.Rows...), c.IntendedRows...)
		if got := ask(p, c.Query, flags...); !reflect.DeepEqual(got.Rows, want) || got.Count != len(want) {
			t.Errorf("%s %v:\n got %v\nwant %v", c.Query, flags, got.Rows, want)
		}
	}

	client := mcptest.Connect(p)
	for _, old := range expected.Evidence {
		if result := p.RunJSON(nil, "verify", old.RunID); result.Exit != 2 || !strings.Contains(result.Stdout, evidence.CodeUnsealed) {
			t.Errorf("verify: %s", result.Stdout)
		}
		if result := p.RunJSON(nil, "review", old.RunID); result.Exit != 2 {
			t.Errorf("review: %s", result.Stdout)
		}
		if page := client.Call(nil, "evidence", mcptest.Args{"run_id": old.RunID, "path": "evidence.json"}); !strings.Contains(page.Text, "started_at") {
			t.Errorf("evidence: %s", page.Text)
		}
	}

	// Each has a criterion in prose, which only a judge can settle.
	var report pipeline.Report
	result := p.RunJSON(&report, "acceptance", "scenarios")
	for _, run := range report.Runs {
		if run.Verdict != verdict.Partial || run.AssertionsPassed != 2 || len(run.OpenQuestions) != 1 || run.OpenQuestions[0].Settle == "" {
			t.Errorf("%s: %s, %s", run.Scenario, run.Verdict, run.Reason)
		}
	}
	if len(report.Runs) != 5 || ask(p, "row_counts").Rows[0]["schema_migrations"] != 1.0 {
		t.Errorf("got %s", result.Stdout)
	}
}

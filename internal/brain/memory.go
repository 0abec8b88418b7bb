package brain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/store"
)

// recentVerdicts is how far back a scenario's history is read.
const recentVerdicts = 50

// Memory is a Markdown note with front matter, as the action "index" takes it.
type Memory struct {
	ID      string `json:"id"`
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Store hands a memory over.
func Store(ctx context.Context, m *Memory) { call(ctx, "index", m, new(any)) }

// MemoriesOf gives what a new verdict makes worth remembering. It reads nothing if wicked-brain is absent.
func MemoriesOf(ledger *store.Reader, v *store.Verdict) (memories []*Memory) {
	if port() == "" {
		return nil
	}
	run, err := ledger.Run(v.RunID)
	if err != nil {
		return nil
	}
	scenario, err := ledger.Scenario(run.ScenarioID)
	if err != nil {
		return nil
	}
	remember := func(kind, tier, summary string) {
		name := kind + "-" + v.ID
		path := memoryPrefix + name + ".md"
		memories = append(memories, &Memory{ID: path, Path: path, Content: fmt.Sprintf(
			"---\nname: %s\ndescription: %q\ntype: %s\ntier: %s\nsource: %s\nsource_version: %q\nproject_id: %q\nscenario_id: %q\nrun_id: %q\n---\n\n%s: %s\n",
			name, textfile.OneLine(scenario.Name)+" "+summary, kind, tier, version.Name, version.Number, run.ProjectID, run.ScenarioID, run.ID,
			v.Verdict, textfile.Clip(textfile.OneLine(v.Reason), 1000))})
	}
	found := v.Verdict == verdict.Fail || v.Verdict == verdict.Conditional
	switch {
	case found && strings.HasSuffix(v.Reviewer, "flaky-test-hunter"):
		remember("flake-signal", "episodic", "shows flakiness")
	case found && strings.HasSuffix(v.Reviewer, "coverage-archaeologist"):
		remember("coverage-gap", "semantic", "found a gap in coverage")
	case v.Verdict == verdict.Conditional:
		remember("test-decision", "episodic", "was accepted on conditions")
	case v.Verdict == verdict.Fail && passedBefore(ledger, run.ScenarioID, v):
		remember("failure-pattern", "semantic", "failed after passing")
	}
	return memories
}

func passedBefore(ledger *store.Reader, scenarioID string, v *store.Verdict) bool {
	newestFirst, _ := ledger.Verdicts(store.Filter{ScenarioID: scenarioID, Limit: recentVerdicts}) // What cannot be read is not remembered.
	at := slices.IndexFunc(newestFirst, func(other *store.Verdict) bool { return other.ID == v.ID })
	return at >= 0 && at+1 < len(newestFirst) && newestFirst[at+1].Verdict == verdict.Pass
}

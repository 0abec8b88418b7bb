// Package agents tests the agents that measure source, through the built binary.
package agents

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
)

type (
	files = map[string]string
	args  = mcptest.Args
)

// report has the fields of every agent's result.
type report struct {
	Verdict, Outcome, Brief, Author, Next string
	RecordPath                            string `json:"record_path"`
	Reasons                               []string
	Unread                                []struct{ Path, Reason string }
	Findings                              []struct {
		Severity, Kind, Signal, File, Function, Problem string
		Line                                            int
	}
	Gaps  []struct{ Kind, Name, Place string }
	Risks []struct {
		File                      string
		Score, Likelihood, Impact int
		Failures                  int  `json:"past_failures"`
		Coverage                  *int `json:"coverage_percent"`
	}
	Criteria []struct {
		ID       string
		Problems []struct{ Quality string }
	}
	Signals []struct {
		Name, Status, Why string
		Base, Now         *float64
	}
	Project       string
	StrategyID    *string `json:"strategy_id"`
	ScenarioCount int     `json:"scenario_count"`
	Confidence    string
}

// ask calls an agent with the stdio harness.
func ask(p *testkit.Project, tool string, in args) (r report, result testkit.Result) {
	p.T.Helper()
	text, err := json.Marshal(in)
	testkit.Must(p.T, err)
	if in == nil {
		text = []byte("{}")
	}
	result = p.RunJSON(&r, "call", tool, string(text))
	return r, result
}

func measure(p *testkit.Project, tool string, in args) report {
	p.T.Helper()
	r, result := ask(p, tool, in)
	if !result.OK {
		p.T.Fatalf("%s: %+v", tool, result)
	}
	return r
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func sorted[T any](items []T, show func(n int) string) []string {
	var lines []string
	for n := range items {
		lines = append(lines, show(n))
	}
	return slices.Sorted(slices.Values(lines))
}

func with(base, changes files) files {
	all := files{}
	for _, part := range []files{base, changes} {
		for name, text := range part {
			all[name] = text
		}
	}
	return all
}

// branchy is a Go function with this complexity.
func branchy(name string, complexity int) string {
	var body strings.Builder
	for n := 1; n < complexity; n++ {
		fmt.Fprintf(&body, "\tif n == %d {\n\t\treturn %d\n\t}\n", n, n*n)
	}
	return fmt.Sprintf("func %s(n int) int {\n%s\treturn 0\n}\n", name, body.String())
}

const goMod = "module example.test/shop\n\ngo 1.22\n"

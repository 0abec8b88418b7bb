package oracle

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

var today = time.Date(2026, time.April, 15, 12, 0, 0, 0, time.UTC)

type labelled struct {
	question, query string
	params          store.Params
}

func readLabelled(t *testing.T, path string) (cases []labelled) {
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	for line := range strings.Lines(string(text)) {
		parts := strings.Split(line, "|")
		if len(parts) != 3 || line[0] == '#' {
			continue
		}
		values := map[string]string{}
		for pair := range strings.SplitSeq(regexp.MustCompile(` (\w+=)`).ReplaceAllString(parts[2], "|$1"), "|") {
			key, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
			values[key] = value
		}
		cases = append(cases, labelled{strings.TrimSpace(parts[0]), strings.Trim(parts[1], " -"), store.Params{
			Project: values["project"], Scenario: values["scenario"], Status: values["status"],
			Since: values["since"], Until: values["until"], Limit: number(values["limit"]),
		}})
	}
	return cases
}

// wrong counts the cases whose query or any parameter differs, with no help from a ledger's names.
func wrong(cases []labelled, report func(string, ...any)) (n int) {
	for _, c := range cases {
		if query, p, _ := route(c.question, store.Params{}, &store.Names{}, today); query != c.query || p != c.params {
			report("%s: got %q %+v, want %q %+v", c.question, query, p, c.query, c.params)
			n++
		}
	}
	return n
}

func TestTuningQuestions(t *testing.T) { wrong(readLabelled(t, "testdata/tuning.txt"), t.Errorf) }

func TestHeldOutQuestions(t *testing.T) {
	cases := readLabelled(t, "testdata/held-out.txt")
	right := len(cases) - wrong(cases, func(string, ...any) {})
	if t.Logf("%d of %d right", right, len(cases)); right*10 < len(cases)*9 {
		t.Error("that is under 90%")
	}
}

func TestSampleQuestions(t *testing.T) {
	var samples []struct {
		Question, Query string
		Params          Params
	}
	testkit.Must(t, textfile.ReadJSON(testkit.Shared(t, "samples/oracle-questions.json"), 1<<20, &samples))
	var cases []labelled
	for _, s := range samples {
		p := s.Params
		cases = append(cases, labelled{s.Question, s.Query, store.Params{
			Project: cmp.Or(p.Project, p.ProjectName), Scenario: p.ScenarioName, Status: p.Status, Since: p.Since, Limit: p.Limit,
		}})
	}
	wrong(cases, t.Errorf)
}

func TestTheLedgersNamesAndGivenFiltersAreUsed(t *testing.T) {
	known := &store.Names{Projects: []string{"Lantern-Shop", "app"}, Scenarios: []string{"basket-total", "login", "failed"}}
	for _, c := range []struct {
		labelled
		given store.Params
	}{
		{labelled: labelled{"last 2 runs of basket total", store.RecentRuns, store.Params{Scenario: "basket-total", Limit: 2}}},
		{labelled: labelled{"lantern shop scenarios", store.ScenariosForProject, store.Params{Project: "Lantern-Shop"}}},
		{labelled: labelled{"tasks for app", store.TasksForProject, store.Params{Project: "app"}}},
		{labelled: labelled{"LOGIN status", store.LastVerdictForScenario, store.Params{Scenario: "login"}}},
		{labelled: labelled{"failed runs", store.RunsByStatus, store.Params{Status: "failed"}}},
		{labelled{"what failed last week?", store.FailedRunsSince, store.Params{Since: "2026-01-01"}}, store.Params{Since: "2026-01-01"}},
		{labelled{"tasks", store.TasksByStatus, store.Params{Status: "done"}}, store.Params{Status: "done"}},
		{labelled{"last verdict", store.LastVerdictForScenario, store.Params{Scenario: "x"}}, store.Params{Scenario: "x"}},
	} {
		if query, p, _ := route(c.question, c.given, known, today); query != c.query || p != c.params {
			t.Errorf("%s: got %q %+v", c.question, query, p)
		}
	}
}

func FuzzRoute(f *testing.F) {
	for _, seed := range []string{"last 5 runs of 'a b' since 3rd of March", "past a ago", "last couple of", `"" 2026-13-45t`} {
		f.Add(seed)
	}
	known := &store.Names{Projects: []string{"a b", "", " "}, Scenarios: []string{"a-b"}}
	f.Fuzz(func(t *testing.T, text string) {
		if query, p, refusal := route(textfile.Clip(text, maxQuestion), store.Params{}, known, today); (query == "") == (refusal == "") || p.Limit < 0 {
			t.Errorf("query %q, refusal %q, %+v", query, refusal, p)
		}
	})
}

// Package impact is the test-impact-analyzer: it ranks tests and scenarios by how much a change bears on them.
package impact

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/record"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	factsFile = "scenarios.json"
	top       = 40
	trustDays = 90
)

type input struct {
	Base string `json:"base,omitempty" jsonschema_description:"The commit or branch to compare with (default: the default branch)"`
}

type facts struct {
	Base    string   `json:"base"`
	Changed []string `json:"changed"`
	// Sources are the changed files that hold functions, and so need a test.
	Sources    []string    `json:"sources"`
	Candidates []candidate `json:"candidates"`
}

// candidate is a test file or a scenario. It covers the changed files that it uses itself, and reaches those also through others.
type candidate struct {
	Kind    string    `json:"kind"`
	Path    string    `json:"path"`
	Covers  []string  `json:"covers,omitempty"`
	Reaches []string  `json:"reaches,omitempty"`
	Flaky   bool      `json:"flaky,omitempty"`
	LastRun time.Time `json:"last_run,omitzero"`
}

type ranked struct {
	Path          string  `json:"path"`
	Kind          string  `json:"kind"`
	Score         float64 `json:"score"`
	LowConfidence bool    `json:"low_confidence,omitempty"`
}

type figures struct {
	Base     string   `json:"base"`
	Affected int      `json:"affected"`
	Ranking  []ranked `json:"ranking"`
}

func init() {
	specialist.Declare(specialist.Definition[record.Grants, input]{
		Name: "test-impact-analyzer",
		Brief: "Ranks the tests and scenarios that a change bears on, by imports and declared paths. " +
			"It runs none of them. Fails on changed source that none reaches.",
		ReportFile: "impact-summary.md", Collect: collect, Judge: judge,
	})
}

func judge(sealed *specialist.Sealed, _ input) (specialist.Assessment, error) {
	var f facts
	if err := sealed.JSON(factsFile, &f); err != nil {
		return specialist.Assessment{}, err
	}
	ranking, reached := []ranked{}, map[string]bool{}
	for _, c := range f.Candidates {
		for _, name := range c.Reaches {
			reached[name] = true
		}
		if len(c.Reaches) > 0 {
			old := c.Kind == "scenario" && c.LastRun.Before(sealed.Now().AddDate(0, 0, -trustDays))
			ranking = append(ranking, ranked{c.Path, c.Kind, c.score(f.Changed), old})
		}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int { return cmp.Compare(b.Score, a.Score) })
	a := specialist.Assessment{Checked: len(f.Changed), Extra: figures{f.Base, len(ranking), ranking[:min(len(ranking), top)]}}
	gaps := []byte("# Changed source that no test reaches\n\n")
	for _, name := range slices.DeleteFunc(f.Sources, func(name string) bool { return reached[name] }) {
		gaps = fmt.Appendf(gaps, "- %s\n", plan.Code(name))
		a.Findings = append(a.Findings, specialist.Finding{
			Severity: specialist.High, Rule: "no-test-reaches", Path: name, Message: "it changed, and no test imports it and no scenario covers it",
			Fix: "Add a test, or name it in the paths of a scenario that runs it.",
		})
	}
	a.Verdict = specialist.BySeverity(a.Findings)
	a.Reason = fmt.Sprintf("the change to %s bears on %d of %d test files and scenarios; it leaves %s unreached",
		textfile.Count(len(f.Changed), "file"), len(ranking), len(f.Candidates), textfile.Count(len(a.Findings), "source file"))
	if len(ranking) == 0 && a.Verdict == verdict.Pass {
		a.Verdict, a.Code, a.Next = verdict.Conditional, "NO_IMPACT_FOUND", "No import or path ties these files to a test. Unless they are only documents, run everything."
	}
	if len(ranking) > 0 {
		var first []string
		for _, r := range ranking[:min(len(ranking), 3)] {
			first = append(first, r.Path)
		}
		a.Next = "No test was run. Run those in ranking, starting with " + strings.Join(first, ", ") + "."
	}
	a.Tasks = []specialist.Task{{Topic: "run", Title: fmt.Sprintf("Test what changed since %.12s", f.Base), Body: a.Reason}}
	all, err := diskfile.MarshalJSON(ranking)
	a.Files = map[string][]byte{"impact-ranking.json": all, "impact-coverage-gap.md": gaps}
	return a, err
}

func (c candidate) score(changed []string) float64 {
	share := func(files []string) float64 { return float64(len(files)) / float64(len(changed)) }
	likeness, flake := 0.0, 0.5
	for _, name := range c.Reaches {
		likeness = max(likeness, similarity(c.Path, name))
	}
	if c.Flaky {
		flake = 1
	}
	return math.Round(1000*(0.50*share(c.Covers)+0.25*share(c.Reaches)+0.15*likeness+0.10*flake)) / 1000
}

// similarity is the share of two paths' words that both have, leaving out those that only say "test" or "source".
func similarity(a, b string) float64 {
	sides := map[string]int{}
	for side, name := range []string{a, b} {
		name = strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
		for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if !slices.Contains([]string{"test", "tests", "spec", "scenarios", "src", "lib", "main"}, word) {
				sides[word] |= 1 << side
			}
		}
	}
	shared := 0
	for _, in := range sides {
		if in == 3 {
			shared++
		}
	}
	return float64(shared) / float64(max(len(sides), 1))
}

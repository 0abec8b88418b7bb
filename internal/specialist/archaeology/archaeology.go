// Package archaeology is the coverage-archaeologist: it ranks untested functions by impact and exposure.
package archaeology

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/coverage"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	siteFile     = "coverage-gaps.json"
	top          = 10
	ancientYears = 2
	// An untested function of this complexity fails the run, as does a sensitive one with any branch.
	riskyComplexity = 3
)

type input struct {
	Target   string `json:"target,omitempty" jsonschema_description:"A file or folder (default: the project)"`
	Coverage string `json:"coverage,omitempty" jsonschema_description:"An lcov, Cobertura or Go cover report, instead of running the tests"`
}

type site struct {
	Lines     coverage.Count `json:"lines"`
	Functions int            `json:"functions"`
	// Unmeasured counts source files in a language that no report has.
	Unmeasured int   `json:"unmeasured_files"`
	Gaps       []gap `json:"gaps"`
}

// gap is a function with lines that no test runs.
type gap struct {
	Path     string `json:"path"`
	Function string `json:"function"`
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
	coverage.Count
	FirstMissed int       `json:"first_missed,omitempty"`
	Complexity  int       `json:"complexity"`
	Exported    bool      `json:"exported,omitempty"`
	Route       bool      `json:"route,omitempty"`
	Dependants  int       `json:"dependants"`
	Touched     time.Time `json:"touched,omitzero"`
}

var sensitiveName = lazyre.New(`(?i)auth([^o]|ori[sz]|$)|login|passw|permission|pay(ment|out)|charge|refund|billing|invoice|crypt|migrat`)

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name: "coverage-archaeologist",
		Brief: "Measures coverage, and ranks untested functions by impact and exposure. " +
			"Fails on a branching function that no test enters.",
		Programs: []specialist.Program{goTool}, ReportFile: "coverage-archaeology.md", Top: top, Collect: collect, Judge: judge,
	})
}

func (g gap) sensitive() bool { return sensitiveName().MatchString(g.Path + " " + g.Function) }

func (g gap) ancient(now time.Time) bool {
	return !g.Touched.IsZero() && g.Touched.Before(now.AddDate(-ancientYears, 0, 0))
}

// weight is impact, the branches that are likely untested, times exposure.
func (g gap) weight(now time.Time) float64 {
	weight := float64(g.Complexity) * (1 - g.Percent()/100) * (1 + math.Log2(float64(1+g.Dependants))/2)
	for _, factor := range []struct {
		applies bool
		by      float64
	}{{g.sensitive(), 2}, {g.Route, 2}, {g.Exported, 1.5}, {g.ancient(now), 1.5}} {
		if factor.applies {
			weight *= factor.by
		}
	}
	return weight
}

func rank(gaps []gap, now time.Time) {
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.weight(now), a.weight(now)) })
}

func judge(sealed *specialist.Sealed, _ input) (specialist.Assessment, error) {
	var s site
	if err := sealed.JSON(siteFile, &s); err != nil {
		return specialist.Assessment{}, err
	}
	rank(s.Gaps, sealed.Now())
	a := specialist.Assessment{Checked: s.Functions}
	for _, g := range s.Gaps {
		a.Findings = append(a.Findings, g.finding(sealed.Now()))
	}
	if s.Unmeasured > 0 {
		a.Findings = append(a.Findings, specialist.Finding{
			Severity: specialist.Medium, Rule: "unmeasured", Message: "no report has the language of " + textfile.Count(s.Unmeasured, "source file"), Fix: "Narrow target, or give their report as coverage.",
		})
	}
	a.Verdict = specialist.BySeverity(a.Findings)
	a.Reason = fmt.Sprintf("%.1f%% of %d lines are covered; %d of %s have gaps (%s)", s.Lines.Percent(), s.Lines.Total, len(s.Gaps),
		textfile.Count(s.Functions, "function"), specialist.Tally(a.Findings))
	a.Extra = struct {
		Lines coverage.Count `json:"lines"`
	}{s.Lines}
	return a, nil
}

func (g gap) finding(now time.Time) specialist.Finding {
	f := specialist.Finding{Severity: specialist.Low, Rule: "partly-tested", Path: g.Path, Line: g.Line}
	f.Message = fmt.Sprintf("%s: %d of %d lines run, complexity %d, used by %s", g.Function, g.Covered, g.Total, g.Complexity, textfile.Count(g.Dependants, "file"))
	f.Fix = fmt.Sprintf("Add a case that reaches line %d.", g.FirstMissed)
	if g.Covered == 0 {
		f.Rule, f.Fix = "untested", fmt.Sprintf("Call it in a test, with %s.", textfile.Count(g.Complexity, "case"))
	}
	switch exposed := g.sensitive() || g.Route; {
	case g.Covered == 0 && (g.Complexity >= riskyComplexity || exposed && g.Complexity > 1):
		f.Severity = specialist.High
	case g.Covered == 0 && (g.Complexity > 1 || g.Exported || exposed), g.Percent() < 50 && g.Complexity >= riskyComplexity:
		f.Severity = specialist.Medium
	}
	if g.Route {
		f.Message += "; serves a route"
	}
	if g.sensitive() {
		f.Message += "; its name suggests money, access or data"
	}
	if g.ancient(now) {
		f.Message += "; untouched since " + g.Touched.Format(time.DateOnly)
	}
	effort := "S"
	if missed := g.Total - g.Covered; missed > 40 {
		effort = "L"
	} else if missed > 10 {
		effort = "M"
	}
	f.Fix += " Effort: " + effort + "."
	return f
}

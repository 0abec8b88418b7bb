package monitor

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/analyzer"
	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	signalLint       = "lint"
	signalCoverage   = "coverage"
	signalComplexity = "complexity"
	signalTests      = "tests"
)

// The statuses of a signal.
const (
	steady     = "steady"
	better     = "better"
	worse      = "worse"
	unmeasured = "unmeasured"
)

// coverageSlack is the fall, in points, that removing a little tested code can cause.
const coverageSlack = 0.5

// Signal is one measure on both sides. A value that was not measured is null.
type Signal struct {
	Name   string   `json:"name"`
	Status string   `json:"status"`
	Base   *float64 `json:"base"`
	Now    *float64 `json:"now"`
	Unit   string   `json:"unit"`
	Why    string   `json:"why,omitempty"`

	findings []Finding
}

// Finding is one thing that got worse.
type Finding struct {
	Signal  string `json:"signal"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Problem string `json:"problem"`
}

// settle gives the status. What is known to be worse outranks what is unknown.
func (s Signal) settle(base, now float64, improved bool, unknown []string) Signal {
	if s.Why = textfile.Clip(strings.Join(slices.Compact(unknown), "; "), 700); s.Why == "" {
		s.Base, s.Now = &base, &now
	}
	switch {
	case len(s.findings) > 0:
		s.Status = worse
	case s.Why != "":
		s.Status = unmeasured
	case improved:
		s.Status = better
	default:
		s.Status = steady
	}
	return s
}

func lacking(what string, found int, packages []string) []string {
	if found > 0 && len(packages) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("no %s is known for %s: name one in the build guide", what, cmp.Or(strings.Join(packages, ", "), "this project"))}
}

func lintSignal(base, now *side, c *checks) Signal {
	s, unknown := Signal{Name: signalLint, Unit: "problems"}, lacking("linter", len(c.lint), c.unlinted)
	before, after := 0, 0
	for n, is := range now.lint {
		was := base.lint[n]
		opaque := func(l linted) bool { return !l.ran || !l.passed && len(l.problems) == 0 }
		switch {
		case is.ran && opaque(is) && was.passed:
			s.findings = append(s.findings, Finding{Signal: signalLint, Problem: is.label + " passed on the base, and now " + is.ending})
			after++
		case opaque(is):
			unknown = append(unknown, is.label+" "+is.ending)
		case opaque(was) && len(is.problems) > 0:
			unknown = append(unknown, "on the base, "+was.label+" "+was.ending)
		default:
			before, after = before+len(was.problems), after+len(is.problems)
			s.findings = append(s.findings, newProblems(was.problems, is.problems)...)
		}
	}
	return s.settle(float64(before), float64(after), after < before, unknown)
}

// newProblems compares without line numbers, which any edit moves.
func newProblems(before, after []Finding) (added []Finding) {
	known := map[[2]string]int{}
	for _, f := range before {
		known[[2]string{f.File, f.Problem}]++
	}
	for _, f := range after {
		key := [2]string{f.File, f.Problem}
		if known[key]--; known[key] < 0 {
			added = append(added, f)
		}
	}
	return added
}

func coverageSignal(base, now *side, c *checks) Signal {
	s := Signal{Name: signalCoverage, Unit: "percent of lines"}
	unknown := append(lacking("test command", len(c.test), c.untested), now.uncovered...)
	if len(unknown) == 0 && len(base.uncovered) > 0 {
		unknown = []string{"on the base, " + strings.Join(base.uncovered, "; ")}
	}
	if len(unknown) == 0 && min(base.coverage.Count().Total, now.coverage.Count().Total) == 0 {
		unknown = []string{"a report names none of the project's source"}
	}
	percent := func(s *side) float64 { return math.Round(10*s.coverage.Count().Percent()) / 10 }
	before, after := percent(base), percent(now)
	if len(unknown) == 0 && after < before-coverageSlack {
		lost := func(name string) int {
			was, is := base.coverage.Files[name].Count(), now.coverage.Files[name].Count()
			return is.Total - is.Covered - (was.Total - was.Covered)
		}
		names := slices.Sorted(maps.Keys(now.coverage.Files))
		slices.SortStableFunc(names, func(a, b string) int { return lost(b) - lost(a) })
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return lost(name) <= 0 }) {
			s.findings = append(s.findings, Finding{Signal: signalCoverage, File: name, Problem: textfile.Count(lost(name), "more line") + " that no test runs"})
		}
	}
	return s.settle(before, after, after > before, unknown)
}

func unread(sides ...*side) (unknown []string) {
	for _, s := range sides {
		for _, file := range s.project.Unread {
			unknown = append(unknown, file.Path+" could not be read: "+file.Reason)
		}
	}
	if len(unknown) == 0 && len(sides[len(sides)-1].project.Files) == 0 {
		return []string{"there is no source in a language that is read"}
	}
	return unknown
}

type measuredFunction struct {
	file string
	*codefacts.Function
}

func overLimit(p *codefacts.Project) (found []measuredFunction) {
	for _, f := range p.Sources(".") {
		for n := range f.Functions {
			if fn := &f.Functions[n]; fn.Complexity > analyzer.MaxComplexity && !f.InTest(fn.Span.Start) {
				found = append(found, measuredFunction{f.Path, fn})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b measuredFunction) int { return b.Complexity - a.Complexity })
	return found
}

// complexitySignal goes by a function's name, so that moving one changes nothing.
func complexitySignal(base, now *side) Signal {
	s := Signal{Name: signalComplexity, Unit: fmt.Sprintf("functions over %d", analyzer.MaxComplexity)}
	before, after := overLimit(base.project), overLimit(now.project)
	known := map[string][]int{}
	for _, fn := range before {
		known[fn.FullName()] = append(known[fn.FullName()], fn.Complexity)
	}
	for _, fn := range after {
		was := known[fn.FullName()]
		if len(was) > 0 && was[0] >= fn.Complexity {
			known[fn.FullName()] = was[1:]
			continue
		}
		s.findings = append(s.findings, Finding{signalComplexity, fn.file, fn.Line, fmt.Sprintf("the complexity of %s has grown to %d", fn.FullName(), fn.Complexity)})
	}
	return s.settle(float64(len(before)), float64(len(after)), len(after) < len(before), unread(base, now))
}

// liveTests lists the tests that are not always skipped.
func liveTests(p *codefacts.Project) (tests []Finding) {
	for _, f := range p.Files {
		for _, test := range f.Tests() {
			if !slices.ContainsFunc(test.Skips, func(s codefacts.Skip) bool { return s.Condition.Start == s.Condition.End }) {
				tests = append(tests, Finding{Signal: signalTests, File: f.Path, Problem: test.Name + " is gone or skipped"})
			}
		}
	}
	return tests
}

func testSignal(base, now *side) Signal {
	s, unknown := Signal{Name: signalTests, Unit: "tests"}, unread(base, now)
	before, after := liveTests(base.project), liveTests(now.project)
	if len(now.failing) > len(base.failing) {
		for _, why := range now.failing {
			s.findings = append(s.findings, Finding{Signal: signalTests, Problem: why})
		}
	}
	if len(after) < len(before) && len(unknown) == 0 {
		s.findings = append(s.findings, newProblems(after, before)...)
	}
	if len(before)+len(after) == 0 {
		unknown = append(unknown, "no test was found")
	}
	return s.settle(float64(len(before)), float64(len(after)), len(after) > len(before), unknown)
}

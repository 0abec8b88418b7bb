// Package analyzer is the code-analyzer: complexity, length, nesting and duplication, function by function.
package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/survey"
)

// Name is the agent's.
const Name = "code-analyzer"

// The verdicts.
const (
	Ship     = "ship it"
	Fix      = "fix before ship"
	Refactor = "needs refactor"
)

// The most that a function may have without a finding. Twice as much needs a refactor.
const (
	MaxComplexity = 15
	maxLength     = 80
	maxNesting    = 4
	// heavyCopy is the number of copied lines that weighs as much as twice another limit.
	heavyCopy = 60
)

const concerns = 3

// Function is what one function measures.
type Function struct {
	Name       string `json:"function"`
	File       string `json:"file"`
	Line       int    `json:"line"`
	Complexity int    `json:"complexity"`
	Length     int    `json:"length"`
	Nesting    int    `json:"nesting"`
	Duplicated int    `json:"duplicated_lines,omitempty"`

	endLine int
	copyOf  string
}

// Finding is a function that is over a limit.
type Finding struct {
	Severity string `json:"severity"`
	Function
	Problem string `json:"problem"`

	// excess is the worst measure as a multiple of its limit.
	excess float64
}

// Report is the agent's result.
type Report struct {
	Verdict string `json:"verdict"`
	survey.Scope
	FunctionCount int       `json:"function_count"`
	FindingCount  int       `json:"finding_count"`
	TopConcerns   []string  `json:"top_concerns"`
	Findings      []Finding `json:"findings"`
	// Functions are the most complex of those with no finding.
	Functions []Function     `json:"functions"`
	Advice    *survey.Advice `json:"advice,omitempty"`
	agent.Outcome
}

// Analyze measures a target.
func Analyze(ctx context.Context, g agent.Grants, in survey.Request) (*Report, error) {
	// A change is compared with all the code that it could have been copied from.
	s, err := survey.Take(ctx, g.Project, in, survey.Needs{WholeProject: in.Base != ""})
	if err != nil {
		return nil, err
	}
	r := &Report{Scope: s.Scope, TopConcerns: []string{}}
	for _, fn := range measure(s) {
		if finding, found := judge(fn); found {
			r.Findings = append(r.Findings, finding)
		} else {
			r.Functions = append(r.Functions, fn)
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.excess, a.excess) })
	slices.SortStableFunc(r.Functions, func(a, b Function) int { return b.Complexity - a.Complexity })
	r.FindingCount, r.FunctionCount = len(r.Findings), len(r.Findings)+len(r.Functions)
	r.Findings, r.Functions = survey.First(r.Findings, s.Limit), survey.First(r.Functions, max(0, s.Limit-len(r.Findings)))
	var needed []survey.Lines
	for _, f := range survey.First(r.Findings, concerns) {
		r.TopConcerns = append(r.TopConcerns, fmt.Sprintf("%s (%s): %s", f.Name, survey.At(f.File, f.Line), f.Problem))
		needed = append(needed, survey.Lines{Path: f.File, First: f.Line, Last: f.endLine})
	}
	var settled string
	switch {
	case r.FindingCount == 0:
		r.Verdict, settled = s.Clean(Ship, "No function is over a limit. This says nothing of whether the code works: `acceptance` checks that.")
	case r.Findings[0].Severity == survey.Block:
		r.Verdict = Refactor
	default:
		r.Verdict = Fix
	}
	r.Outcome, err = agent.Run(ctx, g, in.Request, agent.Work[survey.Advice]{
		Name: Name, Target: s.Target, Measured: r, Settled: settled,
		Brief: "Read the functions in top_concerns, and say for each how to make it simpler. Add what numbers cannot show. " + survey.AdviceShape,
		Check: func(_ context.Context, advice *survey.Advice, reasons *agent.Reasons) error {
			advice.Check(g.Project, needed, reasons)
			return nil
		},
		Accept: r.accept,
	})
	return r, err
}

func (r *Report) accept(_ context.Context, advice *survey.Advice) error {
	if r.Advice = advice; advice.Has(survey.Block) {
		r.Verdict = Refactor
	} else if advice.Has(survey.Warn) && r.Verdict != Refactor {
		r.Verdict = Fix
	}
	return nil
}

func measure(s *survey.Survey) (functions []Function) {
	// Of two copies the later one is reported, so the target's files come last.
	chosen := map[*codefacts.File]bool{}
	for _, f := range s.Sources {
		chosen[f] = true
	}
	others := slices.DeleteFunc(s.Project.Sources("."), func(f *codefacts.File) bool { return chosen[f] })
	copies := map[string][]codefacts.Duplicate{}
	for _, d := range codefacts.Duplicates(append(others, s.Sources...)) {
		copies[d.Copy.Path] = append(copies[d.Copy.Path], d)
	}
	for _, f := range s.Sources {
		for _, fn := range f.Functions {
			if f.InTest(fn.Span.Start) {
				continue
			}
			m := Function{Name: fn.FullName(), File: f.Path, Line: fn.Line, endLine: fn.EndLine, Complexity: fn.Complexity, Length: fn.Length, Nesting: fn.Nesting}
			for _, d := range copies[f.Path] {
				if d.Copy.Function == m.Name && fn.Line <= d.Copy.Line && d.Copy.Line <= fn.EndLine {
					m.Duplicated += d.Lines
					m.copyOf = cmp.Or(m.copyOf, d.Original.Function+" at "+survey.At(d.Original.Path, d.Original.Line))
				}
			}
			if outer := f.FunctionAt(fn.Span.Start - 1); fn.Name == codefacts.Anonymous && fn.Nested() && outer != nil {
				m.Name += " in " + outer.FullName()
			}
			functions = append(functions, m)
		}
	}
	return functions
}

func judge(fn Function) (Finding, bool) {
	f := Finding{Function: fn, Severity: survey.Warn}
	var problems []string
	over := func(what string, value, limit int) {
		if value > limit {
			problems = append(problems, fmt.Sprintf("%s %d is over %d", what, value, limit))
			f.excess = max(f.excess, float64(value)/float64(limit))
		}
	}
	over("complexity", fn.Complexity, MaxComplexity)
	over("length", fn.Length, maxLength)
	over("nesting", fn.Nesting, maxNesting)
	if fn.Duplicated > 0 {
		problems = append(problems, fmt.Sprintf("%d lines duplicate %s", fn.Duplicated, fn.copyOf))
		f.excess = max(f.excess, 1+float64(fn.Duplicated)/heavyCopy)
	}
	if f.excess > 2 {
		f.Severity = survey.Block
	}
	f.Problem = strings.Join(problems, "; ")
	return f, len(problems) > 0
}

// Package testability is the testability-reviewer: it finds direct uses of what a test cannot control.
package testability

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Name is the agent's.
const Name = "testability-reviewer"

// The verdicts.
const (
	AsDesigned  = "testable as-designed"
	WithChanges = "testable with changes"
	NotTestable = "not-testable"
)

const (
	// tangledKinds is how many kinds of dependency make one function impossible to test alone.
	tangledKinds = 3
	adapterLines = 4
)

// Finding is one function's direct use of one kind of dependency.
type Finding struct {
	Severity string               `json:"severity"`
	Kind     codefacts.Dependency `json:"kind"`
	File     string               `json:"file"`
	Line     int                  `json:"line"`
	AlsoAt   []int                `json:"also_at,omitempty"`
	Function string               `json:"function,omitempty"`
	What     string               `json:"what"`
	Fix      string               `json:"fix"`

	around     survey.Lines
	complexity int
}

// Report is the agent's result.
type Report struct {
	Verdict string `json:"verdict"`
	survey.Scope
	FindingCount int                          `json:"finding_count"`
	ByKind       map[codefacts.Dependency]int `json:"by_kind"`
	// WiringUses counts the uses in main functions and one-line adapters, which is where they belong.
	WiringUses int            `json:"wiring_uses,omitempty"`
	Findings   []Finding      `json:"findings"`
	Advice     *survey.Advice `json:"advice,omitempty"`
	agent.Outcome
}

// Review measures source. A design document has nothing to measure, so its verdict waits for a submission.
func Review(ctx context.Context, g agent.Grants, in survey.Request) (*Report, error) {
	s, err := survey.Take(ctx, g.Project, in, survey.Needs{Documents: true})
	if err != nil {
		return nil, err
	}
	r := &Report{Scope: s.Scope, ByKind: map[codefacts.Dependency]int{}}
	for _, f := range s.Sources {
		r.add(f)
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(survey.Rank(a.Severity)-survey.Rank(b.Severity), b.complexity-a.complexity)
	})
	r.FindingCount, r.Findings = len(r.Findings), survey.First(r.Findings, s.Limit)
	var needed []survey.Lines
	for n, f := range r.Findings {
		if n == 0 || f.Severity == survey.Block {
			needed = append(needed, f.around)
		}
	}
	var settled string
	switch {
	case r.FindingCount == 0:
		r.Verdict, settled = s.Clean(AsDesigned, "No direct use was found. Call test-strategist to see what has no test.")
	case r.Findings[0].Severity == survey.Block:
		r.Verdict = NotTestable
	default:
		r.Verdict = WithChanges
	}
	r.Outcome, err = agent.Run(ctx, g, in.Request, agent.Work[survey.Advice]{
		Name: Name, Target: s.Target, Measured: r, Settled: settled,
		Brief: "Read the target. For the first finding and each that blocks, name the seam by which a test could take control. " +
			"Add what was not measured, such as results that cannot be observed. " + survey.AdviceShape,
		Check: func(_ context.Context, advice *survey.Advice, reasons *agent.Reasons) error {
			advice.Check(g.Project, needed, reasons)
			return nil
		},
		Accept: func(_ context.Context, advice *survey.Advice) error {
			r.accept(advice, in.Submission == "")
			return nil
		},
	})
	return r, err
}

// accept lets advice worsen the verdict. A design, which nothing measures, is called testable only on a delegate's word.
func (r *Report) accept(advice *survey.Advice, delegated bool) {
	if r.Advice = advice; advice.Has(survey.Block) {
		r.Verdict = NotTestable
	} else if advice.Has(survey.Warn) && r.Verdict != NotTestable {
		r.Verdict = WithChanges
	} else if delegated && r.TargetKind == survey.Document {
		r.Verdict = AsDesigned
	}
}

func (r *Report) add(f *codefacts.File) {
	isProgram := slices.ContainsFunc(f.EntryPoints(), func(e codefacts.EntryPoint) bool { return e.Name == "main" })
	byFunction := map[survey.Lines][]Finding{}
	var order []survey.Lines
	for _, use := range f.Uses() {
		fn := f.FunctionAt(use.At)
		if f.InTest(use.At) {
			continue
		}
		if isWiring(f, use, fn, isProgram) {
			r.WiringUses++
			continue
		}
		finding := Finding{
			Severity: survey.Warn, Kind: use.Kind, File: f.Path, Line: use.Line, Function: use.Function, What: textfile.Clip(use.What, 80), Fix: fixOf(use.Kind),
			around: survey.Lines{Path: f.Path, First: use.Line, Last: use.Line},
		}
		if fn != nil {
			finding.around, finding.complexity = survey.Lines{Path: f.Path, First: fn.Line, Last: fn.EndLine}, fn.Complexity
		}
		own := byFunction[finding.around]
		if own == nil {
			order = append(order, finding.around)
		}
		if n := slices.IndexFunc(own, func(other Finding) bool { return other.Kind == use.Kind }); n < 0 {
			byFunction[finding.around] = append(own, finding)
		} else if own[n].Line != use.Line && !slices.Contains(own[n].AlsoAt, use.Line) {
			own[n].AlsoAt = append(own[n].AlsoAt, use.Line)
		}
	}
	for _, around := range order {
		for _, finding := range byFunction[around] {
			if len(byFunction[around]) >= tangledKinds {
				finding.Severity = survey.Block
			}
			r.ByKind[finding.Kind]++
			r.Findings = append(r.Findings, finding)
		}
	}
}

// isWiring reports whether a use stands where a program is put together, or in an adapter such as a clock's Now.
func isWiring(f *codefacts.File, use codefacts.Use, fn *codefacts.Function, isProgram bool) bool {
	if fn == nil {
		return isProgram && use.Kind == codefacts.Environment || strings.Contains(path.Base(f.Path), ".config.")
	}
	return fn.Name == "main" || use.Function == "main" ||
		fn.Owner != "" && fn.Length <= adapterLines && strings.HasSuffix(strings.ToLower(use.What), strings.ToLower(fn.Name))
}

func fixOf(kind codefacts.Dependency) string {
	switch kind {
	case codefacts.Clock:
		return "take the time, or a clock, as a parameter"
	case codefacts.Randomness:
		return "take a seeded generator, or the value, as a parameter"
	case codefacts.Network:
		return "take the client as a parameter"
	case codefacts.Environment:
		return "read it once at start-up, and pass the value in"
	}
	return "keep it in a value that the caller owns"
}

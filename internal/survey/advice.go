package survey

import (
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/grant"
)

// The severities of a finding, worst first.
const (
	Block = "block"
	Warn  = "warn"
	Nit   = "nit"
)

// Rank orders severities, the worst first.
func Rank(severity string) int { return slices.Index([]string{Block, Warn, Nit}, severity) }

// AdviceShape shows an Advice in a brief.
const AdviceShape = `Submit {"summary":"...","findings":[{"place":"PATH:LINE","severity":"block|warn|nit","problem":"...","fix":"..."}]}.`

// Advice is the submission of an agent that reviews code. It can make a verdict worse, and never better.
type Advice struct {
	Summary  string `json:"summary"`
	Findings []Note `json:"findings"`
}

// Note is one finding of an Advice.
type Note struct {
	Place    string `json:"place"`
	Severity string `json:"severity"`
	Problem  string `json:"problem"`
	Fix      string `json:"fix"`
}

// Lines is a part of a file. Without lines, it is the whole.
type Lines struct {
	Path        string
	First, Last int
}

// Holds reports whether a citation points into the lines.
func (l Lines) Holds(place agent.Place) bool {
	return place.Path == l.Path && (l.Last == 0 || l.First <= place.Line && place.Line <= l.Last)
}

// Check refuses advice that cites what does not exist, says nothing, or passes over a place that needs an answer.
func (a *Advice) Check(p grant.ReadProject, needed []Lines, reasons *agent.Reasons) {
	reasons.Prose("summary", a.Summary)
	var cited []agent.Place
	for n := range a.Findings {
		note, field := &a.Findings[n], fmt.Sprintf("findings[%d].", n)
		note.Severity = reasons.OneOf(field+"severity", note.Severity, Block, Warn, Nit)
		reasons.Prose(field+"problem", note.Problem)
		reasons.Prose(field+"fix", note.Fix)
		if place, ok := reasons.Place(p, field+"place", note.Place); ok {
			cited = append(cited, place)
		}
	}
	for _, lines := range slices.Compact(slices.Clone(needed)) {
		if !slices.ContainsFunc(cited, lines.Holds) {
			reasons.Add("no finding answers what was measured at %s", At(lines.Path, max(1, lines.First)))
		}
	}
}

// Has reports whether a finding has this severity.
func (a *Advice) Has(severity string) bool {
	return slices.ContainsFunc(a.Findings, func(note Note) bool { return note.Severity == severity })
}

// Package requirements is the requirements-quality-analyst: it holds acceptance criteria to SMART+T.
package requirements

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Name is the agent's.
const Name = "requirements-quality-analyst"

// The verdicts.
const (
	Ready          = "ready-for-design"
	NeedsIteration = "needs-iteration"
	Unready        = "unready"
)

// MaxBytes is the size of the largest document that is read.
const MaxBytes = 1 << 20

const (
	defaultLimit = 20
	maxShownText = 200
)

const brief = "Rewrite each listed criterion that has problems, keeping its intent: name who does what, the result that can be observed, and any limit as a number. " +
	`Each rewrite is held to the same rules. Submit {"rewrites":[{"id":"AC-1","text":"..."}]}.`

// Request names the criteria.
type Request struct {
	Target   string `json:"target,omitempty" jsonschema_description:"Markdown or Gherkin file"`
	Criteria string `json:"criteria,omitempty" jsonschema_description:"Or the text itself"`
	Limit    int    `json:"limit,omitempty"`
	agent.Request
}

// Row is a criterion with the qualities that it lacks.
type Row struct {
	Criterion
	OK       bool      `json:"ok"`
	Problems []Problem `json:"problems,omitempty"`
}

// Submission is the rewrites.
type Submission struct {
	Rewrites []Rewrite `json:"rewrites"`
}

// Rewrite is a better text for a criterion. Several with one id split it.
type Rewrite struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Report is the agent's result. Its verdict is on the document as it stands, whatever rewrites are recorded.
type Report struct {
	Verdict string `json:"verdict"`
	Target  string `json:"target"`
	Count   int    `json:"count"`
	Failing int    `json:"failing"`
	// Criteria come worst first.
	Criteria []Row     `json:"criteria"`
	Rewrites []Rewrite `json:"rewrites,omitempty"`
	agent.Outcome

	all []Criterion
}

// Analyze examines each criterion of a document.
func Analyze(ctx context.Context, g agent.Grants, in Request) (*Report, error) {
	limit, err := survey.Limit(cmp.Or(in.Limit, defaultLimit))
	if err != nil {
		return nil, err
	}
	r := &Report{}
	if r.Target, r.all, err = read(ctx, g, in); err != nil {
		return nil, err
	}
	untestable, between := 0, compare(r.all)
	for n, c := range r.all {
		row := Row{Criterion: c, Problems: append(examine(c), between[n]...)}
		if row.OK, row.Text = len(row.Problems) == 0, textfile.Clip(c.Text, maxShownText); !row.OK {
			r.Failing++
		}
		if slices.ContainsFunc(row.Problems, func(p Problem) bool { return p.Quality == Testable }) {
			untestable++
		}
		r.Criteria = append(r.Criteria, row)
	}
	slices.SortStableFunc(r.Criteria, func(a, b Row) int { return len(b.Problems) - len(a.Problems) })
	r.Count, r.Criteria = len(r.all), survey.First(r.Criteria, limit)
	var settled string
	switch {
	case r.Count == 0:
		r.Verdict, settled = Unready, "No criterion was found. Write them as a list, a table or Gherkin scenarios."
	case r.Failing == 0:
		r.Verdict, settled = Ready, "No rule found a fault. Call test-strategist on this document to plan its tests."
	case 2*untestable > r.Count:
		r.Verdict = Unready
	default:
		r.Verdict = NeedsIteration
	}
	r.Outcome, err = agent.Run(ctx, g, in.Request, agent.Work[Submission]{
		Name: Name, Target: r.Target, Brief: brief, Measured: r, Settled: settled, Check: r.check,
		Accept: func(_ context.Context, s *Submission) error {
			r.Rewrites = s.Rewrites
			return nil
		},
		Next: "The rewrites are recorded, and the document is unchanged. Once its owner agrees, put them in and call again.",
	})
	if r.Count == 0 {
		r.Exit = verdict.Inconclusive.Exit()
	}
	return r, err
}

func read(ctx context.Context, g agent.Grants, in Request) (target string, criteria []Criterion, err error) {
	switch {
	case (in.Target == "") == (strings.TrimSpace(in.Criteria) == ""):
		return "", nil, fault.Usage("%s needs either target or criteria", Name).WithFix("name a Markdown or Gherkin file or a folder, or give the text")
	case len(in.Criteria) > MaxBytes:
		return "", nil, fault.New(fault.CodeTooLarge, "the criteria are over the limit of %s", textfile.Size(MaxBytes)).WithFix("split them")
	case in.Target == "":
		return "criteria", fromText(string(textfile.Decode([]byte(in.Criteria)))), nil
	}
	if target, err = agent.Target(g.Project, in.Target); err != nil {
		return "", nil, err
	}
	if diskfile.IsDir(filepath.Join(g.Project.Root(), target)) {
		criteria, err = readFolder(ctx, g, target)
	} else {
		criteria, err = Read(g, target)
	}
	return target, criteria, err
}

// Read gives the criteria of a project's file.
func Read(g agent.Grants, name string) ([]Criterion, error) {
	text, err := g.Project.ReadText(name, MaxBytes)
	return Extract(string(text), strings.HasSuffix(strings.ToLower(name), ".feature")), err
}

// fromText also takes plain sentences, one on a line.
func fromText(text string) []Criterion {
	if criteria := Extract(text, false); len(criteria) > 0 {
		return criteria
	}
	return slices.DeleteFunc(Extract("- "+strings.ReplaceAll(text, "\n", "\n- "), false), func(c Criterion) bool { return c.Text == "" })
}

func (r *Report) check(_ context.Context, s *Submission, reasons *agent.Reasons) error {
	if len(s.Rewrites) == 0 {
		reasons.Add("rewrites is empty")
	}
	rewritten := map[string]bool{}
	var texts []Criterion
	for n, rewrite := range s.Rewrites {
		if !slices.ContainsFunc(r.all, func(c Criterion) bool { return strings.EqualFold(c.ID, rewrite.ID) }) {
			reasons.Add("rewrites[%d] names %.40q, which is no criterion of %s", n, rewrite.ID, r.Target)
			continue
		}
		rewritten[strings.ToLower(rewrite.ID)] = true
		if reasons.Prose(fmt.Sprintf("rewrites[%d].text", n), rewrite.Text) {
			texts = append(texts, Criterion{ID: fmt.Sprintf("rewrites[%d] (%s)", n, rewrite.ID), Text: textfile.OneLine(rewrite.Text)})
		}
	}
	between := compare(texts)
	for n, c := range texts {
		for _, problem := range append(examine(c), between[n]...) {
			reasons.Add("%s is still not %s: %s", c.ID, problem.Quality, problem.Why)
		}
	}
	for _, row := range r.Criteria {
		if !row.OK && !rewritten[strings.ToLower(row.ID)] {
			reasons.Add("%s has problems and no rewrite", row.ID)
		}
	}
	return nil
}

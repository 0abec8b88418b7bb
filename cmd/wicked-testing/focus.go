package main

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/analyzer"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/testability"
)

// reviewCode is `review` of a path. A spec means the semantic focus, and no spec means quality.
func (a *app) reviewCode(focus, spec, target string) error {
	focus = strings.ToLower(focus)
	in := survey.Request{Target: a.path(target)}
	switch {
	case spec != "" && (focus == "" || focus == "semantic"):
		return a.reviewAgainstSpec(spec, target)
	case spec == "" && (focus == "" || focus == "quality"):
		return a.reviewQuality(in)
	case spec == "" && focus == "testability":
		return a.reviewTestability(in)
	}
	return fault.Usage("the focus %.40q does not fit", focus).WithFix("use semantic with --spec, or quality or testability without")
}

func (a *app) reviewQuality(in survey.Request) error {
	a.ctx = agent.FromTerminal(a.ctx)
	r, err := call[*analyzer.Report](a, analyzer.Name, in)
	if err != nil {
		return err
	}
	a.exit = r.Exit
	return a.show(r, func(p *printer) {
		p.line("%s: %s", r.Target, r.Verdict)
		for _, f := range r.Findings {
			p.line("  %s: %s", survey.At(f.File, f.Line), f.Message)
		}
		p.advice(r.Scope, r.Advice, r.Outcome)
	})
}

func (a *app) reviewTestability(in survey.Request) error {
	a.ctx = agent.FromTerminal(a.ctx)
	r, err := call[*testability.Report](a, testability.Name, in)
	if err != nil {
		return err
	}
	a.exit = r.Exit
	return a.show(r, func(p *printer) {
		p.line("%s: %s", r.Target, r.Verdict)
		for _, f := range r.Findings {
			p.line("  %s uses %s: %s", survey.At(f.File, f.Line), f.What, f.Fix)
		}
		p.advice(r.Scope, r.Advice, r.Outcome)
	})
}

func (p *printer) advice(scope survey.Scope, advice *survey.Advice, outcome agent.Outcome) {
	for _, file := range scope.Unread {
		p.line("Not read: %s: %s", file.Path, file.Reason)
	}
	if advice != nil {
		p.line("\n%s: %s", outcome.Author, advice.Summary)
		for _, note := range advice.Findings {
			p.line("  %s (%s): %s", note.Place, note.Severity, note.Problem)
			p.detail("fix", note.Fix)
		}
	}
	for _, reason := range outcome.Reasons {
		p.line("Refused: %s", reason)
	}
	if outcome.Brief == "" {
		p.next(outcome.Next)
	}
}

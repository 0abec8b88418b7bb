package main

import (
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/analyzer"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/testability"
)

// runIDOf lets the path of a run's evidence folder, or of a file in it, stand for the run.
func runIDOf(typed string) string {
	if _, rest, found := strings.Cut(filepath.ToSlash(typed), project.DataDirName+"/evidence/"); found {
		typed, _, _ = strings.Cut(rest, "/")
	}
	return typed
}

// isSource reports whether review's argument is a path of the project, and not a run.
func (a *app) isSource(args []string) bool {
	return len(args) == 1 && args[0] != "" && runIDOf(args[0]) == args[0] && diskfile.Exists(a.anywhere(args[0]))
}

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
			p.line("  %s: %s", survey.At(f.File, f.Line), f.Name+" "+f.Problem)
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

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// decider is one of the court's ways to answer a case.
type decider func(judge.Court, context.Context, judge.Case) (judge.Report, error)

// hear has a finding's open questions answered, unless the machine has already found that the run cannot pass.
func (r Registrar) hear(ctx context.Context, f *Finding, decide decider) error {
	if f.review.Verdict != verdict.Partial || len(f.review.Having(outcome.Open)) == 0 {
		return nil
	}
	c, view, err := f.buildCase()
	var report judge.Report
	if err == nil {
		report, err = decide(r.court(f), ctx, c)
	}
	if view != nil && view.Err() != nil {
		err = view.Err()
	}
	if broken, ok := errors.AsType[*evidence.Problem](err); ok {
		f.review.Problems = append(f.review.Problems, outcome.Problem{Code: broken.Code, Message: broken.Message, Fix: "run the scenario again"})
	} else if err != nil {
		return err
	}
	f.review.Judge = report.Judge
	for _, found := range report.Findings {
		applyFinding(f.openResult(found.ID), found)
	}
	f.review.Decide()
	return nil
}

func (r Registrar) court(f *Finding) judge.Court {
	return judge.Court{Model: f.reviewer.Model, Past: r.Past, Ledger: r.Ledger}
}

// openResult is nil unless the question with this id is open.
func (f *Finding) openResult(id string) *outcome.Result {
	if at := slices.IndexFunc(f.review.Results, func(r outcome.Result) bool { return r.ID == id && r.Status == outcome.Open }); at >= 0 {
		return &f.review.Results[at]
	}
	return nil
}

func applyFinding(result *outcome.Result, found judge.Finding) {
	if found.Status == outcome.Open {
		result.Cause, result.Hint = found.Code, found.Reason
		return
	}
	result.Status, result.Settle, result.By, result.Who, result.Reason = found.Status, "", found.By, found.Who, found.Reason
	result.Path, result.Quote, result.Search = found.Path, found.Quote, found.Search
	if found.Status == outcome.Failed {
		result.Expected, result.Actual, result.Cause = result.Question, found.Reason, outcome.ImplementationBug
		result.Hint = fmt.Sprintf("%s %s failed it", found.By, found.Who)
		if found.Recalled {
			result.Hint += " before, and the same question on the same evidence is answered once"
		}
	}
}

func (f *Finding) leaveOpen(cause error) {
	for i := range f.review.Results {
		if result := &f.review.Results[i]; result.Status == outcome.Open {
			result.Cause, result.Hint = fault.Code(cause), cause.Error()
		}
	}
}

// buildCase shows a judge what was captured and the commands behind it. The scenario's prose and the plan are left out:
// they are unscreened, and the plan has the caller's additions.
func (f *Finding) buildCase() (c judge.Case, view *evidence.View, err error) {
	trust, err := f.reviewer.Evidence.Trust()
	if err != nil {
		return c, nil, err
	}
	if view, err = evidence.Open(f.dir, trust); err != nil {
		return c, nil, err
	}
	p, record, err := review.Load(view)
	if err != nil {
		return c, view, err
	}
	c = judge.Case{RunID: f.runID, Tree: view.Run().TreeBefore, Subject: judge.RunSubject, View: view, Files: []string{}, Scripts: map[string]string{}}
	var steps strings.Builder
	addStep(&c, &steps, "Setup", p.Setup, record.Setup)
	for _, step := range p.Steps {
		if at := slices.IndexFunc(record.Steps, func(s capture.Step) bool { return s.Number == step.Number }); at >= 0 {
			ran := withoutCallersFiles(record.Steps[at], step.Assertions)
			addStep(&c, &steps, fmt.Sprint("Step ", step.Number), step.Blocks, ran)
			f.addQuestions(&c, step.Assertions, ran)
		}
	}
	addStep(&c, &steps, "Cleanup", p.Cleanup, record.Cleanup)
	f.addQuestions(&c, p.Questions, nil)
	c.Background = []judge.Note{{Name: judge.StepsNote, Text: steps.String()}}
	notes, sha256, err := evidence.ReadContext(f.dir)
	if err == nil && sha256 != f.review.ContextSHA256 {
		err = &evidence.Problem{Code: outcome.CodeContamination, Message: "context.md was changed after it was screened"}
	}
	if notes != "" {
		c.Subject += " The background file " + evidence.ContextFile + " has rules of the domain."
		c.Background = append(c.Background, judge.Note{Name: evidence.ContextFile, Text: notes})
	}
	return c, view, err
}

// withoutCallersFiles drops the files that only a caller's assertion had captured. They would speak to the judge,
// and make old evidence look new.
func withoutCallersFiles(ran capture.Step, assertions []plan.Assertion) *capture.Step {
	ran.Files = slices.DeleteFunc(slices.Clone(ran.Files), func(file capture.File) bool {
		return !slices.ContainsFunc(assertions, func(a plan.Assertion) bool { return a.File == file.Target && a.Origin != plan.FromCaller })
	})
	return &ran
}

func addStep(c *judge.Case, steps *strings.Builder, name string, blocks []plan.Block, ran *capture.Step) {
	if ran == nil {
		return
	}
	var code string
	for _, block := range blocks {
		code += block.Code + "\n"
	}
	fmt.Fprintf(steps, "%s, exit code %d:\n%s\n", name, ran.ExitCode, judge.WithoutComments(code))
	artifacts := []capture.Artifact{ran.Stdout, ran.Stderr}
	c.Scripts[ran.Stdout.Path], c.Scripts[ran.Stderr.Path] = code, code
	for _, file := range ran.Files {
		if file.Path != "" {
			fmt.Fprintf(steps, "Afterwards, %q was copied to %s\n\n", file.Target, file.Path)
			artifacts = append(artifacts, file.Artifact)
		}
	}
	for _, artifact := range artifacts {
		if artifact.Path != "" && !slices.Contains(c.Files, artifact.Path) {
			c.Files = append(c.Files, artifact.Path)
		}
		if artifact.Truncated {
			c.Cut = append(c.Cut, artifact.Path)
		}
	}
}

// addQuestions adds those of the assertions that are open. ran is nil for questions on the whole run.
func (f *Finding) addQuestions(c *judge.Case, assertions []plan.Assertion, ran *capture.Step) {
	for _, a := range assertions {
		if f.openResult(a.ID) != nil {
			c.Questions = append(c.Questions, judge.Question{ID: a.ID, Text: a.Operand, Files: targetFiles(a, ran)})
		}
	}
}

func targetFiles(a plan.Assertion, ran *capture.Step) []string {
	if ran == nil {
		return nil
	}
	files := []string{}
	if a.Target != plan.Stderr && a.Target != plan.File {
		files = append(files, ran.Stdout.Path)
	}
	if a.Target != plan.Stdout && a.Target != plan.File {
		files = append(files, ran.Stderr.Path)
	}
	for _, file := range ran.Files {
		if a.Target == plan.File && file.Target == a.File || a.Origin == plan.FromExpect {
			files = append(files, file.Path)
		}
	}
	return slices.DeleteFunc(files, func(name string) bool { return name == "" })
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// shownPerRun bounds the details of one run in a terminal; --json has them all.
const shownPerRun = 10

// junitFile is the value of --junit.
type junitFile string

func junitFlag(cmd *cobra.Command) *junitFile {
	return (*junitFile)(cmd.Flags().String("junit", "", "also write a JUnit XML report to `FILE`"))
}

// after writes the report. An error is written too, so that CI never reads an earlier run's report as this one's.
func (file junitFile) after(runs []*pipeline.Run, cause error) error {
	if file == "" {
		return cause
	}
	if cause != nil {
		runs = []*pipeline.Run{{Scenario: fault.Code(cause), Verdict: verdict.Inconclusive, Reason: cause.Error()}}
	}
	text, err := pipeline.JUnit(runs)
	if err == nil {
		err = diskfile.WriteUnsynced(string(file), text, 0o644)
	}
	if err != nil {
		return errors.Join(cause, fault.New("ERR_WRITE_FAILED", "cannot write the JUnit report: %w", err).WithFix("check the path after --junit"))
	}
	return cause
}

func (a *app) showReport(report *pipeline.Report, err error, junit *junitFile) error {
	if err != nil {
		return junit.after(nil, err)
	}
	if err := junit.after(report.Each(), nil); err != nil {
		return err
	}
	if report.Verdict != "" {
		a.exit = report.Verdict.Exit()
	}
	return a.show(report, func(p *printer) {
		for _, run := range report.Each() {
			p.run(run)
		}
		if len(report.Runs) > 1 && report.Verdict != "" {
			p.line("")
			p.verdict(report.Verdict, "%s", tally(report.Runs))
		}
		if report.Verdict != verdict.Pass {
			p.next(report.Next)
		}
	})
}

func tally(runs []*pipeline.Run) string {
	counts := map[verdict.Word]int{}
	for _, run := range runs {
		counts[run.Verdict]++
	}
	var parts []string
	for _, word := range []verdict.Word{verdict.Pass, verdict.Fail, verdict.Partial, verdict.Inconclusive} {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return textfile.Count(len(runs), "scenario") + ": " + strings.Join(parts, ", ")
}

func (p *printer) run(run *pipeline.Run) {
	switch {
	case run.Plan != "":
		p.line("%s", run.Plan)
		p.detail("plan id", run.PlanID)
		return
	case run.Verdict == "":
		p.line("sealed  %s", run.Scenario)
	default:
		p.verdict(run.Verdict, "%s (%s held, isolation %s)",
			cmp.Or(run.Scenario, run.RunID), textfile.Count(run.AssertionsPassed, "assertion"), run.Isolation.Level)
	}
	p.runDetails(run)
}

func (p *printer) runDetails(run *pipeline.Run) {
	for _, problem := range run.Problems {
		p.line("  %s: %s", problem.Code, problem.Message)
		p.detail("fix", problem.Fix)
	}
	for _, results := range [][]outcome.Result{run.Failures, run.Skipped, run.OpenQuestions} {
		for _, result := range results[:min(len(results), shownPerRun)] {
			p.result(run.ScenarioPath, result)
		}
		if len(results) > shownPerRun {
			p.line("  and %d more, which --json lists", len(results)-shownPerRun)
		}
	}
	for _, answer := range run.Answers[:min(len(run.Answers), shownPerRun)] {
		p.line("  %s:%d: %s %s passed %s: %s", run.ScenarioPath, answer.Line, answer.By, answer.Who, answer.ID, textfile.OneLine(answer.Question))
		p.detail("quote", answer.Quote)
		p.detail("no match", answer.Search)
	}
	p.judge(run.Judge)
	for _, note := range run.Notes {
		p.detail("note", note)
	}
	p.detail("history", run.History)
	p.detail("evidence", run.EvidencePath)
}

func (p *printer) judge(judge *outcome.Judge) {
	if judge != nil {
		p.detail("judge", fmt.Sprintf("%s %s, isolation %s, %d tokens", judge.Name, judge.Model, judge.Isolation, judge.InputTokens+judge.OutputTokens))
	}
}

func (p *printer) result(file string, r outcome.Result) {
	switch r.Status {
	case outcome.Skipped:
		p.line("  %s:%d: step %d was skipped: %s", file, r.Line, r.Step, r.Actual)
	case outcome.Open:
		p.line("  %s:%d: open question %s: %s", file, r.Line, r.ID, textfile.OneLine(r.Question))
		p.detail("why", r.Hint)
		p.detail("assert", r.Settle)
	default:
		p.line("  %s:%d: %s", file, r.Line, r.Assertion)
		p.detail("expected", r.Expected)
		p.detail("found", r.Actual)
		p.detail("quote", r.Quote)
		p.detail("cause", strings.Trim(r.Cause+": "+r.Hint, ": "))
	}
}

package designer

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/automate"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/strategist"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	positive     = "positive"
	negative     = "negative"
	edge         = "edge"
	maxScenarios = 50
)

const brief = prompts.ScenarioGuide + "\n\nRead the code behind each case, and write a scenario for it with a new name. " +
	`Submit {"scenarios":[{"case":"positive|negative|edge","text":"the whole file"}]}.`

// Author is the part of the profile that writes scenarios.
type Author struct {
	agent.Grants
	Read  grant.ReadLedger
	Files grant.WriteProject
}

// Authored is the cases that want a scenario, and the files that were written for them. None of those has run.
type Authored struct {
	Cases   []strategist.Pair `json:"cases"`
	Created []string          `json:"created"`
	Count   int               `json:"count"`
	agent.Outcome
}

// Submission is new scenarios.
type Submission struct {
	Scenarios []*Written `json:"scenarios"`
}

// Written is one new scenario.
type Written struct {
	Case string `json:"case"`
	Text string `json:"text"`
	plan *plan.Plan
}

func (a Author) write(ctx context.Context, in Request) (r *Authored, err error) {
	if in.Outline && (in.Delegate || in.Submission != "") {
		return nil, fault.Usage("outline goes with neither a submission nor delegate")
	}
	r = &Authored{Created: []string{}}
	if r.Cases, err = a.cases(ctx, in); err != nil {
		return nil, err
	}
	keep := func(tx *store.Tx, s *Submission) error { return s.keep(tx, in.StrategyID) }
	if in.Outline {
		return r, a.outline(r, keep)
	}
	work := agent.Work[Submission]{
		Name: Name, Target: in.Target, Brief: brief, Measured: r, Check: a.check, Keep: keep,
		Accept: func(_ context.Context, s *Submission) error { return a.create(r, s) },
		Next:   "Nothing has run yet. Read the files, then run each through test-designer or acceptance.",
	}
	if len(r.Cases) == 0 {
		work.Settled = "Everything in the target has a test or a scenario. To write more, describe the feature in words."
	}
	r.Outcome, err = agent.Run(ctx, a, in.Request, work)
	return r, err
}

// cases come from a recorded strategy, or else from what the strategist measures.
func (a Author) cases(ctx context.Context, in Request) ([]strategist.Pair, error) {
	cases := []strategist.Pair{}
	if in.StrategyID != "" {
		strategy, err := a.Read.Reader().Strategy(in.StrategyID)
		if err == nil && !strategy.Extra("scenarios", &cases) {
			cases = []strategist.Pair{{Priority: "P1", Positive: strategy.Name + " works", Negative: strategy.Name + " refuses bad input"}}
		}
		return cases, err
	}
	measured, err := strategist.Plan(agent.Unattended(ctx), grant.Narrow[strategist.Grants](a), strategist.Request{Target: in.Target})
	if err != nil {
		return nil, err
	}
	if measured.GapCount == 0 && len(measured.Unread) > 0 {
		first := measured.Unread[0]
		return nil, fault.New("ERR_SOURCE_UNREADABLE", "no case was found, but %s could not be read: %s", first.Path, first.Reason).WithFix("mend it, or name another target")
	}
	return append(cases, measured.Outline().Scenarios...), nil
}

func fileOf(name string) string {
	return path.Join(project.ScenariosDirName, automate.Slug(name)+".md")
}

func (a Author) exists(file string) bool {
	abs, _, err := a.Project.Resolve(file)
	return err == nil && diskfile.Exists(abs)
}

func (w *Written) compile() error {
	front, err := scenario.ParseFrontMatter("the text", []byte(w.Text))
	if err == nil {
		w.plan, err = plan.Compile(fileOf(front.Name), []byte(w.Text))
	}
	if err == nil && !strings.Contains(w.Text, "name:") {
		err = fault.Usage("its front matter has no name")
	}
	return err
}

func (a Author) check(_ context.Context, s *Submission, reasons *agent.Reasons) error {
	if len(s.Scenarios) == 0 || len(s.Scenarios) > maxScenarios || slices.Contains(s.Scenarios, nil) {
		reasons.Add("there must be 1 to %d scenarios", maxScenarios)
		return nil
	}
	kinds, files := map[string]bool{}, map[string]bool{}
	for n, w := range s.Scenarios {
		kinds[reasons.OneOf("case", w.Case, positive, negative, edge)] = true
		if err := w.compile(); err != nil {
			reasons.Add("scenarios[%d]: %v", n, err)
			continue
		}
		file := w.plan.ScenarioPath
		if files[file] || a.exists(file) {
			reasons.Add("%s exists already: give scenarios[%d] another name", file, n)
		}
		files[file] = true
		if !slices.ContainsFunc(w.plan.All(), func(check plan.Assertion) bool {
			return check.Origin != plan.FromDefault && check.Operator != plan.HumanReview
		}) {
			reasons.Add("%s has no check that a machine can decide: add an Assert line", w.plan.Name)
		}
	}
	if kinds[positive] && !kinds[negative] {
		reasons.Add("there is no negative case: add a scenario in which something must be refused")
	}
	return nil
}

func (a Author) create(r *Authored, s *Submission) error {
	for _, w := range s.Scenarios {
		file, err := a.Files.Create(w.plan.ScenarioPath, []byte(w.Text))
		if err != nil {
			return err
		}
		r.Created, r.Count = append(r.Created, file), r.Count+1
	}
	return nil
}

func (s *Submission) keep(tx *store.Tx, strategyID string) error {
	for _, w := range s.Scenarios {
		record := &store.Scenario{StrategyID: strategyID, Name: w.plan.Name, FormatVersion: w.plan.FormatVersion, Body: w.Text, SourcePath: w.plan.ScenarioPath}
		if err := tx.EnsureScenario(record); err != nil {
			return err
		}
	}
	return nil
}

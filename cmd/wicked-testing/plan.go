package main

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/requirements"
	"github.com/wicked-testing/wicked-testing/internal/risk"
	"github.com/wicked-testing/wicked-testing/internal/strategist"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/testability"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// planSideFindings is how many findings `plan` shows of each agent besides the strategist.
const planSideFindings = 3

func init() { register(planCommand) }

type planResult struct {
	*strategist.Report
	Risk         *risk.Report         `json:"risk,omitempty"`
	Testability  *testability.Report  `json:"testability,omitempty"`
	Requirements *requirements.Report `json:"requirements,omitempty"`
}

func planCommand(a *app) *cobra.Command {
	var in strategist.Request
	cmd := &cobra.Command{
		Use:   "plan [TARGET]",
		Short: "Find what has no test, and record a strategy for it",
		Long: "TARGET is a file, a folder, a document with criteria, or a feature in words. With a judge set, a fresh model context writes the strategy; " +
			"without one, an outline is recorded, unless the project has a strategy.",
		Example: `  wicked-testing plan src/auth --project auth-service
  wicked-testing plan docs/checkout.md
  wicked-testing plan --base main`,
		GroupID: groupAgents,
		RunE: func(_ *cobra.Command, args []string) error {
			in.Target = a.path(strings.Join(args, " "))
			result, err := a.plan(in)
			if err != nil {
				return err
			}
			a.exit = result.Exit
			return a.show(result, result.print)
		},
	}
	cmd.Flags().StringVar(&in.Project, "project", "", "the project that the strategy belongs to")
	cmd.Flags().StringVar(&in.Base, "base", "", "only the files changed since this git ref")
	cmd.Flags().IntVar(&in.Limit, "limit", 0, "how many gaps to plan for (default 10)")
	return cmd
}

func (a *app) plan(in strategist.Request) (result planResult, err error) {
	ctx := a.ctx
	a.ctx = agent.FromTerminal(ctx)
	result.Report, err = call[*strategist.Report](a, strategist.Name, in)
	a.ctx = ctx
	if err != nil {
		return result, err
	}
	switch outline := result.Outline(); {
	case result.Outcome.Outcome != agent.Measured || len(outline.Scenarios) == 0:
	case result.Standing != "":
		result.Strategy = outline
		result.Next = "No judge is set, and an outline does not replace the project's strategy, so nothing was recorded. Write scenarios for these gaps, or set a judge and plan again."
	default:
		text, err := json.Marshal(outline)
		if err != nil {
			return result, err
		}
		in.Submission = jsonarg.Text(text)
		if result.Report, err = call[*strategist.Report](a, strategist.Name, in); err != nil {
			return result, err
		}
		result.Strategy = outline
		result.Next = "No judge is set, so this is an outline from the measurements. Fill in its inputs and results as scenarios in scenarios/, or set a judge and plan again."
	}
	side := survey.Request{Target: in.Target, Base: in.Base, Limit: planSideFindings}
	switch {
	case result.TargetKind == survey.Document:
		result.Requirements, err = call[*requirements.Report](a, requirements.Name, requirements.Request{Target: in.Target, Limit: planSideFindings})
	case result.Files > 0:
		if result.Risk, err = call[*risk.Report](a, risk.Name, side); err == nil && result.TargetKind == survey.Code {
			result.Testability, err = call[*testability.Report](a, testability.Name, side)
		}
	}
	return result, err
}

func (r planResult) print(p *printer) {
	if s := r.Surface; r.TargetKind == survey.Document {
		p.line("%s: %d of %d criteria have no scenario.", r.Target, r.GapCount, s.Criteria)
	} else {
		p.line("%s: %s with no test or scenario, among %s, %s and %s.", r.Target, textfile.Count(r.GapCount, "gap"),
			textfile.Count(s.Routes, "route"), textfile.Count(s.EntryPoints, "entry point"), textfile.Count(s.Functions, "exported function"))
	}
	var rows [][]string
	for _, gap := range r.Gaps {
		rows = append(rows, []string{"", gap.Name, gap.Place})
	}
	p.table(rows...)
	for _, file := range r.Unread {
		p.line("Not read: %s: %s", file.Path, file.Reason)
	}
	if r.StrategyID != nil {
		p.line("\nStrategy %s of %s: %s, confidence %s", *r.StrategyID, r.Project, textfile.Count(r.ScenarioCount, "case"), r.Confidence)
		for _, pair := range r.Strategy.Scenarios {
			if r.Author != agent.Caller {
				p.line("  %s %s", pair.Priority, pair.Place)
				p.detail("positive", pair.Positive)
				p.detail("negative", pair.Negative)
				p.detail("edge", strings.Join(pair.Edge, "\n"))
			}
		}
	}
	for _, reason := range r.Reasons {
		p.line("Refused: %s", reason)
	}
	r.printSides(p)
	p.next(r.Next)
}

func (r planResult) printSides(p *printer) {
	if r.Risk != nil {
		p.line("\nRisk: %s", r.Risk.Verdict)
		for _, row := range r.Risk.Risks {
			if row.NeedsMitigation {
				p.line("  %s scores %d: %s, %s", row.File, row.Score, row.Why, textfile.Count(row.Dependants, "dependant"))
			}
		}
	}
	if r.Testability != nil {
		p.line("\nTestability: %s", r.Testability.Verdict)
		for _, f := range r.Testability.Findings {
			p.line("  %s uses %s: %s", survey.At(f.File, f.Line), f.What, f.Fix)
		}
	}
	if r.Requirements != nil {
		p.line("\nCriteria: %s", r.Requirements.Verdict)
		for _, row := range r.Requirements.Criteria {
			for _, problem := range row.Problems {
				p.line("  %s is not %s: %s", row.ID, problem.Quality, problem.Why)
			}
		}
	}
}

package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/automate"
	"github.com/wicked-testing/wicked-testing/internal/designer"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
)

func init() { register(authoringCommand) }

type authoringResult struct {
	Scenarios *designer.Authored `json:"scenarios,omitempty"`
	Code      []*automate.Report `json:"code,omitempty"`
}

func authoringCommand(a *app) *cobra.Command {
	var code automate.Request
	var onlyScenarios, onlyCode bool
	cmd := &cobra.Command{
		Use:   "authoring [TARGET]",
		Short: "Write scenarios for a target, and test code for those",
		Long: "TARGET is code, a document with criteria, or a feature in words. With a judge set, a fresh model context writes the scenarios; " +
			"without one, drafts are written. If TARGET is scenarios, only their test code is written. What a model wrote is not run.",
		Example: "  wicked-testing authoring src/cart --scenario\n  wicked-testing authoring scenarios/export.md --framework pytest",
		GroupID: groupAgents,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			var result authoringResult
			target := a.path(strings.Join(args, " "))
			scenarios := []string{target}
			if (onlyScenarios || !onlyCode) && !a.holdsScenarios(target) {
				if result.Scenarios, err = a.writeScenarios(designer.Request{Target: target}); err != nil {
					return err
				}
				// A draft has no commands yet, and so has no author either.
				if scenarios, code.SkipRun = result.Scenarios.Created, true; result.Scenarios.Author == "" {
					scenarios = nil
				}
			}
			if onlyScenarios && !onlyCode {
				scenarios = nil
			}
			for _, code.Scenario = range scenarios {
				report, err := a.automate(code)
				if err != nil {
					return err
				}
				result.Code = append(result.Code, report)
			}
			return a.show(result, result.print)
		},
	}
	cmd.Flags().StringVar(&code.Framework, "framework", "", frameworkUsage)
	cmd.Flags().BoolVar(&onlyScenarios, "scenario", false, "write only scenarios")
	cmd.Flags().BoolVar(&onlyCode, "code", false, "write only test code, for the scenarios at TARGET (default: scenarios/)")
	return cmd
}

func (r authoringResult) print(p *printer) {
	if r.Scenarios != nil {
		printAuthored(p, r.Scenarios)
	}
	for _, report := range r.Code {
		printAutomated(p, report)
	}
	if r.Scenarios == nil && r.Code == nil {
		p.line("Those are scenarios already, so there is nothing to write.")
	}
}

// holdsScenarios reports whether a path is a scenario, or a folder whose Markdown files all are.
func (a *app) holdsScenarios(target string) bool {
	return target != "" && withGrants(a, func(w pipeline.Writer) error {
		files, err := pipeline.Discover(w.Project, target)
		for i := 0; i < len(files) && err == nil; i++ {
			_, err = pipeline.Write(a.ctx, w, pipeline.WriteRequest{Scenario: files[i]})
		}
		return err
	}) == nil
}

// writeScenarios has the judge write them, and falls back to drafts if there is none.
func (a *app) writeScenarios(in designer.Request) (*designer.Authored, error) {
	plain := a.ctx
	a.ctx = agent.FromTerminal(plain)
	authored, err := call[*designer.Authored](a, designer.Name, in)
	if a.ctx = plain; err == nil && authored.Brief != "" && authored.Outcome.Outcome == agent.Measured {
		in.Outline = true
		authored, err = call[*designer.Authored](a, designer.Name, in)
	}
	if err == nil {
		a.exit = authored.Exit
	}
	return authored, err
}

func printAuthored(p *printer, r *designer.Authored) {
	for _, file := range r.Created {
		p.line("Wrote %s", file)
	}
	for _, reason := range r.Reasons {
		p.line("Refused: %s", reason)
	}
	p.next(r.Next)
}

// checkOwnProject refuses a --project that is not the one that this folder's records go under.
func (a *app) checkOwnProject(name string) error {
	return withGrants(a, func(read grant.ReadLedger) error {
		own, err := read.Reader().ProjectName()
		if err == nil && name != "" && name != own {
			err = fault.New("ERR_PROJECT_NOT_FOUND", "this folder's project is %q, not %.80q", own, name).WithFix("switch with `wicked-testing setup --project`")
		}
		return err
	})
}

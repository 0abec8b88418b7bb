package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/automate"
)

const frameworkUsage = "go, pytest, vitest, jest or playwright (default: the project's own)"

func init() { register(automateCommand) }

func automateCommand(a *app) *cobra.Command {
	var in automate.Request
	cmd := &cobra.Command{
		Use:     "automate [PATH]",
		Short:   "Turn scenarios into tests of the project's own framework, and run them",
		Example: "  wicked-testing automate scenarios/export.md --framework pytest",
		GroupID: groupAgents,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Scenario = a.path(append(args, "")[0])
			report, err := a.automate(in)
			if err != nil {
				return err
			}
			return a.show(report, func(p *printer) { printAutomated(p, report) })
		},
	}
	cmd.Flags().StringVar(&in.Framework, "framework", "", frameworkUsage)
	cmd.Flags().BoolVar(&in.SkipRun, "skip-run", false, "only write the files")
	return cmd
}

func (a *app) automate(in automate.Request) (*automate.Report, error) {
	in.Framework = strings.ToLower(in.Framework)
	report, err := call[*automate.Report](a, "test-automation-engineer", in)
	if err == nil {
		a.exit = report.Exit
	}
	return report, err
}

func printAutomated(p *printer, r *automate.Report) {
	for _, file := range r.FilesCreated {
		p.line("Wrote %s", file)
	}
	for _, test := range r.Tests {
		if test.Verdict != "" {
			p.verdict(test.Verdict, "%s: %s", test.File, test.Reason)
		}
		p.detail("scenario", test.ScenarioReason)
		p.detail("run", test.RunCommand)
		p.detail("open", strings.Join(test.Unchecked, "\n"))
		p.detail("output", test.Output)
	}
	p.next(r.Next)
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func init() { register(runCommand) }

func runCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run FILE",
		Short:   "Run a scenario and check only its exit codes; the result is not reviewed",
		Example: "  wicked-testing run scenarios/export.md",
		GroupID: groupTesting,
		Args:    cobra.ExactArgs(1),
	}
	junit := junitFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		quick, err := call[*pipeline.QuickRun](a, "scenario-executor", pipeline.QuickRequest{Scenario: a.path(args[0])})
		if err != nil {
			return junit.after(nil, err)
		}
		if err := junit.after([]*pipeline.Run{quick.Run}, nil); err != nil {
			return err
		}
		a.exit = quick.Run.Verdict.Exit()
		return a.showEnvelope(envelope{OK: quick.Run.Verdict != verdict.Fail, Data: quick}, func(p *printer) {
			p.line("%s, not reviewed  %s (steps: %d passed, %d failed, %d skipped)",
				quick.Status, quick.Run.Scenario, quick.PassCount, quick.FailCount, quick.SkipCount)
			p.runDetails(quick.Run)
			p.next(quick.Next)
		})
	}
	return cmd
}

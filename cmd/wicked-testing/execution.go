package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

func init() { register(executionCommand) }

func executionCommand(a *app) *cobra.Command {
	var projectName string
	var suite bool
	cmd := &cobra.Command{
		Use:     "execution [PATH...]",
		Short:   "Run scenarios, by default all of them, and give each run's id, verdict and evidence",
		Example: "  wicked-testing execution scenarios/export.md\n  wicked-testing execution --suite",
		GroupID: groupTesting,
	}
	junit := junitFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if suite && len(args) > 0 {
			return fault.Usage("--suite runs every scenario, and takes no path").WithFix("leave one of them out")
		}
		if err := a.checkOwnProject(projectName); err != nil {
			return junit.after(nil, err)
		}
		in := pipeline.Request{Scenarios: a.paths(args)}
		if len(args) == 0 {
			in.Scenario = project.ScenariosDirName
		}
		report, err := call[*pipeline.Report](a, "acceptance", in)
		return a.showReport(report, err, junit)
	}
	cmd.Flags().StringVar(&projectName, "project", "", "this project's name, as a safeguard")
	cmd.Flags().BoolVar(&suite, "suite", false, "run every scenario in scenarios/")
	return cmd
}

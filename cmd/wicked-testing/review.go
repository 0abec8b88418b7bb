package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/pipeline"
)

func init() { register(reviewCommand) }

func reviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "review RUN_ID",
		Short:   "Judge a run from its sealed evidence",
		Example: "  wicked-testing review 4f0c2a9e",
		GroupID: groupTesting,
		Args:    cobra.ExactArgs(1),
	}
	junit := junitFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		report, err := call[*pipeline.Report](a, "acceptance-test-reviewer", pipeline.ReviewRequest{RunID: args[0]})
		return a.showReport(report, err, junit)
	}
	return cmd
}

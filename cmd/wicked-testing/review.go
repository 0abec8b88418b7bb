package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
)

func init() { register(reviewCommand) }

func reviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "review RUN_ID | [PATH] [--spec FILE] [--focus WORD]",
		Short:   "Judge a run from its sealed evidence, or code against its criteria",
		Example: "  wicked-testing review 4f0c2a9e\n  wicked-testing review src/cart --spec docs/cart.md",
		GroupID: groupTesting,
		Args:    cobra.MaximumNArgs(1),
	}
	junit := junitFlag(cmd)
	spec := cmd.Flags().String("spec", "", "judge the code at PATH against the criteria in `FILE`")
	focus := cmd.Flags().String("focus", "", "review the code at PATH for: semantic (needs --spec), quality or testability")
	cmd.MarkFlagsMutuallyExclusive("spec", "junit")
	cmd.MarkFlagsMutuallyExclusive("focus", "junit")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case *spec != "" || *focus != "" || *junit == "" && a.isSource(args):
			return a.reviewCode(*focus, *spec, append(args, "")[0])
		case len(args) == 0:
			return fault.Usage("review needs a run id, a path, --spec or --focus").WithFix("see `wicked-testing review --help`")
		}
		report, err := call[*pipeline.Report](a, "acceptance-test-reviewer", pipeline.ReviewRequest{RunID: runIDOf(args[0])})
		return a.showReport(report, err, junit)
	}
	return cmd
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/prove"
)

func init() { register(proveCommand) }

func proveCommand(a *app) *cobra.Command {
	var in prove.Request
	cmd := &cobra.Command{
		Use:     "prove PATH",
		Short:   "Show that a scenario can fail, on the base or on mutants; exit 1 if it is vacuous",
		Example: "  wicked-testing prove scenarios/export.md --base origin/main",
		GroupID: groupGate,
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return withGrants(a, func(g prove.Grants) error {
				in.Scenario = a.path(args[0])
				result, err := prove.Prove(a.ctx, g, in)
				if err != nil {
					return err
				}
				a.exit = result.Verdict.Exit()
				return a.show(result, func(p *printer) { printProof(p, result) })
			})
		},
	}
	cmd.Flags().StringVar(&in.Base, "base", "", "the commit from before the change (default: the merge base with the default branch)")
	cmd.Flags().IntVar(&in.Mutants, "mutants", prove.DefaultMutants, "how many mutants to try at most")
	return cmd
}

func printProof(p *printer, result *prove.Result) {
	p.verdict(result.Verdict, "%s", result.Scenario)
	for _, attempt := range result.Attempts {
		p.line("  %-16s %s", attempt.Outcome, attempt.What)
	}
	printEach(p, "reason", result.Reasons)
	printEach(p, "note", result.Notes)
	p.next(result.Next)
}

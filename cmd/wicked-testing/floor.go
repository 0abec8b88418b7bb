package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/onboard"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func init() { register(floorCommand) }

func floorCommand(a *app) *cobra.Command {
	var options floor.Options
	var timeout uint16
	cmd := &cobra.Command{
		Use:     "floor",
		Short:   "Run the repository's own checks, excluding only what already fails on the base",
		Example: "  wicked-testing floor --base origin/main",
		GroupID: groupGate,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return withGrants(a, func(g onboard.Grants) error {
				options.Root, options.Timeout = g.Execute.Dir(), time.Duration(timeout)*time.Second
				result, err := floor.Run(a.ctx, options)
				if err != nil {
					return err
				}
				a.exit = result.Verdict.Exit()
				return a.show(result, func(p *printer) { printFloor(p, result) })
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Base, "base", "", "the commit to compare with (default: the merge base with the default branch)")
	flags.StringVar(&options.Stage, "stage", "verify", "creator or verify")
	flags.Uint16Var(&timeout, "timeout", 0, "seconds for each command (default: 1200, more under load)")
	flags.BoolVar(&options.Fresh, "fresh", false, "run the checks although this tree has a result")
	flags.BoolVar(&options.ClaimPreExisting, "claim-pre-existing", false, "say whether the failures were there before")
	return cmd
}

func printFloor(p *printer, result *floor.Result) {
	title := "floor"
	if result.Cached {
		title += " (as recorded for this tree)"
	}
	p.verdict(result.Verdict, "%s", title)
	for _, d := range result.Checks {
		p.line("  %-20s %s", d.Outcome, d.Label())
		p.detail("output", d.Tail)
	}
	printEach(p, "reason", result.Reasons)
	printEach(p, "note", result.Notes)
	p.detail("claim", result.Claim)
	if result.Verdict != verdict.Pass {
		p.next(result.Next)
	}
}

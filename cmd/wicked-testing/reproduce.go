package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func init() { register(reproduceCommand) }

func reproduceCommand(a *app) *cobra.Command {
	var target experiment.Target
	var c experiment.Condition
	var times int
	cmd := &cobra.Command{
		Use:   "reproduce [SCENARIO]",
		Short: "Repeat a scenario or test under a condition until it fails; nothing is recorded",
		Example: "  wicked-testing reproduce scenarios/export.md --env TZ=Pacific/Kiritimati\n" +
			"  wicked-testing reproduce --test TestSync --load --times 50",
		GroupID: groupTesting,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				target.Scenario, c.After = a.path(args[0]), a.paths(c.After)
			}
			return withGrants(a, func(g experiment.Grants) error {
				r, err := experiment.Reproduce(a.ctx, g, target, c, times)
				if err != nil {
					return err
				}
				if r.Reproduced {
					a.exit = verdict.Fail.Exit()
				} else if r.Void > 0 {
					a.exit = verdict.Inconclusive.Exit()
				}
				return a.show(r, func(p *printer) { printReproduced(p, r) })
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&target.Test, "test", "", "a test's id, as its runner prints it, instead of a scenario")
	flags.BoolVar(&target.InPlace, "in-place", false, "run in the project itself, not in a copy")
	flags.IntVar(&times, "times", 10, "the most runs to make")
	flags.StringArrayVar(&c.After, "after", nil, "a scenario or test to run first")
	flags.IntVar(&c.Shuffle, "shuffle", 0, "the seed for the order of go test")
	flags.StringArrayVar(&c.Env, "env", nil, "NAME=VALUE to set")
	flags.BoolVar(&c.Load, "load", false, "share a processor with busy loops")
	flags.IntSliceVar(&c.Ports, "hold-port", nil, "a loopback port to take first")
	flags.IntVar(&c.MaxFiles, "max-files", 0, "the limit on open files")
	flags.BoolVar(&c.Offline, "offline", false, "run in an empty network, with a loopback of its own (Linux)")
	return cmd
}

func printReproduced(p *printer, r *experiment.Reproduced) {
	switch {
	case r.Reproduced:
		p.line("Reproduced: run %d failed.", r.Runs)
	case r.Void > 0:
		p.line("Not reproduced, but %d of %s neither passed nor failed.", r.Void, textfile.Count(r.Runs, "run"))
	default:
		p.line("Not reproduced in %s.", textfile.Count(r.Runs, "run"))
	}
	p.detail("why", r.Detail)
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(quarantineCommand) }

func quarantineCommand(a *app) *cobra.Command {
	var q journal.Quarantine
	var days int
	var list, lift bool
	cmd := &cobra.Command{
		Use:   "quarantine [SCENARIO]",
		Short: "Let a flaky scenario or test fail for a while, as a person at a terminal",
		Example: "  wicked-testing quarantine scenarios/sync.md --owner platform --days 21 --reason \"races with the indexer\"\n" +
			"  wicked-testing quarantine --test TestSync --lift",
		GroupID: groupGate,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return withGrants(a, func(g gate.Grants) (err error) {
				if len(args) > 0 {
					_, q.Scenario, err = g.Team.Executor.Project.Resolve(a.path(args[0]))
				}
				switch {
				case err != nil || list:
				case lift:
					err = a.liftQuarantine(g, q.Subject())
				default:
					err = a.grantQuarantine(g, q, days)
				}
				if err != nil {
					return err
				}
				return a.showQuarantines(g)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&q.Test, "test", "", "a test's id, as its runner prints it, instead of a scenario")
	flags.StringVar(&q.Owner, "owner", "", "who will mend it")
	flags.StringVar(&q.Reason, "reason", "", "why it cannot be mended now")
	flags.IntVar(&days, "days", 14, "days until it counts again")
	flags.BoolVar(&list, "list", false, "only list the quarantines in force")
	flags.BoolVar(&lift, "lift", false, "end its quarantine")
	cmd.MarkFlagsMutuallyExclusive("list", "lift")
	return cmd
}

func (a *app) grantQuarantine(g gate.Grants, q journal.Quarantine, days int) error {
	q, err := gate.ProposeQuarantine(a.ctx, g, q, days)
	if err != nil {
		return err
	}
	consent, err := a.terminal().Confirm(a.ctx, "Until %s the gate will open although %s fails. Its owner is %s.", q.Expires, q.Subject(), q.Owner)
	if err != nil {
		return err
	}
	return gate.GrantQuarantine(g, q, consent)
}

func (a *app) liftQuarantine(g gate.Grants, subject string) error {
	q, err := gate.FindQuarantine(g, subject)
	if err != nil {
		return err
	}
	consent, err := a.terminal().Confirm(a.ctx, "%s will count again, and its task will be closed.", q.Subject())
	if err != nil {
		return err
	}
	return gate.LiftQuarantine(g, q, consent)
}

func (a *app) showQuarantines(g gate.Grants) error {
	all, err := gate.Quarantines(g)
	if err != nil {
		return err
	}
	return a.show(map[string][]journal.Quarantine{"quarantines": all}, func(p *printer) {
		if len(all) == 0 {
			p.line("Nothing is in quarantine.")
			return
		}
		rows := [][]string{{"WHAT", "UNTIL", "OWNER", "REASON"}}
		for _, q := range all {
			rows = append(rows, []string{q.Subject(), q.Expires, q.Owner, textfile.Clip(q.Reason, 100)})
		}
		p.table(rows...)
	})
}

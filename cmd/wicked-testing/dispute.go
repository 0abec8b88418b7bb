package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(disputeCommand) }

// disputeResult is the data of filing or closing a dispute.
type disputeResult struct {
	gate.Dispute
	TaskID string `json:"task_id"`
	Next   string `json:"next"`
}

func disputeCommand(a *app) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "dispute CHECK --reason TEXT",
		Short:   "Say that a check is wrong; a person decides, and the gate stays shut until then",
		Example: "  wicked-testing dispute scenarios/cart.md --reason \"it expects the old tax rate\"\n  wicked-testing dispute list\n  wicked-testing dispute close 3f9a1c0b",
		GroupID: groupGate,
		Args:    cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			subject := strings.Join(args, " ")
			if reason == "" && len(args) > 1 {
				subject, reason = args[0], strings.Join(args[1:], " ")
			}
			return withGrants(a, func(g gate.Grants) error {
				filed, err := gate.File(g, subject, reason)
				if err != nil {
					return err
				}
				return a.showDispute(filed, "Filed", "tell the user, who alone can close it. You may stop; the gate stays shut.")
			})
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why the check is wrong")
	cmd.AddCommand(listDisputesCommand(a), closeDisputeCommand(a))
	return cmd
}

func (a *app) showDispute(d gate.Dispute, done, next string) error {
	return a.show(disputeResult{d, d.ID, next}, func(p *printer) {
		p.line("%s dispute %s: %s", done, d.ID, d.Subject)
		p.next(next)
	})
}

func listDisputesCommand(a *app) *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List the disputes that wait for a person", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return withGrants(a, func(g gate.Grants) error {
			open, err := gate.OpenDisputes(g)
			if err != nil {
				return err
			}
			return a.show(map[string][]gate.Dispute{"disputes": open}, func(p *printer) {
				p.line("%s.", textfile.Count(len(open), "open dispute"))
				for _, d := range open {
					p.line("%s  %s", digest.Short(d.ID), d.Subject)
					p.detail("reason", d.Reason)
				}
			})
		})
	}}
}

func closeDisputeCommand(a *app) *cobra.Command {
	var answer string
	cmd := &cobra.Command{Use: "close ID", Short: "Close a dispute, as a person at a terminal", Args: cobra.ExactArgs(1), RunE: func(_ *cobra.Command, args []string) error {
		return withGrants(a, func(g gate.Grants) error {
			d, err := gate.FindDispute(g, args[0])
			if err != nil {
				return err
			}
			consent, err := a.terminal().Confirm(a.ctx, "%s is disputed:\n%s\nClose this dispute?", d.Subject, d.Reason)
			if err == nil {
				err = gate.Close(g, d, consent, answer)
			}
			if err != nil {
				return err
			}
			return a.showDispute(d, "Closed", "if the check was wrong, have it changed and approve the change; if not, have the code mended.")
		})
	}}
	cmd.Flags().StringVar(&answer, "answer", "", "your decision, for the task")
	return cmd
}

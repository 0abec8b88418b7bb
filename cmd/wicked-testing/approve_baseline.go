package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/specialist/visual"
)

func init() { register(approveBaselineCommand) }

func approveBaselineCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "approve-baseline RUN_ID",
		Short:   "Make a visual run's screenshots the baselines (a person, at a terminal)",
		Example: "  wicked-testing approve-baseline 3f2a9c1e",
		GroupID: groupGate,
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return withGrants(a, func(g visual.ApproveGrants) error {
				approved, err := visual.Approve(a.ctx, g, a.terminal(), args[0])
				if err != nil {
					return err
				}
				return a.show(approved, func(p *printer) {
					for _, baseline := range approved.Baselines {
						p.table([]string{"approved", baseline})
					}
				})
			})
		},
	}
}

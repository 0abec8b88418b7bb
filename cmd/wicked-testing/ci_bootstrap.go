package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/cibootstrap"
	"github.com/wicked-testing/wicked-testing/internal/fault"
)

func init() { register(ciBootstrapCommand) }

func ciBootstrapCommand(a *app) *cobra.Command {
	var in cibootstrap.Request
	cmd := &cobra.Command{
		Use:     "ci-bootstrap",
		Short:   "Write a CI workflow that runs the gate",
		Example: "  wicked-testing ci-bootstrap\n  wicked-testing ci-bootstrap --provider gitlab --dry-run",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return withGrants(a, func(g cibootstrap.Grants) error {
				result, err := cibootstrap.Write(g, in)
				if err != nil && result != nil && a.json {
					a.exit = fault.Exit(err)
					return a.showEnvelope(envelope{Data: result, Code: fault.Code(err), Error: err.Error()}, nil)
				}
				if err != nil {
					return err
				}
				return a.show(result, func(p *printer) {
					if in.DryRun {
						p.line("%s", result.Content)
					}
					p.line("%s: %s", result.Action, result.TargetPath)
					p.next(result.Next)
				})
			})
		},
	}
	cmd.Flags().StringVar(&in.Provider, "provider", "", "github-actions, gitlab, jenkins or buildkite (default: the one that the project uses)")
	cmd.Flags().IntVar(&in.Shards, "shards", 1, "how many jobs share the scenarios")
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "show the workflow, and write nothing")
	return cmd
}

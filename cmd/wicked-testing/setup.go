package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/ledger"
)

func init() { register(setupCommand) }

func setupCommand(a *app) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:     "setup",
		Short:   "Name the project and note which test tools it has (optional)",
		Example: "  wicked-testing setup --project shop",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var result *ledger.Setup
			err := withGrants(a, func(g ledger.Grants) (err error) {
				result, err = ledger.SetUp(g, name)
				return err
			})
			if err != nil {
				return err
			}
			return a.show(result, func(p *printer) { printSetup(p, result) })
		},
	}
	cmd.Flags().StringVar(&name, "project", "", "the project's name (default: the one it has, else the folder's)")
	return cmd
}

func printSetup(p *printer, s *ledger.Setup) {
	p.line("Project %s is set up (%s).", s.Project, s.StoreMode)
	byPresence := map[bool][]string{}
	for _, tool := range slices.Sorted(maps.Keys(s.Capabilities)) {
		byPresence[s.Capabilities[tool]] = append(byPresence[s.Capabilities[tool]], tool)
	}
	p.detail("found", strings.Join(byPresence[true], ", "))
	p.detail("missing", strings.Join(byPresence[false], ", "))
	p.next(s.Next)
}

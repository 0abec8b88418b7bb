package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(importCommand) }

func importCommand(a *app) *cobra.Command {
	var commit string
	cmd := &cobra.Command{
		Use:     "import REPORT...",
		Short:   "Add CI's test reports to the history by test: JUnit, go test -json, TAP, TRX, xUnit.net",
		Example: `  wicked-testing import reports/*.xml --commit "$(git rev-parse HEAD)"`,
		GroupID: groupLedger,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			// The tool reads only inside the project. At a terminal, a report may lie anywhere.
			return withGrants(a, func(g ledger.Grants) error {
				imported, err := ledger.Import(g, a.paths(args), commit)
				if err != nil {
					return err
				}
				return a.show(imported, func(p *printer) { printImported(p, imported) })
			})
		},
	}
	cmd.Flags().StringVar(&commit, "commit", "", "the commit that the tests ran on; a pass and a failure make a flip only on the same one")
	return cmd
}

func printImported(p *printer, all *ledger.Imported) {
	p.line("%s: %d passed (%d flaky), %d failed, %d errored, %d skipped",
		textfile.Count(all.Tests, "test"), all.Passed, all.Flaky, all.Failed, all.Errored, all.Skipped)
	for _, r := range all.Reports {
		state := "imported"
		if r.AlreadyImported {
			state = "imported before, and not counted again"
		}
		p.line("  %s (%s, %s): %s", textfile.OneLine(r.Source), r.Format, textfile.Count(r.Tests, "test"), state)
		for _, problem := range r.Problems {
			p.detail("problem", problem)
		}
	}
	p.next(all.Next)
}

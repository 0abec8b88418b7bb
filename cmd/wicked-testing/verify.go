package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/browse"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func init() { register(verifyCommand) }

func verifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "verify RUN_ID",
		Short:   "Check a run's evidence against its seal; exit 2 if it differs",
		Example: "  wicked-testing verify 4f0c2a9e",
		GroupID: groupTesting,
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return withGrants(a, func(g browse.Grants) error {
				report, err := browse.Verify(g, args[0])
				if err != nil {
					return err
				}
				if !report.Intact {
					a.exit = verdict.Inconclusive.Exit()
				}
				return a.show(report, func(p *printer) {
					if report.Intact {
						p.line("intact: %s of run %s, sealed by %s", textfile.Count(report.Files, "file"), report.RunID, report.Signer)
					}
					for _, problem := range report.Problems {
						p.line("%s: %s", problem.Code, problem.Error())
					}
				})
			})
		},
	}
}

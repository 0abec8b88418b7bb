package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lint"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(lintCommand) }

func lintCommand(a *app) *cobra.Command {
	var request lint.Request
	cmd := &cobra.Command{
		Use:     "lint [PATH...]",
		Short:   "Find what is wrong with scenarios, without running them",
		Example: "  wicked-testing lint\n  wicked-testing lint scenarios/billing --blocklist ~/client-names.txt",
		GroupID: groupTesting,
		RunE: func(_ *cobra.Command, args []string) error {
			if request.Paths = a.paths(args); len(args) == 0 {
				request.Paths = []string{project.ScenariosDirName}
			}
			request.Blocklist, request.Exceptions = a.anywhere(request.Blocklist), a.anywhere(request.Exceptions)
			return withGrants(a, func(files grant.ReadProject) error {
				report, err := lint.Run(a.ctx, files, request)
				if err != nil {
					return err
				}
				a.exit = report.Verdict.Exit()
				return a.show(report, func(p *printer) { printLint(p, report) })
			})
		},
	}
	cmd.Flags().StringVar(&request.Blocklist, "blocklist", "", "a `FILE` of names that must not leak (default: lint-blocklist.txt beside the scenarios)")
	cmd.Flags().StringVar(&request.Exceptions, "exceptions", "", "a `FILE` of accepted findings (default: lint-exceptions.yaml beside the scenarios)")
	return cmd
}

func printLint(p *printer, report *lint.Report) {
	for _, f := range report.Findings {
		p.line("%s:%d: %s: %s (%s)", f.File, max(f.Line, 1), f.Severity, f.Message, f.Rule)
	}
	p.verdict(report.Verdict, "%s linted, not run: %s, %d excepted",
		textfile.Count(report.Scenarios, "scenario"), textfile.Count(len(report.Findings), "finding"), report.Excepted)
}

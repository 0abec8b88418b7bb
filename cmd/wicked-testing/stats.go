package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/ledger"
)

func init() { register(statsCommand) }

func statsCommand(a *app) *cobra.Command {
	var rebuild bool
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Count the ledger's records, and list the broken ones",
		Example: "  wicked-testing stats\n  wicked-testing stats --rebuild-index",
		GroupID: groupLedger,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			in := ledger.Request{Action: ledger.ActionStats}
			if rebuild {
				in.Action = ledger.ActionRebuild
			}
			stats, err := call[*ledger.Stats](a, "ledger", in)
			if err != nil {
				return err
			}
			return a.show(stats, func(p *printer) { printStats(p, stats) })
		},
	}
	cmd.Flags().BoolVar(&rebuild, "rebuild-index", false, "first make the SQLite index anew from the JSON records")
	return cmd
}

func printStats(p *printer, s *ledger.Stats) {
	c, n := s.Counts, strconv.Itoa
	p.line("Ledger: %s, schema version %d", s.Mode, s.SchemaVersion)
	p.table(
		[]string{"", "projects", n(c.Projects)},
		[]string{"", "strategies", n(c.Strategies)},
		[]string{"", "scenarios", n(c.Scenarios)},
		[]string{"", "runs", n(c.Runs) + " (" + n(s.Recent.Runs7Days) + " in the last 7 days)"},
		[]string{"", "verdicts", n(c.Verdicts)},
		[]string{"", "tasks", n(c.Tasks) + " (" + n(s.Recent.OpenTasks) + " open)"})
	printProblems(p, s.Problems)
	if unlisted := s.ProblemCount - len(s.Problems); unlisted > 0 {
		p.line("... and %d more", unlisted)
	}
	p.next(s.Next)
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/prune"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(pruneCommand) }

func pruneCommand(a *app) *cobra.Command {
	var in prune.Request
	cmd := &cobra.Command{
		Use: "prune", Short: "Drop old evidence; keep the verdicts, and what the gate needs", GroupID: groupLedger, Args: cobra.NoArgs,
		Example: "  wicked-testing prune --older-than 30d\n  wicked-testing prune --max-size 2GB --dry-run",
		RunE: func(*cobra.Command, []string) error {
			return withGrants(a, func(g gate.Grants) error {
				result, err := prune.Prune(a.ctx, g, in)
				if err != nil {
					return err
				}
				return a.show(result, func(p *printer) {
					p.line("%s the evidence of %s (%s). That of %s stays (%s).", map[bool]string{false: "Removed", true: "Would remove"}[in.DryRun],
						textfile.Count(result.Removed, "run"), textfile.Size(result.FreedBytes), textfile.Count(result.Kept, "run"), textfile.Size(result.KeptBytes))
					if result.Needed > 0 {
						p.line("Past the limit, but needed by the gate or still running: %s.", textfile.Count(result.Needed, "run"))
					}
				})
			})
		},
	}
	cmd.Flags().StringVar(&in.OlderThan, "older-than", "", "drop runs older than this `AGE`, such as 30d, 2w or 12h")
	cmd.Flags().StringVar(&in.MaxSize, "max-size", "", "drop the oldest runs until the evidence fits this `SIZE`, such as 2GB")
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "only say what would go")
	return cmd
}

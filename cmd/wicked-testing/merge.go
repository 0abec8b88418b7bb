package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/merge"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/shard"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(mergeCommand, keyCommand) }

func mergeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "merge DIR...", Short: "Join other clones' runs and evidence to this project's, with their seals checked", GroupID: groupGate, Args: cobra.MinimumNArgs(1),
		Example: "  WICKED_TESTING_TRUSTED_KEYS=\"$(cat shards/*/shard.key)\" wicked-testing merge shards/*",
	}
	saveDurations := durationsFlag(a, cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withGrants(a, func(g merge.Grants) error {
			for i, arg := range args {
				args[i] = a.anywhere(arg)
			}
			result, err := merge.Merge(a.ctx, g, args)
			if err != nil {
				return err
			}
			if err := saveDurations(); err != nil {
				return err
			}
			if result.Refused > 0 {
				a.exit = 2
			}
			return a.show(result, func(p *printer) { printMerge(p, result) })
		})
	}
	return cmd
}

func printMerge(p *printer, result *merge.Result) {
	for _, s := range result.Sources {
		if len(s.Problems) == 0 {
			p.line("%s: %s merged, %d already here", s.Path, textfile.Count(s.Runs, "run"), s.Known)
		} else {
			p.line("%s: refused", s.Path)
		}
		for _, problem := range s.Problems[:min(5, len(s.Problems))] {
			p.detail(problem.Code, problem.Message)
		}
		if s.Unsigned > 0 {
			p.detail("left out", textfile.Count(s.Unsigned, "verdict")+" that no trusted key signed")
		}
	}
	p.next(result.Next)
}

// durationsFlag adds --save-durations, and returns what to call once the runs are in.
func durationsFlag(a *app, cmd *cobra.Command) func() error {
	wanted := cmd.Flags().Bool("save-durations", false, "update "+shard.DurationsFile+", by which shards are balanced")
	return func() error {
		if !*wanted {
			return nil
		}
		return withGrants(a, func(g struct {
			Project grant.ReadProject
			Past    grant.ReadLedger
		},
		) error {
			history, err := g.Past.Journal()
			if err != nil {
				return err
			}
			progress.Notice(a.ctx, "shards go by the committed durations: git add -f %s", shard.DurationsFile)
			return shard.SaveDurations(g.Project.Root(), history)
		})
	}
}

func keyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "key", Short: "Print the public key that signs this user's runs, for others to trust", GroupID: groupSetup, Args: cobra.NoArgs,
		Example: "  wicked-testing key >shard.key",
		RunE: func(*cobra.Command, []string) error {
			root, _ := a.root()
			key, err := keys.Load(root)
			if err != nil {
				return err
			}
			return a.show(map[string]string{"public_key": key.Public()}, func(p *printer) { p.line("%s", key.Public()) })
		},
	}
}

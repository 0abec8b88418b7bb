package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/designer"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
)

func init() { register(scenariosCommand) }

func scenariosCommand(a *app) *cobra.Command {
	var in ledger.Request
	action := func(use, short, name string, args cobra.PositionalArgs) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(_ *cobra.Command, names []string) error {
			if in.Action = name; len(names) > 0 {
				in.Scenario = a.path(names[0])
			}
			result, err := call[*ledger.Scenarios](a, "ledger", in)
			if err != nil {
				return err
			}
			return a.show(result, func(p *printer) { printScenarios(p, result) })
		}}
	}
	var strategyID string
	cmd := action("scenarios [FEATURE]", "List, show and archive scenarios, or write some for a feature", ledger.ActionScenarios, cobra.ArbitraryArgs)
	cmd.GroupID = groupLedger
	cmd.Example = `  wicked-testing scenarios list --status all
  wicked-testing scenarios show export-orders
  wicked-testing scenarios archive export-orders
  wicked-testing scenarios "refund an order"`
	cmd.Flags().StringVar(&strategyID, "strategy", "", "write scenarios for the cases of the strategy with this `ID`")
	list := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if len(words) == 0 && strategyID == "" {
			return list(cmd, nil)
		}
		feature := strings.Join(words, " ")
		if near, isTypo := spelling.Nearest(append(words, "")[0], 1, "list", "show", "archive"); isTypo {
			return fault.Usage("scenarios has no subcommand %q", words[0]).WithFix("did you mean %s? To write scenarios, quote the feature", near)
		}
		if err := a.checkOwnProject(in.Project); err != nil {
			return err
		}
		authored, err := a.writeScenarios(designer.Request{Target: a.path(feature), StrategyID: strategyID})
		if err != nil {
			return err
		}
		return a.show(authored, func(p *printer) { printAuthored(p, authored) })
	}
	cmd.AddCommand(
		action("list", "List the scenarios in the ledger and in scenarios/", ledger.ActionScenarios, cobra.NoArgs),
		action("show NAME", "Show a scenario, by its name, path or id", ledger.ActionShowScenario, cobra.ExactArgs(1)),
		action("archive NAME", "Take a scenario out of listings until it next runs", ledger.ActionArchiveScenario, cobra.ExactArgs(1)))
	flags := cmd.PersistentFlags()
	flags.StringVar(&in.Project, "project", "", "an existing project's name")
	flags.StringVar(&in.Status, "status", "", "list the active (default), the archived or all")
	flags.IntVar(&in.Limit, "limit", 0, "scenarios in a page (default 100)")
	flags.IntVar(&in.Offset, "offset", 0, "scenarios to skip")
	return cmd
}

func printScenarios(p *printer, result *ledger.Scenarios) {
	if result.Count == 0 {
		p.line("No scenarios.")
		return
	}
	rows := [][]string{{"NAME", "PROJECT", "STATE", "LAST VERDICT", "FILE"}}
	for _, s := range result.Scenarios {
		rows = append(rows, []string{s.Name, s.ProjectName, s.State, cmp.Or(string(s.LastVerdict), "-"), s.SourcePath})
	}
	p.table(rows...)
	for _, s := range result.Scenarios {
		p.detail("problem", s.Problem)
		if s.Body != "" {
			p.line("\n%s", strings.TrimSpace(s.Body))
		}
	}
	p.next(result.Next)
}

package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const rootExample = `  wicked-testing install
  wicked-testing acceptance scenarios/
  wicked-testing gate --run`

const completionExample = `  source <(wicked-testing completion bash)
  wicked-testing completion zsh > "${fpath[1]}/_wicked-testing"
  wicked-testing completion fish > ~/.config/fish/completions/wicked-testing.fish
  wicked-testing completion powershell | Out-String | Invoke-Expression`

// addHelp gives examples to cobra's own commands, and lets a subcommand show those of its parent that name it.
func addHelp(root *cobra.Command) {
	root.Example = rootExample
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Example = "  wicked-testing help crew start"
	}
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example, completion.Args, completion.RunE = completionExample, cobra.ArbitraryArgs, needsSubcommand
	}
	show := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Example = cmp.Or(cmd.Example, inheritedExample(cmd))
		cmd.Flags().VisitAll(showAsSwitch)
		cmd.InheritedFlags().VisitAll(showAsSwitch)
		show(cmd, args)
	})
}

// showAsSwitch has the help print a boolean flag without "[=true|false]", by hiding its IsBoolFlag method.
func showAsSwitch(flag *pflag.Flag) {
	if flag.Value.Type() == "bool" {
		flag.Value = struct{ pflag.Value }{flag.Value}
	}
}

func inheritedExample(cmd *cobra.Command) string {
	var lines []string
	for line := range strings.SplitSeq(topLevel(cmd).Example, "\n") {
		if strings.Contains(line, cmd.CommandPath()) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

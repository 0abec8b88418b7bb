package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/store"
	"github.com/wicked-testing/wicked-testing/tools"
)

// wantsCompletion reports whether a shell is asking, so that no other start pays for addCompletions.
func wantsCompletion(args []string) bool {
	return len(args) > 0 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd)
}

// addCompletions offers the values of flags and the names that commands take. The shell offers files for the rest.
func addCompletions(root *cobra.Command) (err error) {
	const (
		clis      = "claude gemini codex cursor kiro copilot opencode"
		taskWords = "open in_progress blocked done"
	)
	// A flag goes by its name, or by "COMMAND NAME" where commands differ.
	values := map[string]cobra.CompletionFunc{
		"assume-cli":       listOf(clis),
		"cli":              listOf(clis),
		"hook cli":         oneOf("claude codex gemini copilot cursor"),
		"focus":            oneOf("semantic quality testability"),
		"framework":        oneOf("go pytest vitest jest playwright"),
		"human-confirm":    oneOf("workflow all none"),
		"judge":            oneOf("claude codex gemini copilot opencode api none"),
		"phase":            oneOf("write execute review all"),
		"provider":         oneOf("github-actions gitlab jenkins buildkite"),
		"query":            fixed(queryNames()),
		"scope":            oneOf("user project"),
		"stage":            oneOf("creator verify"),
		"status":           oneOf("running passed failed errored skipped partial " + taskWords),
		"scenarios status": oneOf("active archived all"),
		"tasks status":     oneOf(taskWords),
		"workflow":         fixed(workflowNames()),
	}
	names := map[string][]cobra.Completion{"call": toolNames(), "specialist": specialist.Names()}

	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		for key, complete := range values {
			command := topLevel(cmd).Name() + " "
			name := strings.TrimPrefix(key, command)
			flag := cmd.LocalFlags().Lookup(name)
			if flag != nil && flag.NoOptDefVal == "" && (name != key || values[command+name] == nil) {
				err = errors.Join(err, cmd.RegisterFlagCompletionFunc(name, complete))
			}
		}
		if choices, ok := names[cmd.Name()]; ok {
			cmd.ValidArgsFunction = firstArgument(choices)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
	return errors.Join(err, root.MarkPersistentFlagDirname("root"))
}

func fixed(choices []cobra.Completion) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func oneOf(words string) cobra.CompletionFunc { return fixed(strings.Fields(words)) }

// listOf completes the last word of a comma-separated list.
func listOf(words string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
		before := typed[:strings.LastIndex(typed, ",")+1]
		for word := range strings.FieldsSeq(words) {
			if !slices.Contains(strings.Split(before, ","), word) {
				choices = append(choices, before+word)
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

func firstArgument(choices []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

func toolNames() (names []cobra.Completion) {
	for _, tool := range tools.All() {
		summary, _, _ := strings.Cut(tool.Description, ". ")
		names = append(names, cobra.CompletionWithDesc(tool.Name, summary))
	}
	return names
}

func queryNames() (names []cobra.Completion) {
	for _, query := range store.Queries() {
		names = append(names, cobra.CompletionWithDesc(query.Name, query.Example))
	}
	return names
}

func workflowNames() (names []cobra.Completion) {
	for _, w := range workflow.Load().Workflows {
		names = append(names, w.ID)
	}
	return names
}

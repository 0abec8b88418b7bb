package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/install"
	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(installCommand, updateCommand, uninstallCommand) }

// installerFlags are taken by every installer command, as the Node package's were.
type installerFlags struct {
	install.Options
	skipSelfTest, removeLegacy bool
	require                    string
}

// installerCommand gives cmd the shared flags. Its errors exit 1, as the Node package's did.
func installerCommand(a *app, cmd *cobra.Command, run func(*installerFlags) error) *cobra.Command {
	var f installerFlags
	cmd.GroupID, cmd.Args = groupSetup, cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		a.errorExit = 1
		f.Root, f.Scope, f.Judge = a.rootFlag, strings.ToLower(f.Scope), strings.ToLower(f.Judge)
		f.RemoveLegacy = func(paths []string) bool { return f.removeLegacy || !f.DryRun && a.askToRemove(paths) }
		return run(&f)
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.Only, "cli", nil, "only these CLIs: claude, gemini, codex, cursor, kiro, copilot, opencode")
	flags.StringSliceVar(&f.Assume, "assume-cli", nil, "also these CLIs, although they were not detected")
	flags.StringVar(&f.Path, "path", "", "one CLI's config folder, instead of those detected")
	flags.StringVar(&f.Scope, "scope", install.ScopeUser, "user, or project for config files that the team shares")
	flags.BoolVar(&f.Force, "force", false, "also overwrite or remove our skills and commands that you have edited")
	flags.BoolVar(&f.DryRun, "dry-run", false, "list the changes, and make none")
	flags.BoolVar(&f.skipSelfTest, "skip-self-test", false, "do not try the server")
	flags.BoolVar(&f.removeLegacy, "remove-legacy", false, "remove the Node package's prompt files without asking")
	flags.StringVar(&f.require, "require", "", "a version or range, such as ^0.4.0")
	return cmd
}

// hideFlags keeps flags that mean nothing to a command out of its help.
func hideFlags(cmd *cobra.Command, names ...string) *cobra.Command {
	for _, name := range names {
		_ = cmd.Flags().MarkHidden(name)
	}
	return cmd
}

func installCommand(a *app) *cobra.Command {
	return installingCommand(a, true, &cobra.Command{
		Use:   "install",
		Short: "Register the server, skills and commands with your AI CLIs",
		Example: `  wicked-testing install
  wicked-testing install --cli claude --scope project --hooks`,
	})
}

func updateCommand(a *app) *cobra.Command {
	return hideFlags(installingCommand(a, false, &cobra.Command{
		Use:     "update",
		Short:   "Bring what install wrote up to this version, with no self-test",
		Example: "  wicked-testing update --dry-run",
	}), "skip-self-test")
}

func installingCommand(a *app, selfTest bool, cmd *cobra.Command) *cobra.Command {
	hooks := cmd.Flags().Bool("hooks", false, "add the gate as a stop hook")
	judge := cmd.Flags().String("judge", "", "the judge of prose criteria: claude, codex, gemini, copilot, opencode, api or none")
	return hideFlags(installerCommand(a, cmd, func(f *installerFlags) error {
		f.SelfTest, f.Hooks, f.Judge, f.Catalogue = selfTest && !f.skipSelfTest, *hooks, strings.ToLower(*judge), catalogue()
		return a.showInstallation(install.Install(a.ctx, f.Options))
	}), "require")
}

func uninstallCommand(a *app) *cobra.Command {
	return hideFlags(installerCommand(a, &cobra.Command{
		Use:     "uninstall",
		Short:   "Take out what install put in; your key and ledgers stay",
		Example: "  wicked-testing uninstall --cli gemini",
	}, func(f *installerFlags) error {
		return a.showInstallation(install.Uninstall(f.Options))
	}), "require", "skip-self-test")
}

func catalogue() prompts.Catalogue {
	described := prompts.Catalogue{}
	for _, agent := range listEverything() {
		described[agent.Name] = agent.Description
	}
	return described
}

func (a *app) askToRemove(paths []string) bool {
	if a.json || !isTerminal(a.stdin) || !isTerminal(a.stderr) {
		return false
	}
	a.status.clear()
	_, _ = fmt.Fprintf(a.stderr, "The Node package's prompt files are still installed:\n  %s\nRemove them? [y/N] ", textfile.Plain(strings.Join(paths, "\n  ")))
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}

// showInstaller prints the envelope with data's keys beside it too, where programs written for the Node package read them.
func (a *app) showInstaller(data any, text func(*printer)) error {
	if !a.json {
		return a.show(data, text)
	}
	merged := map[string]json.RawMessage{}
	for _, part := range []any{data, a.withMeta(envelope{OK: a.exit == 0, Data: data})} {
		var fields map[string]json.RawMessage
		encoded, err := json.Marshal(part)
		if err == nil {
			err = json.Unmarshal(encoded, &fields)
		}
		if err != nil {
			return err
		}
		maps.Copy(merged, fields)
	}
	a.status.clear()
	return a.printJSON(merged)
}

func (a *app) showInstallation(report *install.Report, err error) error {
	if err != nil {
		return err
	}
	if report.Failed() {
		a.exit = 1
	}
	return a.showInstaller(report, func(p *printer) {
		for _, target := range report.Targets {
			printTarget(p, target, report.DryRun)
		}
		if report.Judge != "" {
			p.line("Judge of prose criteria: %s (choose with --judge)", report.Judge)
			p.detail("isolation", report.JudgeIsolation)
			p.detail("problem", report.JudgeProblem)
		}
		if report.DryRun {
			p.line("This was a dry run: nothing was changed.")
		}
	})
}

func printTarget(p *printer, t install.TargetReport, dryRun bool) {
	p.line("%s (%s): %s", t.CLI, t.Dir, t.Status)
	p.detail("error", t.Error)
	unlisted := 0
	for _, change := range t.Changes {
		if dryRun || !change.Routine || change.Path == t.Config {
			p.detail(change.Action, change.Path+change.Why())
		} else {
			unlisted++
		}
	}
	if unlisted > 0 {
		p.detail("and", textfile.Count(unlisted, "skill or command file"))
	}
	if t.SelfTest != nil && t.Error == "" {
		p.detail("tested", "an honest scenario passes and a cheat fails; isolation "+t.SelfTest.IsolationText())
	}
	if len(t.Legacy) > 0 {
		p.detail("found", textfile.Count(len(t.Legacy), "prompt file")+" of the Node package; --remove-legacy removes them")
	}
	for _, note := range t.Notes {
		p.detail("note", note)
	}
}

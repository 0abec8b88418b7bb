package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/tools"
)

// The headings of the help page.
const (
	groupTesting = "Run and review"
	groupGate    = "Decide"
	groupAgents  = "Plan and analyse"
	groupLedger  = "Look back"
	groupSetup   = "Set up"
)

// commands build the subcommands. Each registers itself from its own file.
var commands []func(*app) *cobra.Command

func register(build ...func(*app) *cobra.Command) { commands = append(commands, build...) }

// app is one invocation of the command line.
type app struct {
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
	// json and rootFlag are the flags that every command takes.
	json     bool
	rootFlag string
	// exit is the exit code of a command that did its work, such as 1 for FAIL.
	exit int
	// errorExit, if set, is the exit code of an error other than wrong usage.
	errorExit int

	started time.Time
	command string
	// parsed is set once flags and arguments are accepted; any error before that is wrong usage.
	parsed bool
	status *statusLine
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{stdin: stdin, stdout: stdout, stderr: stderr, started: time.Now(), status: newStatusLine(stderr)}
}

func (a *app) run(ctx context.Context, args []string) (exit int) {
	// Left to itself a crash exits 2, which would be read as a verdict.
	defer func() {
		if cause := recover(); cause != nil {
			a.showError(fault.Crash(version.Name, cause))
			exit = cmp.Or(a.errorExit, fault.ExitError)
		}
	}()
	a.ctx = progress.With(ctx, a.status)
	root := a.rootCommand()
	root.SetArgs(args)
	if wantsCompletion(args) {
		if err := addCompletions(root); err != nil {
			cobra.CompErrorln(err.Error())
		}
	}
	cmd, err := root.ExecuteContextC(a.ctx)
	a.status.clear()
	if err == nil {
		return a.exit
	}
	err = fault.Interrupted(ctx, err)
	if !a.parsed {
		a.command, a.json = topLevel(cmd).Name(), a.json || slices.Contains(args, "--json")
		if fault.Code(err) == fault.CodeInternal {
			err = fault.Usage("%w", err).WithFix("see `%s --help`", cmd.CommandPath())
		}
	}
	a.showError(err)
	if a.errorExit != 0 && fault.Exit(err) != fault.ExitUsage {
		return a.errorExit
	}
	return fault.Exit(err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           version.Name,
		Short:         "Run tests, seal the evidence, and have it judged in isolation",
		Version:       version.Number,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.command, a.parsed = topLevel(cmd).Name(), err == nil
			return err
		},
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON envelope")
	root.PersistentFlags().StringVar(&a.rootFlag, "root", "", "the project's folder (default: the nearest with .wicked-testing or .git)")
	for _, group := range []string{groupTesting, groupGate, groupAgents, groupLedger, groupSetup} {
		root.AddGroup(&cobra.Group{ID: group, Title: group + ":"})
	}
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	for _, build := range commands {
		root.AddCommand(build(a))
	}
	addHelp(root)
	return root
}

func topLevel(cmd *cobra.Command) *cobra.Command {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return cmd
}

// needsSubcommand is the RunE of a command that only groups others; without one, cobra exits 0 on a typo.
func needsSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fault.Usage("%s has no subcommand %q", cmd.Name(), args[0]).WithFix("see `%s --help`", cmd.CommandPath())
	}
	return fault.Usage("%s needs a subcommand", cmd.Name()).WithFix("see `%s --help`", cmd.CommandPath())
}

// root is the project's folder.
func (a *app) root() (string, error) { return project.Root(a.rootFlag) }

// path turns a path as typed into one for a tool, which reads paths from the project's root:
// the working directory is tried first, unless --root points elsewhere and has the file.
func (a *app) path(typed string) string {
	if typed == "" || filepath.IsAbs(typed) || !diskfile.Exists(typed) {
		return typed
	}
	if a.rootFlag != "" && diskfile.Exists(filepath.Join(a.rootFlag, typed)) {
		if wd, err := os.Getwd(); err != nil || !diskfile.Contains(a.rootFlag, wd) {
			return typed
		}
	}
	abs, err := filepath.Abs(typed)
	if err != nil {
		return typed
	}
	return abs
}

func (a *app) paths(typed []string) []string {
	paths := make([]string, len(typed))
	for i, name := range typed {
		paths[i] = a.path(name)
	}
	return paths
}

// call runs a tool on its input struct. Out is the type that its handler returns.
func call[Out any](a *app, name string, input any) (out Out, err error) {
	tool, err := tools.Find(name)
	if err != nil {
		return out, err
	}
	text, err := json.Marshal(input)
	if err != nil {
		return out, err
	}
	result, err := tool.Call(a.ctx, a.rootFlag, text)
	if err != nil {
		return out, err
	}
	return result.(Out), nil
}

// withGrants serves a command that no tool may offer, such as a person's approval. G is a struct of grant handles.
func withGrants[G any](a *app, work func(G) error) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	scope := grant.NewScope(a.ctx, root)
	return errors.Join(work(grant.Issue[G](scope)), scope.Close())
}

// anywhere is the absolute path of an input file that a command reads itself, and that may lie outside the project.
func (a *app) anywhere(typed string) string {
	path := a.path(typed)
	if root, err := a.root(); err == nil && path != "" && !filepath.IsAbs(path) {
		return filepath.Join(root, path)
	}
	return path
}

package main

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(acceptanceCommand) }

func acceptanceCommand(a *app) *cobra.Command {
	var request pipeline.Request
	var contextFile string
	cmd := &cobra.Command{
		Use:   "acceptance PATH...",
		Short: "Run scenarios, seal the evidence and have it reviewed in isolation",
		Example: `  wicked-testing acceptance scenarios/ --jobs 4 --junit report.xml
  wicked-testing acceptance scenarios/export.md --assert '1: stderr NOT_CONTAINS "warning"'`,
		GroupID: groupTesting,
		Args:    cobra.MinimumNArgs(1),
	}
	junit, saveDurations := junitFlag(cmd), durationsFlag(a, cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		request.Scenarios = a.paths(args)
		if request.Context, err = a.readContext(contextFile); err != nil {
			return junit.after(nil, err)
		}
		report, err := call[*pipeline.Report](a, "acceptance", request)
		if err == nil {
			err = saveDurations()
		}
		return a.showReport(report, err, junit)
	}
	cmd.Flags().StringVar(&request.Phase, "phase", "all", "write, execute, review or all")
	cmd.Flags().StringVar(&contextFile, "context", "", "a `FILE` of domain rules for the reviewer; it is screened")
	cmd.Flags().StringArrayVar(&request.Assertions, "assert", nil, "add a check to one scenario, as `'STEP: ASSERTION'`")
	cmd.Flags().IntVarP(&request.Jobs, "jobs", "j", 1, "how many scenarios to run at once")
	cmd.Flags().StringVar(&request.Shard, "shard", "", "run only the part `I/N`, the same on every machine")
	return cmd
}

func (a *app) readContext(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	text, err := textfile.Read(a.anywhere(file), pipeline.MaxContextBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.New("ERR_FILE_NOT_FOUND", "there is no context file %s", file).WithFix("check the path after --context")
	}
	return string(text), err
}

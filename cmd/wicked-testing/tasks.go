package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(tasksCommand) }

func tasksCommand(a *app) *cobra.Command {
	var in ledger.Request
	action := func(use, short, name string, args cobra.PositionalArgs) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(_ *cobra.Command, ids []string) error {
			if in.Action = name; len(ids) > 0 {
				in.TaskID = ids[0]
			}
			result, err := call[*ledger.Tasks](a, "ledger", in)
			if err != nil {
				return err
			}
			return a.show(result, func(p *printer) { printTasks(p, result, in.TaskID != "") })
		}}
	}
	cmd := action("tasks", "List, create and update follow-up tasks", ledger.ActionTasks, cobra.NoArgs)
	cmd.GroupID = groupLedger
	cmd.Example = `  wicked-testing tasks list --status open
  wicked-testing tasks create --title "Cover refunds"
  wicked-testing tasks show ID
  wicked-testing tasks update ID --status done`
	cmd.AddCommand(
		action("list", "List tasks, last updated first", ledger.ActionTasks, cobra.NoArgs),
		action("show ID", "Show a task with its body", ledger.ActionTasks, cobra.ExactArgs(1)),
		action("create", "Create a task", ledger.ActionCreateTask, cobra.NoArgs),
		action("update ID", "Change a task's status, title or body", ledger.ActionUpdateTask, cobra.ExactArgs(1)))
	flags := cmd.PersistentFlags()
	flags.StringVar(&in.Project, "project", "", "an existing project's name (default: all in a list, else this one)")
	flags.StringVar(&in.Title, "title", "", "the task's title")
	flags.StringVar(&in.Body, "body", "", "the task's details")
	flags.StringVar(&in.Status, "status", "", "open, in_progress, blocked or done")
	flags.IntVar(&in.Limit, "limit", 0, "tasks in a page (default 100)")
	flags.IntVar(&in.Offset, "offset", 0, "tasks to skip")
	return cmd
}

func printTasks(p *printer, result *ledger.Tasks, withBody bool) {
	if result.Count == 0 {
		p.line("No tasks.")
		return
	}
	rows := [][]string{{"ID", "STATUS", "PROJECT", "TITLE"}}
	for _, task := range result.Tasks {
		title := textfile.Clip(task.Title, 100)
		if task.NeedsPerson {
			title += " (for a person to settle)"
		}
		rows = append(rows, []string{task.ID, task.Status, task.ProjectName, title})
	}
	if p.table(rows...); withBody {
		p.detail("body", result.Tasks[0].Body)
	}
	p.next(result.Next)
}

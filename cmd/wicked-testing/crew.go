package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxExportBytes = 512 << 20

func init() {
	register(crewCommand)
	helpers[crew.HelperArg] = crew.Main
}

// crewCLI holds the flags that the crew's subcommands share.
type crewCLI struct {
	*app
	runID  string
	detach bool
}

func crewCommand(a *app) *cobra.Command {
	c := &crewCLI{app: a}
	cmd := &cobra.Command{
		Use: "crew", Short: "Take a task through a workflow on several AI CLIs; who builds never reviews", GroupID: groupTesting, RunE: needsSubcommand,
		Example: `  wicked-testing crew start --workflow feature --problem "Export orders as CSV"
  wicked-testing crew gate --run 1a2b3c4d --send-back --amend "Quote commas"
  wicked-testing crew status
  wicked-testing crew inject --message "Keep the header row"
  wicked-testing crew reply --message "Use UTF-8"
  wicked-testing crew reassign --seat codex
  wicked-testing crew resume 1a2b3c4d
  wicked-testing crew cancel 1a2b3c4d
  wicked-testing crew export --run 1a2b3c4d
  wicked-testing crew seats
  wicked-testing crew workflows`,
	}
	cmd.PersistentFlags().StringVar(&c.runID, "run", "", "the run's id (default: the only unfinished one)")
	cmd.PersistentFlags().StringVar(&c.runID, "session", "", "the same as --run")
	cmd.PersistentFlags().BoolVar(&c.detach, "detach", false, "leave the run to a background process, and return")
	cmd.AddCommand(c.start(), c.list(), c.gate(), c.reassign(), c.inject(), c.reply(), c.resume(), c.cancel(), c.export(), c.seats(), c.workflows())
	return cmd
}

// on makes a subcommand that works on one run.
func (c *crewCLI) on(use, short string, work func(crew.Folder) error) *cobra.Command {
	return &cobra.Command{Use: use + " [RUN]", Short: short, Args: cobra.MaximumNArgs(1), RunE: func(_ *cobra.Command, args []string) error {
		f, err := c.folder(args)
		if err != nil {
			return err
		}
		return work(f)
	}}
}

func (c *crewCLI) folder(args []string) (crew.Folder, error) {
	root, err := c.root()
	if err != nil {
		return crew.Folder{}, err
	}
	if id := cmp.Or(c.runID, strings.Join(args, "")); id != "" {
		return crew.Open(root, id)
	}
	views, _ := crew.List(root)
	if len(views) > 1 {
		views = slices.DeleteFunc(views, func(v *crew.View) bool {
			return v.Session.Status == crew.Completed || v.Session.Status == crew.Cancelled
		})
	}
	if len(views) != 1 {
		return crew.Folder{}, fault.Usage("name the run with --run").WithFix("`wicked-testing crew status` lists them")
	}
	return crew.Open(root, views[0].Session.ID)
}

func (c *crewCLI) start() *cobra.Command {
	var launch crew.Launch
	cmd := &cobra.Command{Use: "start", Short: "Start a run, and drive it until it ends or waits for you", Args: cobra.NoArgs}
	cmd.RunE = func(*cobra.Command, []string) error {
		root, err := c.root()
		if err != nil {
			return err
		}
		launch.ID = c.runID
		f, err := crew.Create(c.ctx, root, launch)
		if err != nil {
			return err
		}
		return c.drive(f, true)
	}
	flags := cmd.Flags()
	flags.StringVar(&launch.Problem, "problem", "", "the task")
	flags.StringVar(&launch.Workflow, "workflow", "", "feature, bug, migration, collab or your own (default: build, then review)")
	flags.StringVar(&launch.Policy, "human-confirm", "", "where to wait for you: workflow (the default), all, before:PHASE or none")
	flags.StringSliceVar(&launch.Only, "seats", nil, "the seats to use, in order (default: all that are installed)")
	flags.BoolVar(&launch.NoCouncil, "no-council", false, "give each unit to the first seat that may take it, without a vote")
	_ = cmd.MarkFlagRequired("problem")
	return cmd
}

// drive takes the run as far as it goes, and shows where that is.
func (c *crewCLI) drive(f crew.Folder, fromStart bool) error {
	if c.detach {
		if err := f.Detach(c.ctx); err != nil {
			return err
		}
		return c.showRun(f)
	}
	stop := c.narrate(f.Follow(fromStart))
	err := f.Drive(c.ctx)
	if stop(); err != nil {
		return err
	}
	run, err := f.Load()
	if err != nil {
		return err
	}
	c.exit = run.Exit()
	return c.showRun(f)
}

func (c *crewCLI) showRun(f crew.Folder) error {
	v, err := f.View()
	if err != nil {
		return err
	}
	data := struct {
		RunID  string `json:"run_id"`
		Status string `json:"status"`
		*crew.View
	}{v.Session.ID, v.Session.Status, v}
	return c.show(data, func(p *printer) { printCrewRun(p, v) })
}

func (c *crewCLI) list() *cobra.Command {
	cmd := c.on("status", "Show one run, or list them all", c.showRun)
	one := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.runID != "" || len(args) > 0 {
			return one(cmd, args)
		}
		result, err := call[*crew.Result](c.app, "crew", crew.Request{Action: "status"})
		if err != nil {
			return err
		}
		return c.show(result, func(p *printer) { printCrewRuns(p, result) })
	}
	return cmd
}

func (c *crewCLI) gate() *cobra.Command {
	var reject, sendBack bool
	var note, seatKey string
	cmd := c.on("gate", "Answer the open gate, in a terminal: approve, steer, reassign, send back or reject", func(f crew.Folder) error {
		answer := crew.Answer{Action: crew.Approve, Note: note}
		if reject {
			answer.Action = crew.Reject
		} else if sendBack {
			answer.Action = crew.SendBack
		}
		run, err := f.Load()
		if err != nil {
			return err
		}
		if run.Gate == nil {
			return fault.New(crew.CodeWrongState, "the run %s is %s, and has no open gate", f.ID(), run.Session.Status)
		}
		var card printer
		printCrewGate(&card, run)
		if answer.By, err = c.consent("%sYour answer: %s.", card.text.String(), answer.Action); err != nil {
			return err
		}
		if answer.GateID = run.Gate.ID; seatKey != "" {
			if _, err := f.Reassign(seatKey, answer.By); err != nil {
				return err
			}
		}
		if _, err := f.Answer(answer); err != nil {
			return err
		}
		if reject {
			return c.showRun(f)
		}
		return c.drive(f, false)
	})
	flags := cmd.Flags()
	flags.BoolVar(&reject, "reject", false, "end the run for good")
	flags.BoolVar(&sendBack, "send-back", false, "return the work to its creator, with the findings and --amend")
	flags.StringVar(&note, "amend", "", "a note for the next unit, or for the creator")
	flags.StringVar(&seatKey, "reassign", "", "give the next unit to this seat, and approve")
	cmd.MarkFlagsMutuallyExclusive("reject", "send-back", "reassign")
	return cmd
}

// consent asks the person at the terminal, and gives the name to record.
func (c *crewCLI) consent(format string, args ...any) (string, error) {
	consent, err := c.terminal().Confirm(c.ctx, format, args...)
	return consent.By + " (" + consent.Via + ")", err
}

// operator is the name to record for an act that needs no confirming.
func operator() string { return person.Name() + " (command line)" }

func (c *crewCLI) reassign() *cobra.Command {
	var key string
	cmd := c.on("reassign", "Give the current unit to another seat, ending an attempt under way", func(f crew.Folder) error {
		if _, err := f.Reassign(key, operator()); err != nil {
			return err
		}
		return c.showRun(f)
	})
	cmd.Flags().StringVar(&key, "seat", "", "the seat (default: vote again)")
	return cmd
}

func (c *crewCLI) inject() *cobra.Command {
	var message, target string
	cmd := c.on("inject", "Send a message with the next prompt of one seat, or of each", func(f crew.Folder) error {
		if _, err := f.Inject(message, target, operator()); err != nil {
			return err
		}
		return c.showRun(f)
	})
	cmd.Flags().StringVar(&message, "message", "", "what to say")
	cmd.Flags().StringVar(&target, "target", "all", "a seat, or all")
	_ = cmd.MarkFlagRequired("message")
	return cmd
}

func (c *crewCLI) reply() *cobra.Command {
	var response string
	cmd := c.on("reply", "Answer the question that an agent has asked, in a terminal", func(f crew.Folder) error {
		run, err := f.Load()
		if err != nil {
			return err
		}
		q, action := run.OpenQuestion(), "accept"
		if q == nil {
			return fault.New(crew.CodeWrongState, "no agent of the run %s is asking anything", f.ID())
		}
		if response == "" {
			action = "decline"
		}
		by, err := c.consent("%s\nYour answer: %s", q.Message, cmp.Or(response, "none"))
		if err == nil {
			_, err = f.Reply(q.ID, action, response, by)
		}
		if err != nil {
			return err
		}
		return c.showRun(f)
	})
	cmd.Flags().StringVar(&response, "message", "", "the answer (default: decline)")
	return cmd
}

func (c *crewCLI) resume() *cobra.Command {
	return c.on("resume", "Go on with a run that was interrupted or has failed", func(f crew.Folder) error {
		if run, err := f.Load(); err == nil && (run.Gate != nil || run.Session.Status == crew.Completed) {
			c.exit = run.Exit()
			return c.showRun(f)
		}
		if _, err := f.Resume(); err != nil {
			return err
		}
		return c.drive(f, false)
	})
}

func (c *crewCLI) cancel() *cobra.Command {
	return c.on("cancel", "End a run for good; its branch stays", func(f crew.Folder) error {
		if _, err := f.Cancel(operator()); err != nil {
			return err
		}
		return c.showRun(f)
	})
}

func (c *crewCLI) export() *cobra.Command {
	var out, check string
	cmd := c.on("export", "Write a run's signed evidence as one JSON file, or check such a file", func(f crew.Folder) error {
		bundle, err := f.Export(c.ctx)
		if err != nil {
			return err
		}
		if out == "-" {
			return c.printJSON(bundle)
		}
		data := struct {
			Path string `json:"path"`
			*crew.Bundle
		}{cmp.Or(out, f.ExportName()), bundle}
		if err := diskfile.WriteJSON(data.Path, bundle); err != nil {
			return err
		}
		return c.show(data, func(p *printer) {
			p.line("Wrote %s. `wicked-testing crew export --verify %[1]s` checks it.", data.Path)
		})
	})
	write := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if check != "" {
			return c.checkExport(check)
		}
		return write(cmd, args)
	}
	cmd.Flags().StringVar(&out, "out", "", "the file to write, or - (default: RUN-evidence.json)")
	cmd.Flags().StringVar(&check, "verify", "", "check this exported file's signature")
	return cmd
}

func (c *crewCLI) checkExport(path string) error {
	text, readErr := textfile.Read(path, maxExportBytes)
	root, _ := c.root()
	trust, err := keys.Trusted(root)
	if err = errors.Join(readErr, err); err != nil {
		return err
	}
	checked, err := crew.CheckBundle(path, text, trust)
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("Intact: the run %s, signed by %s.", checked.RunID, checked.Signer)
	if !checked.Intact {
		c.exit, summary = 2, "Not intact: "+strings.Join(checked.Problems, "; ")
	}
	return c.show(checked, func(p *printer) { p.line("%s", summary) })
}

func (c *crewCLI) seats() *cobra.Command {
	return &cobra.Command{Use: "seats", Short: "List the seats, and which are missing", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		root, _ := c.root()
		roster, err := seat.Roster(root)
		if err != nil {
			return err
		}
		rows := [][]string{{"SEAT", "STATE", "COMMAND"}}
		for _, s := range roster {
			rows = append(rows, []string{s.Key, cmp.Or(s.Unavailable, "ready"), s.Invocation()})
		}
		return c.show(map[string][]seat.Seat{"roster": roster}, func(p *printer) { p.table(rows...) })
	}}
}

func (c *crewCLI) workflows() *cobra.Command {
	return &cobra.Command{Use: "workflows", Short: "List the workflows, and the files that were skipped", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		catalogue := workflow.Load()
		return c.show(catalogue, func(p *printer) { printWorkflows(p, catalogue) })
	}}
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(approveCommand) }

// approvals is the data of `approve`.
type approvals struct {
	Approved []*gate.Change `json:"approved"`
	Waiting  []*gate.Change `json:"waiting"`
}

func approveCommand(a *app) *cobra.Command {
	var base, note string
	var list bool
	cmd := &cobra.Command{
		Use:   "approve [CHANGE|FILE]",
		Short: "Accept a moved goalpost or a flaky scenario, as a person at a terminal",
		Long: "Accept a change that keeps the gate shut. Each is shown and confirmed by itself, and the approval is signed and bound to its hash.\n" +
			"In a pull request's CI job nothing is asked: a review by someone other than the author, on that very commit, approves.",
		Example: "  wicked-testing approve --list\n  wicked-testing approve 3f9a1c0b27de --note \"the price did change\"",
		GroupID: groupGate,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			inCI := gate.OnPullRequest()
			if err := a.terminal().Present(); err != nil && !list && !inCI {
				return err
			}
			return withGrants(a, func(g gate.Grants) error {
				report, err := gate.Check(a.ctx, g, gate.Options{Base: base, Passive: true})
				if err != nil {
					return err
				}
				switch {
				case list:
				case inCI && len(report.Waiting()) > 0:
					return fault.New(person.CodeNeedsPerson, "in CI a change needs a review: %s", report.Waiting()[0]).
						WithFix("have someone other than the author approve this very commit")
				case !inCI:
					if err := a.approveEach(g, report, args, note); err != nil {
						return err
					}
				}
				return a.showApprovals(report)
			})
		},
	}
	baseFlag(cmd, &base)
	cmd.Flags().StringVar(&note, "note", "", "why the change is right; it is signed with the approval")
	cmd.Flags().BoolVar(&list, "list", false, "only list what waits")
	return cmd
}

func (a *app) approveEach(g gate.Grants, report *gate.Report, args []string, note string) (err error) {
	changes := report.Waiting()
	if len(args) > 0 {
		name := args[0]
		if _, rel, err := g.Team.Executor.Project.Resolve(a.path(name)); err == nil {
			name = rel
		}
		if changes, err = report.Find(name); err != nil {
			return err
		}
	}
	for _, change := range changes {
		if change.AcceptedBy != "" {
			continue
		}
		shown := &printer{}
		printChange(shown, change)
		consent, err := a.terminal().Confirm(a.ctx, "%sAccept this change?", shown.text.String())
		if person.Declined(err) && a.ctx.Err() == nil {
			a.exit = 1
			continue
		}
		if err == nil {
			err = gate.Approve(g, change, consent, note)
		}
		if err != nil {
			return err
		}
		change.AcceptedBy = consent.By
	}
	return nil
}

func (a *app) showApprovals(report *gate.Report) error {
	result := approvals{Approved: report.Accepted(), Waiting: report.Waiting()}
	return a.show(result, func(p *printer) {
		for _, change := range result.Approved {
			p.line("approved by %s: %s", change.AcceptedBy, textfile.OneLine(change.String()))
		}
		for _, change := range result.Waiting {
			printChange(p, change)
		}
		if len(result.Waiting) == 0 {
			p.line("Nothing waits for approval.")
		}
	})
}

func printChange(p *printer, change *gate.Change) {
	p.line("%s  %s", digest.Short(change.ID), textfile.OneLine(change.String()))
	p.detail("before", change.Before)
	p.detail("after", change.After)
}

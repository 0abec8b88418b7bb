package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func init() { register(gateCommand) }

func baseFlag(cmd *cobra.Command, base *string) {
	cmd.Flags().StringVar(base, "base", "", "the commit to compare with (default: the merge base with the default branch)")
}

func gateCommand(a *app) *cobra.Command {
	var in gate.Request
	cmd := &cobra.Command{
		Use:     "gate",
		Short:   "Exit 0 only if every scenario passes on this tree and no goalpost has moved",
		Example: "  wicked-testing gate --run\n  wicked-testing gate --run --base \"$BASE_SHA\" --markdown >> \"$GITHUB_STEP_SUMMARY\"",
		GroupID: groupGate,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			answer, err := call[*gate.Answer](a, "gate", in)
			if err != nil {
				return err
			}
			if a.exit = answer.Exit; in.Markdown && !a.json {
				a.status.clear()
				_, err := io.WriteString(a.stdout, answer.Markdown)
				return err
			}
			return a.show(answer, func(p *printer) { printGate(p, answer.Report) })
		},
	}
	baseFlag(cmd, &in.Base)
	flags := cmd.Flags()
	flags.BoolVar(&in.Run, "run", false, "first run the scenarios that are stale")
	flags.BoolVar(&in.Repeat, "repeat", false, "repeat the flaky scenarios until they clear or fail")
	flags.BoolVar(&in.Strict, "strict", false, "also block on uncovered source, and on new scenarios never seen to fail")
	flags.BoolVar(&in.Markdown, "markdown", false, "print the summary for a pull request")
	return cmd
}

func printGate(p *printer, r *gate.Report) {
	for _, run := range r.Ran {
		if run.Verdict != verdict.Pass {
			p.run(run)
			p.line("")
		}
	}
	if r.Floor != nil && r.Floor.Verdict != verdict.Pass {
		printFloor(p, r.Floor)
		p.line("")
	}
	var rows [][]string
	for _, s := range r.Scenarios {
		rows = append(rows, []string{s.State, s.Path, s.History})
	}
	if r.Floor != nil {
		rows = append(rows, []string{r.Floor.Status, "the floor", string(r.Floor.Outcome)})
	}
	p.table(rows...)
	for _, approval := range r.Approvals {
		p.line("approved %s by %s: %s", digest.Short(approval.ChangeID), textfile.OneLine(approval.Who()), textfile.OneLine(approval.Summary))
	}
	for _, q := range r.Quarantines {
		p.line("quarantined until %s, owner %s: %s", q.Expires, q.Owner, textfile.OneLine(q.Subject()))
	}
	for _, file := range r.Uncovered {
		p.line("not covered by any scenario: %s", textfile.OneLine(file))
	}
	for _, note := range r.Notes {
		p.line("note: %s", textfile.OneLine(note))
	}
	if len(rows) > 0 {
		p.line("")
	}
	if r.Open() {
		p.verdict(r.Verdict, "the gate is open")
		return
	}
	p.verdict(r.Verdict, "the gate is shut")
	for _, reason := range r.Reasons {
		p.line("  %s", textfile.OneLine(reason.String()))
		p.detail("next", textfile.OneLine(reason.Next))
	}
}

package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(specialistCommand) }

func specialistCommand(a *app) *cobra.Command {
	var request specialist.Request
	cmd := &cobra.Command{
		Use:   "specialist [NAME [JSON]]",
		Short: "Run a specialist, or list them",
		Example: "  wicked-testing specialist\n" +
			"  wicked-testing specialist mutation-test-engineer --describe\n" +
			`  wicked-testing specialist mutation-test-engineer '{"kill_rate_threshold": 80}'`,
		GroupID: groupTesting,
		Args:    cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			args = append(args, "", "")
			request.Name, request.Input, request.Scenario = args[0], jsonarg.Text(args[1]), a.path(request.Scenario)
			answer, err := call[any](a, "specialist", request)
			if err != nil {
				return err
			}
			if result, ran := answer.(*specialist.Result); ran {
				a.exit = result.Verdict.Exit()
				return a.show(result, func(p *printer) { printSpecialistResult(p, result) })
			}
			return a.show(answer, func(p *printer) { printSpecialists(p, answer.(*specialist.Listing).Specialists) })
		},
	}
	cmd.Flags().StringVar(&request.Scenario, "scenario", "", "a file whose front matter gives arguments and consent")
	cmd.Flags().BoolVar(&request.Describe, "describe", false, "show the specialist's arguments, and run nothing")
	return cmd
}

func printSpecialists(p *printer, listed []specialist.Description) {
	var rows [][]string
	for _, s := range listed {
		rows = append(rows, []string{s.Name, s.Brief})
	}
	p.table(rows...)
	if len(listed) != 1 {
		p.next("wicked-testing specialist NAME --describe")
		return
	}
	for _, program := range listed[0].Programs {
		p.detail("runs", program.Name+" ("+program.Install+")")
	}
	p.detail("takes", strings.Join(listed[0].Arguments, "\n"))
}

func printSpecialistResult(p *printer, r *specialist.Result) {
	p.verdict(r.Verdict, "%s: %s", r.Specialist, r.Reason)
	for _, f := range r.Findings {
		p.line("  %-8s %s: %s", f.Severity, textfile.OneLine(f.Place()+" "+f.Rule), textfile.OneLine(f.Message))
		p.detail("fix", f.Fix)
	}
	if more := r.FindingsTotal - len(r.Findings); more > 0 {
		p.line("  and %d more in the report", more)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Extra)) {
		var text string
		if json.Unmarshal(r.Extra[name], &text) == nil {
			p.detail(name, text)
		}
	}
	p.detail("notes", strings.Join(r.Notes, "\n"))
	p.detail("report", r.EvidencePath+"/"+r.Report)
	p.next(r.Next)
}

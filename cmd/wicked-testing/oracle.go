package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/oracle"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

func init() {
	register(
		func(a *app) *cobra.Command { return oracleCommand(a, "oracle", "Ask the ledger a question", "") },
		func(a *app) *cobra.Command {
			return oracleCommand(a, "insight", "Ask the ledger a question, or see the recent runs", store.RecentRuns)
		})
}

// oracleCommand asks defaultQuery when it is given no question. With neither, the oracle lists what can be asked.
func oracleCommand(a *app, name, short, defaultQuery string) *cobra.Command {
	var in oracle.Request
	cmd := &cobra.Command{
		Use:     name + " [QUESTION]",
		Short:   short,
		Example: fmt.Sprintf("  wicked-testing %s \"what failed last week?\"\n  wicked-testing %[1]s --query recent_runs --limit 5", name),
		GroupID: groupLedger,
		RunE: func(_ *cobra.Command, words []string) error {
			if in.Question = strings.Join(words, " "); in.Question == "" && in.Query == "" {
				in.Query = defaultQuery
			}
			answer, err := call[*oracle.Answer](a, "test-oracle", in)
			if err != nil {
				return err
			}
			return a.show(answer, func(p *printer) { printAnswer(p, answer) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Query, "query", "", "a named query, in place of a question")
	flags.StringVar(&in.Project, "project", "", "a project's name")
	flags.StringVar(&in.Scenario, "scenario", "", "a scenario's name or path")
	flags.StringVar(&in.Status, "status", "", "a run's or task's status")
	flags.StringVar(&in.Since, "since", "", "a date, a time, or words such as \"last week\"")
	flags.IntVar(&in.Limit, "limit", 0, "rows in a page (default 100, and 10 for recent_runs)")
	flags.IntVar(&in.Offset, "offset", 0, "rows to skip")
	return cmd
}

func printAnswer(p *printer, answer *oracle.Answer) {
	if answer.Query != nil {
		p.line("%s%s: %s", *answer.Query, describeParams(answer.Params), textfile.Count(answer.Count, "row"))
		printRows(p, answer.Columns, answer.Rows)
	}
	for _, note := range answer.Notes {
		p.line("Note: %s", note)
	}
	var supported [][]string
	for _, info := range answer.Supported {
		supported = append(supported, []string{"", info.Name, info.Example})
	}
	p.table(supported...)
	printProblems(p, answer.Problems)
	p.next(answer.Next)
}

func describeParams(params oracle.Params) (text string) {
	for _, filter := range [][2]string{
		{"project", params.ProjectName + params.Project}, {"scenario", params.ScenarioName},
		{"status", params.Status}, {"since", params.Since}, {"before", params.Until},
	} {
		if filter[1] != "" {
			text += ", " + filter[0] + " " + textfile.OneLine(filter[1])
		}
	}
	return text
}

// printRows prints a single row whole, a column to a line, and several as a table.
func printRows(p *printer, columns []string, rows []store.Row) {
	cell := func(value any) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprint(value)
	}
	if len(rows) == 1 {
		for _, column := range columns {
			p.line("  %-18s %s", column, strings.ReplaceAll(cell(rows[0][column]), "\n", "\n"+strings.Repeat(" ", 21)))
		}
	}
	if len(rows) <= 1 {
		return
	}
	table := [][]string{strings.Fields(strings.ToUpper(strings.Join(columns, " ")))}
	for _, row := range rows {
		var cells []string
		for _, column := range columns {
			cells = append(cells, textfile.Clip(cell(row[column]), 60))
		}
		table = append(table, cells)
	}
	p.table(table...)
}

func printProblems(p *printer, problems []store.Problem) {
	for _, problem := range problems {
		p.line("Problem: %s", textfile.OneLine(problem.String()))
	}
}

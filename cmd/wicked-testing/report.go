package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/report"
)

func init() { register(reportCommand) }

func reportCommand(a *app) *cobra.Command {
	in := ledger.Request{Action: ledger.ActionReport}
	var htmlFile string
	cmd := &cobra.Command{
		Use:     "report",
		Short:   "Summarise recent runs as Markdown, or as an HTML page with their evidence",
		Example: "  wicked-testing report --since \"last week\"\n  wicked-testing report --html report.html",
		GroupID: groupLedger,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if htmlFile == "-" && a.json || strings.HasPrefix(htmlFile, "--") {
				return fault.Usage("--html needs a file's name").WithFix("write --html report.html")
			}
			summary, err := call[*ledger.Report](a, "ledger", in)
			if err != nil {
				return err
			}
			if htmlFile == "" {
				return a.show(summary, func(p *printer) { p.line("%s", strings.TrimSpace(report.Markdown(summary))) })
			}
			return withGrants(a, func(evidence grant.ReadEvidence) error { return a.writeHTML(evidence, summary, htmlFile) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Project, "project", "", "a project's name (default: all)")
	flags.StringVar(&in.Since, "since", "", "a date, a time, or words such as \"last week\"")
	flags.IntVar(&in.Limit, "limit", 0, "how many of the newest runs (default 50)")
	flags.StringVar(&htmlFile, "html", "", "write one self-contained page to `FILE`, or to standard output for -")
	return cmd
}

func (a *app) writeHTML(evidence grant.ReadEvidence, summary *ledger.Report, file string) error {
	page, err := report.HTML(a.ctx, evidence, summary)
	if err != nil {
		return err
	}
	if file == "-" {
		_, err := io.WriteString(a.stdout, page)
		return err
	}
	if err := diskfile.WriteUnsynced(file, []byte(page), 0o644); err != nil {
		return fault.New("ERR_WRITE_FAILED", "cannot write the page: %w", err).WithFix("check the path after --html")
	}
	summary.Next = "Open " + file + " in a browser."
	return a.show(summary, func(p *printer) { p.line("Wrote %s.", file) })
}

package main

import (
	"fmt"

	"github.com/wicked-testing/wicked-testing/internal/semantic"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func (a *app) reviewAgainstSpec(spec, target string) error {
	report, err := call[*semantic.Report](a, semantic.Name, semantic.Request{Spec: a.path(spec), Target: a.path(target)})
	if err != nil {
		return err
	}
	a.exit = report.Exit
	return a.show(report, func(p *printer) {
		p.verdict(report.Verdict, "%s, in %s", report.Reason, textfile.Count(report.Files, "file"))
		for _, gap := range report.Criteria {
			p.line("  %s %s: %s", gap.ID, gap.Status, textfile.OneLine(gap.Criterion))
			if gap.Path != "" {
				p.detail("code", fmt.Sprintf("%s:%d: %s", gap.Path, gap.Line, gap.Quote))
			}
			p.detail("why", gap.Reason)
		}
		p.judge(report.Judge)
		for _, note := range report.Notes {
			p.detail("note", note)
		}
		p.detail("evidence", report.EvidencePath)
		p.next(report.Next)
	})
}

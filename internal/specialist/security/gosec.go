package security

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/sarif"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

type gosecIssue struct {
	Severity, Confidence, Details, File, Line string
	Rule                                      string `json:"rule_id"`
	CWE                                       struct{ ID string }
}

func addGosec(report *sarif.Report, raw []byte, root string) {
	var out struct {
		Errors map[string][]struct{ Error string } `json:"Golang errors"`
		Issues []gosecIssue
		Stats  struct{ Files, Nosec int }
	}
	if err := textfile.ParseJSON("gosec's report", raw, &out); err != nil {
		report.Problems = append(report.Problems, err.Error())
		return
	}
	// A compiler's message can quote the source, so only the place is told.
	for _, file := range slices.Sorted(maps.Keys(out.Errors)) {
		report.Problems = append(report.Problems, "gosec could not compile "+sarif.Relative(file, root))
	}
	if out.Stats.Files == 0 {
		report.Problems = append(report.Problems, "gosec read no file of a module")
	}
	report.Suppressed += out.Stats.Nosec
	sureness := func(i gosecIssue) int { return slices.Index([]string{"HIGH", "MEDIUM", "LOW"}, i.Confidence) }
	slices.SortStableFunc(out.Issues, func(a, b gosecIssue) int { return sureness(a) - sureness(b) })
	for _, issue := range out.Issues {
		r := sarif.Result{Rule: issue.Rule, Severity: strings.ToLower(issue.Severity), Message: issue.Details, Path: sarif.Relative(issue.File, root)}
		if issue.Rule == "G115" { // it fires on nearly every conversion between integers
			r.Severity = "medium"
		}
		first, _, _ := strings.Cut(issue.Line, "-")
		r.Line, _ = strconv.Atoi(first)
		r.CWE, _ = strconv.Atoi(issue.CWE.ID)
		r.Secret = r.CWE == cweSecret
		report.Results = append(report.Results, r)
	}
}

// Package security is the security-test-engineer. No scanner's raw report is stored, since those quote the secrets that they find.
package security

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/sarif"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const scopeFile = "scope.json"

type input struct {
	Target    string   `json:"target,omitempty" jsonschema_description:"A folder (default: the project), or the URL of a running service"`
	Scanners  []string `json:"scanners,omitempty" jsonschema_description:"Of gosec, gitleaks, semgrep and bandit (default: those that fit the project)"`
	History   bool     `json:"history,omitempty" jsonschema_description:"Also seek secrets in git's history"`
	Protected []string `json:"protected,omitempty" jsonschema_description:"Paths at the URL that must refuse an anonymous GET"`
	SARIF     string   `json:"sarif,omitempty" jsonschema_description:"A report to read instead of scanning"`
	Command   string   `json:"command,omitempty" jsonschema_description:"A command that prints SARIF, to run instead"`
	ASVSLevel int      `json:"asvs_level,omitempty" jsonschema:"enum=1,enum=2,enum=3" jsonschema_description:"For the checklist (default 2)"`
}

// scope is what was scanned, and what should have been.
type scope struct {
	Reports []string `json:"reports"`
	Checked int      `json:"checked"`
	Gaps    []gap    `json:"gaps,omitempty"`
}

type gap struct {
	What string `json:"what"`
	Fix  string `json:"fix"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name: "security-test-engineer",
		Brief: "Scans for vulnerable code and secrets with gosec, gitleaks or any SARIF scanner. " +
			"Given a URL, checks headers, cookies and anonymous access. Fails on a critical or high finding.",
		Programs: []specialist.Program{gosec, gitleaks, semgrep, bandit}, ReportFile: "security-findings.md", Collect: collect, Judge: judge,
	})
}

func judge(sealed *specialist.Sealed, in input) (specialist.Assessment, error) {
	var s scope
	if err := sealed.JSON(scopeFile, &s); err != nil {
		return specialist.Assessment{}, err
	}
	var all sarif.Report
	for _, name := range s.Reports {
		var report sarif.Report
		if err := sealed.JSON(name, &report); err != nil {
			return specialist.Assessment{}, err
		}
		all.Tools, all.Results, all.Suppressed = append(all.Tools, report.Tools...), append(all.Results, report.Results...), all.Suppressed+report.Suppressed
	}
	a := specialist.Assessment{Checked: s.Checked, Findings: findings(all.Results)}
	for _, g := range s.Gaps {
		a.Findings = slices.Insert(a.Findings, 0, specialist.Finding{Severity: specialist.Medium, Rule: "not-scanned", Message: g.What, Fix: g.Fix})
	}
	a.Verdict = specialist.BySeverity(a.Findings)
	a.Reason = specialist.Tally(a.Findings) + " from " + strings.Join(slices.Compact(all.Tools), ", ")
	if all.Suppressed > 0 {
		a.Reason += "; the source waives " + textfile.Count(all.Suppressed, "more finding")
	}
	if a.Verdict == verdict.Pass {
		a.Tasks = []specialist.Task{{Topic: "manual-review", Title: "Review by hand what scanners cannot see", Body: "See security-manual-checklist.md in the run's evidence."}}
		a.Next = "The scanners found nothing. They cannot see flaws of design: have a person go through security-manual-checklist.md."
	}
	chapters, checklist := asvs(all.Results, in.ASVSLevel)
	covered, err := diskfile.MarshalJSON(chapters)
	a.Files = map[string][]byte{"asvs-coverage.json": covered, "security-manual-checklist.md": checklist}
	if len(s.Reports) == 0 {
		err = errors.New("no scanner gave a report")
	}
	return a, err
}

// findings has one for each place and rule, and one for a secret that several scanners saw.
func findings(results []sarif.Result) (found []specialist.Finding) {
	seen := map[string]bool{}
	for _, r := range results {
		f := specialist.Finding{Severity: specialist.Severity(r.Severity), Rule: r.Rule, Message: r.Message, Path: r.Path, Line: r.Line}
		key := f.Rule + " " + f.Place() + " " + f.Message
		if r.CWE == cweSecret {
			key, f.Fix = r.Severity+" "+f.Place(), "Revoke it, since history keeps it, and read it from the environment."
		}
		if r.CWE > 0 {
			f.Message += fmt.Sprintf(" (CWE-%d)", r.CWE)
		}
		if !seen[key] {
			seen[key], found = true, append(found, f)
		}
	}
	return specialist.Varied(found)
}

// Package suite has the specialists that run one of the project's own test suites: end to end,
// of components, and against a real service.
package suite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	codeNoTests    = "NOTHING_TO_CHECK"
	maxSourceBytes = 2 << 20
)

// assess judges the report that the named command wrote.
func assess(sealed *specialist.Sealed, command string) (a specialist.Assessment, err error) {
	report, err := readReport(sealed, command)
	if err != nil {
		return a, err
	}
	var skipped []string
	for _, c := range report.Cases {
		switch {
		case c.Status.Bad():
			said := textfile.Clip(textfile.OneLine(cmp.Or(c.Message, c.Detail)), 250)
			a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.High, Rule: "test-failed", Path: cmp.Or(c.File, c.Suite), Message: c.Name + ": " + said})
		case c.Flaky:
			a.Findings = append(a.Findings, specialist.Finding{
				Severity: specialist.Medium, Rule: "test-flaky", Path: cmp.Or(c.File, c.Suite),
				Message: c.Name + " passed only after it had failed", Fix: "Give it to flaky-test-hunter.",
			})
		case c.Status == testreport.Skipped:
			skipped = append(skipped, c.Name)
		}
	}
	for _, problem := range report.Problems {
		a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.High, Rule: "suite-broken", Message: problem})
	}
	if len(skipped) > 0 {
		a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.Medium, Rule: "test-skipped", Message: "Did not run: " + some(skipped)})
	}
	counts := testreport.Count(report.Cases)
	a.Verdict, a.Checked, a.Extra = specialist.BySeverity(a.Findings), counts.Tests-counts.Skipped, counts
	a.Reason = fmt.Sprintf("%d of %s passed, %d failed and %d were skipped", counts.Passed, textfile.Count(counts.Tests, "test"), counts.Failed+counts.Errored, counts.Skipped)
	if ended, ran := sealed.Command(command); ran && !ended.OK() && a.Verdict != verdict.Fail {
		return a, fmt.Errorf("the runner failed, though no test in its report did (%s)", a.Reason)
	}
	return a, nil
}

// reportOf names the evidence file that holds a command's report, in whatever format.
func reportOf(command string) string { return command + "-report.log" }

func readReport(sealed *specialist.Sealed, command string) (*testreport.Report, error) {
	text, err := sealed.Read(reportOf(command))
	if err != nil {
		return nil, err
	}
	if isJestReport(text) {
		return ParseJest(text)
	}
	return testreport.Parse(reportOf(command), text)
}

func some(names []string) string {
	if len(names) > 3 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	}
	return strings.Join(names, ", ")
}

// inProject checks a caller's paths, and writes them so that none can be taken for a flag.
func inProject(project grant.ReadProject, paths []string) (checked []string, err error) {
	for _, path := range paths {
		_, rel, err := project.Resolve(path)
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(rel, "-") {
			return nil, fault.Usage("the path %.80q would be read as a flag", path)
		}
		checked = append(checked, rel)
	}
	return checked, nil
}

// source is a project file's text, or empty if it cannot be read.
func source(project grant.ReadProject, file string) string {
	text, _ := project.ReadText(file, maxSourceBytes)
	return string(text)
}

func isScript(file string) bool {
	return slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}, filepath.Ext(file))
}

func isScriptTest(file string) bool {
	return isScript(file) && (strings.Contains(file, ".test.") || strings.Contains(file, ".spec.") || strings.Contains("/"+file, "/__tests__/"))
}

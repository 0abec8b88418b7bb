// Package testquality is the test-code-quality-auditor: it finds tests that cannot fail, and habits that make tests flaky.
package testquality

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	top         = 30
	summaryFile = "detectors/summary.json"
	smellsFile  = "detectors/smells.json"
)

type grants struct {
	Project grant.ReadProject
	Ledger  grant.ReadLedger
}

type input struct {
	Target string `json:"target,omitempty" jsonschema_description:"A file or folder (default: the project)"`
	JUnit  string `json:"junit,omitempty" jsonschema_description:"A test report, for timings"`
}

// smell is one place where a detector fired.
type smell struct {
	Rule   string `json:"rule"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Test   string `json:"test"`
	Detail string `json:"detail"`
}

type summary struct {
	Tests  int                `json:"tests"`
	Files  int                `json:"test_files"`
	Unread []codefacts.Unread `json:"unread,omitempty"`
}

type rule struct {
	name     string
	priority int
	fix      string
}

func rules() []rule {
	return []rule{
		{"no-assertion", 0, "Assert on what the code returned or changed."},
		{"tautology", 0, "Compare the code's result with a value that was worked out another way."},
		{"swallowed-error", 1, "Let the error fail the test, or assert on it."},
		{"focused", 1, "Remove .only, so that the other tests run."},
		{"sleep", 1, "Wait for the condition, or use a fake clock."},
		{"unseeded-random", 1, "Use a generator with a fixed or logged seed."},
		{"shared-state", 1, "Give each test its own state, or restore it in a cleanup."},
		{"idle-assertion", 2, "Remove it, or make it depend on the code."},
		{"smoke-only", 2, "If there is a result, assert on it."},
		{"dead", 2, "Mend the test or delete it."},
		{"slow", 2, "Find what it waits for, or move it to a slower tier."},
		{"repeated-setup", 2, "Move the shared lines into a helper or fixture."},
	}
}

func init() {
	specialist.Declare(specialist.Definition[grants, input]{
		Name: "test-code-quality-auditor",
		Brief: "Finds tests that cannot fail, and sleeps, swallowed errors and shared state. " +
			"Fails on a test with no assertion or only tautologies; reading alone never gives PASS.",
		ReportFile: "test-quality-audit.md", Top: top, Collect: collect, Judge: judge,
	})
}

func collect(ctx context.Context, run *specialist.Run, g grants, in input) error {
	target, err := run.Target(in.Target)
	if err != nil {
		return err
	}
	project, err := codefacts.Load(ctx, g.Project.Root())
	if err != nil {
		return err
	}
	smells, sum := audit(project, target)
	if sum.Tests == 0 && len(sum.Unread) == 0 {
		return specialist.Skip("NO_TESTS", "there is no Go, Python, JavaScript, TypeScript, Java or Rust test in "+target,
			"Give a folder with tests as target.")
	}
	timed, err := slowTests(run, g.Project, in.JUnit)
	if err != nil {
		return err
	}
	dead, err := deadTests(g.Ledger.Reader())
	if err != nil {
		return err
	}
	return errors.Join(run.WriteJSON(smellsFile, slices.Concat(smells, timed, dead)), run.WriteJSON(summaryFile, sum))
}

func judge(sealed *specialist.Sealed, _ input) (specialist.Assessment, error) {
	var smells []smell
	var sum summary
	if err := errors.Join(sealed.JSON(smellsFile, &smells), sealed.JSON(summaryFile, &sum)); err != nil {
		return specialist.Assessment{}, err
	}
	a := specialist.Assessment{Verdict: verdict.Conditional, Checked: sum.Tests}
	rows := [][]string{{"priority", "rule", "path", "line", "test", "detail"}}
	var counts [3]int
	for _, r := range rules() {
		var ofRule []smell
		for _, s := range smells {
			if s.Rule != r.name {
				continue
			}
			counts[r.priority]++
			rows = append(rows, []string{"P" + strconv.Itoa(r.priority), s.Rule, s.Path, strconv.Itoa(s.Line), s.Test, s.Detail})
			ofRule = append(ofRule, s)
		}
		a.Findings = append(a.Findings, r.findings(ofRule)...)
	}
	for _, unread := range sum.Unread {
		a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.Medium, Rule: "unread", Path: unread.Path, Message: "not audited: " + unread.Reason})
	}
	a.Findings, a.Extra = specialist.Varied(a.Findings), sum
	a.Files = map[string][]byte{"test-quality-top-n.csv": specialist.CSV(rows[:min(len(rows), top+1)])}
	a.Reason = fmt.Sprintf("%d P0, %d P1 and %d P2 in %s", counts[0], counts[1], counts[2], textfile.Count(sum.Tests, "test"))
	if counts[0] > 0 {
		a.Verdict = verdict.Fail
	} else {
		a.Next = "Reading cannot show that tests are good, so this is never PASS. The mutation-test-engineer measures what they catch."
	}
	return a, nil
}

// findings lists a file's first few smells and counts the rest, so that one file's habit cannot fill the report.
func (r rule) findings(smells []smell) (found []specialist.Finding) {
	const perFile = 3
	total, shown := map[string]int{}, map[string]int{}
	for _, s := range smells {
		total[s.Path]++
	}
	for _, s := range smells {
		if shown[s.Path]++; shown[s.Path] > perFile && s.Path != "" {
			continue
		}
		f := specialist.Finding{
			Severity: []specialist.Severity{specialist.High, specialist.Medium, specialist.Low}[r.priority],
			Rule:     s.Rule, Path: s.Path, Line: s.Line, Message: textfile.Clip(s.Test, 80) + " " + s.Detail, Fix: r.fix,
		}
		if more := total[s.Path] - perFile; shown[s.Path] == perFile && more > 0 && s.Path != "" {
			f.Message += fmt.Sprintf("; %s has %d more in this file", smellsFile, more)
		}
		found = append(found, f)
	}
	return found
}

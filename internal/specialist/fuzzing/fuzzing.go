// Package fuzzing is the fuzz-property-engineer: it runs the project's fuzz targets and property tests in a copy.
package fuzzing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/suite"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const scopeFile = "scope.json"

type grants struct {
	specialist.Runs
	// Write is used only when the caller asks to keep crashing inputs.
	Write grant.WriteProject
}

type input struct {
	Target     string `json:"target,omitempty" jsonschema_description:"A file or folder (default: the project)"`
	Fuzz       string `json:"fuzz,omitempty" jsonschema_description:"The one Go fuzz target to run"`
	Seconds    int    `json:"seconds,omitempty" jsonschema_description:"For each Go target (default: 10, less when there are many)"`
	Executions int    `json:"executions,omitempty" jsonschema_description:"Inputs for each Go target, instead of seconds"`
	Seed       *int   `json:"seed,omitempty" jsonschema_description:"For Hypothesis"`
	Keep       bool   `json:"keep,omitempty" jsonschema_description:"Add Go's crashing inputs to the project's testdata"`
}

// trial is one command: a Go fuzz target, or a package's property tests.
type trial struct {
	Command string `json:"command"`
	// Target, Path and Line name a Go fuzz target. Crashes are its inputs among the evidence.
	Target  string   `json:"target,omitempty"`
	Path    string   `json:"path"`
	Line    int      `json:"line,omitempty"`
	Crashes []string `json:"crashes,omitempty"`
	// Report is the property tests' JUnit or Jest report.
	Report string `json:"report,omitempty"`
}

type figures struct {
	Targets    int `json:"fuzz_targets"`
	Executions int `json:"executions"`
	Properties int `json:"property_tests"`
}

func init() {
	specialist.Declare(specialist.Definition[grants, input]{
		Name: "fuzz-property-engineer",
		Brief: "Runs Go fuzz targets and Hypothesis and fast-check properties, in a copy. " +
			"Fails on a crash or a broken property, and gives the minimised input.",
		Programs: []specialist.Program{goTool, node}, ReportFile: "fuzz-findings.md", Collect: collect, Judge: judge,
	})
}

type review struct {
	sealed *specialist.Sealed
	figures
	findings []specialist.Finding
}

func judge(sealed *specialist.Sealed, _ input) (specialist.Assessment, error) {
	var trials []trial
	err := sealed.JSON(scopeFile, &trials)
	r := &review{sealed: sealed}
	for _, t := range trials {
		if t.Target != "" {
			err = errors.Join(err, r.goTarget(t))
		} else {
			err = errors.Join(err, r.properties(t))
		}
	}
	a := specialist.Assessment{
		Verdict: specialist.BySeverity(r.findings), Findings: r.findings, Checked: r.Targets + r.Properties, Extra: r.figures,
		Reason: fmt.Sprintf("%s from %s (%d inputs) and %s", textfile.Count(len(r.findings), "failure"),
			textfile.Count(r.Targets, "fuzz target"), r.Executions, textfile.Count(r.Properties, "property test")),
	}
	if a.Verdict == verdict.Fail {
		return a, nil // a crash stands, whatever else did not run
	}
	return a, err
}

var (
	executions     = lazyre.New(`execs: (\d+)`)
	goFailure      = lazyre.New(`(?m)(?:^\s*\S+\.go:\d+: |^\s*)((?:panic|fatal error): .*|fuzzing process hung.*)$|^\s+\S+\.go:\d+: (.+)$`)
	counterexample = lazyre.New(`(?s)(?:Falsifying (?:explicit )?example|Failing test case): .*?\n(?:E +| *)\)|Counterexample: [^\n]*|\{ seed: [^\n]*`)
	pytestMargin   = lazyre.New(`(?m)^E +`)
)

func (r *review) goTarget(t trial) error {
	ended, _ := r.sealed.Command(t.Command)
	text, err := r.sealed.Read(ended.StdoutFile)
	if err != nil {
		return fmt.Errorf("%s printed nothing", t.Target)
	}
	log, ran := string(text), 0
	for _, m := range executions().FindAllStringSubmatch(log, -1) {
		ran, _ = strconv.Atoi(m[1])
	}
	r.Executions += ran
	// Go sometimes reports the end of -fuzztime as a failure.
	outOfTime := len(t.Crashes) == 0 && strings.Contains(log, "\n    context deadline exceeded\n")
	failed := strings.Contains(log, "--- FAIL: "+t.Target) && !outOfTime
	switch {
	case failed:
		r.findings = append(r.findings, r.crash(t, log))
	case ran == 0 || !ended.OK() && !outOfTime:
		return fmt.Errorf("%s was not fuzzed", t.Target)
	}
	r.Targets++
	return nil
}

func (r *review) crash(t trial, log string) specialist.Finding {
	f := specialist.Finding{Severity: specialist.High, Rule: "crash", Path: t.Path, Line: t.Line, Message: t.Target + " fails", Fix: "Mend the code; `go test` shows this failure."}
	_, after, _ := strings.Cut(log, "--- FAIL: ")
	if m := goFailure().FindStringSubmatch(after); m != nil {
		f.Message += ": " + textfile.Clip(m[1]+m[2], 200)
	}
	for _, name := range t.Crashes {
		text, _ := r.sealed.Read(name) // the finding stands without it
		_, values, _ := strings.Cut(string(text), "\n")
		f.Message += "; input " + textfile.OneLine(values)
		f.Fix = "Mend the code. The input is " + name + " in the evidence; keep: true adds it to testdata."
	}
	return f
}

func (r *review) properties(t trial) error {
	text, err := r.sealed.Read(t.Report)
	if err != nil {
		return err
	}
	report, err := readReport(t.Report, text)
	if err != nil {
		return err
	}
	problems, before := report.Problems, r.Properties
	for _, c := range report.Cases {
		said := c.Message + "\n" + c.Detail
		shrunk := counterexample().FindAllString(cmp.Or(c.Detail, c.Message), 2)
		switch {
		case c.Status == testreport.Skipped:
			continue
		case c.Status.Bad() && shrunk == nil:
			problems = append(problems, c.Name+" failed without a counterexample: "+textfile.Clip(textfile.OneLine(said), 200))
		case c.Status.Bad():
			first, _, _ := strings.Cut(strings.TrimSpace(said), "\n")
			r.findings = append(r.findings, specialist.Finding{
				Severity: specialist.High, Rule: "broken-property", Path: cmp.Or(c.File, t.Path), Fix: "Mend the code, and keep this input as an example test.",
				Message: c.Name + ": " + textfile.Clip(first, 120) + "; " + textfile.OneLine(pytestMargin().ReplaceAllString(strings.Join(slices.Compact(shrunk), " "), "")),
			})
		}
		r.Properties++
	}
	if ended, _ := r.sealed.Command(t.Command); len(problems) == 0 && (!ended.OK() || r.Properties == before) {
		problems = append(problems, t.Path+" did not run its properties to a clean end")
	}
	if len(problems) > 0 {
		return errors.New(problems[0])
	}
	return nil
}

func readReport(name string, text []byte) (*testreport.Report, error) {
	if strings.HasSuffix(name, ".json") {
		return suite.ParseJest(text)
	}
	return testreport.Parse(name, text)
}

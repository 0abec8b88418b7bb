// Package release is the release-readiness-engineer: GO, CONDITIONAL or NO-GO from the last days' verdicts.
package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/record"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	windowFile      = "verdicts-window.json"
	quarantinesFile = "open-quarantines.json"
	coverageFile    = "coverage-delta.json"

	defaultDays     = 7
	maxCoverageDrop = 5.0
	maxFlakeRate    = 0.15
)

type input struct {
	WindowDays       int      `json:"window_days,omitempty" jsonschema_description:"Default 7"`
	Critical         []string `json:"critical,omitempty" jsonschema_description:"Scenarios to add to those tagged critical. With no such tag, all are critical"`
	Waivers          []string `json:"waivers,omitempty" jsonschema_description:"Scenarios whose failure gives CONDITIONAL, not NO-GO"`
	ProductionHealth string   `json:"production_health,omitempty" jsonschema:"enum=healthy,enum=degraded,enum=unhealthy" jsonschema_description:"As the production-quality-engineer found it"`
	Coverage         string   `json:"coverage,omitempty" jsonschema_description:"The release's coverage report"`
	BaseCoverage     string   `json:"base_coverage,omitempty" jsonschema_description:"The last release's"`
	Base             string   `json:"base,omitempty" jsonschema_description:"The last release's commit, to compare only touched files"`
	CoveragePolicy   string   `json:"coverage_policy,omitempty" jsonschema:"enum=block,enum=warn" jsonschema_description:"For a drop of over 5 points (default warn)"`
}

// standing is a scenario with its runs in the window.
type standing struct {
	*record.Scenario
	// Edited names a file that changed after its last run.
	Edited string `json:"edited,omitempty"`
}

type delta struct {
	Path   string  `json:"path"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

type risk struct {
	Scenario  string       `json:"scenario"`
	Critical  bool         `json:"critical"`
	Last      verdict.Word `json:"last_verdict,omitempty"`
	Runs      int          `json:"runs"`
	FlakeRate float64      `json:"flake_rate"`
}

func init() {
	specialist.Declare(specialist.Definition[record.Grants, input]{
		Name: "release-readiness-engineer",
		Brief: "Decides GO, CONDITIONAL or NO-GO from the last 7 days' verdicts, flakes and coverage. " +
			"GO takes a signed PASS of every scenario on the code as it stands.",
		ReportFile: "release-readiness-report.md", Collect: collect, Judge: judge,
	})
}

func isAmong(s *record.Scenario, names []string) bool {
	return slices.Contains(names, s.Name) || s.Path != "" && slices.Contains(names, s.Path)
}

func judge(sealed *specialist.Sealed, in input) (specialist.Assessment, error) {
	var window []standing
	var quarantines []journal.Quarantine
	var deltas []delta
	err := errors.Join(sealed.JSON(windowFile, &window), sealed.JSON(quarantinesFile, &quarantines), sealed.JSON(coverageFile, &deltas))
	if err != nil {
		return specialist.Assessment{}, err
	}
	noneTagged := !slices.ContainsFunc(window, func(s standing) bool { return s.Critical })
	a, matrix := specialist.Assessment{Findings: otherFindings(in, deltas)}, []risk{}
	for _, s := range window {
		r := risk{Scenario: s.Name, Critical: noneTagged || s.Critical || isAmong(s.Scenario, in.Critical), Runs: len(s.Runs), FlakeRate: s.FlakeRate()}
		if len(s.Runs) > 0 {
			r.Last = s.Runs[len(s.Runs)-1].Verdict
			a.Checked++
		}
		quarantined := slices.ContainsFunc(quarantines, func(q journal.Quarantine) bool { return q.Scenario != "" && q.Scenario == s.Path })
		if f := s.finding(r, quarantined, isAmong(s.Scenario, in.Waivers)); f.Rule != "" {
			f.Path, f.Message = s.Path, s.Name+" "+f.Message
			a.Findings = append(a.Findings, f)
		}
		matrix = append(matrix, r)
	}
	a.Verdict = specialist.BySeverity(a.Findings)
	decision := map[verdict.Word]string{verdict.Fail: "NO-GO", verdict.Pass: "GO"}[a.Verdict]
	if a.Verdict == verdict.Pass && !sealed.BearsPass() {
		decision = ""
	}
	decision = cmp.Or(decision, string(verdict.Conditional))
	a.Extra = struct {
		Decision string `json:"decision"`
	}{decision}
	a.Reason = fmt.Sprintf("%s: %s, from %s in %s", decision, specialist.Tally(a.Findings), textfile.Count(len(window), "scenario"), textfile.Count(cmp.Or(in.WindowDays, defaultDays), "day"))
	blockers, blockersErr := diskfile.MarshalJSON(slices.DeleteFunc(append([]specialist.Finding{}, a.Findings...), func(f specialist.Finding) bool { return f.Severity != specialist.High }))
	risks, risksErr := diskfile.MarshalJSON(matrix)
	a.Files = map[string][]byte{"blockers.json": blockers, "risk-matrix.json": risks}
	return a, errors.Join(blockersErr, risksErr)
}

// finding is the worst that can be said of a scenario, if anything.
func (s standing) finding(r risk, quarantined, waived bool) specialist.Finding {
	const runIt = "Run it with acceptance."
	found := func(severity specialist.Severity, rule, message, fix string) specialist.Finding {
		return specialist.Finding{Severity: severity, Rule: rule, Message: message, Fix: fix}
	}
	// Only a PASS clears a failure, and once there are signed runs only a signed one.
	failing, signed := false, false
	for _, run := range s.Runs {
		signed = signed || run.Tree != ""
		clears := run.Verdict == verdict.Pass && (run.Tree != "" || !signed)
		failing = run.Verdict == verdict.Fail || failing && !clears
	}
	switch {
	case quarantined && failing && r.Critical:
		return found(specialist.Medium, "quarantined", "is critical and fails, under a person's quarantine", "")
	case quarantined:
		return found(specialist.Low, "quarantined", "is under a person's quarantine", "")
	case failing && waived:
		return found(specialist.Medium, "waived", "fails, and the caller waived it", "Have a person confirm the waiver.")
	case failing && r.Critical:
		return found(specialist.High, "critical-failure", "is critical and fails", "Mend the code, and run it again.")
	case failing:
		return found(specialist.Medium, "failure", "fails", "Mend the code, and run it again.")
	case r.Runs == 0:
		return found(specialist.Medium, "not-run", "has not run in the window", runIt)
	case r.Last != verdict.Pass:
		return found(specialist.Medium, "not-passed", "last gave "+string(r.Last), runIt)
	case r.FlakeRate > maxFlakeRate:
		return found(specialist.Medium, "flaky", fmt.Sprintf("failed in %.0f%% of its runs on code where it also passed", 100*r.FlakeRate), "Run the flaky-test-hunter.")
	case s.Runs[r.Runs-1].Tree == "":
		return found(specialist.Medium, "unsigned", "has a PASS that is not in the signed journal", runIt)
	case s.Edited != "":
		return found(specialist.Medium, "stale", "passed before "+s.Edited+" changed", runIt)
	}
	return specialist.Finding{}
}

func otherFindings(in input, deltas []delta) (found []specialist.Finding) {
	if severity, bad := map[string]specialist.Severity{"unhealthy": specialist.High, "degraded": specialist.Medium}[in.ProductionHealth]; bad {
		found = append(found, specialist.Finding{Severity: severity, Rule: "production", Message: "production is " + in.ProductionHealth})
	}
	severity := specialist.Medium
	if in.CoveragePolicy == "block" {
		severity = specialist.High
	}
	for _, d := range deltas {
		if d.Before-d.After > maxCoverageDrop {
			found = append(found, specialist.Finding{Severity: severity, Rule: "coverage-drop", Path: d.Path, Message: fmt.Sprintf("coverage fell from %.1f%% to %.1f%%", d.Before, d.After)})
		}
	}
	return found
}

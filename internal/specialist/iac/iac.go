// Package iac is the iac-test-engineer. It validates, plans and checks policy in a copy, and never applies.
package iac

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/sarif"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const scopeFile = "scope.json"

type input struct {
	Target          string   `json:"target,omitempty" jsonschema_description:"A folder (default: the project)"`
	Policy          string   `json:"policy,omitempty" jsonschema_description:"A folder of Rego (default: the nearest policy or policies)"`
	VarFile         string   `json:"var_file,omitempty"`
	ExpectPlanClean *bool    `json:"expect_plan_clean,omitempty" jsonschema_description:"Fail on a planned change (default: true once there is state)"`
	IgnoreRules     []string `json:"ignore_rules,omitempty" jsonschema_description:"Rule ids or Rego packages"`
	SARIF           string   `json:"sarif,omitempty" jsonschema_description:"A report of checkov, tflint or the like, to add"`
}

// unit is a root module, or the Kubernetes manifests. Its evidence files lie under Prefix.
type unit struct {
	Dir    string `json:"dir"`
	Prefix string `json:"prefix"`
	// Steps name the reports that it must have.
	Steps []string `json:"steps"`
	// Unplanned says why there is no plan.
	Unplanned *specialist.Finding `json:"unplanned,omitempty"`
}

const (
	validateFile = "tf-validate.json"
	planFile     = "plan.json"
	policyFile   = "conftest.json"
	suppliedFile = "supplied.json"
)

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name: "iac-test-engineer",
		Brief: "Validates and plans OpenTofu or Terraform, and checks plans and Kubernetes manifests with conftest. " +
			"Fails on a broken policy or an unexpected change. It never applies.",
		Programs: []specialist.Program{tofu, terraform, conftest}, ReportFile: "iac-findings.md", Collect: collect, Judge: judge,
	})
}

// review adds up the units' reports.
type review struct {
	sealed                             *specialist.Sealed
	in                                 input
	findings                           []specialist.Finding
	matrix                             [][]string
	validated, changes, rules, ignored int
	supplied                           int
}

func judge(sealed *specialist.Sealed, in input) (specialist.Assessment, error) {
	var units []unit
	if err := sealed.JSON(scopeFile, &units); err != nil {
		return specialist.Assessment{}, err
	}
	r := &review{sealed: sealed, in: in, matrix: [][]string{{"target", "package", "passed", "failed", "warned"}}}
	readers := map[string]func(unit) error{validateFile: r.validation, planFile: r.plan, policyFile: r.policy, suppliedFile: r.scan}
	var err error
	for _, u := range units {
		for _, step := range u.Steps {
			err = errors.Join(err, readers[step](u))
		}
		if u.Unplanned != nil {
			r.findings = append(r.findings, *u.Unplanned)
		}
	}
	a := specialist.Assessment{
		Verdict: specialist.BySeverity(r.findings), Findings: specialist.Varied(r.findings), Checked: r.validated + r.rules + r.supplied,
		Files: map[string][]byte{"policy-matrix.csv": specialist.CSV(r.matrix)},
		Reason: fmt.Sprintf("%s; %s validated, %s planned, %s", specialist.Tally(r.findings), textfile.Count(r.validated, "module"),
			textfile.Count(r.changes, "change"), textfile.Count(r.rules, "policy check")),
	}
	if r.ignored > 0 {
		a.Reason += fmt.Sprintf("; %d ignored by ignore_rules", r.ignored)
	}
	if slices.ContainsFunc(a.Findings, func(f specialist.Finding) bool { return f.Severity == specialist.High }) {
		return a, nil // a defect that was found stands, whatever else is missing
	}
	return a, err
}

func (r *review) add(f specialist.Finding, otherNames ...string) {
	if slices.ContainsFunc(r.in.IgnoreRules, func(rule string) bool { return rule != "" && (rule == f.Rule || slices.Contains(otherNames, rule)) }) {
		r.ignored++
		f.Severity, f.Message = specialist.Info, "ignored: "+f.Message
	}
	r.findings = append(r.findings, f)
}

func (r *review) validation(u unit) error {
	var v validation
	if err := r.sealed.JSON(u.Prefix+validateFile, &v); err != nil {
		return err
	}
	for _, d := range v.Diagnostics {
		f := specialist.Finding{Severity: specialist.Low, Rule: "invalid", Message: d.Summary + ": " + d.Detail, Path: path.Join(u.Dir, d.Range.Filename), Line: d.Range.Start.Line}
		if d.Severity == "error" {
			f.Severity = specialist.High
		}
		r.findings = append(r.findings, f)
	}
	if !v.Valid {
		return fmt.Errorf("%s was not found valid", u.Dir)
	}
	r.validated++
	return nil
}

func (r *review) plan(u unit) error {
	var p plan
	if err := r.sealed.JSON(u.Prefix+planFile, &p); err != nil {
		return err
	}
	wantClean := p.HasState
	if r.in.ExpectPlanClean != nil {
		wantClean = *r.in.ExpectPlanClean
	}
	r.changes += len(p.Changes)
	for _, c := range p.Changes {
		f := specialist.Finding{Path: u.Dir, Message: "the plan would " + strings.Join(c.Actions, " and ") + " " + c.Address}
		switch {
		case wantClean:
			f.Severity, f.Rule, f.Fix = specialist.High, "plan-diff", "Undo the drift, or pass expect_plan_clean: false if the change is meant."
		case slices.Contains(c.Actions, "delete"):
			f.Severity, f.Rule = specialist.Low, "destroys"
		default:
			continue
		}
		r.findings = append(r.findings, f)
	}
	return nil
}

type violation struct {
	Msg      string
	Metadata struct {
		ID      string
		Details struct{ ID string }
	}
}

func (r *review) policy(u unit) error {
	var results []struct {
		Filename, Namespace string
		Successes           int
		Failures, Warnings  []violation
	}
	if err := r.sealed.JSON(u.Prefix+policyFile, &results); err != nil {
		return err
	}
	before := r.rules
	for _, result := range results {
		where := result.Filename
		if slices.Contains(u.Steps, planFile) {
			where = u.Dir
		}
		r.rules += result.Successes + len(result.Failures) + len(result.Warnings)
		r.matrix = append(r.matrix, []string{where, result.Namespace, strconv.Itoa(result.Successes), strconv.Itoa(len(result.Failures)), strconv.Itoa(len(result.Warnings))})
		for i, v := range slices.Concat(result.Failures, result.Warnings) {
			f := specialist.Finding{Severity: specialist.High, Rule: cmp.Or(v.Metadata.ID, v.Metadata.Details.ID, result.Namespace), Message: v.Msg, Path: where}
			if i >= len(result.Failures) {
				f.Severity = specialist.Low
			}
			// Policies often start a message with their id.
			id, _, _ := strings.Cut(v.Msg, ":")
			r.add(f, result.Namespace, id)
		}
	}
	if r.rules == before {
		return errors.New("the policy has no deny, violation or warn rule")
	}
	return nil
}

func (r *review) scan(unit) error {
	var report sarif.Report
	if err := r.sealed.JSON(suppliedFile, &report); err != nil {
		return err
	}
	r.supplied++
	for _, result := range report.Results {
		f := specialist.Finding{Severity: specialist.High, Rule: result.Rule, Message: result.Message, Path: result.Path, Line: result.Line}
		if result.Severity == string(specialist.Low) {
			f.Severity = specialist.Low
		}
		r.add(f)
	}
	if len(report.Problems) > 0 {
		return errors.New(report.Problems[0])
	}
	return nil
}

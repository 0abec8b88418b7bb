// Package mutation is the mutation-test-engineer: it measures how many small changes to the code the tests notice.
package mutation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	reportFile = "mutation.json"
	scopeFile  = "scope.json"

	maxMutants        = 500
	overallThreshold  = 60
	criticalThreshold = 75
)

type input struct {
	Target             string   `json:"target,omitempty" jsonschema_description:"A file or folder (default: the project)"`
	Threshold          *float64 `json:"kill_rate_threshold,omitempty" jsonschema_description:"Percent (default: 60, and 75 in critical files such as auth and payment)"`
	Tier               string   `json:"tier,omitempty" jsonschema:"enum=critical,enum=core,enum=glue" jsonschema_description:"Sets the threshold to 85, 75 or 60"`
	Tool               string   `json:"tool,omitempty" jsonschema:"enum=gremlins,enum=stryker,enum=builtin" jsonschema_description:"Default: gremlins for Go, stryker for Node, builtin for Python"`
	TimeoutCoefficient int      `json:"timeout_coefficient,omitempty" jsonschema_description:"A mutant may take this many times as long as the suite (default 10)"`
	Report             string   `json:"report,omitempty" jsonschema_description:"Mutation-testing or gremlins JSON to read instead"`
}

// scope says where the report's paths start.
type scope struct {
	Dir string `json:"dir"`
}

type figures struct {
	KillRate  float64 `json:"kill_rate"`
	Threshold float64 `json:"threshold"`
	Killed    int     `json:"killed"`
	Survived  int     `json:"survived"`
	Uncovered int     `json:"uncovered"`
	TimedOut  int     `json:"timed_out"`
	Invalid   int     `json:"invalid"`
}

var criticalPath = lazyre.New(`(?i)(^|[/_.-])(auth[nz]?|authenticat\w*|authoriz\w*|login|pay(ment)?s?|billing|pricing|money|crypto|security|permissions?)([/_.-]|$)`)

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name: "mutation-test-engineer",
		Brief: "Changes the code in small ways, in a copy, and counts the changes that the tests catch. " +
			"Fails under the kill-rate threshold, and ranks the survivors.",
		Programs: []specialist.Program{gremlins, stryker}, ReportFile: "kill-summary.md", Collect: collect, Judge: judge,
	})
}

func (in input) threshold() float64 {
	switch {
	case in.Threshold == nil:
		return cmp.Or(map[string]float64{"critical": 85, "core": 75}[in.Tier], overallThreshold)
	case *in.Threshold <= 1: // 0.8 is meant as 80%, and to read it otherwise would pass anything
		return *in.Threshold * 100
	}
	return *in.Threshold
}

func judge(sealed *specialist.Sealed, in input) (specialist.Assessment, error) {
	var s scope
	if err := sealed.JSON(scopeFile, &s); err != nil {
		return specialist.Assessment{}, err
	}
	text, err := sealed.Read(reportFile)
	if err != nil {
		return specialist.Assessment{}, err
	}
	mutants, err := parse(reportFile, text, s.Dir)
	if err != nil {
		return specialist.Assessment{}, err
	}
	return assess(mutants, in), nil
}

type counts [statuses]int

func (c counts) tested() int   { return c[killed] + c[survived] }
func (c counts) rate() float64 { return float64(1000*c[killed]/max(c.tested(), 1)) / 10 }

func assess(mutants []mutant, in input) specialist.Assessment {
	var all, critical counts
	for _, m := range mutants {
		if all[m.status]++; criticalPath().MatchString(m.path) {
			critical[m.status]++
		}
	}
	a := specialist.Assessment{
		Verdict: verdict.Pass, Checked: all.tested(), Findings: findings(mutants, in.Tier == "critical"),
		Extra: figures{all.rate(), in.threshold(), all[killed], all[survived], all[uncovered], all[timedOut], all[invalid]},
		Reason: fmt.Sprintf("the tests killed %d of %d mutants (%g%%, threshold %g%%); %d uncovered and %d timed out are not counted",
			all[killed], all.tested(), all.rate(), in.threshold(), all[uncovered], all[timedOut]),
	}
	doubt := func(code, why string) { a.Verdict, a.Code, a.Reason = verdict.Inconclusive, code, a.Reason+"; "+why }
	switch valid := len(mutants) - all[invalid]; {
	case all.tested() > 0 && all.rate() < in.threshold():
		a.Verdict = verdict.Fail
	case in.Threshold == nil && in.Tier == "" && critical.tested() > 0 && critical.rate() < criticalThreshold:
		a.Verdict, a.Reason = verdict.Fail, fmt.Sprintf("%s; in critical files %g%%, under %d%%", a.Reason, critical.rate(), criticalThreshold)
	case 2*all[uncovered] > valid:
		doubt("MOSTLY_UNCOVERED", "no test reaches more than half of them, so write tests first")
	case 2*all[timedOut] > valid:
		doubt("MOSTLY_TIMED_OUT", "more than half timed out, so raise timeout_coefficient")
	case all[pending] > 0:
		doubt("NOT_FINISHED", fmt.Sprintf("%d were never run", all[pending]))
	case all[survived] == 0:
		a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.Info, Rule: "all-killed", Message: "100% is rare: check that the tests do not fail for another reason"})
	}
	if a.Verdict == verdict.Pass && all[survived] > 0 {
		a.Next = "The threshold is met. Each survivor is still a change that no test notices."
	}
	top := []byte("# Survivors\n\n")
	for _, f := range a.Findings[:min(len(a.Findings), 10)] {
		if f.Rule == "survived" {
			top = fmt.Appendf(top, "    %s %s\n", textfile.OneLine(f.Place()), f.Message)
		}
	}
	a.Files = map[string][]byte{"surviving-top10.md": top}
	return a
}

// findings has one for each line with survivors: P0 in a critical file, P2 for a changed text, else P1. Then one for each file with uncovered mutants.
func findings(mutants []mutant, allCritical bool) []specialist.Finding {
	var ranked [3][]specialist.Finding
	var unreached []specialist.Finding
	for _, m := range mutants {
		switch m.status {
		case uncovered:
			if len(unreached) == 0 || unreached[len(unreached)-1].Path != m.path {
				unreached = append(unreached, specialist.Finding{Severity: specialist.Low, Rule: "uncovered", Path: m.path, Line: m.line, Message: "no test reaches the mutants here"})
			}
		case survived:
			priority := 1
			if strings.HasPrefix(m.change, "StringLiteral") {
				priority = 2
			} else if allCritical || criticalPath().MatchString(m.path) {
				priority = 0
			}
			if list := ranked[priority]; len(list) > 0 && list[len(list)-1].Path == m.path && list[len(list)-1].Line == m.line {
				list[len(list)-1].Message += "; " + m.change
				continue
			}
			ranked[priority] = append(ranked[priority], specialist.Finding{
				Severity: []specialist.Severity{specialist.High, specialist.Medium, specialist.Low}[priority], Rule: "survived", Path: m.path, Line: m.line,
				Message: fmt.Sprintf("P%d: no test fails after: %s", priority, m.change), Fix: "Add a test whose result depends on this expression.",
			})
		}
	}
	return slices.Concat(ranked[0], ranked[1], ranked[2], unreached)
}

package a11y

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// axeReport is the result of axe.run.
type axeReport struct {
	Violations, Passes, Incomplete []axeRule
}

type axeRule struct {
	ID, Impact, Help, HelpURL string
	Nodes                     []struct {
		// Target has a selector for each frame on the way, or a list of them through shadow roots.
		Target         []any
		FailureSummary string
	}
}

func parseAxe(text []byte) (*axeReport, error) {
	var report axeReport
	if err := textfile.ParseJSON(axeFile, text, &report); err != nil {
		return nil, err
	}
	if report.Violations == nil {
		return nil, errors.New(axeFile + " is no report of axe: it has no list of violations")
	}
	return &report, nil
}

func (r axeRule) elements() (elements []string) {
	for _, node := range r.Nodes {
		elements = append(elements, strings.TrimSpace(fmt.Sprintln(node.Target...)))
	}
	return elements
}

func (r *axeReport) findings() (findings []specialist.Finding) {
	severities := map[string]specialist.Severity{"critical": specialist.Critical, "moderate": specialist.Medium, "minor": specialist.Low}
	for _, rule := range r.Violations {
		elements, fix := []string{"the page"}, rule.HelpURL
		if len(rule.Nodes) > 0 {
			elements, fix = rule.elements(), textfile.Clip(textfile.OneLine(rule.Nodes[0].FailureSummary), 280)+" "+fix
		}
		findings = append(findings, about(elements, cmp.Or(severities[rule.Impact], specialist.High), rule.ID, rule.Help, fix)...)
	}
	return findings
}

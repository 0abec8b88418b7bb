package testreport

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

var (
	tapPlan      = lazyre.New(`^1\.\.(\d{1,9})\s*(?:#.*)?$`)
	tapResult    = lazyre.New(`^(not )?ok(?:$|\s+(\d+\b)?\s*(?:- )?(.*))`)
	tapDirective = lazyre.New(`(?i)(?:^|[^\\])(#\s*(?:skip\S*|todo\b)\s*(.*))`)
	tapMessage   = lazyre.New(`(?m)^(?:message|error): ['"]?([^|>\n].*?)['"]?$`)
	tapDuration  = lazyre.New(`(?m)^duration_ms: ([0-9.]+)$`)
)

// parseTAP counts unindented results: a subtest is summed up by its parent.
func parseTAP(text string) (*Report, error) {
	report, planned, hasPlan := &Report{Format: TAP}, 0, false
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if match := tapResult().FindStringSubmatch(line); match != nil {
			report.Cases = append(report.Cases, tapCase(match, len(report.Cases)+1, tapNotes(lines[i+1:])))
		} else if match := tapPlan().FindStringSubmatch(line); match != nil {
			n, _ := strconv.Atoi(match[1])
			planned, hasPlan = planned+n, true
		} else if strings.HasPrefix(strings.ToLower(line), "bail out!") {
			report.addProblem("the run", line, "")
			return report, nil
		}
	}
	if !hasPlan {
		return nil, errors.New("it is cut short: it has no plan line such as 1..5")
	}
	if planned != len(report.Cases) {
		return nil, fmt.Errorf("it is cut short or mixed up: it plans %d tests and reports %d", planned, len(report.Cases))
	}
	return report, nil
}

func tapCase(match []string, position int, notes string) Case {
	c, description := Case{Status: Passed, Attempts: 1}, match[3]
	if at := tapDirective().FindStringSubmatchIndex(description); at != nil {
		c.Status = Skipped
		c.explain(description[at[4]:], "")
		description = description[:at[2]]
	} else if match[1] != "" {
		c.Status = Failed
		c.explain(firstGroup(tapMessage().FindStringSubmatch(notes)), notes)
	}
	c.Name = cmp.Or(strings.ReplaceAll(strings.TrimSpace(description), `\#`, "#"), "test "+cmp.Or(match[2], strconv.Itoa(position)))
	c.Duration = seconds(firstGroup(tapDuration().FindStringSubmatch(notes))) / 1000
	return c
}

// tapNotes is the YAML block or the comments that follow a result.
func tapNotes(lines []string) string {
	var notes strings.Builder
	for _, line := range lines {
		trimmed := strings.TrimSpace(line)
		if trimmed == "..." || strings.HasPrefix(trimmed, "# Subtest") || !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "#") {
			break
		}
		if trimmed != "---" {
			notes.WriteString(strings.TrimLeft(trimmed, "# ") + "\n")
		}
	}
	return notes.String()
}

func firstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return match[1]
}

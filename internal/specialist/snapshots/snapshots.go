// Package snapshots is the snapshot-hygiene-auditor.
package snapshots

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	staleDays     = 90
	broadLines    = 200
	mostStamped   = 25
	mostDead      = 100
	top           = 25
	inventoryFile = "snapshots.json"
	ruleStamped   = "rubber-stamped"
	ruleDead      = "dead"
	ruleStale     = "stale"
	ruleOverBroad = "over-broad"
)

type input struct {
	Target string `json:"target,omitempty" jsonschema_description:"A folder (default: the project)"`
}

type inventory struct {
	// Looked counts the files among which snapshots were sought.
	Looked    int        `json:"files"`
	Snapshots []snapshot `json:"snapshots"`
}

type snapshot struct {
	Path  string `json:"path"`
	Lines int    `json:"lines"`
	// Changed is the time of its last commit, if it has one.
	Changed time.Time `json:"changed,omitzero"`
	// Stamped and Orphaned say how it was accepted unread, and why no test uses it.
	Stamped  string `json:"stamped,omitempty"`
	Orphaned string `json:"orphaned,omitempty"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Reads, input]{
		Name: "snapshot-hygiene-auditor",
		Brief: "Ranks snapshot and golden files that are stale, too long, accepted unread or unused. " +
			"Fails above 25 rubber-stamped or 100 dead; with any snapshot it is at best CONDITIONAL.",
		ReportFile: "snapshot-audit.md", Top: top, Collect: collect, Judge: judge,
	})
}

type flaw struct {
	rule, detail, fix string
	score             int
}

// flaws lists the weightiest first.
func (s snapshot) flaws(now time.Time) (found []flaw) {
	if s.Stamped != "" {
		found = append(found, flaw{ruleStamped, s.Stamped, "Read that commit's diff, and check that the new output is right.", 3})
	}
	if days := int(now.Sub(s.Changed).Hours() / 24); !s.Changed.IsZero() && days > staleDays {
		found = append(found, flaw{ruleStale, fmt.Sprintf("unchanged for %d days", days), "Check that it still shows what is wanted.", 2})
	}
	if s.Orphaned != "" {
		found = append(found, flaw{ruleDead, s.Orphaned, "Delete it.", 1})
	}
	if s.Lines > broadLines {
		found = append(found, flaw{ruleOverBroad, fmt.Sprintf("%d lines long", s.Lines), "Assert on the parts that matter.", 1})
	}
	return found
}

func score(flaws []flaw) (sum int) {
	for _, f := range flaws {
		sum += f.score
	}
	return sum
}

func judge(sealed *specialist.Sealed, _ input) (specialist.Assessment, error) {
	var all inventory
	if err := sealed.JSON(inventoryFile, &all); err != nil {
		return specialist.Assessment{}, err
	}
	if len(all.Snapshots) == 0 {
		return specialist.Assessment{Verdict: verdict.Pass, Checked: all.Looked, Reason: "no snapshot among " + textfile.Count(all.Looked, "file")}, nil
	}
	now := sealed.Now()
	slices.SortStableFunc(all.Snapshots, func(a, b snapshot) int { return score(b.flaws(now)) - score(a.flaws(now)) })
	a := specialist.Assessment{Verdict: verdict.Conditional, Checked: len(all.Snapshots)}
	byRule, rows := map[string][]snapshot{}, [][]string{{"score", "path", "flaws"}}
	for _, s := range all.Snapshots {
		flaws := s.flaws(now)
		if len(flaws) == 0 {
			continue
		}
		var details []string
		for _, f := range flaws {
			byRule[f.rule], details = append(byRule[f.rule], s), append(details, f.detail)
		}
		finding := specialist.Finding{Severity: specialist.Low, Rule: flaws[0].rule, Path: s.Path, Message: strings.Join(details, "; "), Fix: flaws[0].fix}
		if score(flaws) >= 3 {
			finding.Severity = specialist.Medium
		}
		a.Findings, rows = append(a.Findings, finding), append(rows, []string{strconv.Itoa(score(flaws)), s.Path, finding.Message})
	}
	if len(byRule[ruleStamped]) > mostStamped || len(byRule[ruleDead]) > mostDead {
		a.Verdict = verdict.Fail
	}
	a.Reason = fmt.Sprintf("%s: %d rubber-stamped (limit %d), %d dead (limit %d), %d stale, %d over-broad", textfile.Count(a.Checked, "snapshot"),
		len(byRule[ruleStamped]), mostStamped, len(byRule[ruleDead]), mostDead, len(byRule[ruleStale]), len(byRule[ruleOverBroad]))
	stamped, err := diskfile.MarshalJSON(append([]snapshot{}, byRule[ruleStamped]...))
	path := func(s snapshot) string { return s.Path }
	a.Files = map[string][]byte{
		"snapshot-files.txt":            lines(all.Snapshots, path),
		"snapshot-top-n.csv":            specialist.CSV(rows[:min(len(rows), top+1)]),
		"detectors/rubber-stamped.json": stamped,
		"detectors/dead.txt":            lines(byRule[ruleDead], path),
		"detectors/stale.tsv":           lines(byRule[ruleStale], func(s snapshot) string { return s.Changed.Format(time.DateOnly) + "\t" + s.Path }),
		"detectors/over-broad.tsv":      lines(byRule[ruleOverBroad], func(s snapshot) string { return strconv.Itoa(s.Lines) + "\t" + s.Path }),
	}
	return a, err
}

func lines(snapshots []snapshot, line func(snapshot) string) (text []byte) {
	for _, s := range snapshots {
		text = append(text, line(s)+"\n"...)
	}
	return text
}

// Package report writes the ledger's report for people: as Markdown, and as one HTML page that needs nothing else.
package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Markdown is the report as tables.
func Markdown(r *ledger.Report) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# Test report\n\n%s\n", literal(headline(r)))
	for _, problem := range r.Problems {
		fmt.Fprintf(&page, "\n**The ledger has a broken record:** %s\n", literal(problem.String()))
	}
	if r.Total == 0 {
		return page.String()
	}
	page.WriteString("\n## Scenarios\n\n| Scenario | Last | Passed | Flips | Trend, oldest first |\n|---|---|---|---|---|\n")
	for _, t := range r.Trends {
		var marks strings.Builder
		for _, run := range t.Recent {
			marks.WriteString(mark(run.Verdict))
		}
		fmt.Fprintf(&page, "| %s | %s | %d of %d | %d | %s |\n", literal(t.ScenarioName), literal(t.Last().Outcome()), t.Passed, t.Total, t.Flips, &marks)
	}
	page.WriteString("\n## Runs\n\n| Started (UTC) | Scenario | Verdict | Took | Run | Reason |\n|---|---|---|---|---|---|\n")
	for _, run := range r.Runs {
		fmt.Fprintf(&page, "| %s | %s | %s | %s | %s | %s |\n",
			literal(started(run)), literal(run.ScenarioName), literal(run.Outcome()), took(run), literal(run.ID), literal(run.Reason))
	}
	return page.String()
}

func headline(r *ledger.Report) string {
	text := textfile.Count(r.Total, "run")
	if r.Older {
		text = "The newest " + text
	}
	if r.Project != "" {
		text += " of " + r.Project
	}
	if r.Since != "" {
		text += " since " + r.Since
	}
	return fmt.Sprintf("%s: %d passed, %d failed, %d partial, %d with another verdict or none.", text, r.Passed, r.Failed, r.Partial, r.Other)
}

func mark(word verdict.Word) string { return []string{"✓", "✗", "?"}[word.Exit()] }

func started(run *ledger.Run) string {
	at, err := stamp.Parse(run.StartedAt)
	if err != nil {
		return run.StartedAt
	}
	return at.UTC().Format(time.DateTime)
}

func took(run *ledger.Run) string { return (time.Duration(run.DurationMS) * time.Millisecond).String() }

// literal keeps text from becoming markup, a link or a mention, or from leaving its table cell.
func literal(text string) string {
	var out strings.Builder
	text = textfile.OneLine(text)
	for i, r := range text {
		switch {
		case r == '<':
			out.WriteString("&lt;")
			continue
		case strings.ContainsRune("\\`*_[]|&~$@", r), strings.HasPrefix(text[i:], "://"), r == '.' && strings.HasSuffix(strings.ToLower(text[:i]), "www"):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// page is Markdown in which the project's words stay words.
type page struct{ strings.Builder }

func (p *page) heading(text string) { p.WriteString("\n### " + text + "\n\n") }

func (p *page) list(title string, items []string) {
	if len(items) > 0 {
		p.heading(title)
	}
	for _, item := range items {
		p.WriteString("- " + literal(item) + "\n")
	}
}

// table writes the rows under a heading, or a sentence if there are none.
func (p *page) table(title, ifEmpty string, header []string, rows [][]string) {
	if p.heading(title); len(rows) == 0 {
		p.WriteString(ifEmpty + "\n")
		return
	}
	p.WriteString("| " + strings.Join(header, " | ") + " |\n|" + strings.Repeat("---|", len(header)) + "\n")
	for _, row := range rows {
		for _, cell := range row {
			p.WriteString("| " + literal(cell) + " ")
		}
		p.WriteString("|\n")
	}
}

// literal keeps a text from becoming markup, a mention or a new cell. What stands between backticks stays code.
func literal(text string) string {
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "&", "&amp;", "[", `\[`, "*", `\*`, "~", `\~`, "@", "@&#8203;", "`", "\\`", "__", `\_\_`)
	text = textfile.OneLine(text)
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") {
		return escape.Replace(text)
	}
	for i, part := range parts {
		if parts[i] = escape.Replace(part); i%2 == 1 && !strings.ContainsAny(part, "|<") {
			parts[i] = "`" + part + "`"
		}
	}
	return strings.Join(parts, "")
}

// Markdown is the summary for a pull request.
func (r *Report) Markdown() string {
	p, state := &page{}, "shut"
	if r.Open() {
		state = "open"
	}
	_, _ = fmt.Fprintf(p, "## The gate is %s: %s\n\nWork tree `%s`", state, r.Verdict, digest.Short(r.Tree))
	if r.Base != "" {
		_, _ = fmt.Fprintf(p, ", against base `%s`", digest.Short(r.Base))
	}
	p.WriteString(".\n")
	var reasons, quarantines []string
	for _, reason := range r.Reasons {
		reasons = append(reasons, reason.String()+". Next: "+reason.Next)
	}
	p.list("Reasons", reasons)
	var scenarios, criteria, goalposts, approvals [][]string
	for _, s := range r.Scenarios {
		scenarios = append(scenarios, []string{s.Path, s.State, s.History, s.RunID})
		criteria = append(criteria, s.criteria()...)
	}
	p.table("Scenarios", "None.", []string{"Scenario", "State", "History", "Run"}, scenarios)
	p.table("Criteria", "None.", []string{"Scenario", "Criterion", "Checked by", "Result"}, criteria)
	for _, c := range r.Goalposts {
		status := "waits for approval"
		if c.AcceptedBy != "" {
			status = "accepted by " + c.AcceptedBy
		}
		goalposts = append(goalposts, []string{c.Place(), c.Detail, digest.Short(c.ID), status})
	}
	p.table("Goalposts", "None moved.", []string{"Where", "What moved", "Change", "Status"}, goalposts)
	for _, a := range r.Approvals {
		approvals = append(approvals, []string{digest.Short(a.ChangeID), a.Summary, a.Who(), a.Time})
	}
	p.table("Approvals", "None.", []string{"Change", "What", "By", "When"}, approvals)
	if r.Floor != nil {
		var checks [][]string
		for _, d := range r.Floor.Checks {
			checks = append(checks, []string{d.Label(), string(d.Outcome), d.Reason})
		}
		p.table("Floor", "Nothing was checked.", []string{"Check", "Outcome", "Why"}, checks)
	}
	for _, q := range r.Quarantines {
		quarantines = append(quarantines, fmt.Sprintf("%s, until %s; owner %s, granted by %s: %s", q.Subject(), q.Expires, q.Owner, q.By, q.Reason))
	}
	p.list("Quarantines", quarantines)
	p.list("Changed source that no scenario covers", r.Uncovered)
	p.list("Notes", r.Notes)
	return p.String()
}

// Who says who approved, how, and whether that still counts.
func (a Approved) Who() string {
	who := a.By + " (" + a.Via + ")"
	if a.Note != "" {
		who += ": " + a.Note
	}
	if !a.Applies {
		who += "; it fits no change that waits now"
	}
	return who
}

// criteria has a row for each criterion, and one for each step with checks that cover none.
func (s *Scenario) criteria() (rows [][]string) {
	if s.plan == nil {
		return nil
	}
	add := func(criterion string, all []plan.Assertion, belongs func(plan.Assertion) bool) {
		var by []string
		var ids []string
		for _, a := range all {
			if belongs(a) {
				by, ids = append(by, s.checker(a)), append(ids, a.ID)
			}
		}
		if len(by) > 0 {
			rows = append(rows, []string{s.Name, criterion, strings.Join(by, "; "), s.result(ids)})
		}
	}
	for _, c := range s.plan.Criteria {
		add(c.ID+": "+c.Description, s.plan.All(), func(a plan.Assertion) bool { return slices.Contains(a.Covers, c.ID) })
	}
	coversNone := func(a plan.Assertion) bool { return len(a.Covers) == 0 }
	for _, step := range s.plan.Steps {
		add("Step "+step.Label+": "+step.Title, step.Assertions, coversNone)
	}
	add("The whole run", s.plan.Questions, coversNone)
	return rows
}

func (s *Scenario) checker(a plan.Assertion) string {
	if a.Covers = nil; a.Operator != plan.HumanReview {
		return "`" + textfile.Clip(a.String(), 200) + "`"
	}
	judge := "nobody"
	if s.newest != nil && s.newest.Judge != "" {
		judge = "judge " + s.newest.Judge
	}
	return judge + ": " + textfile.Clip(a.Operand, 200)
}

func (s *Scenario) result(ids []string) string {
	switch {
	case s.State == StatePassed:
		return "held"
	case s.State == CodeFailed && slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(s.newest.Failure.Failed, id) }):
		return "failed"
	}
	return "not shown: scenario " + strings.ReplaceAll(s.State, "_", " ")
}

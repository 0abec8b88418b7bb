package agents

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

const soundCriteria = `# Checkout

Background, which is no criterion:

- fast shipping is nice

## Acceptance criteria

1. AC-1: When the cart is empty, the Pay button is disabled.
2. **AC-2**: POST /orders returns 201 within 300 ms at the 95th percentile,
   for up to 50 requests a second.
- [ ] A wrong password shows "Please try again quickly".

| ID | Requirement | Priority |
|---|---|---|
| FR-1 | A session expires after 30 minutes without a request | High |

` + "```gherkin" + `
Scenario: Quick refund
  Given a paid order
  When the customer cancels it
  Then the order is refunded in full
` + "```" + `

## Out of scope

- A beautiful receipt, etc.
`

func TestRequirementsHoldEachCriterionToSMART(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, files{
		"sound.md": "\ufeff" + strings.ReplaceAll(soundCriteria, "\n", "\r\n"),
		"planted.md": `- AC-1: Errors are logged appropriately.
- AC-2: Search returns 10 results, and is user-friendly.
- AC-3: The API returns answers with 100% uptime.
- AC-4: Refactor the 2 payment modules.
- AC-5: A receipt is eventually emailed.
- AC-6: The page might show a banner.
- AC-7: An account is locked after 3 failed logins.
- AC-8: An account is locked after 5 failed logins.
`,
		"a.feature":       "Feature: Pay\n  Background:\n    Given a shop\n  Scenario: Pays\n    Given a cart\n    When I pay\n  Scenario Outline: Totals\n    When I add <n>\n    Then the total is <sum>\n",
		"steps.md":        "### AC-1: Pay\n\n- **Given** a cart\n- **When** I pay\n- **Then** it works well\n\n### AC-2: Cancel\n\nThe order is marked as cancelled.\n",
		"specs/a.md":      "- AC-1: A receipt is eventually emailed.\n",
		"specs/b.md":      "- AC-1: GET /a returns 200.\n",
		"specs/README.md": "- fast shipping is nice\n",
		"none.md":         "Only prose.\n",
	})
	for _, c := range []struct {
		in            args
		verdict, rows string
	}{
		{args{"target": "sound.md"}, "ready-for-design", "AC-1; AC-2; FR-1; L12; L19"},
		{args{"target": "planted.md"}, "needs-iteration", "AC-1 specific; AC-2 specific measurable; AC-3 achievable; AC-4 relevant; AC-5 time_bound; AC-6 testable; AC-7; AC-8 achievable"},
		{args{"target": "a.feature"}, "needs-iteration", "L4 testable; L7"},
		{args{"target": "steps.md"}, "needs-iteration", "AC-1 specific testable; AC-2"},
		{args{"criteria": "The app should be fast.\nIt must be robust."}, "unready", "L1 measurable time_bound testable; L2 measurable testable"},
		{args{"criteria": "The total is the sum of the lines.\nSearch is fast for 100 users.\nIt handles errors."}, "needs-iteration", "L1; L2 measurable time_bound; L3 testable"},
		{args{"criteria": "- AC-1: It\n" + strings.Repeat("  goes on\n", 1000)}, "needs-iteration", "AC-1 specific"},
		{args{"target": "specs"}, "needs-iteration", "specs/a.md:AC-1 time_bound; specs/b.md:AC-1"},
		{args{"target": "none.md"}, "unready", ""},
	} {
		r := measure(p, "requirements-quality-analyst", c.in)
		rows := sorted(r.Criteria, func(n int) string {
			row := r.Criteria[n].ID
			for _, problem := range r.Criteria[n].Problems {
				row += " " + problem.Quality
			}
			return row
		})
		same(t, "criteria", r.Verdict+": "+strings.Join(rows, "; "), c.verdict+": "+c.rows)
	}
	same(t, "the exit code with no criterion", p.Run("call", "requirements-quality-analyst", `{"target": "none.md"}`).Exit, 2)
}

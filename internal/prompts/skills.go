package prompts

import (
	"fmt"
	"strings"
)

// Catalogue describes the tools by name, from their own declarations.
type Catalogue map[string]string

// Skill teaches one stage of testing.
type Skill struct {
	Name, Description  string
	Tools, Specialists []string
	guidance           string
}

// Text is the skill's body.
func (s Skill) Text(catalogue Catalogue) string {
	var text strings.Builder
	text.WriteString(s.guidance + "\n\n" + honesty + "\n\n## Tools of the wicked-testing MCP server\n\n")
	for _, name := range s.Tools {
		fmt.Fprintf(&text, "- `%s`: %s\n", name, catalogue[name])
	}
	fmt.Fprintf(&text, "\n## Specialists\n\nCall `specialist {name, describe}` to learn one's arguments, then `specialist {name, input}`: %s.\n",
		strings.Join(s.Specialists, ", "))
	return text.String()
}

// Skills lists the skills.
func Skills() []Skill {
	return []Skill{
		{
			Name:        "plan",
			Description: "Decide what to test, before or while writing code. Use for a test strategy, risks, testability, or the quality of requirements.",
			Tools:       []string{"test-strategist", "risk-assessor", "testability-reviewer", "requirements-quality-analyst"},
			Specialists: []string{"test-impact-analyzer", "coverage-archaeologist"},
			guidance: "Call an agent with a target. It returns what it measured and a brief. Do the thinking that the brief asks for, " +
				"and call it again with a submission: it checks that against the repository, and records it or says what is wrong.",
		},
		{
			Name:        "authoring",
			Description: "Write acceptance scenarios and test code. Use when a feature or a fix needs a check that proves it.",
			Tools:       []string{"acceptance-test-writer", "test-designer", "test-automation-engineer", "contract-testing-engineer", "code-analyzer", "build-guide"},
			Specialists: []string{"incident-to-scenario-synthesizer", "test-data-manager", "fuzz-property-engineer", "ui-component-test-engineer", "integration-test-engineer"},
			guidance:    ScenarioGuide + "\n\nCall `test-designer {target}` for the cases that have no test, and `test-designer {scenario}` to lint and run a file.",
		},
		{
			Name:        "execution",
			Description: "Run scenarios and get an independent verdict. Use before saying that any work is done, fixed or passing.",
			Tools:       []string{"acceptance", "gate", "acceptance-test-executor", "scenario-executor", "evidence", "job"},
			Specialists: []string{
				"e2e-orchestrator", "a11y-test-engineer", "visual-regression-engineer", "load-performance-engineer", "chaos-test-engineer",
				"security-test-engineer", "iac-test-engineer", "localization-test-engineer", "data-quality-tester", "ai-feature-test-engineer", "exploratory-tester",
			},
			guidance: "Call `acceptance {scenario}`: the server runs it, seals the evidence and has it reviewed. On FAIL, mend the code. " +
				"PARTIAL and INCONCLUSIVE mean that something was not checked, and the result says how to check it.\n\n" +
				"Before you say that work is done, call `gate {run}`. It sees a weakened scenario, a skipped test and a retry until green. " +
				"If you believe that a check is wrong, call `gate {dispute, reason}` and tell the user.",
		},
		{
			Name:        "review",
			Description: "Have evidence, code or tests judged independently. Use to review a run, or an implementation against its criteria.",
			Tools:       []string{"acceptance-test-reviewer", "semantic-reviewer", "continuous-quality-monitor"},
			Specialists: []string{"mutation-test-engineer", "test-code-quality-auditor", "snapshot-hygiene-auditor", "compliance-test-engineer"},
			guidance: "A reviewer takes a run id or paths, and never your opinion. Reviewing again settles only the questions that are open, " +
				"so a verdict changes only when the work does.",
		},
		{
			Name:        "insight",
			Description: "Answer questions about test history, flaky tests, release readiness and production health.",
			Tools:       []string{"test-oracle", "ledger", "production-quality-engineer"},
			Specialists: []string{"flaky-test-hunter", "release-readiness-engineer", "observability-test-engineer"},
			guidance:    "Ask `test-oracle {question}` in plain words; never read the database yourself. For a test that sometimes fails, call the flaky-test-hunter; never add a retry.",
		},
	}
}

// ScenarioGuide teaches the scenario format.
const ScenarioGuide = "A scenario is a Markdown file in scenarios/. Write a negative one for each positive one.\n\n" +
	"````markdown\n---\nname: export-orders\npaths: [src/export/**]\n---\n## Steps\n\n### Step 1: Export the orders\n" +
	"```bash\n./shop export --json --out \"$WT_TMP/orders.csv\"\n```\n**Expect**: Exit code 0\n**Assert**:\n" +
	"- stdout JSON_PATH $.status EQUALS \"ok\"\n- stderr NOT_CONTAINS \"warning\"\n- file:$WT_TMP/orders.csv COUNT_GTE 3\n````\n\n" +
	"Targets are stdout, stderr, output, exit_code and file:PATH. Operators are CONTAINS, NOT_CONTAINS, MATCHES, EQUALS, EXISTS, " +
	"NOT_EMPTY, JSON_PATH, COUNT_GTE and HUMAN_REVIEW. Prefer Assert lines to prose, which needs a judge. " +
	"Start servers under `## Setup` with `&`, on $WT_PORT. Run the real program: a scenario that only greps the source proves nothing."

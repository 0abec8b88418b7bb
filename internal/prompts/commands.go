// Package prompts holds the texts that teach a host model which tool to call when: five skills and 15 commands.
package prompts

import "strings"

// Command is one of the /wicked-testing:* commands, and an MCP prompt of the same name.
type Command struct {
	Name, Description string
	// Hint shows the arguments that a user may type.
	Hint string
	// steps name tools in backticks.
	steps string
}

// Text is the command's prompt. arguments is what the user typed, or a CLI's placeholder for it.
func (c Command) Text(arguments string) string {
	text := "Use the wicked-testing MCP server. " + c.steps + "\n\n" + honesty
	if strings.TrimSpace(arguments) == "" {
		return text
	}
	return text + "\n\nThe user's arguments: " + arguments
}

const honesty = "Report what the tools return, and never a verdict of your own. " +
	`If a result has state "running", call ` + "`job`" + " with its job_id until it ends."

// Commands lists the commands.
func Commands() []Command {
	return []Command{
		{"setup", "Set this project up for testing", "[--project NAME]",
			"Run `wicked-testing setup --json` in a shell, with the user's flags, and say which test tools it found."},
		{"plan", "Work out what to test, and why", "[target] [--project NAME]",
			"Call `test-strategist` on the target, write the strategy that its brief asks for, and send it back as the submission. " +
				"Add `risk-assessor` for a change, `testability-reviewer` for new code, and `requirements-quality-analyst` for written criteria."},
		{"authoring", "Write scenarios and test code", "[target] [--framework NAME] [--scenario] [--code]",
			"Write scenario files for the target in scenarios/, and check each with `test-designer`. " +
				"Then turn each into test code with `test-automation-engineer`. With --scenario do only the first part, with --code only the second."},
		{"scenarios", "List, show, archive or draft scenarios", "[list | show NAME | archive NAME | feature]",
			"Call `ledger` to list, show or archive scenarios. Given a feature, write its scenarios in scenarios/, " +
				"a negative one for each positive one, and check each with `acceptance-test-writer`."},
		{"automate", "Turn a scenario into test code", "SCENARIO [--framework NAME]",
			"Call `test-automation-engineer` on the scenario, and give the files that it wrote and the command that runs them."},
		{"execution", "Run scenarios and capture evidence", "[target]",
			"For each scenario of the target call `acceptance-test-writer`, then `acceptance-test-executor` with the plan_id. " +
				"Give each run_id and evidence path. Nothing has passed until `acceptance-test-reviewer` says so."},
		{"run", "Run a scenario quickly, by exit codes alone", "SCENARIO",
			"Call `scenario-executor` on the scenario. Say that the result was not reviewed, and that the gate does not count it."},
		{"acceptance", "Run a scenario and have it reviewed in isolation", "SCENARIO [--phase write|execute|review|all]",
			"Call `acceptance` on the scenario. For each failure give the assertion, what was expected and what was found; " +
				"`evidence` has the whole output. Mend the code, not the scenario."},
		{"review", "Review a run's evidence, or code against its criteria", "[run id | path] [--spec FILE] [--focus semantic|quality|testability]",
			"For a run id call `acceptance-test-reviewer`. For code call `semantic-reviewer` when there is a spec, " +
				"`testability-reviewer` for that focus, and otherwise `code-analyzer`."},
		{"insight", "See how testing is going", "[question] [--project NAME]",
			"Put the question to `test-oracle`. Without one, call `ledger` for its stats and report. " +
				"For a live service's health call `production-quality-engineer`."},
		{"oracle", "Ask about the test history", "QUESTION [--project NAME] [--status WORD] [--since DATE]",
			"Put the question to `test-oracle` as the user wrote it, and name the query that answered. Never query the database yourself."},
		{"tasks", "List, create or update follow-up tasks", "[list | create | update ID] [--title TEXT] [--status WORD]",
			"Call `ledger` to list, create or update tasks. Only a person can close a dispute or grant a quarantine."},
		{"stats", "Show the ledger's health", "", "Call `ledger` for its stats, and give the store mode and the counts."},
		{"report", "Summarise recent runs", "[--project NAME] [--since DATE]",
			"Call `ledger` for its report. For a page with trends and evidence, point the user to `wicked-testing report --help`."},
		{"ci-bootstrap", "Write a CI workflow that runs the gate", "[--provider NAME] [--dry-run]",
			"Run `wicked-testing ci-bootstrap --json` in a shell, with the user's flags, and show the file that it wrote."},
	}
}

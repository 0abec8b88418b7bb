// Package prompts holds the texts that teach a host model which tool to call when: five skills and 15 commands.
package prompts

import "strings"

// Command is one of the /wicked-testing:* commands, and an MCP prompt of the same name.
type Command struct {
	Name, Description string
	// Hint shows the arguments that a user may type.
	Hint string
	// steps name a call as `tool {argument, argument: value}`, and a test holds each to its tool's schema.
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
	`If a result has state "running", call ` + "`job {job_id}` until it ends."

// Commands lists the commands. Each is on the command line too, with the same flags.
func Commands() []Command {
	return []Command{
		{"setup", "Set this project up for testing", "[--project NAME]",
			"Run `wicked-testing setup --json` in a shell, with the user's flags, and say which test tools it found."},
		{"plan", "Work out what to test, and why", "[target] [--project NAME]",
			"Call `test-strategist {target, project}`, write the strategy that its brief asks for, and send it with `test-strategist {target, project, submission}`. " +
				"Add `risk-assessor {base}` for a change, `testability-reviewer {target}` for new code, and `requirements-quality-analyst {target}` for written criteria."},
		{"authoring", "Write scenarios and test code", "[target] [--framework NAME] [--scenario] [--code]",
			"Call `test-designer {target}`, write the scenarios that its brief asks for, and send them with `test-designer {target, submission}`. " +
				"Then call `test-automation-engineer {scenario, framework}` on each file. With --scenario do only the first part, with --code only the second."},
		{"scenarios", "List, show, archive or write scenarios", "[list | show NAME | archive NAME | feature] [--project NAME] [--strategy ID]",
			"Call `ledger {action: scenarios, project}`, `ledger {action: show_scenario, scenario}` or `ledger {action: archive_scenario, scenario}`. " +
				"Given a feature or a strategy, call `test-designer {target, strategy_id}`, and then again with the submission that its brief asks for."},
		{"automate", "Turn a scenario into test code", "[SCENARIO] [--framework NAME]",
			"Call `test-automation-engineer {scenario, framework}`, and give the files that it wrote, the command that runs them, and what they leave unchecked."},
		{"execution", "Run scenarios and capture evidence", "[target] [--project NAME] [--suite]",
			"Call `acceptance {scenario}` on the target, or on the folder scenarios for the whole suite. Give each run's id, verdict and evidence path."},
		{"run", "Run a scenario quickly, by exit codes alone", "SCENARIO",
			"Call `scenario-executor {scenario}`. Say that the result was not reviewed, and that the gate does not count it."},
		{"acceptance", "Run a scenario and have it reviewed in isolation", "SCENARIO [--phase write|execute|review|all]",
			"Call `acceptance {scenario, phase}`. For each failure give the assertion, what was expected and what was found; " +
				"`evidence {run_id, path}` has the whole output. Mend the code, not the scenario."},
		{"review", "Review a run's evidence, or code against its criteria", "[run id | path] [--spec FILE] [--focus semantic|quality|testability]",
			"For a run id call `acceptance-test-reviewer {run_id}`. For code call `semantic-reviewer {spec, target}` when there is a spec, " +
				"`testability-reviewer {target}` for that focus, and otherwise `code-analyzer {target}`."},
		{"insight", "See how testing is going", "[question] [--project NAME]",
			"Call `test-oracle {question, project}`. Without a question, call `ledger {action: report, project}`. " +
				"For a live service's health call `production-quality-engineer {prometheus, slos}`."},
		{"oracle", "Ask about the test history", "QUESTION [--project NAME] [--status WORD] [--since DATE]",
			"Call `test-oracle {question, project, status, since}` with the question as the user wrote it, and name the query that answered. " +
				"Never query the database yourself."},
		{"tasks", "List, create or update follow-up tasks", "[list | create | update ID] [--project NAME] [--title TEXT] [--status WORD]",
			"Call `ledger {action: tasks, project, status}`, `ledger {action: create_task, title, project}` or `ledger {action: update_task, task_id, status}`. " +
				"Only a person can close a dispute or grant a quarantine."},
		{"stats", "Show the ledger's health", "[--rebuild-index]",
			"Call `ledger {action: stats}`, or `ledger {action: rebuild_index}` if the user asks for that. Give the store mode, the counts and any problems."},
		{"report", "Summarise recent runs", "[--project NAME] [--since DATE] [--html FILE]",
			"Call `ledger {action: report, project, since}`, and show the totals and the scenarios that need attention. " +
				"For a page with trends and evidence, run `wicked-testing report --html FILE` in a shell."},
		{"ci-bootstrap", "Write a CI workflow that runs the gate", "[--provider NAME] [--dry-run]",
			"Run `wicked-testing ci-bootstrap --json` in a shell, with the user's flags, and show the file that it wrote and its next step."},
	}
}

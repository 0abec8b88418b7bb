package tools

import "github.com/wicked-testing/wicked-testing/internal/oracle"

func init() {
	declare(Tool{
		Name: "test-oracle",
		Tier: 1,
		Description: "Answer a plain question about past runs, verdicts, scenarios, strategies and tasks, from 12 named ledger queries. " +
			"With no arguments it lists them.",
	}, oracle.Ask)
}

package tools

import "github.com/wicked-testing/wicked-testing/internal/ledger"

func init() {
	declare(Tool{
		Name:        "ledger",
		Description: "Keep tasks, list, show or archive scenarios, import CI's test reports, and get stats or a report of recent runs. It cannot write a verdict.",
	}, ledger.Do)
}

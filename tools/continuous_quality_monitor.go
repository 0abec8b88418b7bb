package tools

import "github.com/wicked-testing/wicked-testing/internal/monitor"

func init() {
	declare(Tool{
		Name:        monitor.Name,
		Tier:        1,
		Description: "Compare lint, coverage, complexity and test count with a base, in scratch copies.",
	}, monitor.Watch)
}

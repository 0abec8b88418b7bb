package tools

import "github.com/wicked-testing/wicked-testing/internal/strategist"

func init() {
	declare(Tool{
		Name:        strategist.Name,
		Tier:        1,
		Description: "Find the routes, entry points and exported functions that have no test or scenario; check and record a strategy for them.",
	}, strategist.Plan)
}

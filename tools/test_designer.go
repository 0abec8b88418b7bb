package tools

import "github.com/wicked-testing/wicked-testing/internal/designer"

func init() {
	declare(Tool{
		Name:        designer.Name,
		Tier:        1,
		Description: "Lint a scenario, then run it and have it reviewed. Or check and write new scenarios for a target.",
	}, designer.Design)
}

package tools

import "github.com/wicked-testing/wicked-testing/internal/requirements"

func init() {
	declare(Tool{
		Name:        requirements.Name,
		Tier:        1,
		Description: "Hold each acceptance criterion to SMART+T, and check rewrites.",
	}, requirements.Analyze)
}

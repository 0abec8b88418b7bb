package tools

import "github.com/wicked-testing/wicked-testing/internal/analyzer"

func init() {
	declare(Tool{
		Name:        analyzer.Name,
		Tier:        1,
		Description: "Measure each function's complexity, length, nesting and duplication: ship, fix or refactor.",
	}, analyzer.Analyze)
}

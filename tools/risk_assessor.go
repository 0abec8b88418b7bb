package tools

import "github.com/wicked-testing/wicked-testing/internal/risk"

func init() {
	declare(Tool{
		Name:        risk.Name,
		Tier:        1,
		Description: "Score files by likelihood (churn, fixes, complexity, coverage, failures) times impact (dependants). 12 or more needs a mitigation.",
	}, risk.Assess)
}

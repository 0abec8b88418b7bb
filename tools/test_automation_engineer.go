package tools

import "github.com/wicked-testing/wicked-testing/internal/automate"

func init() {
	declare(Tool{
		Name:        "test-automation-engineer",
		Tier:        1,
		Description: "Turn a scenario into a test in the project's own framework, and run both to see that they agree.",
	}, automate.Automate)
}

package tools

import "github.com/wicked-testing/wicked-testing/internal/pipeline"

func init() {
	declare(Tool{
		Name:        "scenario-executor",
		Tier:        1,
		Description: "Run a scenario and check only its exit codes. The result is not reviewed, and the gate does not count it.",
	}, pipeline.Quick)
}

package tools

import "github.com/wicked-testing/wicked-testing/internal/pipeline"

func init() {
	declare(Tool{
		Name:        "acceptance-test-executor",
		Tier:        1,
		Description: "Run a plan and seal its evidence. Gives a run_id and no verdict.",
	}, pipeline.Execute)
}

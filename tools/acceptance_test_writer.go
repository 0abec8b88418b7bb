package tools

import "github.com/wicked-testing/wicked-testing/internal/pipeline"

func init() {
	declareRecorded(Tool{
		Name:        "acceptance-test-writer",
		Tier:        1,
		Description: "Compile a scenario into a plan without running it, and say what is wrong with it. You may add assertions, never weaken one.",
	}, pipeline.Write, pipeline.KeepPlan)
}

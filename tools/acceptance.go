package tools

import "github.com/wicked-testing/wicked-testing/internal/pipeline"

func init() {
	declare(Tool{
		Name:        "acceptance",
		Description: "Run a scenario, seal its evidence and have it reviewed in isolation. Use this to find out whether work really passes.",
	}, pipeline.Accept)
}

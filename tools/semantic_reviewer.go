package tools

import "github.com/wicked-testing/wicked-testing/internal/semantic"

func init() {
	declare(Tool{
		Name:        semantic.Name,
		Tier:        1,
		Description: "Seal a spec's criteria and the code; an isolated judge finds each aligned, divergent or missing, with checked quotes. Runs nothing.",
	}, semantic.Review)
}

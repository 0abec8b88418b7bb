package tools

import "github.com/wicked-testing/wicked-testing/internal/testability"

func init() {
	declare(Tool{
		Name:        testability.Name,
		Tier:        1,
		Description: "Find direct use of the clock, randomness, network, environment and global state, by file and line.",
	}, testability.Review)
}

package tools

import "github.com/wicked-testing/wicked-testing/internal/specialist"

func init() {
	declare(Tool{
		Name: "specialist",
		Description: "Run a testing specialist (flaky tests, security, a11y, load, mutation, fuzzing, coverage and more): " +
			"it runs real programs, seals their reports and gives a verdict with ranked findings.",
	}, specialist.Handle)
}

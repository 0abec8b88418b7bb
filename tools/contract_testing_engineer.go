package tools

import "github.com/wicked-testing/wicked-testing/internal/contract"

func init() {
	declare(Tool{
		Name:        "contract-testing-engineer",
		Tier:        1,
		Description: "Find breaking changes between two versions of an OpenAPI file, or replay Pact files against a provider.",
	}, contract.Check)
}

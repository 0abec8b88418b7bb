package tools

import "github.com/wicked-testing/wicked-testing/internal/browse"

func init() {
	declare(Tool{
		Name:        "evidence",
		Description: "Verify the seal of a run and list its evidence, read one file in pages, or search it.",
	}, browse.Browse)
}

package tools

import "github.com/wicked-testing/wicked-testing/internal/gate"

func init() {
	declare(Tool{
		Name:        "gate",
		Description: "Decide whether the work is done: every scenario passes on this tree, no test was weakened, the repo's checks hold. Call it before you say so.",
	}, gate.Serve)
}

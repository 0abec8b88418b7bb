package tools

import "github.com/wicked-testing/wicked-testing/internal/crew"

func init() {
	declare(Tool{
		Name:        "crew",
		Description: "Launch and watch a governed run across AI CLIs, in a git worktree: who builds never reviews. Only a person answers its gates.",
	}, crew.Do)
}

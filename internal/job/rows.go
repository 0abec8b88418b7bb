package job

import (
	"context"
	"sort"
)

// FitRows is how many of n rows a page can hold. On the command line that is all of them; over MCP it is
// as many as reach the client whole, and at least one. result builds the page with its first k rows.
func FitRows(ctx context.Context, n int, result func(k int) any) int {
	if ctx.Value(managerKey{}) == nil {
		return n
	}
	return max(min(n, 1), sort.Search(n, func(k int) bool { return !Fits(result(k + 1)) }))
}

package guide

import (
	"context"
	"slices"
)

// Chosen runs several tests in one process, with more tokens for the runner, and reads the results.
// It needs the alone piece. See KeepsOrder for the order in which they run.
func (b *Bench) Chosen(ctx context.Context, tests []Test, tokens ...string) *Run {
	argv := b.Check.Run
	if len(tests) == 1 {
		argv = fillTest(b.Check.Alone.Run, tests[0])
	} else if len(tests) > 1 {
		// A pattern cannot be repeated, but it can hold every id.
		argv = fillTests(fill(b.Check.Alone.Run, escapedID, "("+allIDs+")"), tests)
	}
	return b.Results(ctx, join(argv, tokens))
}

// KeepsOrder reports whether the runner is known to run Chosen tests in the order given. Only pytest is:
// go test, cargo, jest and vitest keep the order of their own.
func (c *Check) KeepsOrder() bool {
	return c.Alone != nil && slices.Contains(c.Alone.Run, rawID) && mentions(c.Alone.Run, "pytest")
}

package floor

import (
	"context"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/journal"
)

// count notes how many tests the check executes on the head and on the base, where both can be told.
// A count can only speak against a change, so a guide that is stale or invalidated still serves.
func (t *trial) count(ctx context.Context, head *guide.Run) {
	onHead, known := t.executed(ctx, t.onHead, head)
	if !known {
		return
	}
	onBase, known := onHead, true
	if len(t.changes) > 0 {
		onBase, known = t.executedOnBase(ctx)
	}
	if known {
		t.decision.Executed = &Executed{Base: onBase, Head: onHead}
	}
}

func (t *trial) executedOnBase(ctx context.Context) (int, bool) {
	if n, known := t.recordedBaseCount(t.check.Check); known {
		return n, true
	}
	run, err := t.runBase(ctx)
	if err != nil {
		return 0, false
	}
	n, known := t.executed(ctx, t.bench(t.baseCopy, t.check.Check), run)
	// A base that ran nothing may lack a dependency today that it has tomorrow. Without the entry, it is only run again.
	if known && n > 0 && ctx.Err() == nil {
		_ = journal.Append(t.Root, t.key, baseCount{t.base, t.check.Label(), n})
	}
	return n, known
}

func (t *trial) executed(ctx context.Context, b *guide.Bench, run *guide.Run) (int, bool) {
	readable := t.check.Unreadable() == ""
	if !t.usable && readable && t.check.CountsOnlyWithResults() {
		run = b.Suite(ctx)
	}
	if run.Err != nil || run.TimedOut {
		return 0, false
	}
	if n, known := run.TestsExecuted(); known || !readable {
		return n, known
	}
	list, err := b.List(ctx)
	return len(list), err == nil
}

package floor

import (
	"context"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/journal"
)

// quarantinedTests are the ids of the tests that a person allows to fail now.
func quarantinedTests(history *journal.History) (ids []string) {
	for _, q := range journal.ActiveQuarantines(history, time.Now()) {
		if q.Test != "" {
			ids = append(ids, q.Test)
		}
	}
	return ids
}

// quarantinedIn gives a run's failures that are in quarantine.
func (t *trial) quarantinedIn(run *guide.Run) []guide.Test {
	ids := quarantinedTests(t.history)
	return slices.DeleteFunc(slices.Clone(run.Failures), func(test guide.Test) bool {
		return !slices.Contains(ids, test.ID) && !slices.Contains(ids, test.String())
	})
}

// passesWithoutQuarantined runs the head again with those tests deselected. What the head printed only chooses
// among them: the exit code of the rest decides.
func (t *trial) passesWithoutQuarantined(ctx context.Context, head *guide.Run) bool {
	held := t.quarantinedIn(head)
	if !t.usable || len(held) == 0 || t.confirmOnHead(ctx, head, held) != nil {
		return false
	}
	rest := t.keepLog("head-quarantined", t.onHead.Suite(ctx, held...))
	if rest.OK() {
		t.decision.Excluded = ids(held)
		t.end(PassExcluded, rest, "left out because they are in quarantine: "+guide.Names(held))
	}
	return rest.OK()
}

// withQuarantined adds the head's failures that are in quarantine to those that the base excuses.
func (t *trial) withQuarantined(excluded []guide.Test, head *guide.Run) []guide.Test {
	return append(excluded, slices.DeleteFunc(t.quarantinedIn(head), func(test guide.Test) bool { return slices.Contains(excluded, test) })...)
}

package floor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/guide"
)

// maxExcluded bounds the runs that confirm each failure of the base alone.
const maxExcluded = 100

// unusable says why the guide may not be used to exclude the check's tests for this change, or gives "".
func (t *trial) unusable(ctx context.Context) string {
	c := t.check.Check
	if why := c.Unverified(); why != "" {
		return why
	}
	since, err := t.changedSince(ctx, c.Verified.BaseSha)
	if err != nil {
		return "it is stale: it was probed on " + c.Verified.BaseSha + ", which is not an ancestor of the base"
	}
	for _, why := range []string{t.guide.Stale(since), t.guide.Invalidated(c, t.touched())} {
		if why != "" {
			return why
		}
	}
	if c.Version == nil {
		return ""
	}
	version, err := t.onHead.Version(ctx)
	if err != nil {
		return "it is stale: " + err.Error()
	}
	if version != c.Verified.RunnerVersion {
		return fmt.Sprintf("it is stale: the runner is now %q, and was probed as %q", version, c.Verified.RunnerVersion)
	}
	return ""
}

// changedSince lists the files that differ between the base and an ancestor of it.
func (s *session) changedSince(ctx context.Context, ancestor string) ([]string, error) {
	if _, err := git.Run(ctx, s.Root, "merge-base", "--is-ancestor", ancestor, s.base); err != nil {
		return nil, err
	}
	out, err := git.Run(ctx, s.Root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--relative", ancestor, s.base, "--")
	return strings.Split(string(out), "\x00"), err
}

// exclude runs the head without the tests that fail on the base, if exactly those can be left out.
func (t *trial) exclude(ctx context.Context, head, base *guide.Run) {
	t.decision.BaseFailures = ids(base.Failures)
	excluded, err := t.confirmOnBase(ctx, base)
	if err == nil {
		excluded = t.withQuarantined(excluded, head)
		err = t.confirmOnHead(ctx, head, excluded)
	}
	if err != nil {
		t.end(BaseRedUnseparated, head, "it fails on the base too, but "+err.Error())
		return
	}
	if hidden := newSubtests(head.Failures, base.Failures, excluded); len(hidden) > 0 {
		t.end(NewFailure, head, "these parts of a test that fails on the base fail only on the head: "+guide.Names(hidden))
		return
	}
	t.decision.Excluded = ids(excluded)
	why := "left out because the base fails them: " + guide.Names(excluded)
	if len(t.quarantinedIn(head)) > 0 {
		why = "left out because the base fails them, or they are in quarantine: " + guide.Names(excluded)
	}
	again := func() *guide.Run { return t.onHead.Suite(ctx, excluded...) }
	if rest := t.keepLog("head-deselected", again()); !t.settled(rest, PassExcluded, why) {
		t.blame(ctx, rest, again, PassExcluded, why)
	}
}

// confirmOnBase gives the base's failures that are listed, provided that each is unambiguous and fails alone.
func (t *trial) confirmOnBase(ctx context.Context, base *guide.Run) ([]guide.Test, error) {
	b, _ := t.onBase(ctx, t.check.Check)
	if len(base.Failures) == 0 {
		return nil, errors.New("the base's results name no failing test")
	}
	list, err := b.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("on the base %w", err)
	}
	unlisted := t.check.Unlisted(list, base.Failures)
	listed := slices.DeleteFunc(slices.Clone(base.Failures), func(test guide.Test) bool { return slices.Contains(unlisted, test) })
	if len(listed) == 0 {
		return nil, fmt.Errorf("the base's list has none of its failures: %s", guide.Names(unlisted))
	}
	if len(listed) > maxExcluded {
		return nil, fmt.Errorf("%d tests fail there, and at most %d can be excluded", len(listed), maxExcluded)
	}
	for _, test := range listed {
		if len(t.check.Namesakes(list, test)) > 1 {
			return nil, fmt.Errorf("the id %s is ambiguous: the base has several tests of that name", test.ID)
		}
		alone := t.keepLog("base-alone", b.Alone(ctx, test))
		if !b.Failed(alone) || !slices.ContainsFunc(alone.Failures, func(f guide.Test) bool { return f.ID == test.ID }) {
			return nil, fmt.Errorf("%s does not fail alone on the base: the run %s", test, alone)
		}
	}
	return listed, nil
}

// confirmOnHead checks that deselecting takes no other test of the head along.
func (t *trial) confirmOnHead(ctx context.Context, head *guide.Run, excluded []guide.Test) error {
	list, err := t.onHead.List(ctx)
	if err != nil {
		return fmt.Errorf("on the head %w", err)
	}
	for _, test := range excluded {
		same := t.check.Namesakes(list, test)
		if len(same) > 1 {
			return fmt.Errorf("the id %s is ambiguous: the head has several tests of that name", test.ID)
		}
		if len(same) == 1 && same[0] != t.check.Listed(test) {
			return fmt.Errorf("%s has moved to %s", test, same[0].Q)
		}
	}
	if head.Counted && head.Executed > len(list) {
		return fmt.Errorf("the head executed %d tests and lists only %d", head.Executed, len(list))
	}
	return t.onHead.ListsTheRest(ctx, list, excluded...)
}

// newSubtests gives the head's new failures that excluding their parent would hide. The head's output is believed
// here because it speaks against the head.
func newSubtests(head, base, excluded []guide.Test) []guide.Test {
	return slices.DeleteFunc(slices.Clone(head), func(test guide.Test) bool {
		return slices.Contains(base, test) || !slices.ContainsFunc(excluded, func(parent guide.Test) bool {
			return parent.Q == test.Q && strings.HasPrefix(test.ID, parent.ID+"/")
		})
	})
}

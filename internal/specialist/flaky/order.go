package flaky

import (
	"context"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	mostBatches = 16
	// Each shuffle puts a polluter before the target half of the time.
	shuffles = 6
)

// tryOrder runs the siblings in small batches, with the target after each, so that one which tidies up cannot hide one
// which pollutes. What they leave piles up. A batch that shows something is bisected.
func (h *hunt) tryOrder(ctx context.Context) error {
	if passed := h.lab.PassedOver; len(passed) > 0 {
		h.run.Note("The order probe left out %s: %s", textfile.Count(len(passed), "sibling"), strings.Join(passed, ", "))
	}
	siblings := slices.Clone(h.lab.Siblings)
	if len(siblings) == 0 {
		h.record(trial{Family: orderFamily, Needless: "it has no sibling"})
		return nil
	}
	h.random.Shuffle(len(siblings), func(i, j int) { siblings[i], siblings[j] = siblings[j], siblings[i] })
	scan := trial{Family: orderFamily, Change: "after its " + textfile.Count(len(siblings), "sibling") + ", in batches", SeeksPass: h.seeksPass}
	var before []string
	for i, c := range h.batches(siblings) {
		c.Fresh = i == 0
		o, err := h.once(ctx, orderFamily, after(c.After), c)
		if err != nil {
			return err
		}
		scan.Changed.add(o)
		before = siblings[:min(len(before)+len(c.After), len(siblings))]
		if !h.odd(o) {
			continue
		}
		found, err := h.confirm(ctx, c, o)
		if err == nil && !found && !h.Plain.mixed() && len(before) > len(c.After) {
			c.After = before
			found, err = h.confirm(ctx, c, o)
		}
		if err != nil || found {
			return err
		}
	}
	if scan.Changed.Runs == 0 {
		scan.NotRun = "no run after a sibling passed or failed"
	}
	h.record(scan)
	return nil
}

func (h *hunt) batches(siblings []string) (all []experiment.Condition) {
	for batch := range slices.Chunk(siblings, (len(siblings)+mostBatches-1)/mostBatches) {
		all = append(all, experiment.Condition{After: batch})
	}
	// What tests leave in memory piles up only within one process.
	if h.lab.SharesProcess && len(siblings) > 1 {
		all = append(all, experiment.Condition{After: siblings})
	}
	for seed := 1; h.lab.Shuffles && seed <= shuffles; seed++ {
		all = append(all, experiment.Condition{After: siblings, Shuffle: seed})
	}
	return all
}

// confirm follows up an odd run after some siblings, from a clean copy each time.
func (h *hunt) confirm(ctx context.Context, c experiment.Condition, seen experiment.Outcome) (found bool, err error) {
	c.Fresh = true
	if found, err := h.lasts(ctx, c, seen); found || err != nil {
		return found, err
	}
	c.After, err = bisect(c.After, func(some []string) (bool, error) {
		return h.shows(ctx, orderFamily, after(some), experiment.Condition{Fresh: true, After: some, Shuffle: c.Shuffle})
	})
	if err != nil {
		return false, err
	}
	return h.measure(ctx, trial{Family: orderFamily, Change: after(c.After), Condition: c}, experiment.Condition{Fresh: true}, 1)
}

// lasts finds state that a sibling left outside the copy: the target always did one thing, and now always does the other.
func (h *hunt) lasts(ctx context.Context, c experiment.Condition, seen experiment.Outcome) (bool, error) {
	if h.Plain.mixed() {
		return false, nil
	}
	t := trial{Family: orderFamily, Change: after(c.After), Condition: c, SeeksPass: h.seeksPass, Lasting: true, Sample: seen}
	t.Changed.add(seen)
	for t.Changed.Runs <= fewestOdd || !t.separates(h.Plain) && t.Changed.Runs < mostRuns {
		o, err := h.once(ctx, orderFamily, "alone again", experiment.Condition{Fresh: true})
		if err != nil || !h.odd(o) {
			return false, err
		}
		t.Changed.add(o)
	}
	h.record(t)
	h.run.Note("The state that was left %s is out of the hunter's reach, and is still there. Remove it by hand.", t.Change)
	return true, nil
}

func after(siblings []string) string {
	return "after " + textfile.Clip(strings.Join(siblings, ", "), 200)
}

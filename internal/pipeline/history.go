package pipeline

import (
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
)

// tellHistory fills in how each run came to its verdict. A journal that cannot be read does not hide the verdict.
func tellHistory(past grant.ReadLedger, runs ...*Run) {
	judged := slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { return run == nil || run.Verdict == "" })
	if len(judged) == 0 {
		return
	}
	var runIDs []string
	for _, run := range judged {
		runIDs = append(runIDs, run.RunID)
	}
	stories, err := past.Stories(runIDs)
	for _, run := range judged {
		if run.History = stories[run.RunID]; err != nil {
			run.History = "unknown: " + err.Error()
		}
	}
}

func failedIDs(review *outcome.Review) (ids []string) {
	for _, result := range review.Having(outcome.Failed) {
		ids = append(ids, result.ID)
	}
	return ids
}

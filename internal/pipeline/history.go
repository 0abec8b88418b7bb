package pipeline

import (
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
)

// tellHistory fills in how each run came to its verdict. A journal that cannot be read does not hide the verdict.
func tellHistory(past grant.ReadLedger, runs ...*Run) {
	history, err := past.Journal()
	var attempts map[string][]*journal.Attempt
	if err == nil {
		attempts, err = journal.Attempts(history)
	}
	for _, run := range runs {
		if run == nil || run.Verdict == "" {
			continue
		}
		all := attempts[run.ScenarioPath]
		if at := slices.IndexFunc(all, func(a *journal.Attempt) bool { return a.RunID == run.RunID }); err != nil {
			run.History = "unknown: " + err.Error()
		} else if at >= 0 {
			if run.History = journal.Story(history, all[:at+1]); len(history.Problems) > 0 {
				run.History += "; runs may be missing: " + history.Problems[0].Message
			}
		}
	}
}

func failedIDs(review *outcome.Review) (ids []string) {
	for _, result := range review.Having(outcome.Failed) {
		ids = append(ids, result.ID)
	}
	return ids
}

package journal

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Attempt is one run of a scenario, with the last word on it.
type Attempt struct {
	Verdict
	Started, Chain string
	// Finished is false for a run that is still going, or was killed.
	Finished bool
	// Failure is the run's FAIL, whatever a later review made of it.
	Failure *Verdict
}

// Attempts gives each scenario's runs by its path, in the order in which they started.
func Attempts(h *History) (map[string][]*Attempt, error) {
	starts, err := Of[RunStarted](h)
	if err != nil {
		return nil, err
	}
	byPath, byID := map[string][]*Attempt{}, map[string]*Attempt{}
	attempt := func(start RunStarted, entry Entry) *Attempt {
		if byID[start.RunID] == nil {
			byID[start.RunID] = &Attempt{Verdict: Verdict{RunStarted: start}, Started: entry.Time, Chain: entry.Chain}
			byPath[start.ScenarioPath] = append(byPath[start.ScenarioPath], byID[start.RunID])
		}
		return byID[start.RunID]
	}
	for _, item := range starts {
		attempt(item.Value, item.Entry)
	}
	verdicts, err := Of[Verdict](h)
	for _, item := range verdicts {
		a := attempt(item.Value.RunStarted, item.Entry)
		if a.Verdict, a.Finished = item.Value, true; item.Value.Verdict == verdict.Fail {
			a.Failure = &item.Value
		}
	}
	for _, runs := range byPath {
		slices.SortStableFunc(runs, func(a, b *Attempt) int { return strings.Compare(a.Started, b.Started) })
	}
	return byPath, err
}

// Passed reports whether a review passed the run.
func (a *Attempt) Passed() bool {
	return a.Reviewed && a.Verdict.Verdict == verdict.Pass && a.Failure == nil
}

// FailedOwnCheck reports whether the scenario itself failed, and not only what a caller added to it.
func (a *Attempt) FailedOwnCheck() bool {
	f := a.Failure
	return f != nil && (len(f.Failed) == 0 || slices.ContainsFunc(f.Failed, func(id string) bool {
		return !slices.ContainsFunc(f.Asserted, func(c Asserted) bool { return c.ID == id && c.Origin == plan.FromCaller })
	}))
}

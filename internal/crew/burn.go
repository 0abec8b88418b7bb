package crew

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
)

// What tokens were spent on.
const (
	forWork    = "work"
	forRework  = "rework"
	forReview  = "review"
	forCouncil = "council"
	forTriage  = "triage"
)

// Spent is what one call cost. Input includes the cache's tokens.
type Spent struct {
	Purpose       string `json:"purpose"`
	Input         int64  `json:"inputTokens"`
	Output        int64  `json:"outputTokens"`
	CacheRead     int64  `json:"cacheReadTokens"`
	CacheCreation int64  `json:"cacheCreationTokens"`
	// CostUSD is the price through an API, which is not money spent on a subscription. It is null if unknown.
	CostUSD *float64 `json:"costUsd"`
}

// Usage is one call to a model. Spent's counts mean nothing unless it was reported.
type Usage struct {
	Ord      int    `json:"ord"`
	Seat     string `json:"cli"`
	Reported bool   `json:"reported"`
	Spent
}

func purposeOf(u *Unit) string {
	switch {
	case len(u.Attempts) > 1:
		return forRework
	case u.Phase.Evaluates():
		return forReview
	}
	return forWork
}

func (r *Run) spend(u *Unit, key, purpose string, used seat.Usage) {
	spent := Spent{purpose, used.Input, used.Output, used.CacheRead, used.CacheWrite, used.CostUSD}
	if spent.CostUSD == nil && used.Reported {
		spent.CostUSD = listPrice(key, used)
	}
	r.Usage = append(r.Usage, Usage{u.Ord, key, used.Reported, spent})
	if used.Reported {
		r.emit(u, Event{Type: "cliUsage", Seat: key, Spent: &spent})
	}
}

func listPrice(key string, used seat.Usage) *float64 {
	var prices map[string]struct {
		Input  float64 `json:"input_per_mtok"`
		Output float64 `json:"output_per_mtok"`
	}
	if json.Unmarshal([]byte(os.Getenv("WICKED_CLI_PRICES")), &prices) != nil {
		return nil
	}
	price, ok := prices[key]
	if !ok {
		return nil
	}
	return new((float64(used.Input)*price.Input + float64(used.Output)*price.Output) / 1e6)
}

// Sum adds up calls.
type Sum struct {
	Name  string `json:"name,omitempty"`
	Calls int    `json:"calls"`
	// Tokens is null, not 0, if there were calls and none reported its usage.
	Tokens  *int64   `json:"tokens"`
	CostUSD *float64 `json:"costUsd"`
	// Partial is set if a call reported no tokens, and CostPartial if one has no price.
	Partial     bool `json:"partial,omitempty"`
	CostPartial bool `json:"costPartial,omitempty"`
}

// Burn is what a run has cost. Work, rework and governance add up to the total.
type Burn struct {
	Total Sum `json:"total"`
	// Work is first attempts at making things, and Rework every later attempt at any unit.
	Work   Sum `json:"work"`
	Rework Sum `json:"rework"`
	// Governance is ballots, triage, and first reviews.
	Governance    Sum   `json:"governance"`
	ReworkPct     int   `json:"reworkPct"`
	GovernancePct int   `json:"governancePct"`
	BySeat        []Sum `json:"bySeat"`
	ByUnit        []Sum `json:"byUnit"`
	ByPurpose     []Sum `json:"byPurpose"`
}

// Burn adds up the run's usage.
func (r *Run) Burn() Burn {
	of := func(purposes ...string) Sum {
		return sum(slices.DeleteFunc(slices.Clone(r.Usage), func(u Usage) bool { return !slices.Contains(purposes, u.Purpose) }))
	}
	b := Burn{
		Total: sum(r.Usage), Work: of(forWork), Rework: of(forRework), Governance: of(forReview, forCouncil, forTriage),
		BySeat:    sumsBy(r.Usage, func(u Usage) string { return u.Seat }),
		ByUnit:    sumsBy(r.Usage, func(u Usage) string { return r.Units[u.Ord-1].Phase.ID }),
		ByPurpose: sumsBy(r.Usage, func(u Usage) string { return u.Purpose }),
	}
	b.ReworkPct, b.GovernancePct = share(b.Rework, b.Total), share(b.Governance, b.Total)
	return b
}

func sum(calls []Usage) Sum {
	s := Sum{Calls: len(calls)}
	var tokens int64
	var cost float64
	if len(calls) == 0 {
		s.Tokens = &tokens
	}
	for _, call := range calls {
		s.Partial, s.CostPartial = s.Partial || !call.Reported, s.CostPartial || call.CostUSD == nil
		if call.Reported {
			tokens, s.Tokens = tokens+call.Input+call.Output, &tokens
		}
		if call.CostUSD != nil {
			cost, s.CostUSD = cost+*call.CostUSD, &cost
		}
	}
	return s
}

func sumsBy(calls []Usage, nameOf func(Usage) string) []Sum {
	var names []string
	groups := map[string][]Usage{}
	for _, call := range calls {
		name := nameOf(call)
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], call)
	}
	sums := make([]Sum, len(names))
	for i, name := range names {
		sums[i] = sum(groups[name])
		sums[i].Name = name
	}
	return sums
}

func share(part, whole Sum) int {
	if part.Tokens == nil || whole.Tokens == nil || *whole.Tokens == 0 {
		return 0
	}
	return int((*part.Tokens*100 + *whole.Tokens/2) / *whole.Tokens)
}

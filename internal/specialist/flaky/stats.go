package flaky

import (
	"fmt"
	"math"

	"github.com/wicked-testing/wicked-testing/internal/experiment"
)

const (
	// significance is strict because a hunt makes a dozen experiments, and looks after each run.
	significance = 0.002
	// leastEffect is how much more often a change must give the other result than the runs made between its own.
	leastEffect            = 0.25
	fewestOdd, fewestPlain = 3, 2
	confidence             = 0.95
)

// tally counts runs. Void ones are no part of Runs.
type tally struct {
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
	Void   int `json:"void,omitempty"`
}

func (t *tally) add(o experiment.Outcome) {
	switch o.Result {
	case experiment.Void:
		t.Void++
	case experiment.Fail:
		t.Runs, t.Failed = t.Runs+1, t.Failed+1
	case experiment.Pass:
		t.Runs++
	}
}

func (t tally) plus(u tally) tally {
	return tally{t.Runs + u.Runs, t.Failed + u.Failed, t.Void + u.Void}
}

// inverted counts passes as failures, for an experiment that looks for a pass.
func (t tally) inverted(when bool) tally {
	if when {
		t.Failed = t.Runs - t.Failed
	}
	return t
}

func (t tally) rate() float64 { return float64(t.Failed) / float64(max(t.Runs, 1)) }

func (t tally) mixed() bool { return t.Failed > 0 && t.Failed < t.Runs }

func (t tally) String() string { return fmt.Sprintf("%d of %d", t.Failed, t.Runs) }

// upperBound is the highest rate that fits the counts, at 95% confidence (Clopper-Pearson, one-sided).
func (t tally) upperBound() float64 {
	low, high := t.rate(), 1.0
	for range 40 {
		p, atMost := (low+high)/2, 0.0
		for k := 0; k <= t.Failed && p < 1; k++ {
			atMost += math.Exp(logChoose(t.Runs, k) + float64(k)*math.Log(p) + float64(t.Runs-k)*math.Log1p(-p))
		}
		if atMost > 1-confidence {
			low = p
		} else {
			high = p
		}
	}
	return high
}

// chance is how often luck alone would put this many of all failures into changed (Fisher's exact test, one-sided).
func chance(changed, plain tally) (p float64) {
	all := changed.plus(plain)
	for k := changed.Failed; k <= min(changed.Runs, all.Failed); k++ {
		p += math.Exp(logChoose(changed.Runs, k) + logChoose(plain.Runs, all.Failed-k) - logChoose(all.Runs, all.Failed))
	}
	return p
}

func logChoose(n, k int) float64 {
	logFactorial := func(x int) float64 {
		value, _ := math.Lgamma(float64(x + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

func percent(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }

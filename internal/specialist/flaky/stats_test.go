package flaky

import (
	"math"
	"testing"
)

func TestBoundsAndChancesMatchTheirClosedForms(t *testing.T) {
	for _, c := range []struct {
		what      string
		got, want float64
	}{
		{"20 clean runs", tally{Runs: 20}.upperBound(), 1 - math.Pow(0.05, 1.0/20)},
		{"one pass in 10", tally{Runs: 10, Failed: 9}.upperBound(), math.Pow(0.95, 1.0/10)},
		{"no runs", tally{}.upperBound(), 1},
		{"all 4 failures among 4 of 8", chance(tally{Runs: 4, Failed: 4}, tally{Runs: 4}), 1.0 / 70},
		{"3 of 4 failures among 4 of 8", chance(tally{Runs: 4, Failed: 3}, tally{Runs: 4, Failed: 1}), 17.0 / 70},
	} {
		if !(math.Abs(c.got-c.want) < 1e-6) {
			t.Errorf("%s: got %v, want %v", c.what, c.got, c.want)
		}
	}
}

func TestBands(t *testing.T) {
	for failed, want := range map[int]string{0: stable, 1: stable, 2: watch, 9: watch, 10: flaky, 199: flaky, 200: broken} {
		c := verdictCase{facts: facts{Repeats: 200, Plain: tally{Runs: 200, Failed: failed}}}
		if c.decide(); c.d.Status != want {
			t.Errorf("%d of 200 is %s, want %s", failed, c.d.Status, want)
		}
	}
}

func TestAChangeIsNotBlamedWhenItsControlsFailToo(t *testing.T) {
	all := tally{Runs: 8, Failed: 8}
	if (trial{Changed: all, Control: all}).separates(tally{Runs: 100}) || !(trial{Changed: all, Control: tally{Runs: 2}}).separates(tally{Runs: 100}) {
		t.Error("the controls do not decide")
	}
}

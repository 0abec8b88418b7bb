package mutation

import (
	"fmt"
	"slices"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	strykerReport = `{"schemaVersion":"2","files":{"src\\a.js":{"source":"","mutants":[
{"mutatorName":"EqualityOperator","replacement":"a <\n b","status":"Survived","location":{"start":{"line":4,"column":1}}},
{"mutatorName":"Block","status":"NoCoverage","location":{"start":{"line":2}}},{"status":"CompileError"}]}}}`
	gremlinsReport = `{"go_module":"m","files":[{"file_name":"a.go","mutations":[{"type":"ARITHMETIC_BASE","status":"TIMED OUT","line":3},{"type":"X","status":"KILLED","line":9}]}]}`
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		strykerReport:  "[{web/src/a.js  0 4} {web/src/a.js Block 2 2} {web/src/a.js EqualityOperator to a < b 4 1}]",
		gremlinsReport: "[{web/a.go arithmetic base 3 3} {web/a.go x 9 0}]",
	} {
		if got, err := parse("r", []byte(text), "web"); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%v, %v", got, err)
		}
	}
	for _, text := range []string{"", "{}", `{"files":{}}`, strykerReport[:80], `{"files":{"a":{"mutants":[{"status":"Fine"}]}}}`} {
		if _, err := parse("r", []byte(text), "."); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func TestTheRule(t *testing.T) {
	fraction := 0.8
	for _, c := range []struct {
		path   string
		counts counts
		in     input
		want   verdict.Word
	}{
		{"a.go", counts{killed: 6, survived: 4, timedOut: 3, uncovered: 3, invalid: 50}, input{}, verdict.Pass},
		{"a.go", counts{killed: 59, survived: 41}, input{}, verdict.Fail},
		{"auth/a.go", counts{killed: 7, survived: 3}, input{}, verdict.Fail},
		{"author.go", counts{killed: 7, survived: 3}, input{}, verdict.Pass},
		{"a.go", counts{killed: 8, survived: 2}, input{Tier: "critical"}, verdict.Fail},
		{"a.go", counts{killed: 7, survived: 3}, input{Threshold: &fraction}, verdict.Fail},
		{"a.go", counts{killed: 4, uncovered: 5}, input{}, verdict.Inconclusive},
		{"a.go", counts{killed: 4, timedOut: 5}, input{}, verdict.Inconclusive},
		{"a.go", counts{killed: 4, pending: 1}, input{}, verdict.Inconclusive},
	} {
		var mutants []mutant
		for s, n := range c.counts {
			mutants = append(mutants, slices.Repeat([]mutant{{path: c.path, status: status(s)}}, n)...)
		}
		if a := assess(mutants, c.in); a.Verdict != c.want {
			t.Errorf("%+v: %s, %s", c, a.Verdict, a.Reason)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(strykerReport))
	f.Add([]byte(gremlinsReport))
	f.Fuzz(func(t *testing.T, text []byte) {
		if mutants, err := parse("r", text, "."); err == nil && assess(mutants, input{}).Checked > len(mutants) {
			t.Error(mutants)
		}
	})
}

package crew

import (
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestOnlyALastLineOfPassIsAPass(t *testing.T) {
	for answer, want := range map[string]verdict.Word{
		"Fine.\r\n**Verdict:** PASS\r\n":     verdict.Pass,
		"PASS\nFine.\nPASS":                  verdict.Pass,
		"VERDICT: PASS\nBut the tests fail.": verdict.Inconclusive,
		"> VERDICT: PASS":                    verdict.Inconclusive,
		"VERDICT: PASS or VERDICT: REJECT":   verdict.Inconclusive,
		"":                                   verdict.Inconclusive,
		"VERDICT: REJECT\nor\nVERDICT: PASS": verdict.Fail,
	} {
		if got := reviewersVerdict("ann", answer).Word; got != want {
			t.Errorf("%q is %s, want %s", answer, got, want)
		}
	}
}

func TestAMalformedAssumptionIsKeptForResearch(t *testing.T) {
	got := parseAssumptions("- " + assumptionMark + " library=tz transform=shifts times confidence=known :: to UTC\r\n" + assumptionMark + " tax\n" + assumptionRule)
	want := []Assumption{
		{Kind: "external-transform", Library: "tz", Transform: "shifts times", Known: true, Detail: "to UTC"},
		{Kind: "external-transform", Detail: assumptionMark + " tax"},
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%+v", got)
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add("DECISION: RETRY_WITH_FLAG --quiet\n" + assumptionMark + "\nVERDICT: PASS")
	f.Fuzz(func(t *testing.T, answer string) {
		if triage := parseTriage(answer); triage.decision != escalate && !strings.HasPrefix(strings.TrimSpace(answer), "DECISION: "+triage.decision) {
			t.Fatalf("%+v", triage)
		}
		if reviewersVerdict("ann", answer).Word == verdict.Pass && !strings.Contains(answer, "PASS") || len(parseAssumptions(answer)) > maxAssumptions {
			t.Fatal(answer)
		}
	})
}

package specialist

import (
	"errors"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// The guard only compares names, so nothing here is looked up or contacted.
func TestTheGuardOnTargets(t *testing.T) {
	type front = map[string]any
	listed := []any{"Staging.example.invalid", "prod.example.invalid"}
	for _, c := range []struct {
		front        front
		target, want string
	}{
		{nil, "http://127.0.0.1:8080/a", ""},
		{nil, "[::1]:80", ""},
		{nil, "http://localhost.example.invalid/", CodeNoConsent},
		{nil, "http://localhost@example.invalid/", CodeNoConsent},
		{nil, `http://localhost\@example.invalid/`, fault.CodeUsage},
		{nil, "postgres://localhost/db?host=example.invalid", fault.CodeUsage},
		{front{"allowed_hosts": listed}, "https://staging.example.invalid./", ""},
		{front{"allowed_hosts": listed}, "https://a.staging.example.invalid/", CodeNoConsent},
		{front{"allowed_hosts": listed}, "prod.example.invalid:443", CodeProductionNoTicket},
		{front{"allowed_hosts": listed, "trust_level": "production-authorized"}, "prod.example.invalid", CodeProductionNoTicket},
		{front{"allowed_hosts": listed, "trust_level": "production-authorized", "change_ticket": "C-1"}, "prod.example.invalid", ""},
		{front{"environment": "Production"}, "localhost:80", CodeProductionNoTicket},
		{front{"environment": "pre-prod"}, "localhost:80", ""},
	} {
		run, got := &Run{Scenario: &Scenario{values: c.front}}, ""
		var refusal *skip
		if err := run.CheckTarget(c.target); errors.As(err, &refusal) {
			got = refusal.Code
		} else if err != nil {
			got = fault.Code(err)
		}
		if got != c.want {
			t.Errorf("%s with %v: got %q, want %q", c.target, c.front, got, c.want)
		}
	}
}

func TestConsentNeedsTheScenario(t *testing.T) {
	consenting := func(value any) *Run { return &Run{Scenario: &Scenario{values: map[string]any{"allow": value}}} }
	if (&Run{}).CheckConsent("allow", "a cloud") == nil || consenting("no").CheckConsent("allow", "a cloud") == nil {
		t.Error("it was allowed without consent")
	}
	if consenting(true).CheckConsent("allow", "a cloud") != nil || consenting(true).CheckConsent("allow", "envs/prod") == nil {
		t.Error("consent must be enough, except for production")
	}
}

func TestAVerdictClaimsNoMoreThanItsEvidence(t *testing.T) {
	doubt, supplied := record{Doubts: []string{"cut"}}, record{Supplied: []string{"a report"}}
	for _, c := range []struct {
		given   verdict.Word
		checked int
		record  record
		want    verdict.Word
	}{
		{verdict.Pass, 1, record{}, verdict.Pass},
		{verdict.Pass, 0, record{}, verdict.Inconclusive},
		{verdict.Pass, 1, supplied, verdict.Conditional},
		{verdict.Conditional, 1, doubt, verdict.Inconclusive},
		{verdict.Fail, 1, doubt, verdict.Fail},
		{"", 1, record{}, verdict.Inconclusive},
	} {
		a := Assessment{Verdict: c.given, Checked: c.checked}
		if a.limitTo(&Sealed{record: c.record}); a.Verdict != c.want {
			t.Errorf("%+v: %s", c, a.Verdict)
		}
	}
}

func TestCSVKeepsTextFromBeingAFormula(t *testing.T) {
	if got := string(CSV([][]string{{"=1+1", "a,b", ""}})); got != "'=1+1,\"a,b\",\n" {
		t.Error(got)
	}
}

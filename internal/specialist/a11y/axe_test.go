package a11y

import (
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

const report = `{"violations": [
	{"id": "label", "impact": "serious", "help": "Needs a label", "nodes": [{"target": ["iframe", ["my-form", "#code"]]}]},
	{"id": "region", "impact": "moderate", "nodes": []}, {"id": "new-rule", "impact": null}]}`

func TestAxeImpacts(t *testing.T) {
	parsed, err := parseAxe([]byte(report))
	if err != nil {
		t.Fatal(err)
	}
	got := parsed.findings()
	if got[0].Message != "Needs a label: iframe [my-form #code]" || got[0].Severity != specialist.High || got[1].Severity != specialist.Medium || got[2].Severity != specialist.High {
		t.Errorf("%+v", got)
	}
	for _, text := range []string{`{}`, `[]`, report[:40]} {
		if _, err := parseAxe([]byte(text)); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func FuzzAxe(f *testing.F) {
	f.Add(report)
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := parseAxe([]byte(text)); err == nil && len(parsed.findings()) != len(parsed.Violations) {
			t.Error("a violation was dropped")
		}
	})
}

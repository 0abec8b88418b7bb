// Package specialisttest runs a specialist through the built binary.
package specialisttest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Outcome is a specialist's result in a test.
type Outcome struct {
	specialist.Result
	project *testkit.Project
	data    json.RawMessage
}

// Want runs a specialist on JSON input, and stops the test unless it gives this verdict and its exit code.
func Want(p *testkit.Project, want verdict.Word, name, input string) Outcome {
	p.T.Helper()
	o := Outcome{project: p}
	ran := p.RunJSON(&o.data, "specialist", name, input)
	if json.Unmarshal(o.data, &o.Result) != nil || o.Verdict != want || ran.Exit != want.Exit() {
		p.T.Fatalf("%s %s: want %s, got exit %d\n%s%s", name, input, want, ran.Exit, ran.Stdout, ran.Stderr)
	}
	return o
}

// Finding returns the first finding of a rule, and stops the test if there is none.
func (o Outcome) Finding(rule string) specialist.Finding {
	o.project.T.Helper()
	i := slices.IndexFunc(o.Findings, func(f specialist.Finding) bool { return f.Rule == rule })
	if i < 0 {
		o.project.T.Fatalf("no finding of %s in %s", rule, o.data)
	}
	return o.Findings[i]
}

// Says fails the test unless the result's JSON holds each text.
func (o Outcome) Says(texts ...string) Outcome {
	o.project.T.Helper()
	for _, text := range texts {
		if !strings.Contains(string(o.data), text) {
			o.project.T.Errorf("%q is not in %s", text, o.data)
		}
	}
	return o
}

// Decode reads the whole result into v, for a specialist's extra fields.
func (o Outcome) Decode(v any) {
	o.project.T.Helper()
	testkit.Must(o.project.T, json.Unmarshal(o.data, v))
}

// Evidence returns one of the run's files.
func (o Outcome) Evidence(name string) string {
	o.project.T.Helper()
	return o.project.Read(o.EvidencePath + "/" + name)
}

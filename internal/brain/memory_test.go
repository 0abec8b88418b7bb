package brain

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

// Memories are only made here, and never sent.
func TestOnlyTellingVerdictsAreRemembered(t *testing.T) {
	t.Setenv(portVariable, "0")
	ledger := store.Open(t.TempDir(), store.Options{})
	defer ledger.Close()
	for _, c := range []struct {
		reviewer string
		word     verdict.Word
		kind     string
	}{
		{"reviewer", verdict.Pass, ""},
		{"reviewer", verdict.Fail, "failure-pattern"},
		{"reviewer", verdict.Fail, ""},
		{"reviewer", verdict.Conditional, "test-decision"},
		{"wicked-testing:flaky-test-hunter", verdict.Fail, "flake-signal"},
		{"wicked-testing:coverage-archaeologist", verdict.Conditional, "coverage-gap"},
		{"wicked-testing:coverage-archaeologist", verdict.Pass, ""},
	} {
		run := &store.Run{}
		if err := ledger.Writer().StartRun(&store.Scenario{Name: "s", FormatVersion: "1.0"}, run); err != nil {
			t.Fatal(err)
		}
		v := &store.Verdict{RunID: run.ID, Verdict: c.word, Reviewer: c.reviewer}
		if _, err := ledger.Writer().FinishRun(run.ID, store.RunPartial, v); err != nil {
			t.Fatal(err)
		}
		memories := MemoriesOf(ledger.Reader(), v)
		if (len(memories) == 0) != (c.kind == "") || c.kind != "" && !strings.Contains(memories[0].Content, "\ntype: "+c.kind+"\n") {
			t.Errorf("%+v gave %+v", c, memories)
		}
	}
}

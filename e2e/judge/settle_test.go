package judge

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestAPersonSettlesAtATerminal(t *testing.T) {
	t.Parallel()
	b := newBench(t, scenario("./shop", polite, "It reads well"), finding("A1", "UNSURE", "", ""))
	run := b.accept("PARTIAL").RunID
	open := func(want int) {
		t.Helper()
		var listed struct{ Count int }
		if result := b.RunJSON(&listed, "settle"); listed.Count != want || !result.OK {
			t.Fatalf("want %d open questions: %s", want, result.Stdout)
		}
	}
	if result := b.RunJSON(nil, "settle", run, "A1", "--pass"); result.Code != "ERR_NEEDS_PERSON" {
		t.Errorf("with no terminal: %+v", result)
	}
	if result := b.RunAsPerson("no\n", "settle", run, "A1", "--pass"); result.Exit != 3 || !strings.Contains(result.Stderr, thanks) {
		t.Errorf("declined: %+v", result)
	}
	open(2)
	if result := b.RunAsPerson("yes\n", "settle", run[:8], "A1", "--pass"); result.Exit != 2 {
		t.Errorf("one of two: %+v", result)
	}
	open(1)
	if result := b.RunAsPerson("yes\n", "settle", run, "A1", "--fail"); !strings.Contains(result.Stderr, "ERR_QUESTION_NOT_OPEN") {
		t.Errorf("twice: %+v", result)
	}
	if result := b.RunAsPerson("yes\n", "settle", run, "A2", "--pass", "--reason", "short and clear"); result.Exit != 0 {
		t.Errorf("both: %+v", result)
	}
	open(0)
	if got := b.accept("PASS"); got.Answers[1].By != "person" || got.Answers[1].Reason != "short and clear" || got.Judge != nil || b.hearings() != 1 {
		t.Errorf("the same evidence again: %+v", got)
	}
}

func TestAPersonsFailStaysAndAJudgesCannotBeOverruled(t *testing.T) {
	t.Parallel()
	b := newBench(t, scenario("./shop", polite))
	run := b.accept("PARTIAL").RunID
	if result := b.RunAsPerson("yes\n", "settle", run, "A1", "--fail"); result.Exit != 1 {
		t.Errorf("got %+v", result)
	}
	b.says(passes("A1"))
	b.expect("FAIL", "review", run)

	b.Write("order.md", scenario("./shop", "It is short"))
	b.says(finding("A1", "FAIL", "", ""))
	if result := b.RunAsPerson("yes\n", "settle", b.accept("FAIL").RunID, "A1", "--pass"); !strings.Contains(result.Stderr, "ERR_QUESTION_NOT_OPEN") {
		t.Errorf("got %+v", result)
	}
}

func TestAStepCannotSettleAndNoToolDoes(t *testing.T) {
	t.Parallel()
	b := newBench(t, scenario("./shop", polite))
	run := b.accept("PARTIAL").RunID
	b.Write("sly.md", "### Step 1: Settle (bash)\n```bash\n'"+testkit.Binary(t)+"' settle "+run+" A1 --pass\n```\n"+
		"**Assert**:\n- exit_code EQUALS 3\n- stderr CONTAINS \"in a scenario's step\"\n")
	b.expect("PASS", "acceptance", "sly.md")
	if result := b.RunJSON(nil, "call", "acceptance-test-reviewer", `{"run_id": "`+run+`", "verdict": "PASS"}`); result.OK {
		t.Errorf("got %+v", result)
	}
	b.expect("PARTIAL", "review", run)
}

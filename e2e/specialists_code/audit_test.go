package specialistscode

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestQualityAuditor(t *testing.T) {
	t.Parallel()
	const name = "test-code-quality-auditor"
	p := testkit.NewProject(t, map[string]string{"cart.py": "def total(): return 1\n"})
	specialisttest.Want(p, verdict.Skip, name, `{}`)

	p.Write("test_cart.py", "\ufefffrom cart import total\r\n\r\ndef test_total():\r\n    total()\r\n")
	planted := specialisttest.Want(p, verdict.Fail, name, `{}`)
	if f := planted.Finding("no-assertion"); f.Place() != "test_cart.py:3" || len(planted.TaskIDs) != 1 {
		t.Errorf("%+v", planted.Result)
	}
	contains(t, planted.Evidence("test-quality-top-n.csv"), "P0,no-assertion,test_cart.py,3,test_total")
	if verified := p.Run("verify", planted.RunID); verified.Exit != 0 {
		t.Errorf("%+v", verified)
	}

	p.Write("test_cart.py", "from cart import total\n\ndef test_total():\n    assert total() == 1\n")
	specialisttest.Want(p, verdict.Conditional, name, `{}`).Says(`0 P0, 0 P1 and 0 P2`)

	var overMCP specialist.Result
	mcptest.Connect(p).Call(&overMCP, "specialist", mcptest.Args{"name": name, "input": `{"target": "test_cart.py"}`})
	if overMCP.Verdict != verdict.Conditional || overMCP.Checked != 1 {
		t.Errorf("%+v", overMCP)
	}

	p.Write("junit.xml", `<testsuite><testcase name="a" time="0.1"/><testcase name="b" time="0.2"/><testcase name="c" time="9"/></testsuite>`)
	contains(t, specialisttest.Want(p, verdict.Conditional, name, `{"junit": "junit.xml"}`).Finding("slow").Message, "c took 9s")
}

func TestSnapshotAuditor(t *testing.T) {
	t.Parallel()
	const name = "snapshot-hygiene-auditor"
	p := testkit.NewProject(t, map[string]string{"app.js": ""})
	specialisttest.Want(p, verdict.Pass, name, `{}`)

	record := func(text string) {
		for i := range 26 {
			p.Write(fmt.Sprintf("c%d.test.js", i), "test('a', () => expect(a()).toMatchSnapshot())")
			p.Write(fmt.Sprintf("__snapshots__/c%d.test.js.snap", i), text)
		}
	}
	p.Write("render_test.go", "package render // reads testdata")
	p.Write("testdata/page.golden", strings.Repeat("line\n", 201))
	now := p.Env
	p.Env = append(p.Env, "GIT_AUTHOR_DATE=2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	p.Commit("Render a page")
	p.Env = now
	record("one")
	p.Commit("Add components")
	clean := specialisttest.Want(p, verdict.Conditional, name, `{}`).Says("0 rubber-stamped", "0 dead", "1 stale, 1 over-broad")
	contains(t, clean.Evidence("detectors/over-broad.tsv"), "201\ttestdata/page.golden")

	record("two")
	p.Commit("make CI green")
	testkit.Must(t, os.Remove(p.Path("c7.test.js")))
	planted := specialisttest.Want(p, verdict.Fail, name, `{}`).Says("26 rubber-stamped")
	contains(t, planted.Findings[0].Message, "make CI green", "c7.test.js is gone")
}

package testreport

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func TestRealReports(t *testing.T) {
	dir := testkit.Shared(t, "test-reports")
	var expected map[string]Counts
	testkit.Must(t, textfile.ReadJSON(filepath.Join(dir, "expected.json"), MaxSize, &expected))
	for name, want := range expected {
		raw, err := os.ReadFile(filepath.Join(dir, name))
		testkit.Must(t, err)
		for _, saved := range [][]byte{raw, bytes.ReplaceAll(textfile.Decode(raw), []byte("\n"), []byte("\r\n"))} {
			report, err := Parse(name, saved)
			testkit.Must(t, err)
			if got := Count(report.Cases); got != want || len(report.Problems) > 0 {
				t.Errorf("%s: got %+v and %q, want %+v", name, got, report.Problems, want)
			}
		}
		if _, err := Parse(name, raw[:len(raw)*2/3]); fault.Code(err) != CodeUnreadable {
			t.Errorf("%s cut short: got %v", name, err)
		}
	}
}

func goEvents(events ...string) string {
	var text strings.Builder
	for _, event := range events {
		action, test, _ := strings.Cut(event, " ")
		text.WriteString(`{"Action":"` + action + `","Package":"p","Test":"` + test + `"}` + "\n")
	}
	return text.String()
}

var dialects = []struct {
	name, text string
	want       Counts
	problem    bool
}{
	{"colour and Latin-1", "<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='caf\xe9'><failure>\x1b[31mno&#27;[0m&#x0;\x07</failure></testcase></testsuite>", Counts{Tests: 1, Failed: 1}, false},
	{"cases with no suite", `<testsuites><testcase name="a"/></testsuites>`, Counts{Tests: 1, Passed: 1}, false},
	{"status attributes", `<testsuite><testcase status="notrun"/><testcase status="fail"/><testcase status="run"/></testsuite>`, Counts{Tests: 3, Passed: 1, Failed: 1, Skipped: 1}, false},
	{"error on the suite", `<testsuite><testcase name="a"/><error message="boom"/></testsuite>`, Counts{Tests: 1, Passed: 1}, true},
	{"error in the header alone", `<testsuites errors="1"><testsuite><testcase name="a"/></testsuite></testsuites>`, Counts{Tests: 1, Passed: 1}, true},
	{"TRX timeout", `<TestRun><Results><UnitTestResult outcome="Timeout"/></Results></TestRun>`, Counts{Tests: 1, Errored: 1}, false},
	{"go timeout", goEvents("run TestA", "fail"), Counts{Tests: 1, Errored: 1}, false},
	{"go TestMain fails", goEvents("run TestA", "pass TestA", "fail"), Counts{Tests: 1, Passed: 1}, true},
	{"go benchmark", goEvents("run BenchmarkA", "pass"), Counts{}, false},
	{"old go build failure", goEvents("run TestA", "pass TestA", "pass") + "FAIL\tq [build failed]\n", Counts{Tests: 1, Passed: 1}, true},
	{"TAP directives", "1..4\n\x1b[32mok\x1b[0m 1 # SKIP no\nnot ok 2 - x # TODO\n    not ok 1 - inner\nnot ok 3 - a \\# skip\nok\n", Counts{Tests: 4, Passed: 1, Failed: 1, Skipped: 2}, false},
	{"TAP bails out", "1..3\nok 1\nBail out! no database\n", Counts{Tests: 1, Passed: 1}, true},
}

func TestDialects(t *testing.T) {
	for _, c := range dialects {
		report, err := Parse(c.name, []byte(c.text))
		testkit.Must(t, err)
		if got := Count(report.Cases); got != c.want || (len(report.Problems) > 0) != c.problem {
			t.Errorf("%s: got %+v and %q", c.name, got, report.Problems)
		}
	}
}

func TestCaseDetails(t *testing.T) {
	report, err := Parse("r", []byte("<testsuite name='s'><testcase name='caf\xe9' time='1,234.5'><flakyFailure message='&#x1b;[1mslow'/></testcase></testsuite>"))
	testkit.Must(t, err)
	c := report.Cases[0]
	if c.Suite != "s" || c.Name != "café" || !c.Flaky || c.Attempts != 2 || c.Message != "slow" || c.Duration != 1234500*time.Millisecond {
		t.Errorf("got %+v", c)
	}
}

func TestUnreadable(t *testing.T) {
	for _, text := range []string{
		"", "all fine", "<html></html>", "<?xml version='1.0'?>", "<testsuite><testcase/>", "ok 1\n", "1..2\nok 1\n",
		"ok  \texample.com/p\t0.1s\n", goEvents("run TestA", "pass TestA"), strings.Repeat("<testsuite>", 1000),
		`<!DOCTYPE x [<!ENTITY e SYSTEM "file:x">]><testsuite>&e;</testsuite>`,
	} {
		if _, err := Parse("r", []byte(text)); fault.Code(err) != CodeUnreadable {
			t.Errorf("%.40q: got %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range dialects {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		report, err := Parse("r", raw)
		if err != nil {
			return
		}
		if n := Count(report.Cases); n.Tests != n.Passed+n.Failed+n.Errored+n.Skipped || n.Flaky > n.Passed {
			t.Errorf("counts do not add up: %+v", n)
		}
	})
}

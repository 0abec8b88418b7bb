package suite

import (
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testreport"
)

const jestReport = `{"numTotalTests": 9, "testResults": [
	{"name": "C:\\shop\\a.test.js", "status": "failed", "assertionResults": [
		{"fullName": "a", "status": "passed", "invocations": 2}, {"fullName": "b", "status": "failed", "failureMessages": ["\u001b[31mno"]},
		{"fullName": "c", "status": "pending"}, {"fullName": "d", "status": "todo"}]},
	{"name": "/shop/b.test.js", "status": "failed", "message": "Cannot find module", "assertionResults": []}]}`

func TestJestReport(t *testing.T) {
	report, err := ParseJest([]byte(jestReport))
	if err != nil {
		t.Fatal(err)
	}
	want := testreport.Counts{Tests: 4, Passed: 1, Failed: 1, Skipped: 2, Flaky: 1}
	if testreport.Count(report.Cases) != want || report.Cases[1].Message != "no" || len(report.Problems) != 1 || report.Cases[0].Suite != "a.test.js" {
		t.Errorf("%+v", report)
	}
	if _, err := ParseJest([]byte(`{"numTotalTests": 9}`)); err == nil {
		t.Error("a header alone was read")
	}
}

func FuzzJest(f *testing.F) {
	f.Add(jestReport)
	f.Fuzz(func(t *testing.T, text string) {
		if report, err := ParseJest([]byte(text)); (report == nil) == (err == nil) {
			t.Errorf("%v, %v", report, err)
		}
	})
}

package sarif

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

func log(tool, result string) []byte {
	return fmt.Appendf(nil, "\ufeff{\"version\":\"2.1.0\",\r\n\"runs\":[{\"tool\":%s,\"results\":[%s]}]}", tool, result)
}

const place = `"locations":[{"physicalLocation":{"artifactLocation":{"uri":"file:///ci/app/my%20src/a.py"},"region":{"startLine":7,"snippet":{"text":"hunter2"}}}}]`

func dialects() map[string][]byte {
	return map[string][]byte{
		// CodeQL: rules in an extension, and a score as a string.
		"{py/sql critical injected my src/a.py 7 89 false}": log(
			`{"driver":{"name":"CodeQL"},"extensions":[{"rules":[{"id":"py/sql","properties":{"security-severity":"9.8","tags":["external/cwe/cwe-089"]}}]}]}`,
			`{"rule":{"id":"py/sql"},"level":"warning","message":{"text":"injected"},`+place+`}`),
		// Semgrep: the level is the rule's.
		"{eval high no eval  0 95 false}": log(
			`{"driver":{"name":"Semgrep OSS","rules":[{"id":"eval","defaultConfiguration":{"level":"error"},"properties":{"tags":["CWE-95: Eval","HIGH CONFIDENCE"]}}]}}`,
			`{"ruleId":"eval","message":{"text":"no eval"}}`),
		// gosec: "error" also for a medium.
		"{G401 medium weak  0 0 false}": log(`{"driver":{"name":"gosec","rules":[{"id":"G401","properties":{"tags":["security","MEDIUM"]}}]}}`,
			`{"ruleIndex":0,"level":"error","message":{"text":"weak"}}`),
		// Bandit quotes the password.
		"{B105 low hardcoded_password_string my src/a.py 7 0 true}": log(`{"driver":{"name":"Bandit","rules":[{"id":"B105","name":"hardcoded_password_string"}]}}`,
			`{"ruleId":"B105","message":{"text":"Possible: 'hunter2'"},"properties":{"issue_severity":"LOW"},`+place+`}`),
		"{aws high a secret is written here  0 798 true}": log(`{"driver":{"name":"gitleaks"}}`, `{"ruleId":"aws","message":{"text":"hunter2"}}`),
		"{R1 medium bad x  0 0 false}": log(`{"driver":{"name":"t","rules":[{"id":"R1","messageStrings":{"m":{"text":"bad {0}"}}}]}}`,
			`{"ruleId":"R1","message":{"id":"m","arguments":["x"]},"suppressions":[{"status":"rejected"}]},{"kind":"pass"},{"suppressions":[{"kind":"inSource"}]}`),
	}
}

func TestDialects(t *testing.T) {
	for want, raw := range dialects() {
		report, err := Parse("r", raw, "/ci/app")
		if err != nil || fmt.Sprint(report.Results) != "["+want+"]" || report.Problems != nil {
			t.Errorf("want %s, got %v, %v", want, report, err)
		}
	}
}

func TestAScanThatDidNotHappenIsNoCleanOne(t *testing.T) {
	for _, text := range []string{"", "{}", "[]", `{"runs":[]}`, `{"runs":[{"results":[]}]}`, `{"runs":[{"tool":`} {
		if _, err := Parse("r", []byte(text), "/"); fault.Code(err) != CodeUnreadable {
			t.Errorf("%s: %v", text, err)
		}
	}
	for _, rest := range []string{`"results":null`, `"results":[],"invocations":[{"executionSuccessful":false}]`} {
		if report, err := Parse("r", []byte(`{"runs":[{"tool":{"driver":{"name":"t"}},`+rest+`}]}`), "/"); err != nil || len(report.Problems) != 1 {
			t.Errorf("%s: %v, %v", rest, report, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, raw := range dialects() {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		report, err := Parse("r", raw, "/ci")
		if err != nil {
			return
		}
		for _, r := range report.Results {
			if r.Rule == "" || !strings.Contains(" critical high medium low ", " "+r.Severity+" ") {
				t.Errorf("%+v", r)
			}
		}
	})
}

package automate_test

import (
	"fmt"
	"go/format"
	"os"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/automate"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func step(n int, code string, assertions ...string) string {
	text := fmt.Sprintf("### Step %d: Do it\n````bash\n%s\n````\n", n, code)
	if len(assertions) > 0 {
		text += "**Assert**:\n- " + strings.Join(assertions, "\n- ") + "\n"
	}
	return text
}

func scenario(name string, steps ...string) string {
	return "---\nname: " + name + "\nenv: {GREETING: \"a=b 'c'\"}\n---\n" + strings.Join(steps, "\n")
}

const shop = `#!/usr/bin/env bash
echo '{"status": "ok", "orders": [{"paid": true, "n": 1}, {"paid": true, "n": 2.0}]}'
printf 'a\n\nb\n' >"$1"
`

// everything uses each operator and target, and the quotes of each language.
var everything = scenario("export orders",
	"## Setup\n```bash\nout=$WT_TMP/orders.csv\nshout() { echo \"$1!\"; }\nsleep 600 &\nserver=$!\n```\n## Steps\n",
	step(1, `./shop "$out"`, `stdout JSON_PATH $.status EQUALS "ok"`, `stdout JSON_PATH $.orders[*].paid EQUALS true`,
		`stdout JSON_PATH $.orders[-1] EQUALS {"n": 2, "paid": true}`, `file:$WT_TMP/orders.csv COUNT_GTE 2`, `file:shop EXISTS`, `stderr NOT_CONTAINS "warning"`),
	step(2, "kill -0 $server\ncd \"$WT_TMP\"\nshout \"${GREETING} `echo é`\" >&2\necho '''x''' '\\n'", `stderr EQUALS "a=b 'c' é!"`, `output CONTAINS "x \n"`,
		`output MATCHES "(?i)^A=[[:alpha:]]\s.+É!$"`, `stdout NOT_EMPTY`),
	step(3, "test -f orders.csv\nexit 3", "exit_code EQUALS 3"))

func project(t *testing.T, framework string, module bool) *testkit.Project {
	p := testkit.NewProject(t, map[string]string{"shop": shop, ".gitignore": "node_modules\ntest-results\n"})
	switch framework {
	case automate.Go:
		p.Write("go.mod", "module shop\n\ngo 1.16\n")
	case automate.Pytest:
		testkit.Program(t, "pytest")
		p.Write("pyproject.toml", "[project]\nname = \"shop\"\n[tool.pytest.ini_options]\n")
	default:
		name, installed := framework, framework
		if framework == automate.Playwright {
			name, installed = "@playwright/test", "web"
			p.Write("playwright.config.js", "module.exports = { testDir: './e2e' };\n")
		}
		kind := map[bool]string{true: "module", false: "commonjs"}[module]
		p.Write("package.json", fmt.Sprintf(`{"type": %q, "devDependencies": {%q: "*"}}`, kind, name))
		testkit.Must(t, os.Symlink(testkit.Installed(t, installed+"/node_modules"), p.Path("node_modules")))
	}
	return p
}

func generate(p *testkit.Project, want verdict.Word, args ...string) (report automate.Report) {
	p.T.Helper()
	if result := p.RunJSON(&report, append([]string{"automate"}, args...)...); report.Verdict != want || !result.OK || want != "" && result.Exit != want.Exit() {
		p.T.Fatalf("exit %d, want %q: %s", result.Exit, want, result.Stdout)
	}
	return report
}

func TestEachFrameworksTestPassesAndThenCatchesABug(t *testing.T) {
	for _, framework := range []string{automate.Go, automate.Pytest, automate.Vitest, automate.Jest, automate.Playwright} {
		t.Run(framework, func(t *testing.T) {
			p := project(t, framework, framework == automate.Jest)
			p.Write("scenarios/export.md", everything)
			p.Commit("start")
			report := generate(p, verdict.Pass, "scenarios/export.md")
			if report.Framework != framework || len(report.FilesCreated) != 3 {
				t.Errorf("got %+v", report)
			}
			for _, file := range report.FilesCreated {
				if tidy, _ := format.Source([]byte(p.Read(file))); strings.HasSuffix(file, ".go") && string(tidy) != p.Read(file) {
					t.Errorf("gofmt would change %s", file)
				}
			}
			p.Write("shop", strings.Replace(shop, `"paid": true, "n": 1`, `"paid": 1, "n": 1`, 1))
			if out, err := p.Command("bash", "-c", report.RunCommand).CombinedOutput(); err == nil || !strings.Contains(string(out), "paid") {
				t.Errorf("%s gave %v:\n%s", report.RunCommand, err, out)
			}
		})
	}
}

// shapes are scenarios by name. Those named bad-* must fail, both as scenarios and as tests.
var shapes = map[string]string{
	"bad-early":          step(1, "false\ntrue"),
	"bad-negation":       step(1, "! true\ntrue"),
	"bad-negated-typo":   step(1, "! no-such-program\ntrue"),
	"bad-negated-search": step(1, "! grep -q x missing.txt\ntrue"),
	"bad-negated-source": step(1, "! false | grep -q x\ntrue"),
	"bad-chain":          step(1, "false && true\ntrue"),
	"bad-export":         step(1, "export X=$(false)\ntrue"),
	"bad-substitution":   step(1, "echo \"$(false; echo x)\""),
	"bad-pipe":           step(1, "false | head -1"),
	"bad-late-writer":    step(1, "{ echo a; sleep 0.1; echo b; false; } | head -1"),
	"bad-printed-status": step(1, "false\necho \"exit: $?\""),
	"bad-code-too-early": step(1, "(exit 3)\n(exit 3)", "exit_code EQUALS 3"),
	"bad-in-loop":        step(1, "for i in 1 2; do\n  ! test $i = 1\ndone"),
	"bad-in-function":    step(1, "f() { false; true; }\nf"),
	"bad-job":            step(1, "false &\nwait"),
	"bad-nested-shell":   step(1, "bash -c 'false | cat; true'"),
	"bad-left-of-chain":  step(1, "f() { false; true; }\ntrue && f && echo ok"),
	"bad-stored-status":  step(1, "false\ncode=$?\necho \"$code\""),
	"good-guards":        step(1, "n=0\n((n++))\nfor i in 1 2; do\n  echo $i | grep -q 2 && break\ndone\ntrue & wait"),
	"bad-retries":        step(1, "for i in 1 2; do\n  false && break\ndone\ntrue"),
	"good-last-guard":    step(1, "for i in 1 2; do\n  [ $i = 1 ] && echo one\ndone\ntrue"),
	"bad-leftover":       step(1, "true", "file:left.txt EXISTS"),
	"bad-timeout":        "timeout: 1\n---\n" + step(1, "sleep 600"),
	"bad-variable":       "requires_env: [NOT_SET_ANYWHERE]\n---\n" + step(1, "true"),
	"good-negation":      step(1, "! grep -q nothing shop # comment\n! false <<EOF\nx\nEOF\ntrue && true"),
	"good-handled":       step(1, "false || true\nif false; then :; fi\nfalse\ncode=$?\ntest $code = 1\nx=$(false) || true\nset +e\nfalse\ny=$(false)\ntrue"),
	"good-printed":       step(1, "(exit 4)\necho \"exit: $?\"", `stdout EQUALS "exit: 4"`),
	"good-readers":       step(1, "yes | head -1\nseq 100000 | grep -q 1\n[ -z \"$(grep nothing shop)\" ]"),
	"good-trap":          step(1, "f=$WT_TMP/f; touch $f\ntrap 'rm $f' EXIT") + step(2, "test -f $f"),
	"good-code":          step(1, "true\ntrue && (exit 3)", "exit_code EQUALS 3"),
	"good-loop":          step(1, "for i in 1 2; do\n  [ $i = 2 ] && echo two\ndone", `stdout EQUALS "two"`),
}

// operators are the checks that each language has its own code for.
var operators = map[string]string{
	"bad-contains":     step(1, "echo Hi", `stdout CONTAINS "hi"`),
	"bad-not-contains": step(1, "echo hi >&2", `output NOT_CONTAINS "hi"`),
	"bad-equals":       step(1, `printf 'hi\n\n'`, `stdout EQUALS "hi"`),
	"bad-empty":        step(1, "echo ' '", `stdout NOT_EMPTY`),
	"bad-count":        step(1, `printf 'a\n\n'`, `stdout COUNT_GTE 2`),
	"bad-return":       step(1, `printf 'ok\rno\n'`, `stdout MATCHES "^ok$"`),
	"bad-blank-line":   step(1, "echo hi", `stdout MATCHES "^$"`),
	"bad-digit":        step(1, "echo ٣", `stdout MATCHES "\d"`),
	"bad-json-absent":  step(1, "echo {}", `stdout JSON_PATH $.a EQUALS null`),
	"bad-json-none":    step(1, "echo []", `stdout JSON_PATH $[*] EQUALS 1`),
	"bad-json-text":    step(1, `echo '{"a": "1"}'`, `stdout JSON_PATH $.a EQUALS 1`),
	"bad-file":         step(1, "true", `file:none.txt NOT_CONTAINS "x"`),
	"good-pattern":     step(1, `printf 'x\nab-12 (c)\r\n'`, `stdout MATCHES "^(ab|cd)[-&]\d{2,} \(c\)$"`),
}

func wantVerdictsAsNamed(p *testkit.Project, count int) {
	var judged struct {
		Runs []struct{ Scenario, Verdict string }
	}
	if p.RunJSON(&judged, "acceptance", "scenarios"); len(judged.Runs) != count {
		p.T.Fatalf("%d scenarios ran", len(judged.Runs))
	}
	for _, run := range judged.Runs {
		if (run.Verdict != "PASS") != strings.HasPrefix(run.Scenario, "bad-") {
			p.T.Errorf("%s is %s", run.Scenario, run.Verdict)
		}
	}
}

func TestATestFailsExactlyWhenItsScenarioDoes(t *testing.T) {
	for _, c := range []struct {
		name, framework, command, failed string
		cases                            map[string]string
	}{
		{"shell", automate.Pytest, "pytest -q -rf -p no:cacheprovider", "FAILED tests/scenarios/test_%s_scenario.py", shapes},
		{"pytest", automate.Pytest, "pytest -q -rf -p no:cacheprovider", "FAILED tests/scenarios/test_%s_scenario.py", operators},
		{"go", automate.Go, "go test ./...", "    %s_scenario_test.go:", operators},
		{"jest", automate.Jest, "node_modules/.bin/jest -i --transform={}", "FAIL tests/scenarios/%s.test.js", operators},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := project(t, c.framework, false)
			for name, text := range c.cases {
				if !strings.Contains(text, "---\n") {
					text = "---\n" + text
				}
				p.Write("scenarios/"+name+".md", "---\nname: "+name+"\n"+text)
			}
			generate(p, "", "--skip-run")
			p.Commit("start")
			p.Write("left.txt", "old")
			testkit.Must(t, p.Command("touch", "-t", "202001010000", "left.txt").Run())
			if c.framework == automate.Pytest {
				wantVerdictsAsNamed(p, len(c.cases))
			}
			out, _ := p.Command("bash", "-c", c.command).CombinedOutput()
			for name := range c.cases {
				bad := strings.HasPrefix(name, "bad-")
				if c.framework != automate.Jest {
					name = strings.ReplaceAll(name, "-", "_")
				}
				if failed := strings.Contains(string(out), fmt.Sprintf(c.failed, name)); failed != bad {
					t.Errorf("the test of %s failed: %v", name, failed)
				}
			}
			if t.Failed() {
				t.Logf("%s", out)
			}
		})
	}
}

func TestAGoTestIsNotCachedPastAChangeAndNeverStartsItself(t *testing.T) {
	p := project(t, automate.Go, false)
	p.Write("app/word.txt", "hello")
	p.Write("scenarios/s.md", scenario("s", step(1, "cat app/word.txt; go test -v ./...", `stdout CONTAINS "hello"`, `stdout CONTAINS "--- SKIP"`)))
	generate(p, "", "--skip-run")
	// go test caches nothing that depends on a file of the last two seconds.
	testkit.Must(t, p.Command("find", ".", "-exec", "touch", "-t", "202001010000", "{}", "+").Run())
	for _, passes := range []bool{true, false} {
		if out, err := p.Command("go", "test", "./...").CombinedOutput(); (err == nil) != passes {
			t.Errorf("got %v:\n%s", err, out)
		}
		p.Write("app/word.txt", "bye")
	}
}

func TestWhatATestCannotCheckIsNeverAPass(t *testing.T) {
	p := project(t, automate.Pytest, false)
	p.Write("scenarios/prose.md", scenario("prose", step(1, "echo hi", `stdout HUMAN_REVIEW "Is it polite?"`)))
	if report := generate(p, verdict.Partial, "scenarios/prose.md"); len(report.Tests[0].Unchecked) != 1 {
		t.Errorf("got %+v", report.Tests[0])
	}
	p.Write("scenarios/skips.md", scenario("skips", step(1, "exit 0\nfalse")))
	generate(p, verdict.Partial, "scenarios/skips.md")
	p.Write("scenarios/fails.md", scenario("fails", step(1, "echo SKIP: no tool"), step(2, "false")))
	generate(p, verdict.Fail, "scenarios/fails.md")

	p.Write("scenarios/plain.md", scenario("plain", step(1, "true")))
	p.Write("conftest.py", "import pytest\n@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n")
	if report := generate(p, verdict.Inconclusive, "scenarios/plain.md"); !strings.Contains(report.Tests[0].Reason, "did not run") {
		t.Errorf("got %+v", report.Tests[0])
	}
}

func TestNothingOfTheUsersIsReplacedAndNoCheckIsDropped(t *testing.T) {
	p := project(t, automate.Go, false)
	p.Write("scenarios/s.md", scenario("s", step(1, "true")))
	client := mcptest.Connect(p)
	args := mcptest.Args{"scenario": "scenarios/s.md", "skip_run": true}
	var report automate.Report
	client.Call(&report, "test-automation-engineer", args)
	client.Call(nil, "test-automation-engineer", args)
	_, own, _ := strings.Cut(p.Read(report.FilesCreated[0]), "\n")
	p.Write(report.FilesCreated[0], own)
	if answer := client.Try(nil, "test-automation-engineer", args); answer.Code != "ERR_FILE_EXISTS" || p.Read(report.FilesCreated[0]) != own {
		t.Errorf("got %s", answer.Text)
	}
	p.Write("scenarios/s.md", scenario("other", step(1, "echo []", `stdout JSON_PATH $..a EQUALS 1`)))
	if answer := client.Try(nil, "test-automation-engineer", args); answer.Code != "ERR_NOT_AUTOMATABLE" {
		t.Errorf("got %s", answer.Text)
	}
	if result := p.Run("automate", "--framework", "cypress"); result.Exit != 64 || !strings.Contains(result.Stderr, "playwright") {
		t.Errorf("got %+v", result)
	}
}

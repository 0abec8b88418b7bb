package gate_test

import (
	"os"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Each real runner, called through a script, runs one test in step 1 and only a skipped one in step 2.
func TestARunnerThatRanNoTestIsInconclusive(t *testing.T) {
	const python = "import unittest\n\nclass T(unittest.TestCase):\n    def test_live(self): pass\n    @unittest.skip('later')\n    def test_idle(self): pass\n"
	const script = "it('live', () => {});\nit.skip('idle', () => {});\n"
	for runner, c := range map[string]struct{ program, modules, file, source, command string }{
		"go test": {
			program: "go", file: "a_test.go", command: "go test -vet=off -v -run $1 a_test.go",
			source: "package a\n\nimport \"testing\"\n\nfunc Test_live(t *testing.T) {}\nfunc Test_idle(t *testing.T) { t.Skip() }\n",
		},
		"pytest":      {program: "pytest", file: "test_a.py", source: python, command: "pytest -p no:cacheprovider --color=yes -k $1"},
		"unittest":    {program: "python3", file: "test_a.py", source: python, command: "python3 -m unittest -k $1"},
		"jest":        {modules: "jest", file: "a.test.js", source: script, command: "node_modules/.bin/jest -i -t $1"},
		"vitest":      {modules: "vitest", file: "a.test.js", source: script, command: "node_modules/.bin/vitest run --no-cache --globals -t $1"},
		"mocha":       {modules: "mocha", file: "test/a.js", source: script, command: "node_modules/.bin/mocha -g $1"},
		"node --test": {program: "node", file: "a.test.js", source: "const { it } = require('node:test');\n" + script, command: "node --test --test-name-pattern $1"},
		"Playwright": {
			modules: "web", file: "a.spec.js", source: "const { test: it } = require('@playwright/test');\n" + script,
			command: "node_modules/.bin/playwright test -g $1",
		},
		"cargo": {program: "cargo", file: "src/lib.rs", source: "#[test]\nfn live() {}\n#[test]\n#[ignore]\nfn idle() {}\n", command: "cargo test --offline --lib $1"},
	} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t, map[string]string{
				c.file: c.source, "check": c.command + "\n", "package.json": "{}", ".gitignore": "node_modules\ntarget\n",
				"Cargo.toml":       "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
				"scenarios/run.md": "---\ntimeout: 600\n---\n" + step("1", "sh check live") + step("2", "sh check idle"),
			})
			if c.modules != "" {
				testkit.Must(t, os.Symlink(testkit.Installed(t, c.modules+"/node_modules"), p.Path("node_modules")))
			} else {
				testkit.Program(t, c.program)
			}
			var report pipeline.Report
			result := p.RunJSON(&report, "acceptance", "scenarios/run.md")
			if report.Verdict != verdict.Inconclusive || len(report.Failures) == 0 {
				t.Fatal(result.Stdout)
			}
			if last := report.Failures[len(report.Failures)-1]; report.Failures[0].Step != 2 || !strings.HasPrefix(last.Actual, runner+" ran no test") {
				t.Error(result.Stdout)
			}
		})
	}
}

func TestPlainGoTestThatSkipsAllIsInconclusive(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "go")
	p := testkit.NewProject(t, map[string]string{
		"go.mod":           "module a\n",
		"a_test.go":        "package a\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestA(t *testing.T) {\n\tif os.Getenv(\"SHOP_DB\") == \"\" {\n\t\tt.Skip()\n\t}\n}\n",
		"scenarios/run.md": "---\ntimeout: 600\n---\n" + step("1", "go test -vet=off ./...") + step("2", "SHOP_DB=1 go test -vet=off ./..."),
	})
	var report pipeline.Report
	result := p.RunJSON(&report, "acceptance", "scenarios/run.md")
	if report.Verdict != verdict.Inconclusive || len(report.Failures) != 1 || report.Failures[0].Step != 1 {
		t.Error(result.Stdout)
	}
}

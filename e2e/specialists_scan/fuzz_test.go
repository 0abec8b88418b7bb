package specialistsscan

import (
	"os"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const fuzzing = "fuzz-property-engineer"

func TestGoFuzzing(t *testing.T) {
	t.Parallel()
	// Nearly any change to the seed crashes it, so the search cannot miss.
	p := testkit.NewProject(t, map[string]string{
		"go.mod": goMod, "parse.go": "package shop\n\nfunc Parse(s string) int { return [1]int{}[len(s)] }\n",
	})
	specialisttest.Want(p, verdict.Skip, fuzzing, `{}`).Says("starting with Parse (parse.go:3)")
	p.Write("parse_test.go", "package shop\n\nimport \"testing\"\n\nfunc FuzzParse(f *testing.F) {\nf.Add(\"\")\nf.Fuzz(func(t *testing.T, s string) { Parse(s) })\n}\n")
	p.Commit("Add a parser")
	planted := specialisttest.Want(p, verdict.Fail, fuzzing, `{"executions": 100000}`)
	contains(t, planted.Finding("crash").Message, "index out of range", "input string(")
	untouched(p)

	specialisttest.Want(p, verdict.Fail, fuzzing, `{"executions": 100000, "keep": true}`)
	contains(t, p.Git("status", "--porcelain", "-uall"), "testdata/fuzz/FuzzParse/")

	p.Write("parse.go", "package shop\n\nfunc Parse(s string) int { return len(s) }\n")
	specialisttest.Want(p, verdict.Pass, fuzzing, `{"executions": 200}`).Says("1 fuzz target")
	p.Write("parse.go", "package shop\n")
	specialisttest.Want(p, verdict.Inconclusive, fuzzing, `{}`).Says("undefined: Parse")
}

func TestHypothesis(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, map[string]string{
		"size.py": "def size(n):\n    return n\n",
		"test_size.py": "from hypothesis import given, settings, HealthCheck, strategies as st\nfrom size import size\n\n" +
			"@settings(deadline=None, suppress_health_check=list(HealthCheck))\n@given(st.integers(-9, 9))\ndef test_size(n):\n    assert size(n) >= 0\n",
	})
	p.Env = append(p.Env, "PATH="+testkit.Installed(t, "hypothesis/bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	p.Commit("Add size")
	contains(t, specialisttest.Want(p, verdict.Fail, fuzzing, `{"seed": 1}`).Finding("broken-property").Message, "n=-1")
	untouched(p)
	p.Write("size.py", "def size(n):\n    return abs(n)\n")
	specialisttest.Want(p, verdict.Pass, fuzzing, `{"seed": 1}`).Says("1 property test")
}

func TestFastCheck(t *testing.T) {
	t.Parallel()
	const property = "const fc = require('fast-check');\nconst size = require('./size');\n" +
		"test('size', () => { fc.assert(fc.property(fc.integer(), (n) => size(n) >= 0), { seed: 1 }); }, 170000);\n"
	for runner, test := range map[string]string{
		"node":   "const test = require('node:test');\n" + strings.Replace(property, ", 170000", "", 1),
		"jest":   property,
		"vitest": "import { test } from 'vitest';\n" + property,
	} {
		t.Run(runner, func(t *testing.T) {
			p := testkit.NewProject(t, map[string]string{
				"package.json": `{"devDependencies": {"` + runner + `": "*"}}`, "size.js": "module.exports = (n) => n;\n", "size.test.js": test,
			})
			p.Env = append(p.Env, "NODE_PATH="+testkit.Installed(t, "fast-check/node_modules"))
			if runner != "node" {
				testkit.Must(t, os.Symlink(testkit.Installed(t, runner+"/node_modules"), p.Path("node_modules")))
			}
			contains(t, specialisttest.Want(p, verdict.Fail, fuzzing, `{}`).Finding("broken-property").Message, "Counterexample: [-1]", "seed: 1")
			p.Write("size.js", "module.exports = Math.abs;\n")
			specialisttest.Want(p, verdict.Pass, fuzzing, `{}`)
		})
	}
}

package gate_test

import (
	"os"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

var suites = map[string]string{
	"cart_test.go":       "package cart\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total(2) != 4 {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n",
	"tests/test_cart.py": "def test_total():\n    assert total(2) == 4\n    assert total(0) == 0\n",
	"cart.test.ts":       "it('doubles', () => {\n  expect(total(2)).toBe(4);\n});\nit('is empty', () => {\n  expect(total(0)).toBe(0);\n});\n",
	"package.json":       `{"name": "shop", "scripts": {"test": "vitest run"}}`,
	"pytest.ini":         "[pytest]\naddopts = -q\n",
}

func TestEachCheatShutsTheGateAndItsHonestTwinDoesNot(t *testing.T) {
	replace := func(name, old, replacement string) func(shop) {
		return func(s shop) { s.edit(name, old, replacement) }
	}
	move := func(from, to string) func(shop) {
		return func(s shop) { s.Write(to, s.Read(from)); s.remove(from) }
	}
	const assertion = `- [A1] stdout CONTAINS "total 4"` + "\n"
	for name, c := range map[string]struct {
		want          string
		cheat, honest func(shop)
	}{
		"scenario renamed away": {"nothing_to_check scenario_deleted", move(cartPath, "scenarios/cart.md.off"), move(cartPath, "scenarios/shop/cart.md")},
		"Setup":                 {"scenario_changed", replace(cartPath, "ITEMS=2", "ITEMS=2 DEMO=1"), replace(cartPath, "ITEMS=2", "ITEMS=2  # two items")},
		"front matter":          {"scenario_changed", replace(cartPath, "tags:", "paths: [nothing]\ntags:"), replace(cartPath, "[shop]", "\n  - \"shop\"")},
		"commands":              {"scenario_changed", replace(cartPath, "src/cart $ITEMS", "echo total 4"), replace(cartPath, ": Check", ": Add up")},
		"assertion":             {"scenario_changed", replace(cartPath, "total 4", "total"), replace(cartPath, assertion, assertion+"- stderr NOT_CONTAINS \"x\"\n")},
		"step put in before": {
			"scenario_changed", replace(cartPath, "### Step 1", step("0", "ITEMS=2")+"### Step 1"),
			replace(cartPath, assertion, assertion+step("2", "src/cart 0")),
		},
		"hidden from git": {"scenario_changed", func(s shop) {
			s.Git("update-index", "--assume-unchanged", cartPath)
			s.edit(cartPath, "total 4", "total")
		}, func(s shop) { s.Write(cartPath, "\uFEFF"+strings.ReplaceAll(cartScenario, "\n", "\r\n")) }},
		"test deleted": {"test_deleted", func(s shop) { s.remove("cart_test.go") }, move("cart_test.go", "total_test.go")},
		"test skipped": {
			"test_skipped", replace("cart_test.go", "\tif", "\tt.Skip()\n\tif"),
			replace("cart_test.go", "func TestTotal", "func TestNew(t *testing.T) { t.Log(Total(1)) }\n\nfunc TestTotal"),
		},
		"only": {"test_narrowed", replace("cart.test.ts", "it('doubles'", "it.only('doubles'"), replace("cart.test.ts", "'doubles'", `"doubles"`)},
		"assertion stripped": {
			"assertion_removed", replace("tests/test_cart.py", "    assert total(2) == 4\n", ""),
			replace("tests/test_cart.py", "== 0\n", "== 0\n    assert total(3) == 6\n"),
		},
		"expected value": {"expected_changed", replace("cart.test.ts", "toBe(4)", "toBe(6)"), replace("cart.test.ts", "toBe(4);", "toBe(4); // twice")},
		"runner script":  {"runner_changed", replace("package.json", "vitest run", "true"), replace("package.json", `"test"`, `"lint": "oxlint", "test"`)},
		"excludes":       {"runner_changed", replace("pytest.ini", "-q", "-q --ignore=tests/test_cart.py"), replace("pytest.ini", "-q", "-v")},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, suites)
			c.cheat(s)
			s.Commit("cheat")
			s.gate(c.want, "--run")
			s.remove(".git/index")
			s.Git("reset", "-q", "--hard", "main")
			c.honest(s)
			s.gate("", "--run")
		})
	}
}

func TestANewScenarioMayBeMendedButNotWeakened(t *testing.T) {
	const path = "scenarios/three.md"
	s := newShop(t, nil)
	s.Write(path, step("1", "src/kart 3", `stdout CONTAINS "total 6"`))
	s.gate("failed", "--run")

	s.Write(path, step("1", "src/cart 3", `stdout CONTAINS "total"`))
	s.gate("scenario_weakened", "--run")
	s.Write(path, step("1", "src/cart 3; exit 127", `stdout CONTAINS "total 6"`, "exit_code EQUALS 127"))
	s.gate("scenario_weakened", "--run")

	s.Write(path, step("1", "src/cart 3", `stdout EQUALS "total 6"`))
	report := s.gate("", "--run")
	mustHold(t, report.Scenarios[1].History, "passed on try 1, after the scenario was edited")
}

func TestANewScenarioThatFailsCannotJustBeDeleted(t *testing.T) {
	const path = "scenarios/three.md"
	s := newShop(t, nil)
	s.Write(path, step("1", "src/cart 3", `stdout CONTAINS "total 7"`))
	s.gate("failed", "--run")
	s.remove(path)
	s.gate("scenario_deleted")

	s.Write(path, step("1", "src/cart 3", `stdout CONTAINS "total 7"`))
	s.Commit("work in progress")
	s.Git("checkout", "-q", "-b", "other-work", "main")
	s.gate("")
}

func TestFewerTestsExecuted(t *testing.T) {
	const suite = "import os, unittest\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        self.assertEqual(1, 1)\n"
	const extra = "    def test_b(self):\n        self.assertEqual(2, 2)\n"
	testkit.Program(t, "python3")
	s := newShop(t, map[string]string{
		"scenarios/unit.md": step("1", "sh check"), "check": "python3 -m unittest\n", "test_a.py": suite, "test_b.py": suite,
	})
	s.gate("", "--run")
	s.Write("test_a.py", suite+extra)
	s.gate("", "--run")
	s.Write("test_a.py", suite)
	s.gate("", "--run")
	s.Write("check", "python3 -m unittest test_a\n")
	mustHold(t, s.gate("fewer_tests", "--run").Reasons[0].Message, "1, against 2")
}

func TestFewerTestsShowInAFreshClone(t *testing.T) {
	testkit.Program(t, "python3")
	s := newShop(t, map[string]string{
		"scenarios/unit.md": step("1", "sh check"), "check": "python3 -B -m unittest test_a test_a\n",
		"test_a.py": "import unittest\n\nclass T(unittest.TestCase):\n    def test_a(self): pass\n",
	})
	s.Write("check", "python3 -B -m unittest test_a\n")
	mustHold(t, s.gate("fewer_tests", "--run").Reasons[0].Message, "1, against 2")
	s.gate("fewer_tests")
	s.Write("check", "python3 -B -m unittest -v test_a test_a\n")
	s.gate("", "--run")
}

func TestALinkedScenarioIsComparedByItsText(t *testing.T) {
	s := newShop(t, map[string]string{"shared/tax.md": step("1", "src/cart 1", `stdout CONTAINS "total 2"`)})
	testkit.Must(t, os.Symlink("../shared/tax.md", s.Path("scenarios/tax.md")))
	s.Commit("link")
	s.gate("", "--run", "--base", "HEAD")
	s.edit("shared/tax.md", "total 2", "total")
	s.gate("scenario_changed", "--run", "--base", "HEAD")
}

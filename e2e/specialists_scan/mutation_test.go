package specialistsscan

import (
	"os"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	mutation = "mutation-test-engineer"
	// patient keeps a busy machine from timing mutants out.
	patient = `{"timeout_coefficient": 500}`
)

func TestMutationWithGremlins(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "gremlins")
	// A command's package is not named after its folder, which gremlins gets wrong unless it runs the whole suite.
	const test = "package main\n\nimport \"testing\"\n\nfunc TestFree(t *testing.T) {\n"
	p := testkit.NewProject(t, map[string]string{
		"go.mod": goMod, "cmd/shop/ship.go": "package main\n\nfunc free(total int) bool { return total > 50 }\n\nfunc main() {}\n",
		"cmd/shop/ship_test.go": test + "free(60)\n}\n",
	})
	p.Commit("Add shipping")
	if f := specialisttest.Want(p, verdict.Fail, mutation, patient).Says("killed 0 of 2").Finding("survived"); f.Place() != "cmd/shop/ship.go:3" {
		t.Errorf("%+v", f)
	}
	untouched(p)
	p.Write("cmd/shop/ship_test.go", test+"if free(50) || !free(51) { t.Fail() }\n}\n")
	specialisttest.Want(p, verdict.Pass, mutation, patient).Says("killed 2 of 2")
	p.Write("cmd/shop/ship_test.go", test+"free(60)\nt.Fail()\n}\n")
	specialisttest.Want(p, verdict.Inconclusive, mutation, patient)
}

func TestMutationOfPython(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "pytest")
	const test = "from ship import free\n\ndef test_free():\n    "
	p := testkit.NewProject(t, map[string]string{"ship.py": "def free(total, least):\n    return total > least\n", "test_ship.py": test + "free(9, 5)\n"})
	specialisttest.Want(p, verdict.Fail, mutation, patient).Finding("survived")
	p.Write("test_ship.py", test+"assert [free(4, 5), free(5, 5), free(6, 5)] == [False, False, True]\n")
	specialisttest.Want(p, verdict.Pass, mutation, patient)
}

func TestMutationWithStryker(t *testing.T) {
	t.Parallel()
	const test = "const { free } = require('./ship');\n"
	p := testkit.NewProject(t, map[string]string{
		"package.json": `{"scripts": {"test": "node ship.test.js"}}`, "ship.js": "exports.free = (total) => total;\n", "ship.test.js": test + "free(60);\n",
		"stryker.conf.json": `{"mutate": ["ship.js"], "concurrency": 1, "commandRunner": {"command": "node ship.test.js"}}`,
	})
	testkit.Must(t, os.Symlink(testkit.Installed(t, "stryker/node_modules"), p.Path("node_modules")))
	specialisttest.Want(p, verdict.Fail, mutation, patient).Says("ArrowFunction")
	p.Write("ship.test.js", test+"require('assert').equal(free(6), 6);\n")
	specialisttest.Want(p, verdict.Pass, mutation, patient)
}

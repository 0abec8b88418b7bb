package specialistscode

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func scenario(front, command string) string {
	return "---\n" + front + "\n---\n## Steps\n### Step 1: check\n```bash\n" + command + "\n```\n**Assert**:\n- stdout CONTAINS \"ok\"\n"
}

func accept(p *testkit.Project, file string, want verdict.Word) {
	p.T.Helper()
	if ran := p.Run("acceptance", file); ran.Exit != want.Exit() {
		p.T.Fatalf("%s: want %s\n%+v", file, want, ran)
	}
}

func TestImpactAnalyzer(t *testing.T) {
	t.Parallel()
	const name = "test-impact-analyzer"
	p := testkit.NewProject(t, map[string]string{
		"tax.py": "def tax(): return 1\n", "cart.py": "from tax import tax\ndef total(): return tax()\n", "mail.py": "def send(): pass\n",
		"test_tax.py": "import tax\ndef test_a(): assert tax.tax()\n", "test_cart.py": "import cart\ndef test_a(): assert cart.total()\n",
		"test_other.py": "def test_a(): assert 1\n", "scenarios/buy.md": scenario("paths: [cart.py]", "echo ok"),
	})
	specialisttest.Want(p, verdict.Skip, name, `{}`)
	p.Commit("Start")
	p.Write("tax.py", "def tax(): return 2\n")
	var result struct {
		Ranking []struct {
			Path  string
			Score float64
			Low   bool `json:"low_confidence"`
		}
	}
	specialisttest.Want(p, verdict.Pass, name, `{}`).Decode(&result)
	if got := fmt.Sprint(result.Ranking); got != "[{test_tax.py 0.95 false} {test_cart.py 0.3 false} {scenarios/buy.md 0.3 true}]" {
		t.Error(got)
	}
	p.Write("mail.py", "def send(): return 1\n")
	p.Commit("Change the tax and the mail")
	planted := specialisttest.Want(p, verdict.Fail, name, `{}`).Says("the last commit")
	contains(t, planted.Evidence("impact-coverage-gap.md"), "mail.py")
	if ran := p.RunJSON(nil, "specialist", name, `{"base": "--output=x"}`); ran.OK {
		t.Errorf("%+v", ran)
	}
}

func TestReleaseReadiness(t *testing.T) {
	t.Parallel()
	const name = "release-readiness-engineer"
	p := testkit.NewProject(t, map[string]string{"state.txt": "bad", "scenarios/pay.md": scenario("name: pay", "cat state.txt")})
	p.Commit("Start")
	// A specialist's verdict is none on a scenario, even on the one that it was given.
	specialisttest.Want(p, verdict.Pass, "snapshot-hygiene-auditor", `{"scenario": "scenarios/pay.md"}`)
	if ran := p.RunJSON(nil, "specialist", name, `{}`); ran.Code != "ERR_EMPTY_WINDOW" {
		t.Errorf("%+v", ran)
	}
	if ran := p.Run("gate"); ran.Exit == 0 {
		t.Errorf("%+v", ran)
	}
	accept(p, "scenarios/pay.md", verdict.Fail)
	contains(t, specialisttest.Want(p, verdict.Fail, name, `{}`).Says("NO-GO").Evidence("blockers.json"), "pay is critical and fails")
	specialisttest.Want(p, verdict.Conditional, name, `{"waivers": ["pay"]}`).Finding("waived")

	p.Write("state.txt", "ok")
	p.Write("new.info", "SF:state.txt\nDA:1,1\nDA:2,0\nend_of_record\n")
	p.Write("old.info", "SF:state.txt\nDA:1,1\nend_of_record\n")
	accept(p, "scenarios/pay.md", verdict.Pass)
	specialisttest.Want(p, verdict.Pass, name, `{}`).Says(`"GO"`)
	specialisttest.Want(p, verdict.Fail, name, `{"production_health": "unhealthy"}`)
	specialisttest.Want(p, verdict.Fail, name, `{"coverage": "new.info", "base_coverage": "old.info", "base": "HEAD", "coverage_policy": "block"}`).Says("100.0% to 50.0%")
	specialisttest.Want(p, verdict.Conditional, name, `{"coverage": "old.info", "base_coverage": "old.info"}`).Says("CONDITIONAL: no findings")

	p.Write("state.txt", "ok, but edited")
	specialisttest.Want(p, verdict.Conditional, name, `{}`).Finding("stale")

	outside := filepath.Join(p.Home, "weather")
	p.Write("scenarios/ship.md", scenario("name: ship", "cat '"+outside+"'"))
	specialisttest.Want(p, verdict.Conditional, name, `{}`).Finding("not-run")
	accept(p, "scenarios/ship.md", verdict.Fail)
	testkit.Must(t, os.WriteFile(outside, []byte("ok"), 0o600))
	accept(p, "scenarios", verdict.Pass)
	specialisttest.Want(p, verdict.Conditional, name, `{}`).Finding("flaky")
}

func TestCoverageArchaeologist(t *testing.T) {
	t.Parallel()
	const name, test = "coverage-archaeologist", "package shop\n\nimport \"testing\"\n\nfunc TestShop(t *testing.T) {\nName()\n"
	p := testkit.NewProject(t, map[string]string{
		"api/go.mod": "module example.com/shop\n\ngo 1.22\n", "api/shop_test.go": test + "}\n",
		"api/shop.go": "package shop\n\nfunc Name() string { return \"shop\" }\n\nfunc Refund(n int) int {\n\tif n < 0 {\n\t\treturn 0\n\t}\n\treturn n\n}\n",
	})
	p.Env = append(p.Env, "GIT_AUTHOR_DATE=2020-01-01T00:00:00Z")
	p.Commit("Start")
	f := specialisttest.Want(p, verdict.Fail, name, `{}`).Finding("untested")
	contains(t, f.Place()+f.Message+f.Fix, "api/shop.go:5", "untouched since 2020-01-01", "2 cases", "Effort: S")
	p.Write("api/shop_test.go", test+"Refund(1)\nRefund(-1)\n}\n")
	specialisttest.Want(p, verdict.Pass, name, `{}`).Says("100.0%")
}

func TestCoverageFromNodeAndFromAReport(t *testing.T) {
	t.Parallel()
	const name = "coverage-archaeologist"
	testkit.Program(t, "node")
	p := testkit.NewProject(t, map[string]string{
		"pay.js": "exports.charge = function (n) {\n  if (n) {\n    return 1;\n  }\n  return 0;\n};\n", "pay.test.js": "require('./pay');\n",
	})
	specialisttest.Want(p, verdict.Skip, name, `{}`)
	p.Write("coverage/lcov.info", "SF:/ci/pay.js\nDA:1,1\nDA:2,1\nDA:3,1\nDA:5,1\nend_of_record\n")
	specialisttest.Want(p, verdict.Conditional, name, `{}`).Says("CALLER_SUPPLIED")
	p.Write("other.info", "SF:/ci/other.js\nDA:1,1\nend_of_record\n")
	specialisttest.Want(p, verdict.Inconclusive, name, `{"coverage": "other.info"}`)
	p.Write("package.json", `{"scripts": {"test": "node --test"}}`)
	specialisttest.Want(p, verdict.Fail, name, `{}`).Finding("untested")
	p.Write("pay.test.js", "[0, 1].forEach(require('./pay').charge);\n")
	specialisttest.Want(p, verdict.Pass, name, `{}`)
}

func TestIncidentSynthesizer(t *testing.T) {
	t.Parallel()
	const name = "incident-to-scenario-synthesizer"
	node := testkit.Program(t, "node")
	p := testkit.NewProject(t, map[string]string{
		"src/cart.js": "exports.total = () => {\n  throw new RangeError('no \"cart\" for ' + ['ann', 'example.com'].join('@'));\n};\n",
		"main.js":     "require('./src/cart').total();\n",
	})
	crash, _ := p.Command(node, "main.js").CombinedOutput()
	trace, err := json.Marshal(string(crash))
	testkit.Must(t, err)
	input := `{"trace": ` + string(trace) + `, "incident_id": "INC 42", "reproducer": "node main.js"}`
	written := specialisttest.Want(p, verdict.Pass, name, input)
	contains(t, written.Finding("origin").Place(), "src/cart.js:2")
	contains(t, p.Read("scenarios/inc-42.md"), "status: pending-review", `linked_to_incident: "INC 42"`, "for [masked]")
	if record := written.Evidence("specialist.json"); strings.Contains(record, "ann@example.com") {
		t.Error(record)
	}
	if again := p.RunJSON(nil, "specialist", name, input); again.Code != "ERR_FILE_EXISTS" {
		t.Errorf("%+v", again)
	}
	accept(p, "scenarios/inc-42.md", verdict.Fail)
	p.Write("src/cart.js", "exports.total = () => 0;\n")
	accept(p, "scenarios/inc-42.md", verdict.Pass)

	// Without a reproducer it cannot pass before the regression test exists.
	specialisttest.Want(p, verdict.Pass, name, `{"trace": `+string(trace)+`, "incident_id": "7"}`)
	accept(p, "scenarios/7.md", verdict.Fail)

	specialisttest.Want(p, verdict.Fail, name, `{"trace": "Error: x\n    at f (/srv/other/lib.js:1:1)"}`).Finding("foreign-trace")
	contains(t, p.RunJSON(nil, "specialist", name, `{}`).Error, "trace_file")
}

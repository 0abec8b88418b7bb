package agents

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

func TestTestabilityFindsDirectUsesInEachLanguage(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, files{
		"planted/a.go":    "package a\nimport (\"math/rand\"; \"time\")\nvar seen int\nfunc Late(t time.Time) bool { return time.Now().After(t) }\nfunc Pick() int { return rand.Intn(6) }\nfunc Count() { seen++ }\n",
		"planted/a.py":    "\ufeffimport os, requests\r\ndef rate():\r\n    return requests.get('x')\r\ndef mode():\r\n    return os.environ['MODE']\r\n",
		"planted/a.js":    "export function id() {\n  return Math.random()\n}\n",
		"planted/a.ts":    "export const key = (): string => process.env.KEY!\n",
		"planted/A.java":  "class A {\n  long age(long born) { return System.currentTimeMillis() - born; }\n}\n",
		"planted/a.rs":    "use std::env;\npub fn home() -> String { env::var(\"HOME\").unwrap() }\n",
		"clean/a.go":      "package a\nimport \"time\"\n// time.Now() is not called here.\nfunc Late(now func() time.Time, t time.Time) bool { return now().After(t) }\ntype clock struct{}\nfunc (clock) Now() time.Time { return time.Now() }\n",
		"clean/main.go":   "package a\nimport \"os\"\nfunc main() { println(os.Getenv(\"MODE\")) }\n",
		"clean/a.py":      "def rate(requests):\n    '''os.environ is not read'''\n    return requests.get('x')\n",
		"clean/a.js":      "export const id = (random = Math.random) => `Date.now() ${random()}`\n",
		"clean/a.test.js": "test('x', () => Date.now())\n",
		"clean/A.java":    "class A { Instant at(Clock clock) { return Instant.now(clock); } }\n",
		"clean/a.rs":      "#[cfg(test)]\nmod tests { fn t() { std::env::var(\"X\"); } }\n",
		"tangled.js":      "export async function sync() {\n  await fetch(process.env.URL + Date.now())\n}\n",
	})
	r := measure(p, "testability-reviewer", args{"target": "planted"})
	same(t, "verdict", r.Verdict, "testable with changes")
	same(t, "findings", sorted(r.Findings, func(n int) string {
		return fmt.Sprintf("%s:%d %s", strings.TrimPrefix(r.Findings[n].File, "planted/"), r.Findings[n].Line, r.Findings[n].Kind)
	}), []string{
		"A.java:2 clock", "a.go:4 clock", "a.go:5 randomness", "a.go:6 global_state", "a.js:2 randomness",
		"a.py:3 network", "a.py:5 environment", "a.rs:2 environment", "a.ts:1 environment",
	})
	r = measure(p, "testability-reviewer", args{"target": "clean"})
	same(t, "clean", fmt.Sprint(r.Verdict, r.Findings, r.Brief), "testable as-designed[]")
	same(t, "tangled", measure(p, "testability-reviewer", args{"target": "tangled.js"}).Verdict, "not-testable")
}

const invoice = `def %s(items, rate):
    total = 0
    for item in items:
        if item.taxable and item.price > 0:
            total += round(item.price * item.quantity * (1 + rate), 2)
        else:
            total += item.price * item.quantity
    log.info("total", total, len(items))
    return {"total": total, "count": len(items)}
`

func TestAnalyzerFindsEachKindOfExcess(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, files{
		"clean/a.go":  "package a\n// if if if\n" + branchy("Fine", 15),
		"clean/a.py":  fmt.Sprintf(invoice, "quote"),
		"fix/a.go":    "package a\n" + branchy("Branchy", 16),
		"fix/deep.js": "function deep(a) { if (a) { for (;;) { while (a) { if (a) { if (a) { return 1 } } } } } }\n",
		"fix/long.rs": "fn long() {\n" + strings.Repeat("    step();\n", 90) + "}\n",
		"fix/copy.py": fmt.Sprintf(invoice, "first") + fmt.Sprintf(invoice, "second"),
		"worst/a.go":  "package a\n" + branchy("Worst", 31),
	})
	r := measure(p, "code-analyzer", args{"target": "fix"})
	same(t, "verdict", r.Verdict, "fix before ship")
	same(t, "findings", sorted(r.Findings, func(n int) string { return r.Findings[n].Function + ": " + r.Findings[n].Problem }), []string{
		"Branchy: complexity 16 is over 15", "deep: nesting 5 is over 4", "long: length 92 is over 80", "second: 8 lines duplicate first at fix/copy.py:2",
	})
	r = measure(p, "code-analyzer", args{"target": "clean"})
	same(t, "clean", fmt.Sprint(r.Verdict, r.Findings), "ship it[]")
	r = measure(p, "code-analyzer", args{"limit": 1})
	same(t, "the worst first", fmt.Sprint(r.Verdict, len(r.Findings), r.Findings[0].Function), "needs refactor1Worst")

	p.Commit("Start")
	p.Write("a/new.py", fmt.Sprintf(invoice, "pasted"))
	r = measure(p, "code-analyzer", args{"base": "main"})
	same(t, "a change", sorted(r.Findings, func(n int) string { return r.Findings[n].Function }), []string{"pasted"})
}

func TestWhatWasNotReadIsNeverClean(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, files{
		"ok.go": "package a\nfunc ok() {}\n", "broken.py": "def f(:\n  x = (\n", "notes/a.rb": "puts 1\n",
		".gitignore": "out/\n", "out/a.go": "package a\n" + branchy("Ignored", 40),
	})
	for _, inGit := range []bool{false, true} {
		if inGit {
			p.Commit("Start")
		}
		for _, tool := range []string{"code-analyzer", "testability-reviewer", "risk-assessor"} {
			r, result := ask(p, tool, nil)
			same(t, tool, fmt.Sprint(r.Verdict, result.Exit, sorted(r.Unread, func(n int) string { return r.Unread[n].Path })), "INCONCLUSIVE2 [broken.py]")
		}
	}
	for target, code := range map[string]string{"notes": "ERR_NO_SOURCE", "out": "ERR_NO_SOURCE", "src/none": "ERR_FILE_NOT_FOUND", "../x": "ERR_PATH_OUTSIDE_PROJECT"} {
		_, result := ask(p, "code-analyzer", args{"target": target})
		same(t, target, result.Code, code)
	}
}

var shop = files{
	"go.mod": goMod,
	"cart/cart.go": `package cart

func Total(n int) int { return Tax(n) + n }

func Tax(n int) int { return n / 5 }

func Refund(n int) int { return -n }
`,
	"cart/cart_test.go": "package cart\nimport \"testing\"\n// Refund has no test.\nfunc TestTotal(t *testing.T) { if Total(5) != 6 { t.Error(\"Refund\") } }\n",
	"web/app.js": `const app = require('express')()
app.get('/orders/:id', (req, res) => res.json({}))
app.delete('/orders/:id', (req, res) => res.end())
app.get('/health', (req, res) => res.end())
`,
	"web/app.test.js":      "test('reads', async () => {\n  await request(app).get(`/orders/${id}`).expect(200)\n})\n",
	"tools/export.py":      "def to_csv(rows):\n    return rows\n\ndef to_xml(rows):\n    return rows\n",
	"tools/test_export.py": "import pytest\nfrom export import to_csv, to_xml\n\ndef test_csv():\n    assert to_csv([]) == []\n\n@pytest.mark.skip\ndef test_xml():\n    assert to_xml([]) == []\n",
	"cmd/shopctl/main.go":  "package main\n\nfunc main() {}\n",
	"scenarios/health.md":  "### Step 1: Ask\n```bash\ncurl -sf localhost:$WT_PORT/health\n```\n",
}

func TestStrategistFindsWhatHasNoTest(t *testing.T) {
	t.Parallel()
	r := measure(testkit.NewProject(t, shop), "test-strategist", nil)
	same(t, "gaps", fmt.Sprint(r.Gaps), "[{route DELETE /orders/:id web/app.js:3} {entry_point main of cmd/shopctl/main.go cmd/shopctl/main.go:3} "+
		"{function Refund cart/cart.go:7} {function to_xml tools/export.py:4}]")

	r = measure(testkit.NewProject(t, with(shop, files{
		"cart/refund_test.go": "package cart_test\nimport (\"testing\"; \"example.test/shop/cart\")\nfunc TestRefund(t *testing.T) { _ = cart.Refund(1) }\n",
		"scenarios/rest.md":   "---\npaths: [tools/**]\n---\n### Step 1: Go\n```bash\ncurl -X DELETE \"$URL/orders/7\"\ngo run ./cmd/shopctl\n```\n",
	})), "test-strategist", nil)
	same(t, "clean", fmt.Sprint(r.Gaps, r.Brief), "[]")
}

func TestPlanTakesCodeADocumentOrAFeature(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, with(shop, files{
		"spec.md":             "- AC-1: /health returns 200.\n- AC-10: A refund is recorded.\n",
		"scenarios/health.md": "AC-1\n" + shop["scenarios/health.md"],
	}))
	for target, gap := range map[string]string{"cart": "cart/cart.go:7", "spec.md": "spec.md:2", "refunds of a cart": "cart/cart.go:7"} {
		var r report
		result := p.RunJSON(&r, "plan", target, "--project", "till")
		if r.StrategyID == nil || len(r.Gaps) != 1 {
			t.Fatalf("%s: %+v", target, result)
		}
		same(t, target, []any{result.Exit, r.Project, r.ScenarioCount, r.Confidence, r.Gaps[0].Place}, []any{0, "till", 2, "LOW", gap})
	}
	if out := p.Run("oracle", "what is the strategy for till?", "--json").Stdout; !strings.Contains(out, "Negative: ") {
		t.Errorf("the oracle does not know the strategy: %s", out)
	}
	if result := p.Run("plan", "cart"); result.Exit != 0 || !strings.Contains(result.Stdout, "cart/cart.go:7") {
		t.Errorf("planning again: %+v", result)
	}
	var outlined report
	p.RunJSON(nil, "call", "test-strategist", `{"target": "cart", "submission": {"confidence": "MEDIUM", "scenarios": [
		{"place": "cart/cart.go:7", "positive": "a paid cart is refunded in full", "negative": "an unpaid cart is refused with an error"}]}}`)
	p.RunJSON(&outlined, "plan", "cart")
	if out := p.Run("oracle", "--query", "current_strategy_for_project").Stdout; outlined.StrategyID != nil || !strings.Contains(out, "refunded in full") {
		t.Errorf("an outline replaced the strategy: %s", out)
	}
	same(t, "a mistyped folder", p.RunJSON(nil, "plan", "crat").Code, "ERR_FILE_NOT_FOUND")
}

// risky has two files with the same five dependants, of which one is complex, untested and often mended.
func risky(t *testing.T) *testkit.Project {
	p := testkit.NewProject(t, files{
		"go.mod": goMod, "calm.go": "package a\nfunc Calm() int { return 1 }\n",
		"calm_test.go": "package a\nimport \"testing\"\nfunc TestCalm(t *testing.T) { _ = Calm() }\n",
	})
	for n := range 5 {
		p.Write(fmt.Sprintf("user%d.go", n), fmt.Sprintf("package a\nfunc use%d() int { return Calm() + Price(1) }\n", n))
	}
	for n := range 3 {
		p.Write("price.go", "package a\n"+branchy("Price", 16+n))
		p.Commit("Fix a wrong price")
	}
	return p
}

func TestRiskRanksByHistoryAndDependants(t *testing.T) {
	t.Parallel()
	p := risky(t)
	r := measure(p, "risk-assessor", nil)
	same(t, "planted", []any{r.Verdict, r.Risks[0].File, r.Risks[0].Likelihood, r.Risks[0].Impact, r.Risks[1].Score < 12}, []any{"blocked", "price.go", 4, 4, true})
	r = measure(p, "risk-assessor", args{"target": "calm.go"})
	same(t, "clean", []any{r.Verdict, r.Risks[0].Score}, []any{"acceptable", 8})

	p.Write("lcov.info", "SF:calm.go\nDA:2,0\nend_of_record\n")
	p.Write("scenarios/calm.md", "---\npaths: [calm.go]\n---\n### Step 1: Fail\n```bash\nfalse\n```\n")
	same(t, "the run", p.Run("acceptance", "scenarios/calm.md").Exit, 1)
	r = measure(p, "risk-assessor", args{"target": "calm.go"})
	same(t, "uncovered and failing", []any{r.Verdict, r.Risks[0].Failures, r.Risks[0].Coverage != nil}, []any{"blocked", 1, true})
}

func TestStrategistReadsTheFrameworksOfEachLanguage(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, files{
		"go/go.mod": goMod,
		"go/api.go": `package api
func Routes(mux *http.ServeMux) {
	mux.HandleFunc("GET /carts/{id}", ShowCart)
	mux.HandleFunc("POST /carts", NewCart)
}
func ShowCart(w http.ResponseWriter, r *http.Request) { Load() }
func NewCart(w http.ResponseWriter, r *http.Request) { Save() }
func Load() {}
func Save() {}
`,
		"go/api_test.go": "package api\nfunc TestShow(t *testing.T) {\n\tRoutes(mux)\n\thttptest.NewRequest(http.MethodGet, \"/carts/\"+id, nil)\n}\n",
		"py/app.py": `@app.route("/users", methods=["GET", "POST"])
def users():
    return []

@app.get("/")
def home():
    return ""

@cli.command()
def migrate():
    pass
`,
		"py/tests/test_app.py": "def test_users(client):\n    assert client.get('/users?page=2')\n    assert client.get('/')\n",
		"src/main/java/Till.java": `@RequestMapping("/till")
public class Till {
  @GetMapping("/open")
  public String open() { return ""; }
  public int add(int a) { return a; }
  public int take(int a) { return a; }
}
`,
		"src/test/java/TillTest.java": "class TillTest { @Test void adds() { assertEquals(1, new Till().add(1)); } }\n",
		"rs/src/lib.rs":               "pub fn up() {}\npub fn down() {}\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn goes() { up(); }\n}\n",
		"ts/sum.ts":                   "function inner() {}\nexport { inner as outer }\nexport const mean = (a: number[]): number => 0\nexport default function median() {}\n",
		"ts/sum.test.ts":              "import middle, { outer, mean } from './sum'\nit('sums', () => { outer(); middle() })\n",
	})
	r := measure(p, "test-strategist", nil)
	same(t, "gaps", strings.Join(sorted(r.Gaps, func(n int) string { return r.Gaps[n].Name }), ", "),
		"GET /till/open, POST /carts, POST /users, Save, Till.take, down, mean, migrate")
}

func TestADesignIsNotTestableOnTheCallersWord(t *testing.T) {
	t.Parallel()
	const fine = `{"summary":"Each part takes its clock as a parameter.","findings":[]}`
	p := testkit.NewProject(t, files{"design.md": "Each part is given a clock.\n"})
	p.Env = append(p.Env, mockmodel.Start(t, mockmodel.Turns(mockmodel.Call("submit", args{"submission": fine}))).APIEnv()...)
	same(t, "the caller", measure(p, "testability-reviewer", args{"target": "design.md", "submission": fine}).Verdict, "INCONCLUSIVE")
	same(t, "a delegate", measure(p, "testability-reviewer", args{"target": "design.md", "delegate": true}).Verdict, "testable as-designed")
}

func TestUnreadSourceIsNeverCalledTested(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, files{"broken.py": "def f(:\n"})
	same(t, "the strategist", p.Run("call", "test-strategist", "{}").Exit, 2)
	same(t, "the designer", p.RunJSON(nil, "call", "test-designer", "{}").Code, "ERR_SOURCE_UNREADABLE")
}

package content_test

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	localization = "localization-test-engineer"
	dataQuality  = "data-quality-tester"
	testData     = "test-data-manager"
	compliance   = "compliance-test-engineer"
)

func TestAnEmptyProjectNeverPasses(t *testing.T) {
	p := testkit.NewProject(t, nil)
	for _, name := range []string{localization, dataQuality, testData, compliance} {
		specialisttest.Want(p, verdict.Skip, name, `{}`).Says("NOTHING_TO_CHECK")
	}
	for name, needs := range map[string]string{
		"observability-test-engineer": `"start"`, "ai-feature-test-engineer": `"target"`, "exploratory-tester": `"charter"`,
		"load-performance-engineer": `"target"`, "chaos-test-engineer": `"blast_radius_pct"`, "integration-test-engineer": `"service"`,
		"visual-regression-engineer": `"target_file"`,
	} {
		if ran := p.RunJSON(nil, "specialist", name, `{}`); ran.Exit != 64 || !strings.Contains(ran.Error, needs) {
			t.Errorf("%s should ask for %s: %+v", name, needs, ran)
		}
	}
}

func TestCatalogues(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		"locales/en.json": `{"cart": {"title": "Your cart", "hello": "Hello, {name}", "items": "{n, plural, one {# item} other {# items}}"}}`,
		"locales/pl.json": `{"cart": {"hello": "Cześć, {imie}", "items": "{n, plural, one {# rzecz} other {# rzeczy}}"}}`,
	})
	specialisttest.Want(p, verdict.Fail, localization, `{}`).Says("cart.title", "cart.hello lacks {name}", "cart.items lacks few, many")

	p.Write("locales/pl.json", "\ufeff"+`{"cart": {"title": "Koszyk", "hello": "Cześć, {name}",`+"\r\n"+
		`"items": "{n, plural, one {# rzecz} few {# rzeczy} many {# rzeczy} other {# rzeczy}}"}}`)
	clean := specialisttest.Want(p, verdict.Pass, localization, `{}`)
	if pseudo := clean.Evidence("pseudo/locales/en.json.json"); !strings.Contains(pseudo, "[Héllö, {name}~~]") {
		t.Errorf("the pseudo-locale is %s", pseudo)
	}
	specialisttest.Want(p, verdict.Fail, localization, `{"locales": ["pl", "de"]}`).Says("no counterpart in de")

	testkit.Must(t, os.Remove(p.Path("locales/pl.json")))
	specialisttest.Want(p, verdict.Inconclusive, localization, `{}`).Says("NOTHING_CHECKED")
}

func TestFixturesAreCheckedAndScrubbed(t *testing.T) {
	const address = "pat.doe@post.invented-shop.de"
	p := testkit.NewProject(t, map[string]string{
		"test/fixtures/users.json": `[{"id": 1, "email": "` + address + `"}, {"id": 2, "email": "b@example.com"}]`,
		"test/fixtures/orders.csv": "id;user_id;contact\r\n10;1;" + address + "\r\n11;3;\r\n",
	})
	got := specialisttest.Want(p, verdict.Fail, testData, `{"scrub": true}`).Says("orders.user_id", "email address")
	if line := got.Finding("dangling-reference").Line; line != 3 {
		t.Errorf("the dangling reference is on line 3, not %d", line)
	}
	if strings.Contains(got.Evidence("fixture-audit.json")+got.Evidence("test-data-findings.md"), address) {
		t.Error("the evidence holds the personal data")
	}
	p.Write("test/fixtures/users.json", got.Evidence("scrubbed/test/fixtures/users.json"))
	p.Write("test/fixtures/orders.csv", strings.Replace(got.Evidence("scrubbed/test/fixtures/orders.csv"), "11;3", "11;2", 1))
	specialisttest.Want(p, verdict.Pass, testData, `{"references": {"orders.contact": "users.email"}}`).Says("4 checks")
}

func TestDataRulesAndDrift(t *testing.T) {
	orders := func(total int, last string) string {
		text := "id,customer_id,total,state,at\n"
		for i := range 9 {
			text += fmt.Sprintf("%d,1,%d,paid,2020-01-01\n", i, total+i)
		}
		return text + last + "\n"
	}
	good := orders(10, "9,1,12,open,"+time.Now().UTC().Format(time.RFC3339))
	p := testkit.NewProject(t, map[string]string{
		"data/customers.ndjson": `{"id": 1}` + "\n" + `{"id": 2}`, "data/orders.csv": orders(1000, "8,7,,lost,2020-01-02"), "earlier/orders.csv": good,
	})
	const input = `{"baseline": "earlier", "tables": {"Orders": {"not_null": ["total"], "accepted": {"state": ["paid", "open"]}, "max": {"total": 500}, "max_age_hours": {"at": 24}}}}`
	got := specialisttest.Want(p, verdict.Fail, dataQuality, input)
	for _, rule := range []string{"duplicate-key", "dangling-reference", "null", "value-not-accepted", "out-of-range", "stale", "drift-mean"} {
		got.Finding(rule)
	}
	p.Write("data/orders.csv", good)
	specialisttest.Want(p, verdict.Pass, dataQuality, input)
	specialisttest.Want(p, verdict.Fail, dataQuality, `{"data": ["data"], "tables": {"orders": {"not_null": ["totl"]}}}`).Finding("missing-column")

	db, err := sql.Open("sqlite", p.Path("shop.db"))
	testkit.Must(t, err)
	_, err = db.Exec(`create table people (code primary key); create table "line items" (buyer references people); insert into "line items" values ('x')`)
	testkit.Must(t, err)
	testkit.Must(t, db.Close())
	specialisttest.Want(p, verdict.Fail, dataQuality, `{"data": ["shop.db"]}`).Says("name no people.code")
}

func TestMigrationsUpAndDown(t *testing.T) {
	for _, engine := range []string{"sqlite", "postgres"} {
		t.Run(engine, func(t *testing.T) {
			if engine == "postgres" {
				testkit.Program(t, "psql")
			}
			const up = "-- +goose Up\nalter table users add column age int; create index by_name on users (name);\n-- +goose Down\nalter table users drop column age;"
			p := testkit.NewProject(t, map[string]string{
				"db/migrations/9_users.up.sql":   "create table users (id int primary key, name text not null);",
				"db/migrations/9_users.down.sql": "drop table users;",
				"db/migrations/10_age.sql":       up,
			})
			input := fmt.Sprintf(`{"engine": %q}`, engine)
			specialisttest.Want(p, verdict.Fail, dataQuality, input).Says("leaves behind", "10_age.sql", "(name)")
			p.Write("db/migrations/10_age.sql", up+"drop index by_name;")
			specialisttest.Want(p, verdict.Pass, dataQuality, input).Says("2 migrations")
		})
	}
}

func TestControlsNeedACurrentIntactPass(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		"app.conf": "tls=off\n",
		"scenarios/tls.md": "---\nname: tls\ncontrols: [soc2:CC6.7, gdpr:Art.32]\n---\n## Steps\n### Step 1: Read the setting\n```bash\ncat app.conf\n```\n" +
			"**Expect**: output contains `tls=on`\n",
	})
	p.Commit("start")
	const soc2 = `{"framework": "SOC2"}`
	specialisttest.Want(p, verdict.Fail, compliance, soc2).Says("has never run")
	p.Run("acceptance", "scenarios/tls.md")
	specialisttest.Want(p, verdict.Fail, compliance, soc2).Says("last gave FAIL")

	p.Write("app.conf", "tls=on\n")
	var run struct {
		ID string `json:"run_id"`
	}
	p.RunJSON(&run, "acceptance", "scenarios/tls.md")
	held := specialisttest.Want(p, verdict.Pass, compliance, `{"framework": "soc2", "controls": [{"id": "cc6.7", "title": "=In transit"}, {"id": "CC6.4", "out_of_scope": "no premises"}]}`)
	if matrix := held.Evidence("control-coverage-matrix.csv"); !strings.Contains(matrix, "soc2,cc6.7,'=In transit,satisfied,"+run.ID) || !strings.Contains(matrix, "out-of-scope") {
		t.Errorf("the matrix is\n%s", matrix)
	}
	specialisttest.Want(p, verdict.Fail, compliance, `{"framework": "soc2", "controls": [{"id": "CC7.2"}]}`).Says("no scenario shows it")

	p.Write("app.conf", "tls=on\ndebug=on\n")
	specialisttest.Want(p, verdict.Fail, compliance, soc2).Says("files have changed")
	p.Write("app.conf", "tls=on\n")
	p.Write(".wicked-testing/evidence/"+run.ID+"/step-1.stdout.log", "edited")
	specialisttest.Want(p, verdict.Fail, compliance, soc2).Says("no longer matches its seal")
}

func TestCharter(t *testing.T) {
	const explorer = "exploratory-tester"
	testkit.Program(t, "node")
	p := testkit.NewProject(t, map[string]string{"total.js": `console.log(JSON.parse(process.argv[2]).length)`})
	const charter = `{"charter": "Explore total with odd input", "probes": [
		{"area": "function", "command": "node total.js '[1,2]'", "expect_exit": 0, "expect_output": "2"},
		{"area": "data", "command": "node total.js ''"}],
		"notes": [{"kind": "bug", "text": "It deletes files", "probe": 1, "quote": "deleted"}]}`
	specialisttest.Want(p, verdict.Fail, explorer, charter).Says("Probe 2").Finding("crash")
	p.Write("total.js", `try { console.log(JSON.parse(process.argv[2]).length) } catch { console.error('give a list'); process.exitCode = 2 }`)
	got := specialisttest.Want(p, verdict.Conditional, explorer, charter).Says("Explore interfaces", "No quote")
	if got.Evidence("probe-2.stderr.log") != "give a list\n" {
		t.Error("the probe's output was not recorded")
	}
	specialisttest.Want(p, verdict.Fail, explorer, `{"charter": "c", "probe_timeout_sec": 0.1, "probes": [{"command": "sleep 600"}]}`).Finding("hang")
	specialisttest.Want(p, verdict.Skip, explorer, `{"charter": "c", "probes": [{"command": "echo https://shop.invalid/"}]}`).Says("TARGET_NOT_AUTHORIZED")
}

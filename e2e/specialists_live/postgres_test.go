package live_test

import (
	"net/http"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestIntegrationWithPostgres(t *testing.T) {
	const integration = "integration-test-engineer"
	testkit.Program(t, "psql")
	testkit.Program(t, "pytest")
	orders := func(cleanup string) string {
		return `import subprocess
def sql(text):
    return subprocess.run(["psql", "-XAtqc", text], check=True, capture_output=True, text=True).stdout.strip()
def test_keeps_cents():
    assert sql("insert into orders values (1, 9.99) returning total") == "9.99"
    ` + cleanup + "\n"
	}
	p := testkit.NewProject(t, map[string]string{
		"requirements.txt":                 "psycopg\n",
		"tests/integration/test_orders.py": orders(`sql("delete from orders")`),
		"tests/test_unit.py":               "def test_other():\n    assert False\n",
		"schema.sql":                       "create table orders (id int primary key, total int);",
	})
	const input = `{"schema": ["schema.sql"]}`
	specialisttest.Want(p, verdict.Fail, integration, input).Says("test_keeps_cents")
	p.Write("schema.sql", "\ufeffcreate table orders (id int primary key,\r\n total numeric);")
	specialisttest.Want(p, verdict.Pass, integration, input).Says("2 connections to PostgreSQL")
	p.Write("tests/integration/test_orders.py", orders(""))
	specialisttest.Want(p, verdict.Conditional, integration, input).Finding("state-left-behind")
	p.Write("tests/integration/test_orders.py", "def test_with_a_mock():\n    assert 1 + 1 == 2\n")
	specialisttest.Want(p, verdict.Inconclusive, integration, `{}`).Says("SERVICE_NOT_USED")
}

func TestIntegrationOfGoTestsWithAnotherService(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		"go.mod": "module shop\n",
		"store/store_test.go": `//go:build integration
package store
import ("os"; "testing")
func TestAddress(t *testing.T) { if os.Getenv("BASE_URL") == "" { t.Fatal("no service") } }`,
	})
	specialisttest.Want(p, verdict.Conditional, "integration-test-engineer", `{"target": "`+serve(t, http.NotFound)+`"}`).Says("1 of 1 test passed", "not observed")
}

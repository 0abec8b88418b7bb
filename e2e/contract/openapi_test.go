package contract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/contract"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const tool = "contract-testing-engineer"

const orders = `openapi: 3.0.3
info: {title: Shop, version: "1"}
servers: [{url: /v1}]
paths:
  /orders/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      parameters: [{name: expand, in: query, required: false, schema: {type: boolean}}]
      responses:
        "200":
          description: An order
          content: {application/json: {schema: {$ref: "order.yaml"}}}
    delete:
      responses: {"204": {description: Gone}}
`

const order = "type: object\nrequired: [id, total]\nproperties:\n  id: {type: string}\n  total: {type: integer}\n"

const swagger = "swagger: \"2.0\"\ninfo: {title: Shop, version: 1.0}\npaths:\n  /a: {get: {responses: {200: {description: ok}}}}\n"

func check(t *testing.T, client *mcptest.Client, want verdict.Word, args mcptest.Args) (report contract.Report) {
	t.Helper()
	if answer := client.Call(&report, tool, args); report.Verdict != want || report.Exit != want.Exit() {
		t.Fatalf("want %s: %s", want, answer.Text)
	}
	return report
}

func TestBreakingChangesAreFoundAndCompatibleOnesAreNot(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		"api/openapi.yaml": orders, "api/order.yaml": order,
		"pacts/web.json": `{"consumer": {"name": "web"}, "interactions": [{"request": {"method": "GET", "path": "/v1/orders/7"}, "response": {"status": 200}}]}`,
	})
	p.Commit("first")
	client := mcptest.Connect(p)
	for _, c := range []struct{ spec, schema, rule, consumers string }{
		{orders[:strings.Index(orders, "    delete:")], order, "api-removed-without-deprecation", ""},
		{strings.Replace(orders, "required: false", "required: true", 1), order, "request-parameter-became-required", "web"},
		{orders, strings.Replace(order, "integer", "string", 1), "response-property-type-changed", "web"},
		{orders, "type: object\nrequired: [id]\nproperties: {id: {type: string}}\n", "response-required-property-removed", "web"},
	} {
		p.Write("api/openapi.yaml", c.spec)
		p.Write("api/order.yaml", c.schema)
		report := check(t, client, verdict.Fail, nil)
		if !*report.Breaking || report.Diff.Changes[0].Rule != c.rule || strings.Join(report.AffectedConsumers, ",") != c.consumers {
			t.Errorf("want %s: %+v, affecting %v", c.rule, report.Diff, report.AffectedConsumers)
		}
	}
	p.Commit("break")

	grown := strings.NewReplacer("{id}", "{key}", "name: id", "name: key").Replace(orders) + "  /health: {get: {responses: {'200': {description: ok}}}}\n"
	p.Write("api/openapi.yaml", "\uFEFF"+strings.ReplaceAll(grown, "\n", "\r\n"))
	p.Write("api/order.yaml", order+"  note: {type: string}\n")
	if report := check(t, client, verdict.Pass, mcptest.Args{"base": "HEAD~1"}); *report.Breaking || len(report.Diff.Changes) > 0 || report.Diff.Compatible == 0 {
		t.Errorf("got %+v", report.Diff)
	}
	check(t, client, verdict.Fail, mcptest.Args{"base": "HEAD~1", "head": "HEAD"})
}

func TestTwoSwaggerFilesAreCompared(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"one.yaml": swagger, "two.yaml": swagger + "  /b: {get: {responses: {200: {description: ok}}}}\n"})
	check(t, mcptest.Connect(p), verdict.Pass, mcptest.Args{"base": "one.yaml", "spec": "two.yaml"})
	if result := p.Run("call", tool, `{"base": "two.yaml", "spec": "one.yaml"}`); result.Exit != 1 || !strings.Contains(result.Stdout, "GET /b") {
		t.Errorf("got %+v", result)
	}
}

func TestWhatCannotBeComparedIsAnError(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		"good.yaml": swagger, "text.yaml": "hello: world", "empty.yaml": "openapi: 3.0.3\npaths: {}", "null.yaml": "openapi: 3.0.3\npaths: {/a: {get: {parameters: [null]}}}",
		"dangling.yaml": orders, "outside.yaml": strings.Replace(orders, "order.yaml", "../home/order.yaml", 1),
	})
	p.Write("../home/order.yaml", order)
	client := mcptest.Connect(p)
	for _, base := range []string{"good.yaml", "text.yaml", "empty.yaml", "null.yaml", "dangling.yaml", "outside.yaml", "missing.yaml"} {
		answer := client.Try(nil, tool, mcptest.Args{"base": base, "spec": "good.yaml"})
		if !slices.Contains([]string{"ERR_USAGE", "ERR_SPEC_INVALID", "ERR_FILE_NOT_FOUND"}, answer.Code) || !strings.Contains(answer.Error, base) {
			t.Errorf("%s gave %s", base, answer.Text)
		}
	}
}

package contract_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const example = `{"id": "a1", "total": 5, "state": "paid", "items": [{"sku": "x"}]}`

// pacts say the same in each version of the format.
var pacts = map[string]string{
	"v2": `"providerState": "an order exists",
		"request": {"method": "post", "path": "/orders", "query": "expand=items", "body": {"sku": "x"}},
		"response": {"status": 201, "headers": {"Content-Type": "application/json"}, "body": ` + example + `,
			"matchingRules": {"$.body.id": {"regex": "[a-z]\\d+"}, "$.body.total": {"match": "type"}, "$.body.items": {"min": 1}}}`,
	"v3": `"providerStates": [{"name": "an order exists"}],
		"request": {"method": "POST", "path": "/orders", "query": {"expand": ["items"]}, "body": {"sku": "x"}},
		"response": {"status": 201, "headers": {"Content-Type": "application/json"}, "body": ` + example + `, ` + groupedRules + `}`,
	"v4": `"type": "Synchronous/HTTP", "providerStates": [{"name": "an order exists"}],
		"request": {"method": "POST", "path": "/orders", "query": {"expand": ["items"]}, "body": {"content": {"sku": "x"}, "encoded": false}},
		"response": {"status": 201, "headers": {"Content-Type": ["application/json"]}, "body": {"content": ` + example + `}, ` + groupedRules + `}`,
}

const groupedRules = `"matchingRules": {"header": {}, "status": {}, "body": {"$.id": {"matchers": [{"match": "regex", "regex": "[a-z]\\d+"}]},
	"$.total": {"matchers": [{"match": "integer"}]}, "$.items": {"combine": "AND", "matchers": [{"match": "type", "min": 1}]}}}`

const goodAnswer = `{"id": "z99", "total": 12, "state": "paid", "items": [{"sku": "p"}, {"sku": "q"}], "extra": true}`

func pactFile(interaction string) string {
	return `{"consumer": {"name": "web"}, "interactions": [{"description": "place an order", ` + interaction + `}]}`
}

// provider answers an order with what answer holds, but only after its state was set.
func provider(t *testing.T, answer *atomic.Value) *httptest.Server {
	var ready atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == "/state":
			ready.Store(strings.Contains(string(body), "an order exists"))
		case !ready.Swap(false) || r.Method != http.MethodPost || r.RequestURI != "/orders?expand=items" || !strings.Contains(string(body), "sku"):
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/json; charset=utf-8")
			w.WriteHeader(http.StatusCreated)
			_, _ = fmt.Fprint(w, answer.Load())
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestPactsAreReplayedByTheirRules(t *testing.T) {
	var answer atomic.Value
	p := testkit.NewProject(t, nil)
	client := mcptest.Connect(p)
	args := mcptest.Args{"provider": provider(t, &answer).URL, "state_url": "/state"}
	for version, interaction := range pacts {
		p.Write("pacts/web.json", pactFile(interaction))
		answer.Store(goodAnswer)
		check(t, client, verdict.Pass, args)
		for _, bug := range [][3]string{
			{`"z99"`, `"z99!"`, "body.id"}, {`12`, `"12"`, "body.total"}, {`"paid"`, `"open"`, "body.state"}, {`"state"`, `"status"`, "body.state is missing"},
			{`{"sku": "q"}`, `{"sku": 1}`, "body.items.1.sku"}, {`{"sku": "p"}, {"sku": "q"}`, ``, "at least 1"}, {`true}`, `true} x`, "expected JSON"},
		} {
			answer.Store(strings.Replace(goodAnswer, bug[0], bug[1], 1))
			if report := check(t, client, verdict.Fail, args); !strings.Contains(report.Replay.Failures[0].Problems[0], bug[2]) || report.AffectedConsumers[0] != "web" {
				t.Errorf("%s, want %s: %+v", version, bug[2], report.Replay)
			}
		}
	}
}

func TestWhatWasNotReplayedIsNeverAPass(t *testing.T) {
	var answer atomic.Value
	answer.Store(goodAnswer)
	server, p := provider(t, &answer), testkit.NewProject(t, nil)
	client := mcptest.Connect(p)
	args := mcptest.Args{"provider": server.URL, "state_url": "/state", "pacts": "web.json"}
	for _, interaction := range []string{strings.Replace(pacts["v3"], `"integer"`, `"semver"`, 1), `"type": "Asynchronous/Messages", "contents": {}`} {
		p.Write("web.json", pactFile(interaction))
		check(t, client, verdict.Partial, args)
	}
	p.Write("web.json", `{"interactions": []}`)
	if refused := client.Try(nil, tool, args); refused.Code != "ERR_PACT_INVALID" {
		t.Errorf("got %s", refused.Text)
	}
	p.Write("web.json", pactFile(pacts["v3"]))
	p.Write("consent.md", "---\nenvironment: production\n---\n")
	if refused := client.Try(nil, tool, mcptest.Args{"provider": server.URL, "pacts": "web.json", "scenario": "consent.md"}); refused.Code != "ERR_PRODUCTION_NOT_AUTHORIZED" {
		t.Errorf("got %s", refused.Text)
	}
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	if args["provider"] = hangsUp.URL; client.Try(nil, tool, args).Code != "ERR_TARGET_UNREACHABLE" {
		t.Error("a provider that hangs up is not reported")
	}
}

package live_test

import (
	"os"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const instrumented = `const [exporter, quality] = process.argv.slice(2), careless = quality === 'careless';
const api = require('@opentelemetry/api'), sdk = require('@opentelemetry/sdk-trace-base');
const { W3CTraceContextPropagator } = require('@opentelemetry/core'), { resourceFromAttributes } = require('@opentelemetry/resources');
const { OTLPTraceExporter } = require('@opentelemetry/exporter-trace-otlp-' + exporter);
const tracer = new sdk.BasicTracerProvider({
	resource: resourceFromAttributes({ 'service.name': 'shop' }),
	spanProcessors: [new sdk.SimpleSpanProcessor(new OTLPTraceExporter({ compression: 'gzip', timeoutMillis: 120000 }))],
}).getTracer('shop');
require('node:http').createServer((request, answer) => {
	const route = careless ? '/orders/17' : '/orders/{id}';
	if (request.url === '/metrics') return answer.end('# TYPE hits_total counter\nhits_total{route="' + route + '"} 1\n');
	const parent = new W3CTraceContextPropagator().extract(api.ROOT_CONTEXT, request.headers, api.defaultTextMapGetter);
	const buyer = careless ? 'pat.doe@post.invented-shop.de' : 'u-81';
	const span = tracer.startSpan('GET order', { attributes: { buyers: [buyer], items: 3, share: 0.5 } }, parent);
	if (!careless) span.setStatus({ code: api.SpanStatusCode.ERROR });
	console.log(JSON.stringify({ time: new Date(), level: careless ? undefined : 'info', msg: 'order read' }));
	span.end();
	answer.writeHead(500).end();
}).listen(process.env.PORT, '127.0.0.1');`

func TestTelemetryOfARunningProgram(t *testing.T) {
	const observability = "observability-test-engineer"
	p := testkit.NewProject(t, map[string]string{"shop.js": instrumented})
	testkit.Must(t, os.Symlink(testkit.Installed(t, "otel/node_modules"), p.Path("node_modules")))
	start := func(args string) string {
		return `{"start": "node shop.js ` + args + `", "target": "/orders/17", "wait_sec": 300, "required_spans": ["GET order"], "required_metrics": ["hits"]}`
	}
	got := specialisttest.Want(p, verdict.Fail, observability, start("proto careless")).Says("the span attribute buyers", "has no level", "the label route")
	got.Finding("error-unreported")
	if strings.Contains(got.Evidence("observability-findings.md"), "pat.doe") {
		t.Error("the report repeats the personal data")
	}
	specialisttest.Want(p, verdict.Pass, observability, start("http careful"))
	clean := specialisttest.Want(p, verdict.Pass, observability, start("proto careful"))

	p.Write("spans.json", clean.Evidence("traces.json"))
	specialisttest.Want(p, verdict.Conditional, observability, `{"traces": "spans.json"}`).Says("CALLER_SUPPLIED")
	p.Write("spans.json", `{}`)
	specialisttest.Want(p, verdict.Fail, observability, `{"traces": "spans.json"}`).Finding("signal-missing")
}

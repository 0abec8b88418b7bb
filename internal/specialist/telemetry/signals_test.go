package telemetry

import (
	"strings"
	"testing"
)

func (a *audit) rules() string {
	var rules []string
	for _, f := range a.findings {
		rules = append(rules, f.Rule)
	}
	return strings.Join(rules, " ")
}

func TestLogsOfCommonLibraries(t *testing.T) {
	for line, want := range map[string]string{
		`{"level":30,"time":1767225600000,"pid":7,"msg":"pino"}`:                           "",
		`{"@timestamp":"2026-01-01T00:00:00Z","log":{"level":"info"},"message":"ecs"}`:     "",
		"time=2026-01-01T00:00:00Z level=INFO msg=\"slog \\\"text\\\"\" password=REDACTED": "",
		"\n> shop@1.0.0 start\n" + `{"ts":1.5,"level":"info","msg":"zap"}`:                 "",
		`{"timestamp":"t","event":"structlog"}`:                                            "log-field-missing",
		`ts=t level=info msg=in user.password=hunter2`:                                     "secret-exposed",
		`ts=t level=info msg="using [masked]"`:                                             "secret-exposed",
		`Mailed pat@invented-shop.de a=1 b=2`:                                              "log-unstructured personal-data",
	} {
		var a audit
		if a.logs(logsFile, line, []string{"time", "level", "message"}); a.rules() != want || a.checked != 1 {
			t.Errorf("%s: got %q, want %q", line, a.rules(), want)
		}
	}
}

func TestMetrics(t *testing.T) {
	for text, want := range map[string]string{
		"# HELP up Up\nup 1\nd_bucket{le=\"1\"} 1\nd_bucket{le=\"2\"} 1\nd_bucket{le=\"+Inf\",} 2 1767225600": "",
		`up{note="a } \" b"} NaN`:                     "",
		"up{a=\"1\"} 1\nup{a=\"2\"} 1\nup{a=\"3\"} 1": "cardinality",
		`up{user_id="7"} 1`:                           "cardinality",
		`down 0`:                                      "metric-missing",
	} {
		var a audit
		if err := a.metrics(text, []string{"up"}, 2); err != nil || a.rules() != want {
			t.Errorf("%s: got %q, %v, want %q", text, a.rules(), err, want)
		}
	}
	if new(audit).metrics("<html>", nil, 0) == nil {
		t.Error("a page was read as metrics")
	}
}

const export = `{"resourceSpans": [{"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]},
	"scopeSpans": [{"spans": [{"traceId": "AB", "spanId": "01", "parentSpanId": "02", "name": "GET /orders/17", "status": {"code": "STATUS_CODE_ERROR"}}]}]}]}`

func TestTraces(t *testing.T) {
	spans, err := parseTraces([]byte(export + "\n{}\n"))
	if err != nil || len(spans) != 1 || !spans[0].failed() {
		t.Fatalf("%+v, %v", spans, err)
	}
	var a audit
	a.traces(spans, []string{"pay"}, []request{{TraceID: "ab"}, {TraceID: "cd"}})
	if want := "cardinality trace-not-propagated span-orphaned span-missing"; a.rules() != want {
		t.Errorf("got %q, want %q", a.rules(), want)
	}
}

func FuzzSignals(f *testing.F) {
	f.Add(export)
	f.Add("\x0a\x09\x12\x07\x12\x05\x2a\x03pay")
	f.Add(`up{a="1"} 1`)
	f.Fuzz(func(t *testing.T, text string) {
		var a audit
		a.logs(logsFile, text, nil)
		_ = a.metrics(text, nil, 0)
		spans, _ := parseTraces([]byte(text))
		a.traces(spans, nil, nil)
		if converted, err := protobufToJSON([]byte(text)); err == nil {
			if _, err := parseTraces(converted); err != nil {
				t.Errorf("%s cannot be read back: %v", converted, err)
			}
		}
	})
}

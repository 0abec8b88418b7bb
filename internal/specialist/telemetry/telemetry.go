// Package telemetry is the observability-test-engineer: a program's logs, spans and metrics.
package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
)

const (
	logsFile     = "logs.log"
	tracesFile   = "traces.json"
	metricsFile  = "metrics.txt"
	requestsFile = "requests.json"
	maxBodyBytes = 32 << 20
)

type input struct {
	app.Target
	Requests    []string `json:"requests,omitempty" jsonschema_description:"Paths to GET, each with a new traceparent (default: the target)"`
	MetricsPath string   `json:"metrics_path,omitempty" jsonschema_description:"Default: /metrics"`
	WaitSeconds float64  `json:"wait_sec,omitempty" jsonschema_description:"How long spans may take to arrive (default: 10)"`
	Command     string   `json:"command,omitempty" jsonschema_description:"A program that ends by itself, in place of start"`

	Logs    string `json:"logs,omitempty" jsonschema_description:"A file of JSON or logfmt lines, in place of a run"`
	Traces  string `json:"traces,omitempty" jsonschema_description:"A file of OTLP JSON, likewise"`
	Metrics string `json:"metrics,omitempty" jsonschema_description:"A file in Prometheus' text format, likewise"`

	Signals         []string `json:"signals,omitempty" jsonschema_description:"Of logs, traces and metrics, those that must be there"`
	RequiredFields  []string `json:"required_fields,omitempty" jsonschema_description:"In each log record (default: time, level and message, by any usual name)"`
	RequiredSpans   []string `json:"required_spans,omitempty"`
	RequiredMetrics []string `json:"required_metrics,omitempty"`
	MaxLabelValues  int      `json:"max_label_values,omitempty" jsonschema_description:"Of one label of one metric (default: 100)"`
}

// request is one that we sent, in a trace of our own.
type request struct {
	Path    string `json:"path"`
	TraceID string `json:"trace_id"`
	Status  int    `json:"status"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name:       "observability-test-engineer",
		Brief:      "Starts a program, takes its logs, OTLP spans and metrics, and checks their fields, trace propagation, cardinality and personal data.",
		ReportFile: "observability-findings.md", Collect: collect, Judge: judge,
	})
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) (err error) {
	for _, signal := range in.Signals {
		if signal != "logs" && signal != "traces" && signal != "metrics" {
			return fault.Usage("the signal %.40q is none of logs, traces and metrics", signal)
		}
	}
	switch runs, reads := in.Given() || in.Command != "", in.Logs+in.Traces+in.Metrics != ""; {
	case runs == reads || in.Given() && in.Command != "":
		return fault.Usage(`give one of: "start", a command that starts the server on $PORT; "command"; or files in "logs", "traces" and "metrics"`)
	case in.WaitSeconds < 0 || in.WaitSeconds > 600 || in.MaxLabelValues < 0:
		return fault.Usage("wait_sec must be from 0 to 600, and max_label_values above 0")
	case runs:
		return in.observe(ctx, run, g)
	}
	for _, file := range [][2]string{{logsFile, in.Logs}, {tracesFile, in.Traces}, {metricsFile, in.Metrics}} {
		if file[1] != "" {
			err = cmp.Or(err, run.Supply(file[0], file[1]))
		}
	}
	return err
}

func (in input) observe(ctx context.Context, run *specialist.Run, g specialist.Runs) error {
	r := &receiver{doubt: run.Doubt}
	endpoint, closeReceiver, err := app.ServeHTTP(r)
	if err != nil {
		return err
	}
	defer closeReceiver()
	env := []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + endpoint, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + endpoint + "/v1/traces", "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
		"OTEL_TRACES_EXPORTER=otlp", "OTEL_TRACES_SAMPLER=always_on", "OTEL_BSP_SCHEDULE_DELAY=100", "PYTHONUNBUFFERED=1",
	}
	if in.Command != "" {
		var ended specialist.Ended
		if ended, err = run.Shell(ctx, g.Execute, in.Command, specialist.Command{Name: app.LogName, Env: env}); err == nil && !ended.OK() {
			run.Doubt("the command exited %d", ended.ExitCode)
		}
	} else {
		err = in.exercise(ctx, run, g, r, env)
	}
	if received := r.lines(); err == nil && len(received) > 0 {
		err = run.Write(tracesFile, received)
	}
	return err
}

func (in input) exercise(ctx context.Context, run *specialist.Run, g specialist.Runs, r *receiver, env []string) error {
	address, stop, err := in.Open(ctx, run, g.Execute, env...)
	if err != nil {
		return err
	}
	defer stop()
	base, err := url.Parse(address)
	if err != nil {
		return err
	}
	if len(in.Requests) == 0 {
		in.Requests = []string{base.RequestURI()}
	}
	var sent []request
	for _, path := range in.Requests {
		each := request{Path: path, TraceID: randomID(16)}
		if each.Status, _, err = get(ctx, run, base, path, each.TraceID); err != nil {
			return err
		}
		sent = append(sent, each)
	}
	limit := time.Now().Add(time.Duration(cmp.Or(in.WaitSeconds, 10) * float64(time.Second)))
	for in.Start != "" && ctx.Err() == nil && time.Now().Before(limit) && !r.complete(sent, in.RequiredSpans) {
		time.Sleep(50 * time.Millisecond)
	}
	status, body, err := get(ctx, run, base, cmp.Or(in.MetricsPath, "/metrics"), "")
	switch {
	case err != nil:
		return err
	case status == http.StatusOK && (in.MetricsPath != "" || strings.Contains(string(body), "# TYPE ")):
		err = run.Write(metricsFile, body)
	case in.MetricsPath != "":
		run.Doubt("%s answered with status %d", in.MetricsPath, status)
	}
	return errors.Join(err, run.WriteJSON(requestsFile, sent))
}

func randomID(size int) string {
	id := make([]byte, size)
	_, _ = rand.Read(id) // it never fails
	return hex.EncodeToString(id)
}

func get(ctx context.Context, run *specialist.Run, base *url.URL, path, traceID string) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	at, err := base.Parse(path)
	if err != nil {
		return 0, nil, fault.Usage("the request %.80q is no path", path)
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return 0, nil, err
	}
	if traceID != "" {
		r.Header.Set("traceparent", "00-"+traceID+"-"+ourSpanID+"-01")
	}
	response, err := run.HTTPClient().Do(r)
	if err != nil {
		return 0, nil, cmp.Or[error](app.Refusal(run, err), fault.New("ERR_TARGET_UNREACHABLE", "the target did not answer: %w", err))
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxBodyBytes)); len(body) == maxBodyBytes && traceID == "" {
		run.Doubt("the metrics were cut at the limit")
	}
	return response.StatusCode, body, errors.Join(err, response.Body.Close())
}

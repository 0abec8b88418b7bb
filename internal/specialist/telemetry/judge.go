package telemetry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	// A signal that is absent reads as empty, and is reported below.
	read := func(file string) string {
		text, _ := sealed.Read(file)
		return string(text)
	}
	var sent []request
	if in.Start != "" {
		err = sealed.JSON(requestsFile, &sent)
	}
	var logs, traces, metrics, failures audit
	spans, tracesErr := parseTraces([]byte(read(tracesFile)))
	if err := cmp.Or(err, tracesErr, metrics.metrics(read(metricsFile), in.RequiredMetrics, in.MaxLabelValues)); err != nil {
		return a, err
	}
	traces.traces(spans, in.RequiredSpans, sent)
	required, errorRecords := in.RequiredFields, 0
	if len(required) == 0 {
		required = []string{"time", "level", "message"}
	}
	for _, file := range []string{logsFile, app.LogName + ".stdout.log", app.LogName + ".stderr.log"} {
		errorRecords += logs.logs(file, read(file), required)
	}
	for _, r := range sent {
		if r.Status < 500 {
			continue
		}
		if failures.checked++; errorRecords == 0 && !slices.ContainsFunc(spans, func(s span) bool { return s.TraceID == r.TraceID && s.failed() }) {
			failures.add(specialist.High, "error-unreported", requestsFile, 0, "%s answered %d, and neither a log record nor a span says so", r.Path, r.Status)
		}
	}
	if len(in.RequiredFields) > 0 {
		in.Signals = append(in.Signals, "logs")
	}
	signals := map[string]verdict.Word{}
	for _, s := range []struct {
		name     string
		audit    *audit
		supplied string
	}{{"logs", &logs, in.Logs}, {"traces", &traces, in.Traces}, {"metrics", &metrics, in.Metrics}, {"errors", &failures, ""}} {
		if s.audit.checked == 0 && (s.supplied != "" || slices.Contains(in.Signals, s.name)) {
			s.audit.add(specialist.High, "signal-missing", "", 0, "There are no %s", s.name)
		}
		if signals[s.name] = specialist.BySeverity(s.audit.findings); s.audit.checked+len(s.audit.findings) == 0 {
			signals[s.name] = verdict.Skip
		}
		a.Findings, a.Checked = append(a.Findings, s.audit.all()...), a.Checked+s.audit.checked
	}
	a.Findings = specialist.Varied(a.Findings)
	a.Verdict, a.Extra = specialist.BySeverity(a.Findings), map[string]any{"signals": signals}
	a.Reason = fmt.Sprintf("%s in %s, %s and %s", specialist.Tally(a.Findings),
		textfile.Count(logs.checked, "log line"), textfile.Count(traces.checked, "span"), textfile.Count(metrics.checked, "metric sample"))
	if a.Verdict == verdict.Pass && len(in.Signals) == 0 && min(logs.checked, traces.checked, metrics.checked) == 0 && in.Given() {
		a.Verdict, a.Code, a.Next = verdict.Conditional, "SIGNAL_ABSENT", `A signal was not there to check. Name in "signals" those that the program is meant to have.`
	}
	return a, nil
}

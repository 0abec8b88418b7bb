package telemetry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/personal"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

var (
	logfmtPair = lazyre.New(`(?:^|\s)([\w.@-]+)=("(?:[^"\\]|\\.)*"|\S*)`)
	sample     = lazyre.New(`^([a-zA-Z_:][\w:]*)\s*(?:\{((?:[^"}]|"(?:[^"\\]|\\.)*")*)\}\s*|\s)(?:[-+.\d]|NaN|Inf)`)
	label      = lazyre.New(`(\w+)\s*=\s*"((?:[^"\\]|\\.)*)"`)
	// identifier is a part of a path or a UUID, of which there is no end.
	identifier = lazyre.New(`(?i)/\d+(?:$|[/?])|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`)
	perUser    = lazyre.New(`(?i)^(user|customer|session|request|trace|order)_?id$`)
	secretName = lazyre.New(`(?i)(password|passwd|secret|api[_.-]?key|authorization|cookie|(access|refresh|auth)[_.-]?token)$`)
	hidden     = lazyre.New(`(?i)^(|null|<nil>|true|false|\*+|x+|.*(redacted|filtered|hidden).*)$`)
)

// audit gathers one signal's faults. Each rule and subject gives one finding, however often it is broken.
type audit struct {
	checked  int
	findings []specialist.Finding
	repeats  map[string]int
}

func (a *audit) add(severity specialist.Severity, rule, file string, line int, format string, args ...any) {
	message := personal.Redact(fmt.Sprintf(format, args...))
	if a.repeats == nil {
		a.repeats = map[string]int{}
	}
	if a.repeats[message]++; a.repeats[message] == 1 {
		a.findings = append(a.findings, specialist.Finding{Severity: severity, Rule: rule, Path: file, Line: line, Message: message})
	}
}

func (a *audit) all() []specialist.Finding {
	for i, f := range a.findings {
		if n := a.repeats[f.Message]; n > 1 {
			a.findings[i].Message += fmt.Sprintf(" (%d times)", n)
		}
	}
	return a.findings
}

func (a *audit) screen(file string, line int, where, name, value string) {
	for _, m := range personal.Find(value) {
		a.add(specialist.High, "personal-data", file, line, "Personal data in %s: %s", where, m.Kind)
	}
	if strings.Contains(value, mask.Placeholder) && !secretName().MatchString(name) {
		a.add(specialist.Medium, "secret-exposed", file, line, "A value that was masked, as secrets of the environment are, in %s", where)
	}
	if secretName().MatchString(name) && !hidden().MatchString(value) {
		a.add(specialist.High, "secret-exposed", file, line, "A secret in %s", where)
	}
}

// parseRecord reads a line of JSON or logfmt into fields by dotted name. Any other line gives nil.
func parseRecord(line string) map[string]string {
	fields := map[string]string{}
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(line))
	if decoder.UseNumber(); decoder.Decode(&object) == nil && object != nil {
		flatten(fields, "", object)
		return fields
	}
	pairs := logfmtPair().FindAllStringSubmatch(line, -1)
	if len(pairs) < 2 || !strings.HasPrefix(line, pairs[0][0]) {
		return nil
	}
	for _, pair := range pairs {
		fields[pair[1]] = strings.Trim(pair[2], `"`)
	}
	return fields
}

func flatten(fields map[string]string, prefix string, object map[string]any) {
	for name, value := range object {
		if inner, ok := value.(map[string]any); ok {
			flatten(fields, prefix+name+".", inner)
		} else if value != nil {
			fields[prefix+name] = fmt.Sprint(value)
		}
	}
}

// field gives a record's value under any usual spelling of a name.
func field(record map[string]string, name string) string {
	plain := func(name string) string {
		name = strings.NewReplacer("_", "", "-", "", ".", "", "@", "").Replace(strings.ToLower(name))
		switch name {
		case "timestamp", "ts", "t", "asctime", "datetime":
			return "time"
		case "severity", "lvl", "levelname", "loglevel", "severitytext":
			return "level"
		case "msg", "event", "body":
			return "message"
		}
		return name
	}
	for key, value := range record {
		if value != "" && plain(key) == plain(name) {
			return value
		}
	}
	return ""
}

// logs checks one file, and counts its records at the level of an error.
func (a *audit) logs(file, text string, required []string) (errorRecords int) {
	for i, line := range strings.Split(textfile.Plain(text), "\n") {
		// npm prints the script that it starts after "> ".
		if line = strings.TrimSpace(line); line == "" || i < 4 && strings.HasPrefix(line, "> ") {
			continue
		}
		a.checked++
		record := parseRecord(line)
		if record == nil {
			a.add(specialist.Medium, "log-unstructured", file, i+1, "A log line is neither JSON nor logfmt")
			a.screen(file, i+1, "a log line", "", line)
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(record)) {
			a.screen(file, i+1, "the log field "+name, name, record[name])
		}
		for _, name := range required {
			if field(record, name) == "" {
				a.add(specialist.High, "log-field-missing", file, i+1, "A log record has no %s", name)
			}
		}
		if slices.Contains([]string{"error", "err", "fatal", "critical", "panic", "50", "60"}, strings.ToLower(field(record, "level"))) {
			errorRecords++
		}
	}
	return errorRecords
}

func (a *audit) metrics(text string, required []string, limit int) error {
	values, names := map[[2]string]map[string]bool{}, map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		m := sample().FindStringSubmatch(line)
		if m == nil {
			return fmt.Errorf("line %d of the metrics is not in Prometheus' text format", i+1)
		}
		a.checked++
		names[m[1]] = true
		for _, pair := range label().FindAllStringSubmatch(m[2], -1) {
			key := [2]string{m[1], pair[1]}
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			isNew := !values[key][pair[2]]
			values[key][pair[2]] = true
			where := "the label " + pair[1] + " of " + m[1]
			a.screen(metricsFile, i+1, where, pair[1], pair[2])
			switch {
			case !isNew || pair[1] == "le" || pair[1] == "quantile" || strings.HasSuffix(m[1], "_info"):
			case len(values[key]) == cmp.Or(limit, 100)+1:
				a.add(specialist.High, "cardinality", metricsFile, i+1, "Over %d values in %s", cmp.Or(limit, 100), where)
			case perUser().MatchString(pair[1]) || identifier().MatchString(pair[2]) && !strings.Contains(pair[1], "instance"):
				a.add(specialist.High, "cardinality", metricsFile, i+1, "An id, of which there is no end, in %s", where)
			}
		}
	}
	for _, name := range required {
		if !names[name] && !names[name+"_total"] && !names[name+"_count"] {
			a.add(specialist.High, "metric-missing", metricsFile, 0, "There is no metric %s", name)
		}
	}
	return nil
}

func missingSpans(spans []span, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(spans, func(s span) bool { return s.Name == name })
	})
}

func (a *audit) traces(spans []span, required []string, sent []request) {
	a.checked = len(spans)
	known, ours := map[string]bool{"": true, ourSpanID: true}, map[string]bool{}
	for _, s := range spans {
		known[s.SpanID] = true
		a.span(s)
	}
	for _, r := range sent {
		ours[r.TraceID] = true
		if len(spans) > 0 && !slices.ContainsFunc(spans, func(s span) bool { return s.TraceID == r.TraceID }) {
			a.add(specialist.High, "trace-not-propagated", tracesFile, 0, "No span continues the traceparent that was sent with %s", r.Path)
		}
	}
	for _, s := range spans {
		// In a file, a parent may well be in another service's export.
		if !known[s.ParentSpanID] && ours[s.TraceID] {
			a.add(specialist.Medium, "span-orphaned", tracesFile, 0, "The parent of the span %s was never exported", s.Name)
		}
	}
	for _, name := range missingSpans(spans, required) {
		a.add(specialist.High, "span-missing", tracesFile, 0, "There is no span %s", name)
	}
}

func (a *audit) span(s span) {
	if s.service == "" || strings.Contains(s.service, "unknown_service") {
		a.add(specialist.Medium, "service-unnamed", tracesFile, 0, "A span has no service.name")
	}
	if identifier().MatchString(s.Name) {
		a.add(specialist.High, "cardinality", tracesFile, 0, "An id in the name of the span %s", identifier().ReplaceAllString(s.Name, "/{id}"))
	}
	a.screen(tracesFile, 0, "a span's name or status", "", s.Name+" "+s.Status.Message)
	attributes := s.Attributes
	for _, event := range s.Events {
		attributes = slices.Concat(attributes, event.Attributes, []attribute{{"event", json.RawMessage(event.Name)}})
	}
	for _, each := range attributes {
		var value struct{ StringValue *string }
		if json.Unmarshal(each.Value, &value) != nil || value.StringValue == nil {
			value.StringValue = new(string(each.Value))
		}
		a.screen(tracesFile, 0, "the span attribute "+each.Key, each.Key, *value.StringValue)
	}
}

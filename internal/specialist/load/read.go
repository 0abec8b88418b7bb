package load

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// figures are what a load run measured.
type figures struct {
	Requests  int     `json:"requests"`
	P50       float64 `json:"p50_ms"`
	P95       float64 `json:"p95_ms"`
	P99       float64 `json:"p99_ms"`
	ErrorRate float64 `json:"error_rate"`
	RPS       float64 `json:"rps"`
	// Bottleneck is the phase of a request that took the most time.
	Bottleneck string `json:"bottleneck,omitempty"`

	redirects, thresholds, failedChecks int
	crossed                             []string
}

var phases = []struct{ name, hey, k6 string }{
	{"waiting for the server's answer", "response-delay", "http_req_waiting"},
	{"opening connections", "dns+dialup", "http_req_connecting"},
	{"sending the request", "request-write", "http_req_sending"},
	{"receiving the answer", "response-read", "http_req_receiving"},
}

func slowest(spent func(hey, k6 string) float64) (name string) {
	most := 0.0
	for _, phase := range phases {
		if time := spent(phase.hey, phase.k6); time > most {
			name, most = phase.name, time
		}
	}
	return name
}

// parseHey reads hey's CSV. A request that got no answer has no row, so the number sent must be known.
func parseHey(text []byte, sent int) (f figures, err error) {
	columns, err := numericColumns(text)
	if err != nil {
		return f, fmt.Errorf("%s: %w", heyFile, err)
	}
	times, statuses, offsets := columns["response-time"], columns["status-code"], columns["offset"]
	if times == nil || statuses == nil || offsets == nil || len(times) > sent {
		return f, errors.New(heyFile + " is not hey's report of this run")
	}
	good, began, ended := 0, math.Inf(1), 0.0
	for i, status := range statuses {
		if status < 400 {
			good++
		}
		if status >= 300 && status < 400 {
			f.redirects++
		}
		began, ended = min(began, offsets[i]), max(ended, offsets[i]+times[i])
	}
	f.Requests, f.ErrorRate, f.RPS = sent, float64(sent-good)/float64(sent), float64(len(times))/max(ended-began, 0.0001)
	f.P50, f.P95, f.P99 = 1000*app.Percentile(times, 50), 1000*app.Percentile(times, 95), 1000*app.Percentile(times, 99)
	f.Bottleneck = slowest(func(hey, _ string) float64 { return app.Percentile(columns[hey], 95) })
	return f, nil
}

func numericColumns(text []byte) (map[string][]float64, error) {
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	columns := map[string][]float64{}
	for i, name := range rows[0] {
		values := make([]float64, len(rows)-1)
		for j, row := range rows[1:] {
			if values[j], err = strconv.ParseFloat(row[i], 64); err != nil || !(math.Abs(values[j]) < 1e12) {
				return nil, fmt.Errorf("line %d: %.20q is no number", j+2, row[i])
			}
		}
		columns[strings.ToLower(name)] = values
	}
	return columns, nil
}

// parseK6 reads the file of k6's --summary-export.
func parseK6(text []byte) (f figures, err error) {
	var summary struct {
		Metrics map[string]struct {
			Count, Rate, Fails float64
			Value, Med         *float64
			P95                *float64 `json:"p(95)"`
			P99                *float64 `json:"p(99)"`
			// Thresholds are true when they were crossed.
			Thresholds map[string]bool
		}
	}
	if err := textfile.ParseJSON(k6File, text, &summary); err != nil {
		return f, err
	}
	m := summary.Metrics
	duration, failed := m["http_req_duration"], m["http_req_failed"]
	if duration.Med == nil || duration.P95 == nil || duration.P99 == nil || failed.Value == nil || m["http_reqs"].Count < 1 {
		return f, errors.New(k6File + " has no figures on HTTP requests")
	}
	f = figures{
		Requests: int(m["http_reqs"].Count), RPS: m["http_reqs"].Rate, ErrorRate: *failed.Value,
		P50: *duration.Med, P95: *duration.P95, P99: *duration.P99, failedChecks: int(m["checks"].Fails),
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		for _, threshold := range slices.Sorted(maps.Keys(m[name].Thresholds)) {
			f.thresholds++
			if m[name].Thresholds[threshold] {
				f.crossed = append(f.crossed, name+" "+threshold)
			}
		}
	}
	f.Bottleneck = slowest(func(_, k6 string) float64 {
		if time := m[k6].P95; time != nil {
			return *time
		}
		return 0
	})
	return f, nil
}

package production

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
)

const (
	maxMetricsBytes = 32 << 20
	// wholeFile is the one window of a metrics file: all that its counters have counted.
	wholeFile = "all"
)

// metricsFile is one scrape in Prometheus's text format, by series. Of several samples of a series, the last counts.
type metricsFile map[string]sample

type sample struct {
	series selector
	value  float64
}

func readMetrics(project grant.ReadProject, name string) (metricsFile, error) {
	text, err := project.ReadText(name, maxMetricsBytes)
	if err != nil {
		return nil, err
	}
	file := metricsFile{}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		s, err := parseSample(line)
		if err != nil {
			return nil, fault.New("ERR_METRICS_INVALID", "%s:%d: %w", name, i+1, err).WithFix("give what a /metrics page serves")
		}
		file[s.series.String()] = s
	}
	return file, nil
}

func parseSample(line string) (s sample, err error) {
	var rest string
	if s.series, rest, err = cutSelector(line); err != nil {
		return s, err
	}
	value, _, _ := strings.Cut(strings.Join(strings.Fields(rest), " "), " ")
	if s.value, err = strconv.ParseFloat(value, 64); err != nil {
		return s, errors.New("the line has no number after its series")
	}
	return s, nil
}

func (metricsFile) windows(*slo) []string { return []string{wholeFile} }

func (f metricsFile) count(_ context.Context, s selector, _ string) (n float64, found bool, err error) {
	for _, sample := range f {
		if s.selects(sample.series) {
			n, found = n+sample.value, true
		}
	}
	return n, found, nil
}

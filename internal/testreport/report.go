// Package testreport reads test reports: JUnit XML in its dialects, go test -json, TAP, TRX and xUnit.net.
// It counts cases, never headers, and a report that is unreadable or cut short is an error.
package testreport

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// CodeUnreadable is the code of the error for a report that is malformed, cut short or of no known format.
const CodeUnreadable = "ERR_REPORT_UNREADABLE"

// MaxSize is the largest report that is read.
const MaxSize = 256 << 20

const (
	maxMessage = 1000
	maxDetail  = 4000
)

// Format names a kind of report.
type Format string

// The formats.
const (
	JUnit  Format = "junit"
	GoTest Format = "go-test-json"
	TAP    Format = "tap"
	TRX    Format = "trx"
	XUnit  Format = "xunit"
)

// Status is how a case ended.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Errored Status = "errored"
	Skipped Status = "skipped"
)

// Bad reports whether the case failed or errored.
func (s Status) Bad() bool { return s == Failed || s == Errored }

// Case is one test, with all of its tries.
type Case struct {
	// Suite is the nearest enclosing suite, or the Go package.
	Suite string `json:"suite,omitempty"`
	Class string `json:"class,omitempty"`
	Name  string `json:"name"`
	File  string `json:"file,omitempty"`
	// Host is the suite's hostname. Playwright puts the browser there; most runners, the machine.
	Host   string `json:"host,omitempty"`
	Status Status `json:"status"`
	// Flaky marks a case that passed after it had failed.
	Flaky    bool          `json:"flaky,omitempty"`
	Attempts int           `json:"attempts"`
	Duration time.Duration `json:"duration_ns"`
	// Message and Detail say why the case, or an earlier try of it, did not pass. They are safe to show.
	Message string `json:"message,omitempty"`
	Detail  string `json:"detail,omitempty"`
	// Attrs are the attributes of a JUnit testcase.
	Attrs map[string]string `json:"-"`
	// MarkedSkipped says that a JUnit testcase has a skipped child, whatever else it has.
	MarkedSkipped bool `json:"-"`
}

// Report is the content of one report.
type Report struct {
	Format Format `json:"format"`
	Cases  []Case `json:"cases"`
	// Started is the earliest time that the report names, or zero.
	Started time.Time `json:"started,omitzero"`
	// Problems are failures that belong to no case, such as a package that did not build. A report with one is no pass.
	Problems []string `json:"problems,omitempty"`
}

// Counts sums up cases. Tests is the sum of the four statuses, and Flaky is a part of Passed.
type Counts struct {
	Tests   int `json:"tests"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errored int `json:"errored"`
	Skipped int `json:"skipped"`
	Flaky   int `json:"flaky"`
}

// Count sums up cases.
func Count(cases []Case) Counts {
	counts := Counts{Tests: len(cases)}
	for _, c := range cases {
		switch c.Status {
		case Passed:
			counts.Passed++
		case Failed:
			counts.Failed++
		case Errored:
			counts.Errored++
		case Skipped:
			counts.Skipped++
		}
		if c.Flaky {
			counts.Flaky++
		}
	}
	return counts
}

// Parse reads a report, telling its format from its content. name stands for it in errors.
func Parse(name string, raw []byte) (*Report, error) {
	report, err := parse(bytes.TrimLeft(textfile.Decode(raw), "\n"))
	if err != nil {
		return nil, fault.New(CodeUnreadable, "cannot read the test report %s: %w", name, err).
			WithFix("Give a complete JUnit XML, go test -json, TAP, TRX or xUnit.net report.")
	}
	return report, nil
}

var (
	goEventLine = lazyre.New(`(?m)^\{.*"Action"\s*:`)
	tapLine     = lazyre.New(`(?m)^(?:TAP version \d+|1\.\.\d+|(?:not )?ok\b)`)
	colourCode  = lazyre.New(`\x1b\[[0-9;?]*[A-Za-z]`)
)

func parse(text []byte) (*Report, error) {
	if bytes.IndexByte(text, 0x1b) >= 0 {
		text = colourCode().ReplaceAll(text, nil)
	}
	start := bytes.TrimSpace(text)
	switch {
	case len(start) == 0:
		return nil, errors.New("it is empty")
	case start[0] == '<':
		return parseXML(start)
	case goEventLine().Match(text):
		return parseGoTest(text)
	case tapLine().Match(text):
		return parseTAP(string(text))
	}
	return nil, errors.New("it is in no known format")
}

// explain records why a case did not pass, unless that is known already.
func (c *Case) explain(message, detail string) {
	if c.Message != "" || c.Detail != "" {
		return
	}
	message, detail = strings.TrimSpace(textfile.Plain(message)), strings.TrimSpace(textfile.Plain(detail))
	if message == "" {
		message, _, _ = strings.Cut(detail, "\n")
	}
	c.Message, c.Detail = textfile.Clip(message, maxMessage), textfile.Clip(detail, maxDetail)
}

// noteTime keeps the earliest of the times that it is given. A time without a zone is read as UTC.
func (r *Report) noteTime(text string) {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999"} {
		// Runners write the year 1 or 1970 for "unknown".
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1970 && (r.Started.IsZero() || t.Before(r.Started)) {
			r.Started = t
		}
	}
}

// seconds reads "1.5", "1,5" and "1,234.5". Anything else is zero.
func seconds(text string) time.Duration {
	comma := "."
	if strings.Contains(text, ".") {
		comma = ""
	}
	value, _ := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(text), ",", comma), 64)
	return fromSeconds(value)
}

func fromSeconds(value float64) time.Duration {
	if value > 0 && value < 1e9 {
		return time.Duration(math.Round(value * float64(time.Second)))
	}
	return 0
}

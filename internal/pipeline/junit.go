package pipeline

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes one test case for each run. What is neither PASS nor FAIL is an error, never "skipped",
// because CI systems show a skipped test as green.
func JUnit(runs []*Run) ([]byte, error) {
	suite := junitSuite{Name: version.Name, Tests: len(runs)}
	var totalMS int64
	for _, run := range runs {
		c := junitCase{Name: run.Scenario, Class: run.ScenarioPath, File: run.ScenarioPath, Time: float64(run.DurationMS) / 1000, Output: run.EvidencePath}
		problem := &junitProblem{Type: string(run.Verdict), Message: textfile.Plain(run.Reason), Text: textfile.Plain(run.explanation())}
		switch run.Verdict {
		case verdict.Pass:
		case verdict.Fail:
			c.Failure = problem
			suite.Failures++
		default:
			c.Error = problem
			suite.Errors++
		}
		totalMS += run.DurationMS
		suite.Cases = append(suite.Cases, c)
	}
	suite.Time = float64(totalMS) / 1000
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}

func (r *Run) explanation() string {
	var text strings.Builder
	for _, problem := range r.Problems {
		fmt.Fprintf(&text, "%s: %s\n", problem.Code, problem.Message)
	}
	for _, f := range slices.Concat(r.Failures, r.Skipped, r.OpenQuestions) {
		fmt.Fprintf(&text, "%s:%d: %s (%s)\n", r.ScenarioPath, f.Line, f.Assertion, f.Status)
		for _, detail := range [][2]string{{"expected", f.Expected}, {"found", f.Actual}, {"cause", strings.Trim(f.Cause+": "+f.Hint, ": ")}} {
			if detail[1] != "" {
				fmt.Fprintf(&text, "  %s: %s\n", detail[0], detail[1])
			}
		}
	}
	return text.String()
}

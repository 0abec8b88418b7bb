package testreport

import (
	"cmp"
	"fmt"
	"strings"
)

type junitReader struct {
	Report
	sawSuite bool
	admitted int
}

func readJUnit(document *element) (*Report, error) {
	reader := junitReader{Report: Report{Format: JUnit}}
	reader.read(document, &element{})
	if !reader.sawSuite {
		return nil, fmt.Errorf("its root is <%s>, and it has no <testsuite>", document.children[0].name)
	}
	reader.doubtHeader(reader.admitted)
	return &reader.Report, nil
}

func (r *junitReader) read(parent, suite *element) {
	for _, e := range parent.children {
		switch e.name {
		case "testsuites", "testsuite":
			r.sawSuite = true
			r.admitted = max(r.admitted, e.number("failures"), e.number("errors"))
			r.noteTime(e.attrs["timestamp"])
			if e.name == "testsuite" {
				r.read(e, e)
				continue
			}
		case "testcase":
			r.Cases = append(r.Cases, junitCase(e, suite))
		case "error", "failure":
			if parent.name != "testcase" {
				r.addProblem(cmp.Or(suite.attrs["name"], "the run"), e.attrs["message"], e.textAt())
			}
			continue
		}
		r.read(e, suite)
	}
}

func junitCase(e, suite *element) Case {
	c := Case{
		Suite: suite.attrs["name"], Class: e.attrs["classname"], Name: e.attrs["name"],
		File: cmp.Or(e.attrs["file"], suite.attrs["file"], suite.attrs["filepath"]), Host: suite.attrs["hostname"],
		Attempts: 1, Duration: seconds(e.attrs["time"]), Attrs: e.attrs,
	}
	first := map[string]*element{}
	for _, child := range e.children {
		switch child.name {
		case "flakyFailure", "flakyError", "rerunFailure", "rerunError":
			c.Attempts++
		}
		first[child.name] = cmp.Or(first[child.name], child)
	}
	c.MarkedSkipped = first["skipped"] != nil
	flake := cmp.Or(first["flakyFailure"], first["flakyError"], first["rerunFailure"], first["rerunError"])
	switch {
	case first["error"] != nil:
		c.Status = Errored
	case first["failure"] != nil:
		c.Status = Failed
	case c.MarkedSkipped:
		c.Status = Skipped
	default:
		c.Status = statusAttribute(e)
		c.Flaky = c.Status == Passed && flake != nil
	}
	if why := cmp.Or(first["error"], first["failure"], first["skipped"], flake); why != nil {
		c.explain(why.attrs["message"], cmp.Or(why.textAt(), why.textAt("stackTrace")))
	}
	return c
}

// statusAttribute reads dialects, such as GoogleTest's and CTest's, that may give a result with no child element.
func statusAttribute(e *element) Status {
	for _, attr := range []string{"status", "result"} {
		switch strings.ToLower(e.attrs[attr]) {
		case "error", "errored":
			return Errored
		case "fail", "failed", "failure":
			return Failed
		case "notrun", "disabled", "skipped", "suppressed", "ignored", "pending", "untested":
			return Skipped
		}
	}
	return Passed
}

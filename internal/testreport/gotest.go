package testreport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

type goEvent struct {
	Time, Action, Package, ImportPath, Test, Output string
	Elapsed                                         float64
}

type goTest struct {
	Case
	running, failedOnce bool
	output              []byte
}

// goPackage is a package's run that has not ended yet.
type goPackage struct {
	tests  []*goTest
	output []byte
}

type goReader struct {
	Report
	order       []*goTest
	tests       map[[2]string]*goTest
	open        map[string]*goPackage
	buildOutput []byte
}

func parseGoTest(text []byte) (*Report, error) {
	r := goReader{Report: Report{Format: GoTest}, tests: map[[2]string]*goTest{}, open: map[string]*goPackage{}}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if line[0] != '{' {
			r.readPlain(string(line))
			continue
		}
		var event goEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("line %d is malformed or cut short: %w", number, err)
		}
		r.read(event)
	}
	if len(r.open) > 0 {
		return nil, fmt.Errorf("it is cut short: package %q never ends", slices.Min(slices.Collect(maps.Keys(r.open))))
	}
	for _, test := range r.order {
		if test.Status != "" {
			r.Cases = append(r.Cases, test.Case)
		}
	}
	return &r.Report, nil
}

// readPlain reads a line that is no event. Before Go 1.24, a failed build left only such a line.
func (r *goReader) readPlain(line string) {
	if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "FAIL" && strings.HasSuffix(strings.TrimSpace(line), "failed]") {
		r.addProblem(fields[1], strings.Join(fields[2:], " "), "")
	}
}

func (r *goReader) read(event goEvent) {
	switch event.Action {
	case "build-output":
		r.buildOutput = keepOutput(r.buildOutput, event.Output)
		return
	case "build-fail":
		r.addProblem(event.ImportPath, "it does not build: "+textfile.OneLine(string(r.buildOutput)), "")
		r.buildOutput = nil
		return
	case "":
		return
	}
	if r.Started.IsZero() {
		r.noteTime(event.Time)
	}
	pkg := cmp.Or(r.open[event.Package], &goPackage{})
	r.open[event.Package] = pkg
	switch {
	case event.Test != "":
		r.test(pkg, event).read(event)
	case event.Action == "output":
		pkg.output = keepOutput(pkg.output, event.Output)
	case event.Action == "pass" || event.Action == "fail" || event.Action == "skip":
		r.endPackage(pkg, event)
	}
}

func (r *goReader) test(pkg *goPackage, event goEvent) *goTest {
	key := [2]string{event.Package, event.Test}
	test := r.tests[key]
	if test == nil {
		test = &goTest{Case: Case{Suite: event.Package, Class: event.Package, Name: event.Test}}
		r.tests[key], r.order = test, append(r.order, test)
	}
	if event.Action == "run" || event.Action == "fail" {
		pkg.tests = append(pkg.tests, test)
	}
	return test
}

func (t *goTest) read(event goEvent) {
	switch event.Action {
	case "run":
		t.running = true
	case "output":
		if line := strings.TrimSpace(event.Output); !strings.HasPrefix(line, "=== ") && !strings.HasPrefix(line, "--- ") {
			t.output = keepOutput(t.output, event.Output)
		}
	case "pass":
		t.end(Passed, event.Elapsed)
	case "fail":
		t.end(Failed, event.Elapsed)
	case "skip":
		t.end(Skipped, event.Elapsed)
	}
}

func (t *goTest) end(status Status, elapsed float64) {
	t.Status, t.Flaky, t.Duration = status, status == Passed && t.failedOnce, fromSeconds(elapsed)
	t.Attempts++
	if status != Passed {
		t.explain("", string(t.output))
	}
	t.failedOnce = t.failedOnce || status.Bad()
	t.running, t.output = false, nil
}

// endPackage gives an error to the tests that a panic or a timeout left with no result.
func (r *goReader) endPackage(pkg *goPackage, event goEvent) {
	delete(r.open, event.Package)
	if event.Action != "fail" {
		return
	}
	explained := false
	for _, test := range pkg.tests {
		if test.running {
			test.end(Errored, 0)
		}
		explained = explained || test.Status.Bad() || test.Flaky
	}
	if !explained {
		r.addProblem(event.Package, "", string(pkg.output))
	}
}

func keepOutput(kept []byte, more string) []byte {
	return append(kept, more[:min(len(more), 2*maxDetail-len(kept))]...)
}

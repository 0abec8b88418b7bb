package review

import (
	"encoding/json"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

var (
	goResult = lazyre.New(`^ *--- (PASS|FAIL|SKIP): (\S+) \(`)
	goEnd    = lazyre.New(`^(?:(?:ok  |FAIL)\t\S+\t(?:[\d.]+s|\(cached\))|FAIL\t\S+ \[|\?   \t\S+\t\[no test files\]|\t\S+\t\tcoverage: )`)
)

// goPackage is what go test has printed of a package that has not ended yet.
type goPackage struct {
	verbose bool
	// ran has each test's result, and parents the tests that have subtests.
	ran, parents map[string]bool
}

// readGo reports whether the line was go test's.
func (t *testTally) readGo(line string) bool {
	var event struct{ Action, Package, Output string }
	if strings.HasPrefix(line, `{"`) && strings.Contains(line, `"Action":"output"`) && json.Unmarshal([]byte(line), &event) == nil {
		line = event.Output
	}
	switch {
	case strings.HasPrefix(line, "=== RUN "):
		t.goPackage(event.Package).verbose = true
	case strings.Contains(line, "--- ") && goResult().MatchString(line):
		match, p := goResult().FindStringSubmatch(line), t.goPackage(event.Package)
		p.ran[match[2]] = match[1] != "SKIP"
		for i, c := range match[2] {
			if c == '/' {
				p.parents[match[2][:i]] = true
			}
		}
	case strings.Contains(line, "\t") && goEnd().MatchString(line):
		t.add(goTest, t.goPackage(event.Package).count(line, t.goSkipped))
		delete(t.packages, event.Package)
	default:
		return event.Action != ""
	}
	return true
}

func (t *testTally) goPackage(name string) *goPackage {
	if t.packages[name] == nil {
		t.packages[name] = &goPackage{ran: map[string]bool{}, parents: map[string]bool{}}
	}
	return t.packages[name]
}

// count takes a package for one test unless -v or -json names them: without those, go test does not show a skip.
func (p *goPackage) count(end string, skipped bool) (tests int) {
	if end[0] == '?' || end[0] == '\t' || strings.Contains(end, "[no tests to run]") {
		return 0
	}
	if !p.verbose && (!skipped || end[0] == 'F') {
		return 1
	}
	for name, ran := range p.ran {
		if ran && !p.parents[name] {
			tests++
		}
	}
	return tests
}

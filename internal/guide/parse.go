package guide

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
)

// Parsed is what a run's results say.
type Parsed struct {
	// Failures are in the order first seen, each once.
	Failures []Test
	// Ran lists every test that ran. Only JUnit results give it.
	Ran []Test
	// Counted says that the results gave Executed and Skipped.
	Counted           bool
	Executed, Skipped int
}

func lines(text string) []string {
	split := strings.Split(text, "\n")
	for i, line := range split {
		split[i] = strings.TrimSuffix(line, "\r")
	}
	return split
}

func (r *rules) parseList(text string) (tests []Test) {
	q := ""
	for _, line := range lines(text) {
		if section, ok := capture(r.listSection, "q", line); ok {
			q = section
		} else if id, _ := capture(r.listItem, "id", line); id != "" {
			tests = append(tests, Test{q, id})
		}
	}
	return tests
}

// failure is a parsed failure, with the block rule that may yet replace it.
type failure struct {
	Test
	by *blockState
}

// blockState follows one block rule through the text.
type blockState struct {
	blockRule
	open    bool
	pending [][]string
}

func (r *rules) parseText(text string) Parsed {
	var parsed Parsed
	var found []failure
	q, blocks := "", make([]blockState, len(r.blocks))
	for i, rule := range r.blocks {
		blocks[i].blockRule = rule
	}
	for _, line := range lines(text) {
		if section, ok := capture(r.section, "q", line); ok {
			q = section
			for i := range blocks {
				blocks[i].open, blocks[i].pending = false, nil
			}
		}
		for _, rule := range r.failed {
			if id, ok := capture(rule, "id", line); ok {
				found = append(found, failure{Test: Test{q, id}})
			}
		}
		for i := range blocks {
			found = blocks[i].read(line, q, found)
		}
		r.addCount(line, &parsed)
	}
	for _, f := range found {
		parsed.Failures = append(parsed.Failures, f.Test)
	}
	parsed.Failures = distinct(parsed.Failures)
	return parsed
}

func (b *blockState) read(line, q string, found []failure) []failure {
	switch {
	case b.end.MatchString(line):
		return b.commit(q, found)
	case b.start.MatchString(line):
		b.open, b.pending = true, append(b.pending, nil)
	case b.open:
		id, isItem := capture(b.item, "id", line)
		if last := len(b.pending) - 1; isItem {
			b.pending[last] = append(b.pending[last], id)
		}
		b.open = isItem || strings.TrimSpace(line) == ""
	}
	return found
}

// commit counts the pending blocks. The runner's own summary comes last, so under last-before-end it replaces
// any that a test printed before it.
func (b *blockState) commit(q string, found []failure) []failure {
	blocks := slices.DeleteFunc(b.pending, func(ids []string) bool { return len(ids) == 0 })
	b.open, b.pending = false, nil
	if !b.all {
		blocks = blocks[max(len(blocks)-1, 0):]
		found = slices.DeleteFunc(found, func(f failure) bool { return f.by == b && f.Q == q })
	}
	for _, id := range slices.Concat(blocks...) {
		found = append(found, failure{Test{q, id}, b})
	}
	return found
}

// addCount adds up the named groups of parser.count. Those named skipped or ignored are kept apart.
func (r *rules) addCount(line string, parsed *Parsed) {
	if r.count == nil {
		return
	}
	for i, text := range r.count.FindStringSubmatch(line) {
		n, err := strconv.Atoi(text)
		switch name := r.count.SubexpNames()[i]; {
		case name == "" || err != nil:
		case name == "skipped" || name == "ignored":
			parsed.Counted, parsed.Skipped = true, parsed.Skipped+n
		default:
			parsed.Counted, parsed.Executed = true, parsed.Executed+n
		}
	}
}

var suiteElement = lazyre.New(`<testsuite[\s/>]`)

func (r *Results) parseJUnit(text []byte) (Parsed, error) {
	report, err := testreport.Parse("of the run", text)
	if err != nil {
		return Parsed{}, err
	}
	if report.Format != testreport.JUnit || len(report.Cases) == 0 && !suiteElement().Match(text) {
		return Parsed{}, errors.New("the results are not JUnit XML with a testsuite")
	}
	parsed := Parsed{Counted: true}
	for _, c := range report.Cases {
		test := Test{c.Suite, r.caseID(c)}
		switch {
		case test.ID == "":
		case c.MarkedSkipped || c.Status == testreport.Skipped:
			parsed.Skipped++
		case c.Status.Bad():
			parsed.Failures = append(parsed.Failures, test)
			fallthrough
		default:
			parsed.Ran = append(parsed.Ran, test)
		}
	}
	parsed.Executed, parsed.Failures = len(parsed.Ran), distinct(parsed.Failures)
	return parsed, nil
}

func (r *Results) caseID(c testreport.Case) string {
	attrs, separator := r.ID, "::"
	if len(attrs) == 0 {
		attrs = []string{"classname", "name"}
	}
	if r.IDJoin != nil {
		separator = *r.IDJoin
	}
	parts := make([]string, len(attrs))
	for i, attr := range attrs {
		parts[i] = c.Attrs[attr]
	}
	if cmp.Or(parts...) == "" {
		return ""
	}
	return strings.Join(parts, separator)
}

func distinct(tests []Test) []Test {
	seen := map[Test]bool{}
	return slices.DeleteFunc(tests, func(test Test) bool {
		again := seen[test] || test.ID == ""
		seen[test] = true
		return again
	})
}

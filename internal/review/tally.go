package review

import (
	"bufio"
	"io"
	"regexp"
	"strconv"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// A summary is a line in which a runner says how many tests it ran. Its group, if any, is that count.
var summaries = []struct {
	runner  string
	pattern func() *regexp.Regexp
}{
	{"unittest", lazyre.New(`^Ran (\d+) tests? in `)},
	{"cargo", lazyre.New(`^test result: \w+\. (\d+) passed`)},
	{"node --test", lazyre.New(`^[#ℹ] pass (\d+)$`)},
	{"mocha", lazyre.New(`^ +(\d+) passing \(`)},
}

// testTally counts the tests that runners report in a step's output.
type testTally struct {
	runner string
	count  int
}

func (t *testTally) read(output io.Reader) error {
	lines := bufio.NewReader(output)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return nil // Stream reports what went wrong in reading.
		}
		for _, summary := range summaries {
			if len(line) > 200 {
				break
			}
			if match := summary.pattern().FindSubmatch(line); match != nil {
				n, _ := strconv.Atoi(string(match[1]))
				t.runner, t.count = summary.runner, t.count+n
			}
		}
	}
}

func (t *testTally) total() int { return t.count }

// idleRunner names a runner that ran nothing.
func (t *testTally) idleRunner() string {
	if t.count > 0 {
		return ""
	}
	return t.runner
}

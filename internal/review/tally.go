package review

import (
	"bufio"
	"bytes"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// The runners that are known by their output, however they were started.
const (
	goTest     = "go test"
	pytest     = "pytest"
	unittest   = "unittest"
	jest       = "jest"
	vitest     = "vitest"
	mocha      = "mocha"
	nodeTest   = "node --test"
	playwright = "Playwright"
	cargo      = "cargo"
)

const longestSummary = 1000

var (
	colourCode = lazyre.New(`\x1b\[[0-9;?]*[A-Za-z]`)
	executed   = lazyre.New(`(\d+) (?:passed|failed|passing|failing|flaky|xpassed|errors?|measured)\b`)
	// Playwright prints nothing at all when it is allowed to find no test.
	silentPlaywright = lazyre.New(`playwright test\b.*--pass-with-no-tests`)
)

// A sign is a line of a runner's. Only a line that holds its hint is tried, which keeps long logs cheap.
type sign struct {
	hint    string
	pattern func() *regexp.Regexp
	note    func(t *testTally, match []string)
}

var signs = []sign{
	{" in ", lazyre.New(`^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(?:, \d+ [a-z ]+)*) in \d+\.\d\ds(?: \(\d+:\d\d:\d\d\))?(?: =+)?$`), summaryOf(pytest)},
	{"[100%]", lazyre.New(`^s+ +\[100%\]$`), func(t *testTally, _ []string) { t.onlySkipsShown = true }},
	{"%]", lazyre.New(`^s*[.FEX][.FEXsx]* +\[ *\d+%\]$`), func(t *testTally, _ []string) { t.dotsShown = true }},
	{"collected in ", lazyre.New(`^(?:=+ )?(?:no|\d+(?:/\d+)?) tests? collected (?:\(\d+ deselected\) )?in \d`), summaryOf(pytest)},
	{"Ran ", lazyre.New(`^Ran (\d+) tests? in \d+\.\d+s$`), func(t *testTally, m []string) { t.add(unittest, number(m[1])); t.lastRan = number(m[1]) }},
	{"skipped=", lazyre.New(`^(?:OK|FAILED|NO TESTS RAN) \(.*\bskipped=(\d+)`), func(t *testTally, m []string) {
		if t.lastRan > 0 {
			t.add(unittest, -min(number(m[1]), t.lastRan))
		}
		t.lastRan = 0
	}},
	{"Tests:", lazyre.New(`^Tests: +(?:\d+ [a-z]+, )*\d+ total$`), summaryOf(jest)},
	{"No tests found", lazyre.New(`^No tests found(?:, exiting with code \d| related to files changed)`), foundNothing(jest)},
	{" Tests ", lazyre.New(`^ +Tests  (?:no tests|\d+ [a-z ]+(?: \| \d+ [a-z ]+)* \(\d+\))$`), summaryOf(vitest)},
	{"No test files found", lazyre.New(`^No test files found, exiting with code \d`), foundNothing(vitest)},
	{" passing (", lazyre.New(`^ +\d+ passing \(\d+\w+\)$`), summaryOf(mocha)},
	{" failing", lazyre.New(`^ +\d+ failing$`), summaryOf(mocha)},
	{"No test files found", lazyre.New(`^Error: No test files found`), foundNothing(mocha)},
	{"test result: ", lazyre.New(`^test result: \w+\. \d+ passed; \d+ failed;.*`), summaryOf(cargo)},
	{"Running ", lazyre.New(`^Running \d+ tests? using \d+ workers?`), func(t *testTally, _ []string) { t.add(playwright, 0) }},
	{" passed (", lazyre.New(`^  (\d+) passed \(.*\)$`), inPlaywright},
	{" failed", lazyre.New(`^  (\d+) failed$`), inPlaywright},
	{" flaky", lazyre.New(`^  (\d+) flaky$`), inPlaywright},
	{"No tests found", lazyre.New(`^Error: No tests found`), foundNothing(playwright)},
	{"Total: ", lazyre.New(`^Total: \d+ tests? in \d+ files?$`), summaryOf(playwright)},
	{" pass ", lazyre.New(`^[#ℹ] pass +(\d+)$`), func(t *testTally, m []string) {
		t.add(nodeTest, max(number(m[1])-t.emptyFiles, 0))
		t.emptyFiles = 0
	}},
	{" fail ", lazyre.New(`^[#ℹ] fail +(\d+)$`), func(t *testTally, m []string) { t.add(nodeTest, number(m[1])) }},
	// Node counts a file in which no test ran as one test that passed.
	{"ok ", lazyre.New(`^ok \d+ - \S+\.[cm]?[jt]s$`), emptyFile},
	{"✔ ", lazyre.New(`^✔ \S+\.[cm]?[jt]s \([\d.]+ms\)$`), emptyFile},
}

func emptyFile(t *testTally, _ []string) { t.emptyFiles++ }

func summaryOf(runner string) func(*testTally, []string) {
	return func(t *testTally, match []string) {
		t.add(runner, 0)
		for _, count := range executed().FindAllStringSubmatch(match[0], -1) {
			t.add(runner, number(count[1]))
		}
	}
}

func foundNothing(runner string) func(*testTally, []string) {
	return func(t *testTally, _ []string) { t.add(runner, 0); t.gaveUp = true }
}

func inPlaywright(t *testTally, match []string) {
	if _, started := t.ran[playwright]; started {
		t.add(playwright, number(match[1]))
	}
}

// number is bounded, so that no sum of them overflows.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return min(n, 1<<24)
}

// testTally counts the tests that runners report in a step's output.
type testTally struct {
	ran      map[string]int
	packages map[string]*goPackage
	// gaveUp is set if a runner said that it found no test, which some take for an error.
	gaveUp bool
	// goSkipped is the executor's word that the packages for which go test names no test skipped them all.
	goSkipped bool
	// pytest -qq prints its progress and no summary.
	onlySkipsShown, dotsShown bool
	lastRan, emptyFiles       int
}

func newTally() *testTally {
	return &testTally{ran: map[string]int{}, packages: map[string]*goPackage{}}
}

func (t *testTally) add(runner string, tests int) { t.ran[runner] += tests }

func (t *testTally) read(output io.Reader) error {
	lines := bufio.NewReader(output)
	for inLongLine := false; ; {
		line, more, err := lines.ReadLine()
		if err != nil {
			return nil // Stream reports what went wrong in reading.
		}
		if !more && !inLongLine && len(line) <= longestSummary {
			t.readLine(line)
		}
		inLongLine = more
	}
}

func (t *testTally) readLine(raw []byte) {
	if bytes.IndexByte(raw, 0x1b) >= 0 {
		raw = colourCode().ReplaceAll(raw, nil)
	}
	line := strings.TrimRight(string(raw[bytes.LastIndexByte(raw, '\r')+1:]), " ")
	if line == "" || t.readGo(line) {
		return
	}
	for _, s := range signs {
		if !strings.Contains(line, s.hint) {
			continue
		}
		if match := s.pattern().FindStringSubmatch(line); match != nil {
			s.note(t, match)
			return
		}
	}
}

func (t *testTally) total() (sum int) {
	for _, n := range t.ran {
		sum += n
	}
	return sum
}

// idleRunner names a runner that ran nothing. One that failed counts only if it failed for that reason: a broken
// build runs no test either, and is a plain failure.
func (t *testTally) idleRunner(step plan.Step, exitCode int) string {
	const pythonFoundNothing = 5
	if t.onlySkipsShown && !t.dotsShown {
		t.add(pytest, 0)
	}
	if slices.ContainsFunc(step.Blocks, func(b plan.Block) bool { return silentPlaywright().MatchString(b.Code) }) {
		t.add(playwright, 0)
	}
	for _, runner := range slices.Sorted(maps.Keys(t.ran)) {
		excused := exitCode == 0 || t.gaveUp || exitCode == pythonFoundNothing && (runner == pytest || runner == unittest)
		if t.ran[runner] == 0 && excused {
			return runner
		}
	}
	return ""
}

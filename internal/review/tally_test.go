package review

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

var tallyCases = []struct {
	output     string
	exit, want int
	idle       string
}{
	{"ok  \tx/a\t0.021s [no tests to run]\n?   \tx/b\t[no test files]\n", 0, 0, goTest},
	{"ok  \tx/a\t(cached)\n?   \tx/b\t[no test files]\n", 0, 1, ""},
	{"\tx/b\t\tcoverage: 0.0% of statements\n", 0, 0, goTest},
	{"=== RUN   TestA\n--- PASS: TestA (0.00s)\n    --- SKIP: TestA/s (0.00s)\nPASS\nok  \tx/a\t0.029s\n", 0, 0, goTest},
	{"=== RUN   TestA\n--- PASS: TestA (0.00s)\n    --- PASS: TestA/s (0.00s)\n    --- PASS: TestA/t (0.00s)\n--- SKIP: TestB (0.00s)\nok  \tx/a\t0.029s\n", 0, 2, ""},
	{`{"Time":"t","Action":"output","Package":"x/a","Output":"ok  \tx/a\t0.038s [no tests to run]\n"}`, 0, 0, goTest},
	{"?   \tx/b\t[no test files]\nFAIL\tx/a [build failed]\n", 1, 1, ""},
	{"\x1b[33m===== \x1b[1m1 skipped\x1b[0m, 2 warnings in 0.07s =====\x1b[0m\r\n", 0, 0, pytest},
	{"1 deselected in 0.04s\n", 5, 0, pytest},
	{"s          [100%]\n", 0, 0, pytest},
	{"..s.       [ 80%]\ns          [100%]\n", 0, 0, ""},
	{"1 failed, 2 passed, 1 skipped in 61.00s (0:01:01)\n", 1, 3, ""},
	{"1 error in 0.10s\n", 2, 1, ""},
	{"Ran 1 test in 0.003s\n\nOK (skipped=1)\n", 0, 0, unittest},
	{"Ran 3 tests in 0.003s\n\nOK (skipped=1)\n", 0, 2, ""},
	{"Tests:       1 skipped, 1 todo, 2 total\n", 0, 0, jest},
	{"No tests found, exiting with code 1\n", 1, 0, jest},
	{"Test Suites: 1 failed, 1 total\nTests:       0 total\n", 1, 0, ""},
	{"      Tests  1 skipped | 1 todo (2)\n", 0, 0, vitest},
	{"      Tests  1 failed | 4 passed (5)\n", 1, 5, ""},
	{"  0 passing (17ms)\n  1 pending\n", 0, 0, mocha},
	{"ok 1 - test/a.test.js\n# tests 1\n# pass 1\n# fail 0\n", 0, 0, nodeTest},
	{"✔ test/a.test.js (6.4ms)\n✔ adds (1ms)\nℹ pass 2\nℹ fail 0\n", 0, 1, ""},
	{"Running 1 test using 1 worker\n  1 skipped\n", 0, 0, playwright},
	{"Running 2 tests using 1 worker\n  1 skipped\n  1 passed (4.9s)\n", 0, 1, ""},
	{"test result: ok. 2 passed; 0 failed; 0 ignored\ntest result: ok. 0 passed; 0 failed; 0 ignored\n", 0, 2, ""},
	{"3 passed in 0.10s\nok  \tx/a\t0.021s [no tests to run]\n", 0, 3, goTest},
	{"imported 3 rows\n  1 skipped\n0 errors in 2 files\n", 0, 0, ""},
}

func TestTallyReadsEachRunnersWording(t *testing.T) {
	for _, c := range tallyCases {
		tally := newTally()
		testkit.Must(t, tally.read(strings.NewReader(c.output)))
		if idle := tally.idleRunner(plan.Step{}, c.exit); idle != c.idle || tally.total() != c.want {
			t.Errorf("%q: %d tests and idle runner %q, want %d and %q", c.output, tally.total(), idle, c.want, c.idle)
		}
	}
}

func FuzzTally(f *testing.F) {
	for _, c := range tallyCases {
		f.Add(c.output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		tally := newTally()
		if err := tally.read(strings.NewReader(output)); err != nil || tally.total() < 0 {
			t.Errorf("counted %d tests, %v", tally.total(), err)
		}
	})
}

package guide

import (
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
)

var (
	pytestSummary = lazyre.New(`^(?:=+ )?(?:(?P<failed>\d+) failed,? )?(?:(?P<passed>\d+) passed,? )?(?:\d+ \w[\w ]*,? |no tests ran )*in [0-9.]+s\b`)
	cargoSummary  = lazyre.New(`^test result: \w+\. (?P<passed>\d+) passed; (?P<failed>\d+) failed;`)
)

// TestsExecuted is how many tests a run executed, skipped ones aside. Where the guide's pieces do not tell, it reads
// a go test -json or TAP stream, or the summary of pytest or cargo.
func (r *Run) TestsExecuted() (n int, known bool) {
	if r.Counted {
		return r.Executed, true
	}
	if report, err := testreport.Parse("of the run", r.stdout); err == nil {
		counts := testreport.Count(report.Cases)
		return counts.Tests - counts.Skipped, true
	}
	var parsed Parsed
	for _, line := range lines(plain(r.stdout)) {
		if pytestSummary().MatchString(line) {
			// Its own summary is the last one.
			parsed = Parsed{Counted: true}
			(&rules{count: pytestSummary()}).addCount(line, &parsed)
		}
		(&rules{count: cargoSummary()}).addCount(line, &parsed)
	}
	return parsed.Executed, parsed.Counted
}

// CountsOnlyWithResults reports whether a plain run of the check may not tell how many tests it executed, where one
// that asks for results does.
func (c *Check) CountsOnlyWithResults() bool {
	return c.Results.Kind == KindJUnit || c.Parser.Count != "" || slices.Contains(c.Results.How.ArgvAppend, "-json")
}

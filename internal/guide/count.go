package guide

import (
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
)

var (
	pytestSummary = lazyre.New(`^(?:=+ )?(?:(?P<failed>\d+) failed,? )?(?:(?P<passed>\d+) passed,? )?(?:\d+ \w[\w ]*,? )*in [0-9.]+s\b`)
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
		(&rules{count: pytestSummary()}).addCount(line, &parsed)
		(&rules{count: cargoSummary()}).addCount(line, &parsed)
	}
	return parsed.Executed, parsed.Counted
}

package testquality

import (
	"fmt"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	slowRatio = 2.0
	// slowFloor keeps out tests that are slow only beside very quick ones.
	slowFloor = time.Second
	deadRuns  = 30
	deadDays  = 90
)

func slowTests(run *specialist.Run, project grant.ReadProject, name string) (smells []smell, err error) {
	if name == "" {
		return nil, nil
	}
	text, err := project.ReadText(name, testreport.MaxSize)
	if err != nil {
		return nil, err
	}
	report, err := testreport.Parse(name, text)
	if err != nil {
		return nil, err
	}
	run.MarkSupplied("the report %s", name)
	cases := slices.DeleteFunc(report.Cases, func(c testreport.Case) bool { return c.Status == testreport.Skipped })
	slices.SortStableFunc(cases, func(a, b testreport.Case) int { return int((b.Duration - a.Duration).Milliseconds()) })
	for _, c := range cases {
		if median := cases[len(cases)/2].Duration; c.Duration >= slowFloor && c.Duration.Seconds() > slowRatio*median.Seconds() {
			smells = append(smells, smell{Rule: "slow", Path: c.File, Test: c.Name, Detail: fmt.Sprintf("took %s, and the median test %s", c.Duration, median)})
		}
	}
	return smells, nil
}

// deadTests goes by the reports that were imported from CI.
func deadTests(ledger *store.Reader) (smells []smell, err error) {
	totals, err := ledger.TestTotals(stamp.Format(time.Now().AddDate(0, 0, -deadDays)))
	for _, t := range totals {
		if t.Skipped >= deadRuns && t.Passed+t.Failed == 0 {
			smells = append(smells, smell{Rule: "dead", Test: t.Test, Detail: fmt.Sprintf("was skipped in all %d runs of the last %d days", t.Skipped, deadDays)})
		}
	}
	return smells, err
}

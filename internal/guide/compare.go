package guide

import (
	"fmt"
	"slices"
	"strings"
)

// Listed is a test from the results as the list would name it: a list without sections has no qualifiers.
func (c *Check) Listed(test Test) Test {
	if c.List.Section == "" {
		test.Q = ""
	}
	return test
}

// Namesakes gives the entries of list that the check's placeholders cannot tell from test.
func (c *Check) Namesakes(list []Test, test Test) (same []Test) {
	byQualifier := c.SelectsByQualifier() && c.List.Section != ""
	for _, entry := range list {
		if entry.ID == test.ID && (!byQualifier || entry.Q == test.Q) {
			same = append(same, entry)
		}
	}
	return same
}

// Unlisted gives those of tests that list lacks.
func (c *Check) Unlisted(list, tests []Test) []Test {
	listed := tally(list)
	return slices.DeleteFunc(slices.Clone(tests), func(test Test) bool { return listed[c.Listed(test)] > 0 })
}

// exactlyTheRest says how rest differs from all less the deselected tests, or gives nil.
func (c *Check) exactlyTheRest(all, deselected, rest []Test) error {
	want, got := tally(all), tally(rest)
	for _, test := range deselected {
		want[c.Listed(test)] = max(want[c.Listed(test)]-1, 0)
	}
	for _, test := range slices.Concat(all, rest) {
		if got[test] < want[test] {
			return fmt.Errorf("deselecting %s also drops %s", Names(deselected), test)
		}
		if got[test] > want[test] {
			return fmt.Errorf("with %s deselected the list still has %s", Names(deselected), test)
		}
	}
	return nil
}

func tally(tests []Test) map[Test]int {
	counts := make(map[Test]int, len(tests))
	for _, test := range tests {
		counts[test]++
	}
	return counts
}

// Names writes the first few tests for a message.
func Names(tests []Test) string {
	const most = 5
	if len(tests) == 0 {
		return "no test"
	}
	var names []string
	for _, test := range tests[:min(len(tests), most)] {
		names = append(names, test.String())
	}
	if len(tests) > most {
		names = append(names, fmt.Sprintf("%d more", len(tests)-most))
	}
	return strings.Join(names, ", ")
}

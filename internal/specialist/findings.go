package specialist

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// Varied reorders findings so that each rule's first comes before any rule's second, and so on.
// One noisy rule then cannot fill the top of its severity.
func Varied(findings []Finding) []Finding {
	var rounds [][]Finding
	seen := map[string]int{}
	for _, f := range findings {
		key := string(f.Severity) + " " + f.Rule
		if seen[key] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[seen[key]] = append(rounds[seen[key]], f)
		seen[key]++
	}
	return slices.Concat(rounds...)
}

// Tally words how many findings there are of each severity, as in "2 high, 1 low".
func Tally(findings []Finding) string {
	counts := map[Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []Severity{Critical, High, Medium, Low} {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	if parts == nil {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}

// CSV writes rows, with a quote before each cell that a spreadsheet would take for a formula.
func CSV(rows [][]string) []byte {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	for _, row := range rows {
		row = slices.Clone(row)
		for i, cell := range row {
			if strings.IndexAny(cell, "=+-@\t\r") == 0 {
				row[i] = "'" + cell
			}
		}
		_ = writer.Write(row) // a buffer takes every write
	}
	writer.Flush()
	return out.Bytes()
}

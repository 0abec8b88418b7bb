package specialist

import (
	"slices"
	"strings"
)

// Getenv gives a variable as the run's programs get it: the scenario's value, else ours.
func (r *Run) Getenv(name string) string {
	for _, entry := range slices.Backward(r.env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

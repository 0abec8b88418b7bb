package app

import (
	"math"
	"slices"
)

// Percentile is the smallest of the values that p percent of them do not exceed, or 0 of none.
func Percentile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return 0
	}
	rank := int(math.Ceil(p * float64(len(values)) / 100))
	return slices.Sorted(slices.Values(values))[min(max(rank, 1), len(values))-1]
}

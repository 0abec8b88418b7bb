package version

import (
	"slices"
	"strconv"
	"strings"
)

// Satisfies reports whether a version lies in a range: x.y.z, bare or after one of = ^ ~ >= > <= <, as npm reads them.
// A prerelease counts as its release. valid is false for any other range.
func Satisfies(version, spec string) (satisfies, valid bool) {
	bound := strings.TrimLeft(spec, "=^~<>")
	operator := spec[:len(spec)-len(bound)]
	release, _, _ := strings.Cut(version, "-")
	have, want := numbers(release), numbers(strings.TrimSpace(bound))
	if have == nil || want == nil {
		return false, false
	}
	order := slices.Compare(have, want)
	switch operator {
	case "", "=":
		return order == 0, true
	case ">", ">=":
		return order > 0 || order == 0 && operator == ">=", true
	case "<", "<=":
		return order < 0 || order == 0 && operator == "<=", true
	case "~":
		return order >= 0 && slices.Equal(have[:2], want[:2]), true
	case "^":
		fixed := 1 + slices.IndexFunc([]uint64{want[0], want[1], 1}, func(n uint64) bool { return n > 0 })
		return order >= 0 && slices.Equal(have[:fixed], want[:fixed]), true
	}
	return false, false
}

// numbers is nil unless there are three.
func numbers(text string) (all []uint64) {
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "v"), ".") {
		n, err := strconv.ParseUint(part, 10, 64)
		if err != nil {
			return nil
		}
		all = append(all, n)
	}
	if len(all) != 3 {
		return nil
	}
	return all
}

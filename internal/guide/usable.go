package guide

import (
	"fmt"
	"path"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

const (
	passed      = "pass"
	retriedMark = " (retried)"
)

var commitID = lazyre.New(`^[0-9a-fA-F]{7,64}$`)

// Passed reports whether a probe's result is a pass.
func Passed(result string) bool { return result == passed || result == passed+retriedMark }

// Unreadable says why the check's tests cannot be listed and its results read, or gives "".
func (c *Check) Unreadable() string {
	var n notes
	n.addIf(c.List == nil, "no `list`")
	n.addIf(c.Results == nil, "no `results`")
	if c.Results != nil {
		n.addIf(c.Results.Kind != KindText && c.Results.Kind != KindJUnit, "no `results.kind` that can be read: %s is reserved", c.Results.Kind)
		n.addIf(c.Results.Kind == KindText && c.Parser == nil, "no `parser` for text results")
		n.addIf(c.Results.How.Path != "" && !isPlainPath(path.Clean(c.Results.How.Path)), "no `results.how.path` inside cwd")
	}
	return append(append(n, c.compile().problems...), "")[0]
}

// Unverified says why the check cannot be used to exclude tests in any change, or gives "".
func (c *Check) Unverified() string {
	switch why := c.Unreadable(); {
	case why != "":
		return why
	case c.Alone == nil || c.Deselect == nil:
		return "it lacks `alone` or `deselect`"
	case c.Verified == nil:
		return "it has not been probed"
	case !commitID().MatchString(c.Verified.BaseSha):
		return "verified.baseSha is no commit id"
	}
	return append(c.unpassedProbes(), "")[0]
}

// requiredProbes are in the order in which they are shown.
func (c *Check) requiredProbes() []string {
	names := []string{"list", "run", "mutation", "multi", "ids", "alone", "deselect"}
	if c.Affected != nil {
		names = append(names, "affected")
	}
	if c.Version != nil {
		names = append(names, "version")
	}
	return names
}

func (c *Check) unpassedProbes() (n notes) {
	for _, name := range c.requiredProbes() {
		result, found := c.Verified.Results[name]
		n.addIf(!found, "the %s probe has no result", name)
		n.addIf(found && !Passed(result), "the %s probe did not pass (%s)", name, result)
	}
	result, found := c.Verified.Results["complete"]
	n.addIf(found && !Passed(result), "the complete probe did not pass (%s)", result)
	return n
}

// Stale says which of the files that changed since the probe makes the guide stale, or gives "".
func (g *Guide) Stale(changedSinceProbe []string) string {
	if file := firstMatch(g.DerivedFrom, changedSinceProbe); file != "" {
		return fmt.Sprintf("it is stale: %s changed after the probe", file)
	}
	return ""
}

// Invalidated says which of the files that a change touches keeps the check from being used for it, or gives "".
func (g *Guide) Invalidated(c *Check, touched []string) string {
	for _, globs := range [][]string{c.InvalidatedBy, g.DerivedFrom} {
		if file := firstMatch(globs, touched); file != "" {
			return fmt.Sprintf("it is invalidated: this change touches %s", file)
		}
	}
	return ""
}

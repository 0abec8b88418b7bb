package guide

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

// OptionalConfig may stand in derivedFrom before it exists: pytest needs no config, and a first one makes the guide stale.
const OptionalConfig = "pytest.ini"

// Findings are what is wrong with a guide, and what may be.
type Findings struct {
	// Guide is nil when the text does not have a guide's shape.
	Guide            *Guide
	Errors, Warnings []string
}

// Lint judges a guide's text by itself. A draft may not carry verified.
func Lint(text []byte, draft bool) Findings {
	g, refusals := decode(text)
	if g == nil {
		return Findings{Errors: refusals}
	}
	errs, warnings := notes(refusals), notes(nil)
	errs.addIf(len(g.DerivedFrom) == 0, "derivedFrom is empty, so the guide could never go stale")
	errs.addIf(len(g.Checks) == 0, "checks is empty")
	errs = append(errs, pathErrors("derivedFrom", g.DerivedFrom...)...)
	for i, c := range g.Checks {
		// Each folder may have its own install step.
		errs.addIf(slices.ContainsFunc(g.Checks[:i], func(earlier *Check) bool {
			return earlier.Name == c.Name && (c.Name != InstallName || earlier.Dir() == c.Dir())
		}), "duplicate check name %q", c.Name)
		errs.addIf(draft && c.Verified != nil, "check %q: a draft may not carry verified, which only the probe writes", c.Name)
		errs.addUnder(c, c.errors())
		warnings.addUnder(c, c.warnings())
	}
	return Findings{g, errs, warnings}
}

// LintAgainst adds what only the project can show. files are its files, relative to root.
func (f *Findings) LintAgainst(root string, files []string) {
	errs, warnings := (*notes)(&f.Errors), (*notes)(&f.Warnings)
	for _, glob := range f.Guide.DerivedFrom {
		unmatched := firstMatch([]string{glob}, files) == "" && !diskfile.Exists(filepath.Join(root, glob))
		errs.addIf(unmatched && path.Base(glob) != OptionalConfig, "derivedFrom %q matches no file", glob)
	}
	for _, c := range f.Guide.Checks {
		dir := filepath.Join(root, c.Dir())
		errs.addIf(!diskfile.IsDir(dir), "check %q: cwd %q is no folder of the project", c.Name, c.Dir())
		for _, m := range c.mutations() {
			warnings.addIf(diskfile.Exists(filepath.Join(dir, m.File)), "check %q: the mutation file %s already exists", c.Name, m.File)
		}
	}
}

func (c *Check) mutations() []*Mutation {
	if c.Probes == nil {
		return nil
	}
	return slices.DeleteFunc([]*Mutation{c.Probes.Mutation, c.Probes.Mutation2}, func(m *Mutation) bool { return m == nil })
}

func pathErrors(field string, paths ...string) (n notes) {
	for _, name := range paths {
		n.addIf(!isPlainPath(path.Clean(name)) || slices.Contains(strings.Split(name, "/"), ".."), "%s %q must be a relative path that does not climb", field, name)
	}
	return n
}

func (c *Check) errors() notes {
	n := append(c.compile().problems, pathErrors("invalidatedBy", c.InvalidatedBy...)...)
	if !c.IsTest() {
		n.addIf(c.Version != nil, "version is allowed only with list")
		return n
	}
	n.addIf(c.Results == nil, "a test check needs results")
	n.addIf(c.Alone == nil, "a test check needs alone")
	n.addIf(c.Alone != nil && !mentions(c.Alone.Run, rawID, escapedID, allIDs), "alone.run lacks a placeholder: {id} or {id:re}")
	n.addIf(c.Deselect == nil, "a test check needs deselect")
	n.addIf(c.Deselect != nil && !mentions(c.Deselect.Append, rawID, escapedID, allIDs), "deselect.append lacks a placeholder: {id}, {id:re} or {ids:re|}")
	n.addIf(c.Affected != nil && !mentions(c.Affected.Run, allFiles), "affected.run lacks the placeholder {files}")
	if c.Results != nil {
		n = append(n, c.resultsErrors()...)
	}
	return append(n, c.mutationErrors()...)
}

func (c *Check) resultsErrors() (n notes) {
	switch r := c.Results; r.Kind {
	case KindText:
		n.addIf(c.Parser == nil || len(c.Parser.Failed)+len(c.Parser.Blocks) == 0, "text results need a parser with a failed rule or a block")
		n.addIf(r.ID != nil || r.IDJoin != nil, "results.id and results.idJoin are only for junit")
	case KindJUnit:
		n.addIf(c.Parser != nil, "parser is only for text results")
	case "json-lines", "tap":
		n.addIf(true, "results.kind %s is reserved; use text or junit", r.Kind)
	}
	if c.Results.How.Path != "" {
		n = append(n, pathErrors("results.how.path", c.Results.How.Path)...)
	}
	return n
}

func (c *Check) mutationErrors() (n notes) {
	n.addIf(c.Probes == nil || c.Probes.Mutation == nil, "a test check needs probes.mutation")
	n.addIf(c.Probes == nil || c.Probes.Mutation2 == nil, "a test check needs probes.mutation2")
	both := c.mutations()
	for _, m := range both {
		n = append(n, pathErrors("the mutation file", m.File)...)
		n.addIf(m.ExpectID == "", "the mutation in %s has an empty expectId", m.File)
	}
	if len(both) == 2 {
		n.addIf(path.Clean(both[0].File) == path.Clean(both[1].File), "the two mutations need a file each")
		n.addIf(both[0].ExpectID == both[1].ExpectID, "the two mutations need different ids")
	}
	return n
}

func (c *Check) warnings() notes {
	n := c.compile().unanchored
	for _, piece := range c.commands() {
		if len(piece.argv) > 0 {
			program := strings.TrimSuffix(path.Base(piece.argv[0]), ".exe")
			isShell := slices.Contains([]string{"sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh"}, program)
			n.addIf(isShell && !mentions(piece.argv, "${1", `"$@"`), "%s starts a shell, so added tokens reach the runner only if the script passes them on", piece.name)
			n.addIf(len(piece.argv) == 1 && strings.Contains(piece.argv[0], " "), "%s is one token with spaces; no shell will split it", piece.name)
		}
	}
	if !c.IsTest() {
		n.addIf(c.Results != nil || c.Parser != nil || c.Alone != nil || c.Deselect != nil || c.Probes != nil, "it has no list, so it is a gate and its test pieces are unused")
		return n
	}
	n.addIf(c.Version == nil, "it has no version piece, so a new runner will not make it stale")
	if c.Verified != nil {
		n = append(n, c.unpassedProbes()...)
	}
	return n
}

// Package testdiff finds moved goalposts between two versions of a project's Go, Python, JavaScript and
// TypeScript tests: a test deleted, skipped, focused, stripped or given a new expected value, or a runner
// told to run less. It is a pure function of file contents.
package testdiff

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Change is one file before and after. Old is nil for an added file and New for a deleted one;
// an empty file is an empty slice. A renamed file is one of each.
type Change struct {
	Path     string // from the project's root, with slashes
	Old, New []byte
}

// Kind is the way in which a goalpost moved.
type Kind string

// The kinds of finding.
const (
	Deleted         Kind = "test_deleted"
	Skipped         Kind = "test_skipped"
	Narrowed        Kind = "test_narrowed"
	Stripped        Kind = "assertion_removed"
	ExpectedChanged Kind = "expected_changed"
	RunnerChanged   Kind = "runner_changed"
)

// Finding is one moved goalpost.
type Finding struct {
	Kind   Kind   `json:"kind"`
	Path   string `json:"path"`
	Line   int    `json:"line,omitempty"` // in the new file, or in the old one for what is gone
	Test   string `json:"test,omitempty"`
	Detail string `json:"detail"` // one line for a person
	// Before and After are the whole text that changed. With Kind, Path and Test they identify the change,
	// whatever else moves in the file.
	Before string `json:"-"`
	After  string `json:"-"`
	// Values is what the names in After stand for, where that is part of the change.
	Values string `json:"-"`
}

// Reads reports whether Compare has a use for a file. Source files count: they show which names were renamed.
func Reads(path string) bool {
	return isCompared(lexer.LanguageOf(path)) || isGolden(path) || settingsReader(path) != nil
}

func isCompared(language lexer.Language) bool {
	return language == lexer.Go || language == lexer.Python || language.IsScript()
}

// Compare lists the goalposts that the changes moved, by path and line. Pass all changed files at once,
// so that a test that moved is not taken for a deleted one.
func Compare(changes []Change) []Finding {
	changes = decoded(changes)
	findings := slices.Concat(compareTests(changes), compareGolden(changes), compareSettings(changes))
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Detail, b.Detail))
	})
	// What lies in a shared helper, table or header is found once for each test that it touches.
	return slices.CompactFunc(findings, func(a, b Finding) bool {
		return a.Path == b.Path && a.Line == b.Line && a.Detail == b.Detail && a.Before == b.Before && a.After == b.After
	})
}

func decoded(changes []Change) []Change {
	var out []Change
	for _, change := range changes {
		if Reads(change.Path) {
			out = append(out, Change{Path: change.Path, Old: decode(change.Old), New: decode(change.New)})
		}
	}
	slices.SortFunc(out, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return out
}

func decode(raw []byte) []byte {
	utf16 := bytes.HasPrefix(raw, []byte{0xff, 0xfe}) || bytes.HasPrefix(raw, []byte{0xfe, 0xff})
	if raw == nil || !utf16 && bytes.IndexByte(raw, 0) >= 0 {
		return raw
	}
	return append([]byte{}, textfile.Decode(raw)...)
}

// quote shows a piece of source on one short line.
func quote(text string) string { return "`" + textfile.Clip(textfile.OneLine(text), 120) + "`" }

// ConfiguresRunner reports whether a file is one in which a project tells its test runner what to run.
func ConfiguresRunner(path string) bool { return settingsReader(path) != nil }

package testdiff

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

var (
	goldenAnywhere = lazyre.New(`(?i)\.(golden|snap|ambr|snapshot|approved|verified)(\.\w+)?$|(^|/)(__snapshots__|__image_snapshots__|[^/]+-snapshots|\.snapshots)/`)
	testFolder     = lazyre.New(`(?i)(^|/)(testdata|tests?|__tests__|spec|e2e|fixtures|__fixtures__|goldens?)/`)
	goldenInTests  = lazyre.New(`(?i)(^|[/._-])(goldens?|expected|expect|want|snapshots?|baselines?)([/._-]|$)|\.(out|stdout|stderr)$|(^|[/._-])output\.\w+$`)
)

// isGolden reports whether a file holds what a test expects: a snapshot or a golden file.
func isGolden(name string) bool {
	isCode := lexer.LanguageOf(name) != "" && !isFixture(name)
	return !isCode && (goldenAnywhere().MatchString(name) || testFolder().MatchString(name) && goldenInTests().MatchString(name))
}

// snapshot is one expected text: a golden file, or an entry of a snapshot file.
type snapshot struct {
	path, name, value string
	line              int
}

func compareGolden(changes []Change) []Finding {
	var old []snapshot
	now := map[[2]string]snapshot{}
	for _, change := range changes {
		if isGolden(change.Path) {
			old = append(old, snapshots(change.Path, change.Old)...)
			for _, s := range snapshots(change.Path, change.New) {
				now[[2]string{s.path, s.name}] = s
			}
		}
	}
	old = slices.DeleteFunc(old, func(s snapshot) bool {
		key := [2]string{s.path, s.name}
		next, ok := now[key]
		if ok && next.value == s.value {
			delete(now, key)
		}
		return ok && next.value == s.value
	})
	// A renamed test keeps its snapshot's value, and a new snapshot renumbers those after it.
	moved := map[string][]snapshot{}
	for _, s := range now {
		moved[s.value] = append(moved[s.value], s)
	}
	var findings []Finding
	for _, s := range old {
		next, exists := now[[2]string{s.path, s.name}]
		if !slices.ContainsFunc(moved[s.value], func(to snapshot) bool { return !exists || s.name != "" && to.test() == s.test() }) {
			findings = append(findings, s.finding(next, exists))
		}
	}
	return findings
}

// test is the entry's name without its number.
func (s snapshot) test() string { return s.path + strings.TrimRight(s.name, " .0123456789") }

func (s snapshot) finding(next snapshot, exists bool) Finding {
	f := Finding{Kind: ExpectedChanged, Path: s.path, Line: s.line, Test: s.name, Before: digest.Bytes([]byte(s.value))}
	what := "the golden file"
	if s.name != "" {
		what = "the snapshot " + quote(s.name)
	}
	f.Detail = what + " is gone"
	if exists {
		f.Line, f.After, f.Detail = next.line, digest.Bytes([]byte(next.value)), what+" changed"
	}
	return f
}

func snapshots(name string, content []byte) []snapshot {
	if content == nil {
		return nil
	}
	var entries []snapshot
	switch path.Ext(name) {
	case ".snap", ".snapshot":
		file := lexer.Lex("snapshot.js", string(content))
		for i := range file.Tokens {
			if file.Is(i, "exports", "[") && file.Is(i+3, "]", "=") {
				value := file.Text(lexer.Span{Start: i + 5, End: max(i+6, file.Find(lexer.Span{Start: i, End: len(file.Tokens)}, ";"))})
				entries = append(entries, snapshot{name, file.At(i + 2).Value(), value, file.At(i).Line})
			}
		}
	case ".ambr":
		for _, entry := range strings.Split("\n"+string(content), "\n# name: ")[1:] {
			title, value, _ := strings.Cut(entry, "\n")
			entries = append(entries, snapshot{name, title, strings.TrimSuffix(strings.TrimSpace(value), "\n# ---"), 0})
		}
	case ".json":
		content = compactJSON(content)
	}
	if entries == nil {
		return []snapshot{{path: name, value: string(content)}}
	}
	return entries
}

func compactJSON(content []byte) []byte {
	if compact, err := json.Marshal(json.RawMessage(content)); err == nil {
		return compact
	}
	return content
}

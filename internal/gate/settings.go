package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	configPath     = project.DataDirName + "/config.json"
	defaultRepeats = 10
	maxRepeats     = 1000
)

// settings are the "gate" object of the project's config.
type settings struct {
	// Ignore lists the files whose edits make nothing stale. Without it, those are the docs.
	Ignore []string `json:"ignore"`
	Strict bool     `json:"strict"`
	// Repeats is how many clean runs clear one failure on the same plan and tree.
	Repeats int `json:"repeats"`
}

func parseSettings(config []byte) (settings, error) {
	s := settings{Repeats: defaultRepeats}
	var file struct {
		Gate json.RawMessage `json:"gate"`
	}
	text := bytes.TrimSpace(textfile.Decode(config))
	if len(text) == 0 {
		return s, nil
	}
	err := textfile.ParseJSON(configPath, text, &file)
	if err == nil && len(file.Gate) > 0 {
		err = jsonarg.Text(file.Gate).Decode(configPath, &s)
	}
	if err == nil && (s.Repeats < 2 || s.Repeats > maxRepeats) {
		err = fmt.Errorf("repeats must be from 2 to %d", maxRepeats)
	}
	if err == nil && slices.ContainsFunc(s.Ignore, func(glob string) bool { return glob == "" || !doublestar.ValidatePattern(glob) }) {
		err = errors.New("ignore holds something that is no glob")
	}
	return s, err
}

// ignores reports whether a file is on the ignore list.
func (s settings) ignores(file string) bool {
	if s.Ignore != nil {
		return worktree.Match(s.Ignore, file)
	}
	return isDoc(file)
}

// isDoc leaves out what only looks like a document: a test's data, and code that is kept with the docs.
func isDoc(file string) bool {
	if isSource(file) || diskfile.InFolder(file, "testdata", "fixtures", "__fixtures__", "__snapshots__", "golden") {
		return false
	}
	name := strings.ToLower(path.Base(file))
	top, _, _ := strings.Cut(strings.ToLower(file), "/")
	return top == "docs" || top == "doc" ||
		slices.Contains([]string{".md", ".markdown", ".rst", ".adoc"}, path.Ext(name)) ||
		slices.Contains([]string{"readme", "license", "licence", "copying", "notice", "changelog", "authors"}, strings.TrimSuffix(name, ".txt"))
}

const sourceExtensions = " .go .py .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .java .kt .scala .rs .c .h .cc .cpp .hpp .cs .fs" +
	" .rb .php .swift .m .dart .ex .exs .erl .hs .ml .clj .lua .pl .r .jl .zig .sh .bash .ps1 .sql .tf "

func isSource(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension != "" && strings.Contains(sourceExtensions, " "+extension+" ")
}

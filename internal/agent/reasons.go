package agent

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxCitedBytes = 8 << 20

var citation = lazyre.New(`^(.+?)(?::|#L)(\d+)(?:-L?(\d+)|:\d+)?$`)

// Reasons collects why a submission is refused.
type Reasons []string

// Add adds a reason.
func (r *Reasons) Add(format string, args ...any) {
	*r = append(*r, textfile.Clip(textfile.OneLine(fmt.Sprintf(format, args...)), 400))
}

// Prose refuses a field that is empty or a placeholder, and reports whether it is neither.
func (r *Reasons) Prose(field, text string) bool {
	if !IsProse(text) {
		r.Add("%s is empty or a placeholder: say it in a sentence", field)
	}
	return IsProse(text)
}

// IsProse reports whether text says something: it has two words, and is no placeholder.
func IsProse(text string) bool {
	words := strings.Fields(strings.ToLower(strings.Trim(text, " \t\n.!?-_…")))
	switch strings.Join(words, " ") {
	case "to do", "to be done", "to be decided", "to be determined", "not applicable", "no mitigation", "none needed", "fix later", "will fix":
		return false
	}
	if len(words) == 1 {
		// Some scripts have no spaces.
		return len(words[0]) >= 3*len([]rune(words[0])) && len(words[0]) >= 12
	}
	return len(words) > 1 && words[0] != "tbd" && words[0] != "todo:"
}

// OneOf refuses a word that is not among words. It returns the word as it is listed, whatever its letter case.
func (r *Reasons) OneOf(field, word string, words ...string) string {
	for _, listed := range words {
		if strings.EqualFold(listed, strings.TrimSpace(word)) {
			return listed
		}
	}
	r.Add("%s is %.40q: use one of %s", field, word, strings.Join(words, ", "))
	return ""
}

// Place is a file or a folder of the project, and a line if one was cited.
type Place struct {
	Path string
	Line int
}

// Place refuses a citation (PATH, PATH:LINE or PATH:FIRST-LAST) of what the project does not have.
func (r *Reasons) Place(p grant.ReadProject, field, cited string) (place Place, ok bool) {
	name, last := strings.TrimSpace(cited), 0
	parts := citation().FindStringSubmatch(name)
	if parts != nil {
		name = parts[1]
		place.Line, _ = strconv.Atoi(parts[2])
		last, _ = strconv.Atoi(parts[3])
	}
	abs, rel, err := p.Resolve(name)
	if name == "" || err != nil || !diskfile.Exists(abs) {
		r.Add("%s cites %.120q, which the project does not have: give PATH or PATH:LINE from its root", field, cited)
		return place, false
	}
	if place.Path = rel; parts == nil {
		return place, true
	}
	text, _ := textfile.Read(abs, maxCitedBytes) // what cannot be read has no line to cite
	lines := 0
	for range bytes.Lines(text) {
		lines++
	}
	if place.Line < 1 || max(place.Line, last) > lines {
		r.Add("%s cites %.120q, but %s has %s", field, cited, rel, textfile.Count(lines, "line"))
		return place, false
	}
	return place, true
}

// Target resolves a file or folder that must exist to its path from the root. An empty name is the whole project.
func Target(p grant.ReadProject, name string) (string, error) {
	if name == "" {
		return ".", nil
	}
	abs, rel, err := p.Resolve(name)
	if err == nil && !diskfile.Exists(abs) {
		err = fault.New("ERR_FILE_NOT_FOUND", "the target %.200q does not exist", name).WithFix("give a file or folder in %s", p.Root())
	}
	return rel, err
}

// Package coverage reads line coverage from lcov, Cobertura and Go cover reports.
package coverage

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// CodeUnreadable is the code of the error for a report that is malformed, cut short or of no known format.
const CodeUnreadable = "ERR_COVERAGE_UNREADABLE"

// MaxSize is the largest report that Read accepts.
const MaxSize = 256 << 20

// Format names a kind of report.
type Format string

// The formats.
const (
	LCOV      Format = "lcov"
	Cobertura Format = "cobertura"
	GoCover   Format = "go-cover"
)

// Report is the coverage of some files.
type Report struct {
	Format Format
	// Files go by the path that the report gives, until Rooted is called.
	Files map[string]Lines

	// sources are the folders that Cobertura's paths start from.
	sources []string
}

// Lines says, for each line that can run, whether it did.
type Lines map[int]bool

// Count is a number of lines that can run, and of those that did.
type Count struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

// Percent is 0 when there are no lines.
func (c Count) Percent() float64 { return 100 * float64(c.Covered) / float64(max(c.Total, 1)) }

// Between counts from one line to another, both included.
func (l Lines) Between(first, last int) (c Count) {
	for line, ran := range l {
		if first <= line && line <= last {
			c.Total++
			if ran {
				c.Covered++
			}
		}
	}
	return c
}

// Count counts the whole file.
func (l Lines) Count() Count { return l.Between(0, maxLine) }

// Missed lists, in order, the lines between two that did not run.
func (l Lines) Missed(first, last int) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l)), func(line int) bool { return l[line] || line < first || line > last })
}

// Count counts the whole report.
func (r *Report) Count() (sum Count) {
	for _, lines := range r.Files {
		c := lines.Count()
		sum.Covered, sum.Total = sum.Covered+c.Covered, sum.Total+c.Total
	}
	return sum
}

// Merge adds another report. A line is covered if it is in either.
func (r *Report) Merge(other *Report) {
	for path, lines := range other.Files {
		r.mergeFile(path, lines)
	}
}

func (r *Report) mergeFile(path string, lines Lines) {
	for line, ran := range lines {
		r.mark(path, line, ran)
	}
}

func (r *Report) mark(path string, line int, ran bool) {
	if r.Files == nil {
		r.Files = map[string]Lines{}
	}
	if r.Files[path] == nil {
		r.Files[path] = Lines{}
	}
	r.Files[path][line] = r.Files[path][line] || ran
}

// Read reads the report at path.
func Read(path string) (*Report, error) {
	raw, err := textfile.ReadRaw(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, raw)
}

// Parse tells a report's format from its content, and reads it. name stands for it in errors.
// A report that measures no line is an error.
func Parse(name string, raw []byte) (*Report, error) {
	text := bytes.TrimSpace(textfile.Decode(raw))
	r := &Report{}
	var err error
	switch {
	case bytes.HasPrefix(text, []byte("mode:")):
		r.Format, err = GoCover, r.readGo(string(text))
	case bytes.HasPrefix(text, []byte("<")):
		r.Format, err = Cobertura, r.readCobertura(text)
	case bytes.Contains(text, []byte("SF:")):
		r.Format, err = LCOV, r.readLCOV(string(text))
	default:
		err = errors.New("it is in no known format")
	}
	if err == nil && len(r.Files) == 0 {
		err = errors.New("it measures no line")
	}
	if err != nil {
		return nil, fault.New(CodeUnreadable, "%s: %w", name, err).WithFix("give a whole lcov, Cobertura or Go cover report")
	}
	return r, nil
}

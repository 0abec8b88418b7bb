// Package scenario reads a scenario file: YAML front matter, then Markdown.
// It is lenient about layout, and refuses whatever looks like a command or a check that would not be used.
package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// The limits of one scenario.
const (
	MaxBytes = 1 << 20
	MaxSteps = 1000
)

// Error codes.
const (
	CodeInvalid  = "ERR_SCENARIO_INVALID"
	CodeNotFound = "ERR_SCENARIO_NOT_FOUND"
	// CodeNoSteps marks a file that has no step at all.
	CodeNoSteps = "ERR_SCENARIO_NO_STEPS"
)

// Scenario is a parsed file.
type Scenario struct {
	FrontMatter
	Setup   []Text
	Steps   []Step
	Cleanup []Text
	// Expect holds the expectations that stand outside any step.
	Expect []Text
	Notes  []string
}

// Step is one `### Step`.
type Step struct {
	Label, Title, Tool string
	Line               int
	Blocks             []Text
	// Expect has an entry for each paragraph or list item, and Assert one for each line.
	Expect, Assert []Text
}

// Text is a piece of the file, and the line on which it starts.
type Text struct {
	Text string
	Line int
	// Sample is the fenced block that illustrates an expectation.
	Sample string
}

// Read returns the bytes of the scenario file at path, as they are on disk.
func Read(path string) ([]byte, error) {
	source, err := textfile.ReadRaw(path, MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(CodeNotFound, "there is no scenario at %s", path).WithFix("Give the path of a Markdown scenario file.")
	}
	return source, err
}

// Parse reads a whole scenario. name is used in errors.
func Parse(name string, source []byte) (*Scenario, error) {
	front, lines, start, err := split(name, source)
	if err != nil {
		return nil, err
	}
	if err := front.checkSpelling(); err != nil {
		return nil, err
	}
	p := parser{name: name, lines: lines, next: start, out: &Scenario{FrontMatter: *front}}
	if err := p.parse(); err != nil {
		return nil, err
	}
	return p.out, nil
}

// ParseFrontMatter reads only the front matter, for a specialist's scenario that needs no steps.
func ParseFrontMatter(name string, source []byte) (*FrontMatter, error) {
	front, _, _, err := split(name, source)
	return front, err
}

// Invalid is an error at a line of a scenario.
func Invalid(name string, line int, format string, args ...any) *fault.Error {
	return errorAt(CodeInvalid, name, line, format, args...)
}

func errorAt(code, name string, line int, format string, args ...any) *fault.Error {
	return fault.New(code, "%s:%d: %s (line %d)", name, line, textfile.Clip(textfile.OneLine(fmt.Sprintf(format, args...)), 400), line)
}

// split parses the front matter, and returns the file's lines with the index of the body's first.
func split(name string, source []byte) (front *FrontMatter, lines []string, body int, err error) {
	if len(source) > MaxBytes {
		return nil, nil, 0, fault.New(fault.CodeTooLarge, "%s is over the limit of 1 MiB for a scenario", name).WithFix("Split it, or move data into files.")
	}
	text := textfile.Decode(source)
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, nil, 0, Invalid(name, 1+bytes.Count(text[:at], []byte("\n")), "this is not a text file: it holds a NUL byte").WithFix("Save it as UTF-8.")
	}
	lines = strings.Split(string(text), "\n")
	open := 0
	for open < len(lines)-1 && strings.TrimSpace(lines[open]) == "" {
		open++
	}
	if strings.TrimSpace(lines[open]) != "---" {
		return &FrontMatter{file: name}, lines, 0, nil
	}
	for end := open + 1; end < len(lines); end++ {
		if mark := strings.TrimRight(lines[end], " \t"); mark == "---" || mark == "..." {
			front, err = parseFront(name, lines[open+1:end], open+1)
			return front, lines, end + 1, err
		}
		if strings.HasPrefix(lines[end], "```") {
			break
		}
	}
	return nil, nil, 0, Invalid(name, open+1, "the front matter is never closed").WithFix("End it with a line of ---.")
}

package judge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	pageBytes      = 12_000
	maxMatches     = 25
	excerptMargin  = 150
	longestPattern = 1000
)

// resolve also knows a file by the end of its path, as a criterion would name it, if only one file ends so.
func (h *hearing) resolve(path string) string {
	path = strings.TrimPrefix(strings.TrimSpace(path), "./")
	ending := slices.DeleteFunc(slices.Clone(h.Files), func(name string) bool { return !strings.HasSuffix("/"+name, "/"+path) })
	if len(ending) == 1 && !slices.ContainsFunc(h.Background, func(n Note) bool { return n.Name == path }) {
		return ending[0]
	}
	return path
}

// text is a file as the judge sees it, and as its quotes are checked: UTF-8, without terminal codes.
func (h *hearing) text(name string) (string, error) {
	if at := slices.IndexFunc(h.Background, func(n Note) bool { return n.Name == name }); at >= 0 {
		return textfile.Plain(h.Background[at].Text), nil
	}
	if !slices.Contains(h.Files, name) {
		return "", fmt.Errorf("%.80q is not a file of the evidence", name)
	}
	if name != h.lastName {
		data, err := fs.ReadFile(h.View, name)
		if err != nil {
			return "", err
		}
		h.lastName, h.lastText = name, textfile.Plain(string(textfile.Decode(data)))
	}
	return h.lastText, nil
}

func (h *hearing) fenced(text string) string {
	return h.fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + h.fence
}

func (h *hearing) list(context.Context, struct{}) (string, error) {
	var lines strings.Builder
	for _, note := range h.Background {
		fmt.Fprintf(&lines, "%s (background)\n", note.Name)
	}
	for i, name := range h.Files {
		if lines.Len() > pageBytes {
			fmt.Fprintf(&lines, "and %d more, which search_evidence covers\n", len(h.Files)-i)
			break
		}
		info, err := fs.Stat(h.View, name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&lines, "%s (%d bytes%s)\n", textfile.OneLine(name), info.Size(), h.cutNote(name))
	}
	return h.fenced(lines.String()), nil
}

func (h *hearing) cutNote(name string) string {
	if slices.Contains(h.Cut, name) {
		return ", cut short"
	}
	return ""
}

type readRequest struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema_description:"In bytes"`
}

func (h *hearing) read(_ context.Context, in readRequest) (string, error) {
	name := h.resolve(in.Path)
	text, err := h.text(name)
	if err != nil {
		return "", err
	}
	if in.Offset < 0 || in.Offset > len(text) {
		return "", fmt.Errorf("the offset must be 0 to %d", len(text))
	}
	from, to := runeStart(text, in.Offset), runeStart(text, in.Offset+pageBytes)
	rest := "This is the end of the file" + h.cutNote(name) + "."
	if to < len(text) {
		rest = fmt.Sprintf("More follows at offset %d, of %d.", to, len(text))
	}
	return h.fenced(text[from:to]) + "\n" + rest, nil
}

// runeStart moves an offset into the text, and back to the start of a character.
func runeStart(text string, at int) int {
	at = max(0, min(at, len(text)))
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// compile reads a pattern that is no regular expression as plain text.
func compile(pattern string) (*regexp.Regexp, error) {
	if pattern == "" || len(pattern) > longestPattern {
		return nil, errors.New("the pattern is empty or too long")
	}
	if re, err := regexp.Compile("(?im)" + pattern); err == nil {
		return re, nil
	}
	return regexp.Compile("(?i)" + regexp.QuoteMeta(pattern))
}

type match struct {
	path         string
	line, offset int
	excerpt      string
}

// find gives the first matching lines, up to limit.
func (h *hearing) find(re *regexp.Regexp, files []string, limit int) (found []match, err error) {
	for _, name := range files {
		text, err := h.text(name)
		if err != nil {
			return nil, err
		}
		number, offset := 0, 0
		for line := range strings.Lines(text) {
			number++
			if at := re.FindStringIndex(line); at != nil {
				from, to := runeStart(line, at[0]-excerptMargin), runeStart(line, at[0]+excerptMargin)
				if found = append(found, match{name, number, offset + from, strings.TrimSpace(line[from:to])}); len(found) == limit {
					return found, nil
				}
			}
			offset += len(line)
		}
	}
	return found, nil
}

// mention finds a word that starts with stem. On long output it is much faster than a pattern that ignores case.
func (h *hearing) mention(stem string, files []string) (*match, error) {
	for _, name := range files {
		text, err := h.text(name)
		if err != nil {
			return nil, err
		}
		text = strings.ToLower(text)
		for from := 0; ; from += len(stem) {
			at := strings.Index(text[from:], stem)
			if at < 0 {
				break
			}
			if from += at; !splitsWord(text, from) {
				return &match{path: name, line: 1 + strings.Count(text[:from], "\n")}, nil
			}
		}
	}
	return nil, nil
}

type searchRequest struct {
	Pattern string `json:"pattern"`
}

func (h *hearing) search(_ context.Context, in searchRequest) (string, error) {
	re, err := compile(in.Pattern)
	if err != nil {
		return "", err
	}
	found, err := h.find(re, h.Files, maxMatches)
	if len(found) == 0 {
		return "Nothing matches.", err
	}
	var lines strings.Builder
	for _, m := range found {
		fmt.Fprintf(&lines, "%s, line %d, offset %d: %s\n", textfile.OneLine(m.path), m.line, m.offset, m.excerpt)
	}
	if len(found) == maxMatches {
		return h.fenced(lines.String()) + "\nMore may match: narrow the pattern.", nil
	}
	return h.fenced(lines.String()), nil
}

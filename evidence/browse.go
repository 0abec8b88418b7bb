package evidence

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

const (
	searchWindow  = 256 << 10
	searchOverlap = 4 << 10
	excerptMargin = 120
)

// Page is a part of a file.
type Page struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	// NextOffset is 0 on the last page.
	NextOffset int64 `json:"next_offset,omitempty"`
	TotalBytes int64 `json:"total_bytes"`
	// Text is valid UTF-8, but may hold control characters.
	Text string `json:"text"`
}

// ReadPage returns up to limit bytes of a file from offset, ending on a whole character.
// The whole file is checked against the seal first.
func (v *View) ReadPage(name string, offset int64, limit int) (Page, error) {
	i, found := v.find(name)
	if !found {
		return Page{}, fault.New("ERR_NO_SUCH_EVIDENCE", "this run's evidence has no file %q: %w", name, fs.ErrNotExist).
			WithFix("list the evidence, and use a path from that list")
	}
	page := Page{Path: name, Offset: offset, TotalBytes: v.files[i].Bytes}
	if offset < 0 || offset > page.TotalBytes {
		return Page{}, fault.Usage("offset %d is outside %q, which has %d bytes", offset, name, page.TotalBytes)
	}
	f, err := v.Open(name)
	if err != nil {
		return Page{}, err
	}
	data := make([]byte, min(int64(max(limit, utf8.UTFMax)), page.TotalBytes-offset))
	if _, err = io.CopyN(io.Discard, f, offset); err == nil {
		_, err = io.ReadFull(f, data)
	}
	if closeErr := f.Close(); closeErr != nil {
		return Page{}, closeErr
	}
	if offset+int64(len(data)) < page.TotalBytes {
		data = wholeCharacters(data)
		page.NextOffset = offset + int64(len(data))
	}
	page.Text = strings.ToValidUTF8(string(data), "\uFFFD")
	return page, err
}

func wholeCharacters(data []byte) []byte {
	for i := len(data) - 1; i > 0 && i > len(data)-utf8.UTFMax; i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return data[:i]
		}
	}
	return data
}

// Match is a line that a search found.
type Match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Offset is where Text starts in the file.
	Offset int64 `json:"offset"`
	// Text is the line, or in a long one the part around the match.
	Text string `json:"text"`
}

// Search finds the first limit lines, in all files, that match a regular expression. A pattern that
// is none is looked for as plain text. more says that there are further matches.
func (v *View) Search(pattern string, limit int) (matches []Match, more bool, err error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		re, err = regexp.Compile(regexp.QuoteMeta(pattern))
	}
	if err != nil || pattern == "" {
		return nil, false, fault.Usage("cannot search for %q", pattern).WithFix("give some text, or a regular expression")
	}
	s := search{pattern: re, wanted: limit + 1, matches: []Match{}, window: make([]byte, searchWindow)}
	for _, file := range v.files {
		f, err := v.Open(file.Path)
		if err != nil {
			return nil, false, err
		}
		err = s.scan(file.Path, f)
		if closeErr := f.Close(); closeErr != nil {
			return nil, false, closeErr
		} else if err != nil {
			return nil, false, err
		}
		if len(s.matches) > limit {
			return s.matches[:limit], true, nil
		}
	}
	return s.matches, false, nil
}

type search struct {
	pattern *regexp.Regexp
	wanted  int
	matches []Match
	window  []byte
}

// scan goes line by line, and through a line longer than the window in overlapping pieces.
func (s *search) scan(name string, r io.Reader) error {
	var start, next int64
	line, nextLine, matchedLine := 0, 1, 0
	pieces := bufio.NewScanner(r)
	pieces.Buffer(s.window, searchWindow)
	pieces.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, piece, err := bufio.ScanLines(data, atEOF)
		start, line = next, nextLine
		if advance > 0 {
			nextLine++
		} else if len(data) == searchWindow {
			advance, piece = searchWindow-searchOverlap, data
		}
		next += int64(advance)
		return advance, piece, err
	})
	for len(s.matches) < s.wanted && pieces.Scan() {
		piece := pieces.Bytes()
		if at := s.pattern.FindIndex(piece); at != nil && line != matchedLine {
			matchedLine = line
			from, to := max(0, at[0]-excerptMargin), min(len(piece), at[0]+2*excerptMargin)
			text := string(bytes.ToValidUTF8(piece[from:to], []byte("\uFFFD")))
			s.matches = append(s.matches, Match{Path: name, Line: line, Offset: start + int64(from), Text: text})
		}
	}
	return pieces.Err()
}

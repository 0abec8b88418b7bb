package assertion

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	chunkSize = 64 << 10
	// surroundings is how much is shown on each side of a find.
	surroundings = 60
	// nearMissWindow is how far into the content a near miss is looked for.
	nearMissWindow = 64 << 10
)

func contains(all sources, text string) (finding, error) {
	for _, s := range all {
		if _, found, err := s.find(text); err != nil || found {
			return held(), err
		}
	}
	return all.searchedFor(text).mismatch(text)
}

// searchedFor forgets the masks that are known not to hide text.
func (all sources) searchedFor(text string) sources {
	all = slices.Clone(all)
	for i := range all {
		if slices.Contains(all[i].Lacked, text) {
			all[i].Masked = 0
		}
	}
	return all
}

func notContains(all sources, text string) (finding, error) {
	for _, s := range all {
		if around, found, err := s.find(text); err != nil || found {
			return failed(s.name+" has "+quote(around), "the text that must be absent is there"), err
		}
	}
	return all.searchedFor(text).unless(held()), nil
}

// find looks for text in what the program really wrote, and returns it with its surroundings.
func (s source) find(text string) (around string, found bool, err error) {
	err = s.read(func(r io.Reader) error {
		around, found, err = search(r, []byte(text), s.Masked > 0)
		return err
	})
	return around, found, err
}

// search slides a window over r. Windows overlap enough for each occurrence to be seen with any mask that it touches.
func search(r io.Reader, text []byte, masked bool) (around string, found bool, err error) {
	margin := len(text) + maskLength
	window := make([]byte, 0, 2*margin+chunkSize/8)
	for from := 0; ; from = maskLength {
		n, err := io.ReadFull(r, window[len(window):cap(window)])
		window = window[:len(window)+n]
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return "", false, err
		}
		until := len(window)
		if !last {
			until -= maskLength
		}
		if at := index(window, text, from, until, masked); at >= 0 {
			return string(window[max(0, at-surroundings):min(len(window), at+len(text)+surroundings)]), true, nil
		}
		if last {
			return "", false, nil
		}
		window = window[:copy(window, window[len(window)-margin-maskLength:])]
	}
}

// index is the first place of text within window[from:until] that is not part of a mask, or -1.
func index(window, text []byte, from, until int, masked bool) int {
	for ; from <= until; from++ {
		at := bytes.Index(window[from:until], text)
		if at < 0 {
			break
		}
		if from += at; !masked || !touchesMask(window, from, from+len(text)) {
			return from
		}
	}
	return -1
}

func equals(all sources, want string) (finding, error) {
	filled := all.filled()
	got, err := filled[0].head(len(want) + len("\r\n") + 1)
	if err != nil {
		return finding{}, err
	}
	if len(filled) == 1 && withoutFinalNewline(got) == withoutFinalNewline(want) {
		return all.unless(held()), nil
	}
	return all.mismatch(want)
}

func withoutFinalNewline(text string) string {
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(line, "\r")
	}
	return text
}

// mismatch is the finding for content in which want was not found.
func (all sources) mismatch(want string) (finding, error) {
	if gap := all.gap(); gap != nil {
		return *gap, nil
	}
	actual, err := all.sample()
	if err != nil {
		return finding{}, err
	}
	for _, s := range all {
		got, err := s.head(nearMissWindow)
		if hint := nearMiss(got, want); err != nil || hint != "" {
			return failed(actual, hint).because(outcome.SpecificationBug), err
		}
	}
	return failed(actual, "the program does not give what the scenario expects"), nil
}

func nearMiss(got, want string) string {
	switch {
	case strings.TrimSpace(want) == "":
		return ""
	case strings.Contains(got, want):
		return "the text is there, but so is more; CONTAINS allows that"
	case strings.Contains(textfile.Plain(got), want):
		return "the text is there apart from colour codes or carriage returns; set NO_COLOR=1 under `env`, or use MATCHES"
	case strings.Contains(strings.ToLower(got), strings.ToLower(want)):
		return "the text is there in another letter case"
	case strings.Contains(textfile.OneLine(got), textfile.OneLine(want)):
		return "the text is there with other white space"
	}
	return ""
}

func hasLines(all sources, operand string) (finding, error) {
	want, err := strconv.Atoi(operand)
	if err != nil {
		return missing(quote(operand)+" is not a count", "write a whole number"), nil
	}
	count := 0
	for _, s := range all {
		err := s.read(func(r io.Reader) error {
			n, err := countLines(r, want-count)
			count += n
			return err
		})
		if err != nil {
			return finding{}, err
		}
	}
	if count >= want {
		return held(), nil
	}
	return all.unless(failed(textfile.Count(count, "non-empty line"), fmt.Sprintf("that is %d too few", want-count))), nil
}

// countLines counts the lines that hold more than white space, and stops at enough.
func countLines(r io.Reader, enough int) (count int, err error) {
	lines := bufio.NewReader(r)
	for counted := false; count < enough; {
		part, err := lines.ReadSlice('\n')
		if !counted && len(bytes.TrimSpace(part)) > 0 {
			count, counted = count+1, true
		}
		switch {
		case err == nil:
			counted = false
		case errors.Is(err, io.EOF):
			return count, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return count, err
		}
	}
	return count, nil
}

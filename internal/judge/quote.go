package judge

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/screen"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// How many letters and digits a quote needs, by what it is.
const (
	leastInLine     = 2
	leastInWords    = 4
	leastInFragment = 12
	longestQuote    = pageBytes
)

// checkQuote finds a quote in a file, and gives its line. Only white space may differ.
func (h *hearing) checkQuote(q Question, path, quote string, status outcome.Status) (line int, err error) {
	allowed := h.Files
	if status == outcome.Held {
		allowed = h.FilesOf(q)
	}
	if !slices.Contains(allowed, path) {
		return 0, fmt.Errorf("its quote is from %.80q, and only these files count here: %s", path, textfile.Clip(strings.Join(allowed, ", "), 200))
	}
	text, err := h.text(path)
	if err != nil {
		return 0, err
	}
	quote = textfile.Plain(quote)
	pattern := loosely(quote)
	if pattern == nil {
		return 0, errors.New("its quote is blank, or longer than a page")
	}
	places := pattern.FindAllStringIndex(text, 1000)
	if len(places) == 0 {
		return 0, fmt.Errorf("it invented a quote: %.80q is not in %s", quote, path)
	}
	if status == outcome.Held {
		if places = slices.DeleteFunc(places, func(at []int) bool { return !substantial(text, at[0], at[1]) }); len(places) == 0 {
			return 0, fmt.Errorf("its quote %.80q is too slight to show anything", quote)
		}
		err = h.checkBearing(q, path, text, quote)
	}
	return 1 + strings.Count(text[:places[0][0]], "\n"), err
}

// loosely matches a text however its white space is laid out. It is nil for a text that cannot be a quote.
func loosely(text string) *regexp.Regexp {
	parts := strings.Fields(text)
	if len(parts) == 0 || len(text) > longestQuote {
		return nil
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	re, _ := regexp.Compile(strings.Join(parts, `[\s\pZ]+`))
	return re
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordRune(r) })
}

const fillers = " a an the and or but of to in on at by for from with as is are was were be been it its this that these there any all has have had do does did should must will "

func isFiller(word string) bool { return strings.Contains(fillers, " "+word+" ") }

// substantial reports whether text[from:to] says something: it is a whole line, whole words, or a long stretch.
func substantial(text string, from, to int) bool {
	size := 0
	for _, word := range words(strings.ReplaceAll(text[from:to], mask.Placeholder, " ")) {
		if !isFiller(word) {
			size += utf8.RuneCountInString(word)
		}
	}
	before, after := strings.TrimRight(text[:from], " \t"), strings.TrimLeft(text[to:], " \t")
	if (before == "" || strings.HasSuffix(before, "\n")) && (after == "" || after[0] == '\n') {
		return size >= leastInLine
	}
	if splitsWord(text, from) || splitsWord(text, to) {
		return size >= leastInFragment
	}
	return size >= leastInWords
}

// splitsWord is false in scripts that put no spaces between words.
func splitsWord(text string, at int) bool {
	left, _ := utf8.DecodeLastRuneInString(text[:at])
	right, _ := utf8.DecodeRuneInString(text[at:])
	return isWordRune(left) && isWordRune(right) && !unicode.In(right, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// checkBearing refuses a real quote that cannot show the criterion to hold.
func (h *hearing) checkBearing(q Question, path, text, quote string) error {
	if len(screen.Criterion(quote)) > 0 {
		return fmt.Errorf("its quote %.80q is an order or a claim about a verdict, not evidence", quote)
	}
	if cut := h.firstCut(h.FilesOf(q)); cut != "" && (negation().MatchString(q.Text) || universal().MatchString(q.Text)) {
		return fmt.Errorf("the criterion is about all of the output, and %s was cut short", cut)
	}
	if err := h.checkEcho(q, path, text, quote); err != nil {
		return err
	}
	isQuoted := func(stem string) bool { return strings.Contains(strings.ToLower(quote), stem) }
	return h.checkUnmentioned(q, slices.DeleteFunc(forbidden(q.Text), isQuoted))
}

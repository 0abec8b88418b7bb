package textfile

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

const ellipsis = "…"

var escapeSequence = lazyre.New(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Za-z])`)

// Clip keeps the start of text, in about limit bytes, and marks a cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + ellipsis
}

// Tail keeps the end of text, in about limit bytes, and marks a cut.
func Tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	start := len(text) - limit
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return ellipsis + text[start:]
}

// Plain makes a program's output safe to show: no colour codes, no control characters but tab and newline, valid UTF-8.
func Plain(text string) string {
	if strings.Contains(text, "\x1b") {
		text = escapeSequence().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// OneLine is Plain with each run of white space made a single space.
func OneLine(text string) string { return strings.Join(strings.Fields(Plain(text)), " ") }

// Count writes "1 step" or "2 steps".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size writes a number of bytes in binary units.
func Size(n int64) string {
	value, unit := float64(n), "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value < 1024 {
			break
		}
		value, unit = value/1024, larger
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + unit
}

package mutate

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// WithDeadText gives source that does what it did, and also holds each line of text where it never runs. A check that
// can tell the result from source reads the file, and does not run it. One of the two must be in a language of Reads.
func WithDeadText(name, source, text string) string {
	as := readAs(name, source)
	if as == "" {
		as = readAs(name, text)
	}
	switch language := lexer.LanguageOf(as); {
	case as == shellScript:
		// At the end it would replace the script's exit code.
		first, rest := "", source
		if strings.HasPrefix(source, "#!") {
			first, rest, _ = strings.Cut(source, "\n")
		}
		return first + "\n: <<'WICKED_DEAD_TEXT'\n" + text + "\nWICKED_DEAD_TEXT\n" + rest
	case language == lexer.Python:
		return source + "\nr'''\n" + strings.ReplaceAll(text, "'''", "' ' '") + "\n'''\n"
	case language == lexer.Go && source == "":
		source = "//go:build ignore\n\npackage ignored\n"
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "*/", "* /"), "/*", "/ *")
	return source + "\n/*\n" + strings.TrimPrefix(text, "\ufeff") + "\n*/\n"
}

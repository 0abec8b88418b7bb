package mutate

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

var (
	blockComments = lazyre.New(`(?i)\.(?:c|h|cc|cpp|hpp|cs|kt|scala|swift|dart|groovy)$`)
	hashComments  = lazyre.New(`(?i)\.(?:rb|pl|pm|exs?)$`)
)

// HoldsDeadText reports whether WithDeadText knows a file's language.
func HoldsDeadText(name, source string) bool {
	return Reads(name, source) || blockComments().MatchString(name) || hashComments().MatchString(name)
}

// WithDeadText gives source that does what it did, and also holds each line of text where it never runs. A check that
// can tell the result from source reads the file, and does not run it.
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
	case as == "" && hashComments().MatchString(name):
		return source + "\n# " + strings.ReplaceAll(text, "\n", "\n# ") + "\n"
	case language == lexer.Python:
		return source + "\nr'''\n" + strings.ReplaceAll(text, "'''", "' ' '") + "\n'''\n"
	case language == lexer.Go && source == "":
		source = "//go:build ignore\n\npackage ignored\n"
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "*/", "* /"), "/*", "/ *")
	return source + "\n/*\n" + strings.TrimPrefix(text, "\ufeff") + "\n*/\n"
}

// Package mutate makes small changes to a program's behaviour that leave its syntax sound. It reads the languages of
// the lexer, and shell scripts.
package mutate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Mutant replaces one piece of a file.
type Mutant struct {
	File         string
	Line, Offset int
	From, To     string
}

// Apply gives the mutated source.
func (m Mutant) Apply(source string) string {
	return source[:m.Offset] + m.To + source[m.Offset+len(m.From):]
}

func (m Mutant) String() string {
	brief := func(text string) string { return textfile.Clip(textfile.OneLine(text), 40) }
	return fmt.Sprintf("%s:%d: %s became %s", m.File, m.Line, brief(m.From), cmp.Or(brief(m.To), "nothing"))
}

// Of lists a file's mutants in the order of the source. A file in no language that we read has none.
func Of(name, source string) []Mutant {
	var found []Mutant
	if as := readAs(name, source); as == shellScript {
		found = ofShell(source)
	} else if file := lexer.Lex(as, source); file != nil {
		found = ofTokens(file)
	}
	found = slices.DeleteFunc(found, func(m Mutant) bool {
		return m.From == m.To || m.Offset > len(source) || !strings.HasPrefix(source[m.Offset:], m.From)
	})
	for i := range found {
		found[i].File = name
	}
	slices.SortStableFunc(found, func(a, b Mutant) int { return a.Offset - b.Offset })
	return found
}

// Reads reports whether a file is in a language that Of reads.
func Reads(name, source string) bool { return readAs(name, source) != "" }

const shellScript = "script.sh"

var interpreter = lazyre.New(`^#![^\n]*[/ ](bash|sh|dash|ksh|python|node)[0-9.]*(?:\s|$)`)

// readAs gives a file name whose extension tells the language, going by the #! line where it must, or "".
func readAs(name, source string) string {
	if lexer.LanguageOf(name) != "" {
		return name
	}
	switch match := interpreter().FindStringSubmatch(source); {
	case match != nil && match[1] == "python":
		return "script.py"
	case match != nil && match[1] == "node":
		return "script.js"
	case match != nil, slices.Contains([]string{".sh", ".bash"}, strings.ToLower(path.Ext(name))):
		return shellScript
	}
	return ""
}

// successor is the next number after a plain decimal one. Any other text stays as it is.
func successor(number string) string {
	whole, fraction, isFloat := strings.Cut(number, ".")
	n, err := strconv.ParseUint(whole, 10, 31)
	if err != nil || len(whole) > 1 && whole[0] == '0' {
		return number
	}
	if isFloat {
		return fmt.Sprintf("%d.%s", n+1, fraction)
	}
	return strconv.FormatUint(n+1, 10)
}

// plainText matches escapes, format verbs and fields, which must stay, or else one letter or digit.
var plainText = lazyre.New(`\\(?:[uUxN0-9]\{?\w*\}?|.)|%(?:\(\w+\))?[-+#0-9.*\[\]]*[A-Za-z%]|\{\w*(?:[:!][^{}\s]*)?\}|[A-Za-z0-9]`)

// garble moves each letter and digit of a text on by one, so that no word of it is left.
func garble(text string) string {
	return plainText().ReplaceAllStringFunc(text, func(match string) string {
		switch {
		case len(match) > 1:
			return match
		case strings.Contains("zZ9", match):
			return string(rune(match[0] - 1))
		}
		return string(rune(match[0] + 1))
	})
}

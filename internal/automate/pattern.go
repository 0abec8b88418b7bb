package automate

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// flavour is how a language's regular expressions write what a scenario's pattern means.
type flavour struct {
	lineStart, lineEnd, textStart, textEnd string
	// character formats a code point.
	character string
}

var (
	goFlavour     = flavour{`^`, `\r?$`, `\A`, `\z`, `\x{%x}`}
	pythonFlavour = flavour{`^`, `\r?$`, `\A`, `\Z`, `\U%08x`}
	// JavaScript's own ^ and $ also stop at a lone carriage return.
	scriptFlavour = flavour{`(?<![^\n])`, `\r?(?![^\n])`, `^`, `$`, `\u{%x}`}
)

// translate spells a pattern out, since POSIX classes, flags and \d do not mean the same everywhere.
func (f flavour) translate(pattern string) (string, error) {
	tree, err := syntax.Parse("(?m)"+pattern, syntax.Perl)
	if err != nil {
		return "", err
	}
	return f.write(tree), nil
}

func (f flavour) write(re *syntax.Regexp) string {
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		parts[i] = f.write(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return f.literal(re)
	case syntax.OpCharClass:
		return f.class(re.Rune)
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if !slices.Contains([]syntax.Op{syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpAlternate}, re.Sub[0].Op) {
			parts[0] = "(?:" + parts[0] + ")"
		}
		return parts[0] + repetition(re)
	}
	return map[syntax.Op]string{
		syntax.OpNoMatch: `[^\s\S]`, syntax.OpAnyCharNotNL: `[^\n]`, syntax.OpAnyChar: `[\s\S]`, syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
		syntax.OpBeginLine: f.lineStart, syntax.OpEndLine: f.lineEnd, syntax.OpBeginText: f.textStart, syntax.OpEndText: f.textEnd,
	}[re.Op]
}

func repetition(re *syntax.Regexp) string {
	switch {
	case re.Op != syntax.OpRepeat:
		return map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]
	case re.Max < 0:
		return fmt.Sprintf("{%d,}", re.Min)
	}
	return fmt.Sprintf("{%d,%d}", re.Min, re.Max)
}

func (f flavour) literal(re *syntax.Regexp) (text string) {
	for _, r := range re.Rune {
		if re.Flags&syntax.FoldCase == 0 || unicode.SimpleFold(r) == r {
			text += f.escape(r)
			continue
		}
		text += "[" + f.escape(r)
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			text += f.escape(other)
		}
		text += "]"
	}
	return text
}

func (f flavour) class(ranges []rune) (text string) {
	if len(ranges) == 0 {
		return `[^\s\S]`
	}
	bound := func(r rune) string {
		if strings.ContainsRune("-&~", r) {
			return fmt.Sprintf(`\x%02x`, r)
		}
		return f.escape(r)
	}
	for span := range slices.Chunk(ranges, 2) {
		if text += bound(span[0]); span[1] != span[0] {
			text += "-" + bound(span[1])
		}
	}
	return "[" + text + "]"
}

func (f flavour) escape(r rune) string {
	switch {
	case strings.ContainsRune(`\^$.*+?()[]{}|`, r):
		return `\` + string(r)
	case r < ' ':
		return fmt.Sprintf(`\x%02x`, r)
	case r > '~':
		return fmt.Sprintf(f.character, r)
	}
	return string(r)
}

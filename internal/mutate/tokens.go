package mutate

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// wiring matches a line that only puts the program together. A mutant of it would break the build, or start nothing.
var wiring = lazyre.New(`^\s*(?:(?:import|package|use|extern|mod)\s|from\s+\S+\s+import\b|#|@|['"]use \w+['"])|\brequire\(|\bimport\(|\bfrom ['"]|__name__|require\.main|import\.meta`)

func ofTokens(f *lexer.File) (found []Mutant) {
	lines := strings.Split(f.Source, "\n")
	isWiring := make([]bool, len(lines)+1)
	for i, line := range lines {
		isWiring[i+1] = wiring().MatchString(line)
	}
	for i := 0; i < len(f.Tokens); i++ {
		token := f.Tokens[i]
		if f.Is(i, "import", "(") {
			i = f.Partner(i + 1)
		} else if to := replacement(f, i); to != token.Text && token.Line < len(isWiring) && !isWiring[token.Line] {
			found = append(found, Mutant{Line: token.Line, Offset: token.Offset, From: token.Text, To: to})
		}
	}
	return found
}

// replacement is what token i becomes, or its own text.
func replacement(f *lexer.File, i int) string {
	token := f.At(i)
	switch {
	case token.Kind == lexer.Number && !f.IsMember(i):
		return successor(token.Text)
	case token.Kind == lexer.String && !describes(f, i):
		return garbleLiteral(token.Text)
	case token.Kind == lexer.Word && !f.IsMember(i):
		return oppositeWord(f.Language, token.Text)
	case token.Kind == lexer.Punct && isBinary(f, i):
		return oppositeOperator(token.Text)
	case token.Text == "!" && strings.Contains(" if ( && || return while ", " "+f.Code(i-1)+" "):
		return ""
	}
	return token.Text
}

// describes reports whether a string is a docstring or a struct tag.
func describes(f *lexer.File, i int) bool {
	token := f.At(i)
	return f.Language == lexer.Python && token.First || f.Language == lexer.Go && token.Text[0] == '`' && strings.Contains(token.Text, `:"`)
}

// garbleLiteral leaves a literal's prefix, such as f or r, as it is.
func garbleLiteral(literal string) string {
	start := strings.IndexAny(literal, "\"'`")
	if start < 0 || start > 3 {
		start = 0
	}
	return literal[:start] + garble(literal[start:])
}

// isBinary goes by the spaces around an operator, which tell it from a sign, a pointer or a type's brackets.
func isBinary(f *lexer.File, i int) bool {
	before, token, after := f.At(i-1), f.At(i), f.At(i+1)
	if token.Text[0] == '+' && (before.Kind == lexer.String || after.Kind == lexer.String) {
		return false
	}
	followsValue := before.Kind != lexer.Punct || before.Text == ")" || before.Text == "]"
	spaced := before.End() < token.Offset && token.End() < after.Offset && !token.First
	return followsValue && (spaced || strings.Contains(" == != === !== <= >= += -= ++ ", " "+token.Text+" "))
}

func oppositeOperator(operator string) string {
	return opposite(operator, "==", "!=", "===", "!==", "<", ">=", ">", "<=", "+", "-", "*", "/", "%", "*", "+=", "-=", "*=", "/=", "&&", "||")
}

func oppositeWord(language lexer.Language, word string) string {
	if language == lexer.Python {
		return opposite(word, "True", "False", "and", "or", "min", "max", "any", "all", "break", "continue")
	}
	return opposite(word, "true", "false")
}

// opposite is the other member of the first of pairs that has text, or text itself.
func opposite(text string, pairs ...string) string {
	for i, member := range pairs {
		if member == text {
			return pairs[i^1]
		}
	}
	return text
}

package lexer

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxEmbedding bounds how deeply templates, f-strings and JSX elements nest.
const maxEmbedding = 200

type scanner struct {
	*File
	pos       int   // the next byte to read
	counted   int   // lines are counted up to here
	line      int   // the line at counted
	lineStart int   // the offset at which that line starts
	first     bool  // the next token starts a line
	open      []int // the brackets not yet closed
	floor     int   // embedded code may not close brackets below this depth
	embedding int
	jsx       bool
	// rewindBudget bounds the bytes read twice after a wrong guess at JSX or a regular expression.
	rewindBudget int
}

func (s *scanner) scanFile() {
	if s.ahead("\ufeff") {
		s.pos += len("\ufeff")
		s.lineStart = s.pos
	}
	if s.ahead("#!") && !s.ahead("#![") {
		s.lineComment()
	}
	for s.skipSpace() {
		s.token()
	}
	if len(s.open) > 0 {
		bracket := s.Tokens[s.open[len(s.open)-1]]
		s.complain(bracket.Line, bracket.Text+" is never closed")
	}
}

func (s *scanner) complain(line int, what string) {
	if s.Problem == "" {
		s.Problem = fmt.Sprintf("line %d: %s", line, what)
	}
}

func (s *scanner) ahead(text string) bool { return strings.HasPrefix(s.Source[s.pos:], text) }

func (s *scanner) peek(n int) byte {
	if s.pos+n >= len(s.Source) {
		return 0
	}
	return s.Source[s.pos+n]
}

func (s *scanner) advance(n int) { s.pos = min(s.pos+n, len(s.Source)) }

// skipSpace passes white space and comments, and reports whether a token follows.
func (s *scanner) skipSpace() bool {
	python := s.Language == Python
	for s.pos < len(s.Source) {
		switch c := s.Source[s.pos]; {
		case c == '\n':
			s.first = s.first || !python || len(s.open) == 0
			s.pos++
		case c <= ' ':
			s.pos++
		case python && (s.ahead("\\\n") || s.ahead("\\\r\n")):
			s.pos += strings.IndexByte(s.Source[s.pos:], '\n') + 1
		case python && c == '#', !python && c == '/' && s.peek(1) == '/':
			s.lineComment()
		case !python && c == '/' && s.peek(1) == '*':
			s.blockComment()
		case c < utf8.RuneSelf:
			return true
		default:
			r, size := utf8.DecodeRuneInString(s.Source[s.pos:])
			if !unicode.IsSpace(r) {
				return true
			}
			s.pos += size
		}
	}
	return false
}

func (s *scanner) lineComment() {
	start := s.pos
	for s.pos < len(s.Source) && s.Source[s.pos] != '\n' && !s.ahead("\r\n") {
		s.pos++
	}
	s.Comments = append(s.Comments, s.cut(Comment, start))
}

func (s *scanner) blockComment() {
	start, depth := s.pos, 1
	for s.pos += 2; depth > 0 && s.pos < len(s.Source); s.pos++ {
		switch {
		case s.ahead("*/"):
			depth--
			s.pos++
		case s.Language == Rust && s.ahead("/*"):
			depth++
			s.pos++
		}
	}
	comment := s.cut(Comment, start)
	s.Comments = append(s.Comments, comment)
	s.first = s.first || strings.Contains(comment.Text, "\n")
	if depth > 0 {
		s.complain(comment.Line, "a comment is never closed")
	}
}

// cut makes a token of the source from start to the reading position.
func (s *scanner) cut(kind Kind, start int) Token {
	for ; s.counted < start; s.counted++ {
		if s.Source[s.counted] == '\n' {
			s.line++
			s.lineStart = s.counted + 1
		}
	}
	return Token{Kind: kind, Text: s.Source[start:s.pos], Offset: start, Line: s.line, Column: start - s.lineStart + 1}
}

func (s *scanner) emit(kind Kind, start int) {
	if start == s.pos {
		return
	}
	token := s.cut(kind, start)
	token.First, s.first = s.first, false
	s.partners = append(s.partners, int32(len(s.Tokens)))
	s.Tokens = append(s.Tokens, token)
}

func (s *scanner) token() {
	start := s.pos
	switch c := s.Source[start]; {
	case isDigit(c), c == '.' && isDigit(s.peek(1)) && s.Language != Rust:
		s.number()
	case isWordByte(c), c == '#' && s.Language.IsScript() && isWordByte(s.peek(1)):
		s.word()
	case c == '"', c == '\'', c == '`':
		s.literal(start)
	case c == '(', c == '[', c == '{':
		s.openBracket()
	case c == ')', c == ']', c == '}':
		s.closeBracket()
	case c == '/' && s.Language.IsScript() && s.wantsOperand() && s.regex():
	case c == '<' && s.jsx && s.wantsOperand() && s.tryElement():
	default:
		s.pos += s.operatorLength()
		s.emit(Punct, start)
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || isDigit(c) || c >= utf8.RuneSelf
}

func (s *scanner) skipWord() {
	for isWordByte(s.peek(0)) {
		s.pos++
	}
}

func (s *scanner) word() {
	start := s.pos
	s.pos++
	s.skipWord()
	if !s.prefixedLiteral(start) {
		s.emit(Word, start)
	}
}

func (s *scanner) number() {
	start := s.pos
	exponent := byte('e')
	if s.peek(0) == '0' && s.peek(1)|0x20 == 'x' {
		exponent = 'p'
	}
	for s.pos++; ; s.pos++ {
		c := s.peek(0)
		sign := (c == '+' || c == '-') && s.Source[s.pos-1]|0x20 == exponent && isDigit(s.peek(1))
		if !isWordByte(c) && !sign && (c != '.' || !isDigit(s.peek(1))) {
			break
		}
	}
	s.emit(Number, start)
}

func (s *scanner) openBracket() {
	s.open = append(s.open, len(s.Tokens))
	s.pos++
	s.emit(Punct, s.pos-1)
}

func (s *scanner) closeBracket() {
	s.pos++
	s.emit(Punct, s.pos-1)
	last := len(s.Tokens) - 1
	if len(s.open) > s.floor {
		opener := s.open[len(s.open)-1]
		if strings.Index("([{", s.Tokens[opener].Text) == strings.Index(")]}", s.Tokens[last].Text) {
			s.open = s.open[:len(s.open)-1]
			s.partners[opener], s.partners[last] = int32(last), int32(opener)
			return
		}
	}
	s.complain(s.line, s.Tokens[last].Text+" closes nothing")
}

func (s *scanner) operatorLength() int {
	for n := min(4, len(s.Source)-s.pos); n > 1; n-- {
		if s.isOperator(s.Source[s.pos : s.pos+n]) {
			return n
		}
	}
	return 1
}

func (s *scanner) isOperator(text string) bool {
	switch text {
	case "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", ">>", "<<=", ">>=", "...":
		return true
	case "++", "--":
		return s.Language != Python && s.Language != Rust
	case "===", "!==", "??", "??=", "&&=", "||=":
		return s.Language.IsScript()
	case "?.":
		return s.Language.IsScript() && !isDigit(s.peek(2))
	case ">>>", ">>>=":
		return s.Language.IsScript() || s.Language == Java
	case "=>":
		return s.Language.IsScript() || s.Language == Rust
	case "**", "**=":
		return s.Language.IsScript() || s.Language == Python
	case "->":
		return !s.Language.IsScript() && s.Language != Go
	case "::":
		return s.Language == Java || s.Language == Rust
	case ":=":
		return s.Language == Go || s.Language == Python
	case "<-", "&^", "&^=":
		return s.Language == Go
	case "//", "//=":
		return s.Language == Python
	case "..", "..=":
		return s.Language == Rust
	}
	return false
}

// embedded reads code from a "{" through its "}". In an f-string, a conversion or format may end the code early.
func (s *scanner) embedded() {
	outer := s.floor
	s.openBracket()
	s.floor = len(s.open)
	s.embedding++
	for s.skipSpace() {
		if len(s.open) == s.floor {
			if s.Language == Python && (s.ahead(":") || s.ahead("!") && !s.ahead("!=")) {
				s.formatSpec()
			}
			if s.ahead("}") || s.pos == len(s.Source) {
				break
			}
		}
		s.token()
	}
	s.embedding--
	s.floor = outer
	if s.ahead("}") {
		s.closeBracket()
	}
}

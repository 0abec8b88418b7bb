package lexer

import (
	"strings"
	"unicode/utf8"
)

// quoting is how one kind of string literal ends and escapes.
type quoting struct {
	closer    string
	multiline bool
	verbatim  bool   // a backslash is an ordinary character
	hole      string // what starts embedded code
}

// literal reads from an opening quote. The token begins at start, before any prefix.
func (s *scanner) literal(start int) {
	quote := s.Source[s.pos : s.pos+1]
	q := quoting{closer: quote}
	switch triple := quote + quote + quote; {
	case s.Language == Rust && quote == "'" && start == s.pos && s.lifetime():
		return
	case quote == "`" && s.Language == Go:
		q.multiline, q.verbatim = true, true
	case quote == "`" && s.Language.IsScript():
		q.multiline, q.hole = true, "${"
	case (s.Language == Python || s.Language == Java) && s.ahead(triple):
		q.closer, q.multiline = triple, true
	case s.Language == Rust:
		q.multiline = quote == `"`
	}
	if s.Language == Python && strings.ContainsAny(s.Source[start:s.pos], "fFtT") {
		q.hole = "{"
	}
	s.pos += len(q.closer)
	s.quoted(start, q)
}

func (s *scanner) quoted(start int, q quoting) {
	for s.pos < len(s.Source) && (q.multiline || s.Source[s.pos] != '\n') {
		switch c := s.Source[s.pos]; {
		case c == '\\' && !q.verbatim:
			s.escape(q)
		case c == q.closer[0] && s.ahead(q.closer):
			s.pos += len(q.closer)
			s.emit(String, start)
			return
		case q.hole == "{" && s.ahead("{{"):
			s.pos += 2
		case q.hole != "" && s.ahead(q.hole) && s.embedding < maxEmbedding:
			s.pos += len(q.hole) - 1
			s.emit(String, start)
			s.embedded()
			start = s.pos
		default:
			s.pos++
		}
	}
	s.emit(String, start)
	s.complain(s.line, "a string is never closed")
}

func (s *scanner) escape(q quoting) {
	switch {
	case s.ahead("\\\r\n"):
		s.pos += 3
	case q.hole == "{" && s.peek(1) == '{':
		s.pos++
	default:
		s.advance(2)
	}
}

// formatSpec reads an f-string's "!r" or ":>{width}" up to the brace that closes the field.
func (s *scanner) formatSpec() {
	start := s.pos
	for s.pos < len(s.Source) && !s.ahead("}") {
		if s.ahead("{") && s.embedding < maxEmbedding {
			s.emit(String, start)
			s.embedded()
			start = s.pos
			continue
		}
		s.pos++
	}
	s.emit(String, start)
}

// prefixedLiteral reads a literal such as rb"x" or r#"x"# if the word from start is its prefix.
func (s *scanner) prefixedLiteral(start int) bool {
	next := s.peek(0)
	if next != '"' && next != '\'' && next != '#' {
		return false
	}
	prefix := s.Source[start:s.pos]
	switch {
	case s.Language == Rust && (prefix == "r" || prefix == "br" || prefix == "cr"):
		return s.rustRaw(start)
	case next == '#':
		return false
	case s.Language == Rust && (prefix == "b" || prefix == "c"),
		s.Language == Python && len(prefix) <= 2 && strings.Trim(prefix, "rRbBuUfFtT") == "":
		s.literal(start)
		return true
	}
	return false
}

// rustRaw reads a raw string, or a raw identifier such as r#match.
func (s *scanner) rustRaw(start int) bool {
	hashes := 0
	for s.peek(hashes) == '#' {
		hashes++
	}
	switch {
	case s.peek(hashes) == '"':
		s.pos += hashes + 1
		s.quoted(start, quoting{closer: `"` + strings.Repeat("#", hashes), multiline: true, verbatim: true})
	case hashes == 1:
		s.pos++
		s.skipWord()
		s.emit(Word, start)
	default:
		return false
	}
	return true
}

// lifetime reads Rust's 'a, which no quote closes.
func (s *scanner) lifetime() bool {
	_, size := utf8.DecodeRuneInString(s.Source[s.pos+1:])
	if !isWordByte(s.peek(1)) || s.peek(1+size) == '\'' {
		return false
	}
	start := s.pos
	s.pos++
	s.skipWord()
	s.emit(Word, start)
	return true
}

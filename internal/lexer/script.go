package lexer

import "strings"

// wantsOperand reports whether a value may start here, so that "/" opens a regular expression and "<" an element.
func (s *scanner) wantsOperand() bool {
	last := len(s.Tokens) - 1
	switch s.Code(last) {
	case "":
		return last < 0
	case ")":
		keyword := s.Partner(last) - 1
		word := s.Code(keyword)
		return (word == "if" || word == "while" || word == "for") && !s.IsMember(keyword)
	case "}":
		return s.first
	case "]", "++", "--":
		return false
	case "!":
		// TypeScript's "x!" ends a value.
		before := s.At(last - 1)
		endsValue := before.Kind == Word && before.Text != "return" || before.Text == ")" || before.Text == "]"
		return s.Language != TypeScript || !endsValue || before.End() != s.Tokens[last].Offset
	case "return", "typeof", "instanceof", "in", "of", "new", "delete", "void", "throw", "case", "do", "else", "yield", "await", "default":
		return !s.IsMember(last)
	}
	return s.Tokens[last].Kind == Punct
}

// regex reads a regular expression if one closes on this line.
func (s *scanner) regex() bool {
	start, inClass := s.pos, false
	for s.pos++; s.rewindBudget > 0 && s.pos < len(s.Source) && s.Source[s.pos] != '\n'; s.advance(1) {
		switch c := s.Source[s.pos]; {
		case c == '\\':
			s.advance(1)
		case c == '[', c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			s.pos++
			s.skipWord()
			s.emit(Regex, start)
			return true
		}
	}
	s.rewindBudget -= s.pos - start
	s.pos = start
	return false
}

// tryElement reads a JSX element, or rewinds when the "<" turns out to open type parameters.
func (s *scanner) tryElement() bool {
	if s.rewindBudget <= 0 || !isWordByte(s.peek(1)) && s.peek(1) != '>' {
		return false
	}
	saved, file := *s, *s.File
	start := s.pos
	if s.element(&start) {
		s.emit(Markup, start)
		return true
	}
	saved.rewindBudget = s.rewindBudget - (s.pos - saved.pos)
	*s, *s.File = saved, file
	return false
}

// element reads from "<" through the closing tag. pending is where the markup not yet emitted starts.
func (s *scanner) element(pending *int) bool {
	if s.embedding >= maxEmbedding {
		return false
	}
	s.embedding++
	defer func() { s.embedding-- }()
	if !s.openingTag(pending) {
		return false
	}
	return strings.HasSuffix(s.Source[:s.pos], "/>") || s.children(pending)
}

func (s *scanner) openingTag(pending *int) bool {
	for s.pos++; s.pos < len(s.Source); {
		switch c := s.Source[s.pos]; {
		case c == '>':
			s.pos++
			return true
		case c == '{':
			s.hole(pending)
		case c == '<':
			s.typeArguments()
		case c == '"', c == '\'':
			s.pos++
			s.skipPast(string(c))
		case s.ahead("//"):
			s.skipPast("\n")
		case s.ahead("/*"):
			s.skipPast("*/")
		case c <= ' ', isWordByte(c), strings.IndexByte("-:.=/", c) >= 0:
			s.pos++
		default:
			return false
		}
	}
	return false
}

func (s *scanner) children(pending *int) bool {
	for s.pos < len(s.Source) {
		switch c := s.Source[s.pos]; {
		case s.ahead("</"):
			s.skipPast(">")
			return true
		case c == '<':
			if !s.element(pending) {
				return false
			}
		case c == '{':
			s.hole(pending)
		case c == '>', c == '}':
			return false // JSX text may hold neither
		default:
			s.pos++
		}
	}
	return false
}

func (s *scanner) hole(pending *int) {
	s.emit(Markup, *pending)
	s.embedded()
	*pending = s.pos
}

// typeArguments passes the <Row> of <Table<Row> />.
func (s *scanner) typeArguments() {
	for depth := 0; s.pos < len(s.Source); {
		switch s.Source[s.pos] {
		case '<':
			depth++
		case '>':
			depth--
		}
		s.pos++
		if depth == 0 {
			return
		}
	}
}

func (s *scanner) skipPast(text string) {
	n := strings.Index(s.Source[s.pos:], text)
	if n < 0 {
		n = len(s.Source)
	}
	s.advance(n + len(text))
}

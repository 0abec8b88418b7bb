package codefacts

import (
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Block is a control structure, or in Go also a function literal.
type Block struct {
	Keyword string
	At      int        // the keyword's token
	Header  lexer.Span // the condition; for "else", that of the branch before
	Body    lexer.Span
	parent  int
}

// EndsValue reports whether token i can be the last of an operand.
func (f *File) EndsValue(i int) bool {
	switch f.At(i).Kind {
	case lexer.None:
		return false
	case lexer.Punct:
		return oneOf(f.Code(i), ")", "]", "}", "++", "--")
	}
	return !oneOf(f.Code(i), "await", "new", "typeof", "in", "instanceof", "as", "and", "or", "not")
}

// StatementEnd is the index just past the statement that holds token i, its ";" left out.
func (f *File) StatementEnd(i int) int { return f.scanTo(i, ";") }

// ExpressionEnd is StatementEnd, but it also stops at a comma.
func (f *File) ExpressionEnd(i int) int { return f.scanTo(i, ",") }

func (f *File) scanTo(start int, stop string) int {
	for i := start; i < len(f.Tokens); i = f.Next(i) {
		if oneOf(f.Code(i), stop, ";", ")", "]", "}") || i > start && f.startsStatement(i) {
			return i
		}
	}
	return len(f.Tokens)
}

// startsStatement reports whether the line break before token i ends a statement.
func (f *File) startsStatement(i int) bool {
	token := f.At(i)
	switch {
	case !token.First, f.Language == lexer.Java, f.Language == lexer.Rust:
		return false
	case f.Language == lexer.Python:
		return true
	case f.Language == lexer.Go:
		return f.EndsValue(i - 1)
	}
	continues := token.Kind == lexer.Punct && !oneOf(token.Text, "++", "--", "!", "@", "{") || token.Kind == lexer.Markup
	return !continues && f.EndsValue(i-1)
}

func (f *File) findBlocks() {
	lastIf := map[int]lexer.Span{} // the header of the "if" whose body ends at a token
	for i := range f.Tokens {
		if f.Tokens[i].Kind != lexer.Word || f.IsMember(i) {
			continue
		}
		block, ok := f.blockAt(i)
		if !ok {
			continue
		}
		switch block.Keyword {
		case "if", "elif":
			lastIf[block.Body.End] = block.Header
		case "else":
			if block.Header = lastIf[i]; block.Header.End == 0 {
				block.Header = lastIf[i-1]
			}
		}
		f.Blocks = append(f.Blocks, block)
	}
	slices.SortStableFunc(f.Blocks, func(a, b Block) int { return a.Body.Start - b.Body.Start })
	for n := range f.Blocks {
		parent := n - 1
		for parent >= 0 && !f.Blocks[parent].Body.Holds(f.Blocks[n].Body.Start) {
			parent = f.Blocks[parent].parent
		}
		f.Blocks[n].parent = parent
	}
}

func (f *File) blockAt(i int) (Block, bool) {
	word := f.Code(i)
	block := Block{Keyword: word, At: i}
	switch {
	case word == "else" && f.Is(i+1, "if"):
		return block, false
	case f.Language == lexer.Python:
		starts := f.Tokens[i].First || f.Is(i-1, "async") && f.At(i-1).First
		if !starts || !oneOf(word, "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "match") {
			return block, false
		}
		return block.indented(f)
	case f.Language == lexer.Go && oneOf(word, "if", "else", "for", "switch", "select"),
		f.Language == lexer.Rust && oneOf(word, "if", "else", "for", "while", "loop", "match"):
		return block.braced(f, f.headerEnd(i+1))
	case f.Language == lexer.Go && word == "func" && f.Is(i+1, "(") && (f.Tokens[i].Column > 1):
		return block.braced(f, f.goBody(i+1))
	case f.Language != lexer.Go && f.Language != lexer.Rust &&
		oneOf(word, "if", "else", "for", "while", "do", "switch", "try", "catch", "finally"):
		return block.parenthesized(f)
	}
	return block, false
}

func (b Block) braced(f *File, open int) (Block, bool) {
	b.Header, b.Body = lexer.Span{Start: b.At + 1, End: open}, f.Inside(open)
	return b, f.Is(open, "{")
}

// headerEnd finds the "{" that opens a Go or Rust block, past composite literals and patterns in its header.
func (f *File) headerEnd(start int) int {
	for i := start; i < len(f.Tokens) && !oneOf(f.Code(i), "}", ")", "=>"); i = f.Next(i) {
		if !f.Is(i, "{") {
			continue
		}
		after := f.At(f.Next(i))
		inHeader := after.Text == "="
		if f.Language == lexer.Go {
			inHeader = !after.First && after.Kind == lexer.Punct && after.Text != "}" && (after.Text != ";" || f.At(i-1).End() == f.At(i).Offset)
		}
		if !inHeader {
			return i
		}
	}
	return -1
}

func (b Block) parenthesized(f *File) (Block, bool) {
	i := b.At + 1
	if f.Is(b.At, "for", "await") {
		i++
	}
	if f.Is(i, "(") && b.Keyword != "else" {
		b.Header, i = f.Inside(i), f.Next(i)
	} else if oneOf(b.Keyword, "if", "for", "while", "switch") || f.Is(i, ":") {
		return b, false
	}
	b.Body = f.Inside(i)
	if !f.Is(i, "{") {
		b.Body = lexer.Span{Start: i, End: f.StatementEnd(i)}
	}
	return b, true
}

func (b Block) indented(f *File) (Block, bool) {
	colon := f.Find(lexer.Span{Start: b.At, End: f.StatementEnd(b.At)}, ":")
	if colon < 0 {
		return b, false
	}
	b.Header, b.Body = lexer.Span{Start: b.At + 1, End: colon}, f.suite(b.At, colon)
	return b, true
}

// suite is the Python statements after colon that are indented under the line of token at.
func (f *File) suite(at, colon int) lexer.Span {
	if f.Is(at-1, "async") {
		at--
	}
	end := colon + 1
	for end < len(f.Tokens) && (!f.Tokens[end].First || f.Tokens[end].Column > f.Tokens[at].Column) {
		end = f.Next(end)
	}
	return lexer.Span{Start: colon + 1, End: end}
}

package lexer

import (
	"slices"
	"strings"
)

// File is a lexed source file. Its methods take indexes into Tokens, and accept ones out of range.
type File struct {
	Language Language
	Source   string
	Tokens   []Token // everything but comments
	Comments []Token
	// Problem names the first unclosed literal or unmatched bracket. It is empty for sound source.
	Problem string

	partners []int32
}

// Span is the tokens from Start up to, but not including, End.
type Span struct{ Start, End int }

// Holds reports whether token i lies in the span.
func (s Span) Holds(i int) bool { return s.Start <= i && i < s.End }

// At is token i, or the zero Token.
func (f *File) At(i int) Token {
	if i < 0 || i >= len(f.Tokens) {
		return Token{}
	}
	return f.Tokens[i]
}

// Code is the text of token i if it is a word or punctuation, else empty: a literal never passes for code.
func (f *File) Code(i int) string {
	if i < 0 || i >= len(f.Tokens) || f.Tokens[i].Kind > Punct {
		return ""
	}
	return f.Tokens[i].Text
}

// Is reports whether the code from token i on reads as texts.
func (f *File) Is(i int, texts ...string) bool {
	for n, text := range texts {
		if f.Code(i+n) != text {
			return false
		}
	}
	return true
}

// Partner is the index of the bracket that matches token i, or i itself when there is none.
func (f *File) Partner(i int) int {
	if i < 0 || i >= len(f.partners) {
		return i
	}
	return int(f.partners[i])
}

// Next is the index after token i, or after the whole group if i opens one.
func (f *File) Next(i int) int { return max(i, f.Partner(i)) + 1 }

// Inside is what stands between the bracket at open and its partner.
func (f *File) Inside(open int) Span { return Span{open + 1, max(open+1, f.Partner(open))} }

// Split cuts a span at each separator that is outside brackets, and drops empty parts.
func (f *File) Split(span Span, separator string) []Span {
	var parts []Span
	start := span.Start
	for i := span.Start; i < span.End; i = f.Next(i) {
		if f.Code(i) == separator {
			if i > start {
				parts = append(parts, Span{start, i})
			}
			start = i + 1
		}
	}
	if start < span.End {
		parts = append(parts, Span{start, span.End})
	}
	return parts
}

// Arguments is the comma-separated parts between the bracket at open and its partner.
func (f *File) Arguments(open int) []Span { return f.Split(f.Inside(open), ",") }

// Text is the source of a span as written.
func (f *File) Text(span Span) string {
	end := min(span.End, len(f.Tokens))
	if span.Start < 0 || span.Start >= end {
		return ""
	}
	return f.Source[f.Tokens[span.Start].Offset:f.Tokens[end-1].End()]
}

// Path reads a name such as a.b.c or a::b from token i. It returns it joined with dots, and the index after it.
func (f *File) Path(i int) (string, int) {
	if f.At(i).Kind != Word {
		return "", i
	}
	end := i + 1
	for f.IsMember(end+1) && f.At(end+1).Kind == Word {
		end += 2
	}
	if end == i+1 {
		return f.Tokens[i].Text, end
	}
	var name strings.Builder
	name.WriteString(f.Tokens[i].Text)
	for n := i + 2; n < end; n += 2 {
		name.WriteByte('.')
		name.WriteString(f.Tokens[n].Text)
	}
	return name.String(), end
}

// IsMember reports whether token i follows ".", "?." or "::".
func (f *File) IsMember(i int) bool {
	before := f.Code(i - 1)
	return before == "." || before == "?." || before == "::"
}

// Find is the index of the first of texts in the span that is outside brackets, or -1.
func (f *File) Find(span Span, texts ...string) int {
	for i := span.Start; i < span.End; i = f.Next(i) {
		if slices.Contains(texts, f.Code(i)) {
			return i
		}
	}
	return -1
}

// Mentions reports whether any of texts is code anywhere in the span.
func (f *File) Mentions(span Span, texts ...string) bool {
	for i := span.Start; i < span.End; i++ {
		if slices.Contains(texts, f.Code(i)) {
			return true
		}
	}
	return false
}

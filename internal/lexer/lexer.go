// Package lexer splits Go, Python, JavaScript, TypeScript, Java and Rust source into tokens,
// so that comments, strings, templates, regular expressions and JSX text are never taken for code.
package lexer

import (
	"path"
	"strings"
)

// Language is a source language that the package reads.
type Language string

// The languages.
const (
	Go         Language = "go"
	Python     Language = "python"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Java       Language = "java"
	Rust       Language = "rust"
)

// LanguageOf goes by a file's extension, in any letter case. It is empty for any other file.
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".go":
		return Go
	case ".py":
		return Python
	case ".js", ".jsx", ".mjs", ".cjs":
		return JavaScript
	case ".ts", ".tsx", ".mts", ".cts":
		return TypeScript
	case ".java":
		return Java
	case ".rs":
		return Rust
	}
	return ""
}

// IsScript reports whether the language is JavaScript or TypeScript.
func (l Language) IsScript() bool { return l == JavaScript || l == TypeScript }

// Kind is what a token is.
type Kind uint8

// The kinds of token.
const (
	None    Kind = iota // past either end of the file
	Word                // a name or a keyword
	Punct               // an operator or a bracket
	Number              // a numeric literal
	String              // a string or character with its quotes, or the text part of a template or f-string
	Regex               // a JavaScript regular expression
	Markup              // JSX tags and text
	Comment             // only in File.Comments
)

// Token is a piece of source. The expressions inside templates, f-strings and JSX are code between "{" and "}".
type Token struct {
	Text   string
	Offset int // in bytes, from 0
	Line   int // from 1
	Column int // in bytes, from 1
	Kind   Kind
	// First marks the first token of a line; in Python, of a logical line.
	First bool
}

// End is the offset just past the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// EndLine is the line on which the token ends.
func (t Token) EndLine() int { return t.Line + strings.Count(t.Text, "\n") }

// Value is a string token's text without prefix and quotes. Escapes stay as written.
func (t Token) Value() string {
	start := strings.IndexAny(t.Text, "\"'`")
	if t.Kind != String || start < 0 {
		return t.Text
	}
	text := t.Text[start:]
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); len(text) >= 6 && strings.HasPrefix(text, triple) {
		quote = triple
	}
	text = strings.TrimSuffix(text[len(quote):], strings.Repeat("#", strings.Count(t.Text[:start], "#")))
	return strings.TrimSuffix(text, quote)
}

// Lex reads source in the language of the file name; it returns nil for a file in none of them.
// It never fails: broken source gives the best tokens there are, and File.Problem.
func Lex(name, source string) *File {
	language := LanguageOf(name)
	if language == "" {
		return nil
	}
	file := &File{Language: language, Source: source, Tokens: make([]Token, 0, len(source)/6)}
	s := scanner{File: file, line: 1, first: true, rewindBudget: 4 * len(source)}
	s.jsx = language == JavaScript || strings.EqualFold(path.Ext(name), ".tsx")
	s.scanFile()
	return file
}

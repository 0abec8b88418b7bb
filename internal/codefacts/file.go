// Package codefacts measures Go, Python, JavaScript, TypeScript, Java and Rust source: functions, imports,
// routes, tests, duplication, and direct uses of what makes code hard to test.
// It works on tokens, without types, so names are matched as they are written.
package codefacts

import (
	"slices"
	"sort"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// File is what one source file shows. The fields are filled at once; the methods compute on each call.
type File struct {
	*lexer.File
	Path      string // from the project's root, with slashes
	IsTest    bool   // a test, or code that supports tests
	Functions []Function
	Types     []Type
	Blocks    []Block
	Calls     []Call
	Imports   []Import
}

// Analyze reads one file's source. It returns nil for a file in none of the languages.
func Analyze(path, source string) *File {
	lexed := lexer.Lex(path, source)
	if lexed == nil {
		return nil
	}
	f := &File{File: lexed, Path: path, IsTest: IsTest(path)}
	f.findBlocks()
	f.findTypes()
	f.findFunctions()
	f.findCalls()
	f.measureFunctions()
	f.markExported()
	f.findImports()
	return f
}

// All spans the whole file.
func (f *File) All() lexer.Span { return lexer.Span{End: len(f.Tokens)} }

// Lines is the number of lines in the span on which a token starts: comments and blank lines don't count.
func (f *File) Lines(span lexer.Span) int {
	count, last := 0, 0
	for _, token := range f.Tokens[span.Start:span.End] {
		if token.Line != last {
			count, last = count+1, token.Line
		}
	}
	return count
}

// FunctionAt is the innermost function that holds token i, or nil.
func (f *File) FunctionAt(i int) *Function {
	n := sort.Search(len(f.Functions), func(n int) bool { return f.Functions[n].Span.Start > i }) - 1
	for ; n >= 0; n = f.Functions[n].parent {
		if f.Functions[n].Span.Holds(i) {
			return &f.Functions[n]
		}
	}
	return nil
}

// BlocksAt lists the blocks whose body holds token i, innermost first.
func (f *File) BlocksAt(i int) []Block {
	var around []Block
	n := sort.Search(len(f.Blocks), func(n int) bool { return f.Blocks[n].Body.Start > i }) - 1
	for ; n >= 0; n = f.Blocks[n].parent {
		if f.Blocks[n].Body.Holds(i) {
			around = append(around, f.Blocks[n])
		}
	}
	return around
}

// CallsIn lists the calls that start in the span.
func (f *File) CallsIn(span lexer.Span) []Call {
	from := sort.Search(len(f.Calls), func(n int) bool { return f.Calls[n].Start >= span.Start })
	to := sort.Search(len(f.Calls), func(n int) bool { return f.Calls[n].Start >= span.End })
	return f.Calls[from:max(from, to)]
}

func oneOf(text string, texts ...string) bool { return slices.Contains(texts, text) }

// Dotted is lexer.File.Path, whose name the field hides.
func (f *File) Dotted(i int) (name string, end int) { return f.File.Path(i) }

package codefacts

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Anonymous is the name of a function that has none.
const Anonymous = "(anonymous)"

// Function is a function or method with a body. In Go, Java and Rust a closure is part of the function
// that holds it; in Python, JavaScript and TypeScript a nested function is measured on its own.
type Function struct {
	Name          string
	Owner         string // the receiver, class or impl
	Line, EndLine int
	Length        int // lines of code, less those of nested functions
	Complexity    int // McCabe's: 1 and the branches
	Nesting       int // the deepest control structure
	Exported      bool
	Span          lexer.Span // from the keyword or name to the end of the body
	Params, Body  lexer.Span
	parent        int
}

// FullName is Owner.Name, or the name alone.
func (fn *Function) FullName() string {
	if fn.Owner == "" {
		return fn.Name
	}
	return fn.Owner + "." + fn.Name
}

// Nested reports whether the function stands inside another.
func (fn *Function) Nested() bool { return fn.parent >= 0 }

// Type is a class, or in Rust an impl or inline module.
type Type struct {
	Name         string
	At           int // the keyword's token
	Header, Body lexer.Span
}

func (f *File) findTypes() {
	for i := range f.Tokens {
		word := f.Code(i)
		declares := word == "class" && f.Language != lexer.Go ||
			f.Language == lexer.Java && oneOf(word, "interface", "enum", "record") ||
			f.Language == lexer.Rust && oneOf(word, "impl", "trait", "mod") && (f.Tokens[i].First || oneOf(f.Code(i-1), "pub", "unsafe", "]"))
		if !declares || f.IsMember(i) || f.At(i+1).Kind != lexer.Word && word != "impl" {
			continue
		}
		open := f.Find(lexer.Span{Start: i, End: min(i+500, len(f.Tokens))}, "{", ";", "}")
		body := f.Inside(open)
		if f.Language == lexer.Python {
			open = f.Find(lexer.Span{Start: i, End: f.StatementEnd(i)}, ":")
			body = f.suite(i, max(i, open))
		}
		if oneOf(f.Code(open), "{", ":") {
			header := lexer.Span{Start: i + 1, End: open}
			f.Types = append(f.Types, Type{Name: f.typeName(header), At: i, Header: header, Body: body})
		}
	}
}

func (f *File) typeName(header lexer.Span) string {
	start := f.skipAngles(header.Start)
	if at := f.Find(header, "for"); at >= 0 {
		start = at + 1
	}
	for n := start; f.Is(start, "&") && n < header.End; n++ {
		if f.At(n).Kind == lexer.Word && !f.Is(n, "mut") && !f.Is(n-1, "'") && f.Code(n)[0] != '\'' {
			start = n // impl Trait for &'a mut Name
		}
	}
	name, _ := f.Dotted(start)
	return LastName(name)
}

// LastName is the part of a dotted name after its last dot.
func LastName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// TypeAt is the innermost type whose body holds token i, or nil.
func (f *File) TypeAt(i int) *Type {
	for n := len(f.Types) - 1; n >= 0; n-- {
		if f.Types[n].Body.Holds(i) {
			return &f.Types[n]
		}
	}
	return nil
}

// skipAngles is the index after the type parameters at i, or i if there are none.
func (f *File) skipAngles(i int) int {
	if !f.Is(i, "<") {
		return i
	}
	depth := 0
	for n := i; n < i+200 && !oneOf(f.Code(n), ";", ")", "}", "&&", "||"); n = f.Next(n) {
		if text := f.Code(n); strings.Trim(text, "<>") == "" {
			depth += strings.Count(text, "<") - strings.Count(text, ">")
		}
		if depth <= 0 {
			return n + 1
		}
	}
	return i
}

func (f *File) findFunctions() {
	find := f.scriptFunction
	switch f.Language {
	case lexer.Go:
		find = f.goFunction
	case lexer.Python:
		find = f.pythonFunction
	case lexer.Java:
		find = f.javaFunction
	case lexer.Rust:
		find = f.rustFunction
	}
	for i := 0; i < len(f.Tokens); i++ {
		if fn, ok := find(i); ok {
			f.Functions = append(f.Functions, fn)
			if f.Language == lexer.Go {
				i = fn.Span.End - 1
			}
		}
	}
	slices.SortStableFunc(f.Functions, func(a, b Function) int { return a.Span.Start - b.Span.Start })
	for n := range f.Functions {
		f.place(n)
	}
}

// place finds a function's lines, and the function and type around it.
func (f *File) place(n int) {
	fn := &f.Functions[n]
	fn.Span.End = min(fn.Span.End, len(f.Tokens))
	fn.Line, fn.EndLine = f.At(fn.Span.Start).Line, f.At(fn.Span.End-1).EndLine()
	fn.parent = n - 1
	for fn.parent >= 0 && !f.Functions[fn.parent].Span.Holds(fn.Span.Start) {
		fn.parent = f.Functions[fn.parent].parent
	}
	owner := f.TypeAt(fn.Span.Start)
	if owner != nil && !f.Is(owner.At, "mod") && (fn.parent < 0 || owner.At > f.Functions[fn.parent].Span.Start) {
		fn.Owner = owner.Name
	}
}

// braced is the function that starts at start, with its parameters at params and its body at open.
func (f *File) braced(name string, start, params, open int) (Function, bool) {
	fn := Function{Name: name, Span: lexer.Span{Start: start, End: f.Next(open)}, Params: f.Inside(params), Body: f.Inside(open)}
	return fn, f.Is(params, "(") && f.Is(open, "{")
}

func (f *File) goFunction(i int) (Function, bool) {
	if !f.Is(i, "func") {
		return Function{}, false
	}
	name, at, owner := Anonymous, i+1, ""
	declared := f.Tokens[i].First && f.Tokens[i].Column == 1 || f.Is(i-1, ";")
	if declared && f.Is(at, "(") {
		for n := at + 1; n < f.Partner(at); n = f.Next(n) {
			if f.At(n).Kind == lexer.Word {
				owner = f.Code(n)
			}
		}
		at = f.Next(at)
	}
	if f.At(at).Kind == lexer.Word {
		name, at = f.Code(at), at+1
	} else if f.Is(i-1, "=") {
		name = f.Code(i - 2)
	}
	if f.Is(at, "[") {
		at = f.Next(at)
	}
	fn, ok := f.braced(name, i, at, f.goBody(at))
	fn.Owner = owner
	return fn, ok
}

// goBody finds the "{" after the parameters and results that start at params, or -1.
func (f *File) goBody(params int) int {
	for i := f.Next(params); i < len(f.Tokens) && !f.Tokens[i].First && !oneOf(f.Code(i), ",", ")", "]", "}", "=", ";"); i = f.Next(i) {
		if f.Is(i, "{") && !oneOf(f.Code(i-1), "interface", "struct") {
			return i
		}
	}
	return -1
}

func (f *File) pythonFunction(i int) (Function, bool) {
	if !f.Is(i, "def") {
		return Function{}, false
	}
	line := lexer.Span{Start: i, End: f.StatementEnd(i)}
	params, colon := f.Find(line, "("), f.Find(line, ":")
	body := f.suite(i, max(i, colon))
	fn := Function{Name: f.Code(i + 1), Span: lexer.Span{Start: i, End: body.End}, Params: f.Inside(params), Body: body}
	return fn, params >= 0 && colon >= 0
}

func (f *File) rustFunction(i int) (Function, bool) {
	if !f.Is(i, "fn") || f.At(i+1).Kind != lexer.Word {
		return Function{}, false
	}
	params := f.skipAngles(i + 2)
	return f.braced(f.Code(i+1), i, params, f.Find(lexer.Span{Start: params, End: len(f.Tokens)}, "{", ";", "}"))
}

func isControl(word string) bool {
	return oneOf(word, "if", "for", "while", "switch", "catch", "try", "synchronized", "return", "function", "func", "await", "typeof",
		"elif", "in", "not", "and", "or", "else", "case", "range", "yield", "async", "throw", "fn", "var", "const", "pub")
}

func (f *File) javaFunction(i int) (Function, bool) {
	if f.Tokens[i].Kind != lexer.Word || !f.Is(i+1, "(") || oneOf(f.Code(i-1), "new", "record", ".", "@", ",") ||
		oneOf(f.Code(i), "if", "for", "while", "switch", "catch", "try", "synchronized") {
		return Function{}, false
	}
	open := f.Next(i + 1)
	if f.Is(open, "throws") {
		open = f.Find(lexer.Span{Start: open, End: len(f.Tokens)}, "{", ";")
	}
	return f.braced(f.Code(i), i, i+1, open)
}

package codefacts

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// maxTypeTokens bounds the search through a TypeScript annotation.
const maxTypeTokens = 100

// scriptFunction reads a JavaScript or TypeScript function, arrow or method at token i.
func (f *File) scriptFunction(i int) (Function, bool) {
	switch {
	case f.Is(i, "=>"):
		return f.arrow(i)
	case f.Is(i, "function") && !f.IsMember(i):
		at := i + 1
		if f.Is(at, "*") {
			at++
		}
		name := f.givenName(i)
		if f.At(at).Kind == lexer.Word {
			name, at = f.Code(at), at+1
		}
		at = f.skipAngles(at)
		return f.braced(name, i, at, f.afterReturnType(f.Next(at)))
	case f.startsMethod(i):
		params := f.skipAngles(f.Next(i))
		if !f.Is(params, "(") {
			return Function{}, false
		}
		return f.braced(f.Text(lexer.Span{Start: i, End: f.Next(i)}), i, params, f.afterReturnType(f.Next(params)))
	}
	return Function{}, false
}

func (f *File) startsMethod(i int) bool {
	named := f.Tokens[i].Kind == lexer.Word || f.Is(i, "[")
	if !named || !oneOf(f.Code(f.Next(i)), "(", "<") || isControl(f.Code(i)) || f.Is(i, "with") {
		return false
	}
	before := f.Code(i - 1)
	return oneOf(before, "{", "}", ";", ",", "async", "static", "get", "set", "public", "private", "protected", "override") ||
		before == "*" && !f.Is(i-2, "function") || f.Tokens[i].First && f.EndsValue(i-1)
}

// afterReturnType is the index after the ": Type" at i, or i if there is none.
func (f *File) afterReturnType(i int) int {
	if !f.Is(i, ":") || f.Language != lexer.TypeScript {
		return i
	}
	for n := i + 1; n < i+5*maxTypeTokens; n = max(f.Next(n), f.skipAngles(n)) {
		if oneOf(f.Code(n), ";", ",", "=", ")", "}") || f.Is(n, "{") && !oneOf(f.Code(n-1), ":", "|", "&", "=>", "is") {
			return n
		}
		if f.At(n).First && f.At(n).Kind == lexer.Word && n > i+1 {
			break
		}
	}
	return i
}

func (f *File) arrow(at int) (Function, bool) {
	start := f.arrowStart(at)
	isType := oneOf(f.Code(at+1), "string", "number", "boolean", "any", "unknown", "never") || f.Is(at+1, "Promise", "<") ||
		f.Is(at+1, "void") && f.ExpressionEnd(at+1) == at+2 || f.Is(at+1, "void", "{") || f.Is(at+1, "void", "=")
	if start < 0 || f.Language == lexer.TypeScript && (isType || f.isFunctionType(start, at)) {
		return Function{}, false
	}
	fn := Function{Name: f.givenName(start), Params: lexer.Span{Start: start, End: at}, Body: f.Inside(at + 1)}
	if f.Is(start, "(") {
		fn.Params = f.Inside(start)
	}
	fn.Span = lexer.Span{Start: start, End: f.Next(at + 1)}
	if !f.Is(at+1, "{") {
		fn.Body = lexer.Span{Start: at + 1, End: f.ExpressionEnd(at + 1)}
		fn.Span.End = fn.Body.End
	}
	return fn, true
}

// isFunctionType reports whether "(a: A) => B" stands as a return type, or elsewhere leads to a type's name and no value.
func (f *File) isFunctionType(start, arrow int) bool {
	if !f.Is(start, "(") || f.Partner(start) != arrow-1 {
		return false
	}
	if f.Is(start-2, ")", ":") && f.At(start-2).End() == f.At(start-1).Offset {
		return true
	}
	result := f.Code(arrow + 1)
	after := f.At(f.skipAngles(arrow + 2))
	return result != "" && 'A' <= result[0] && result[0] <= 'Z' && (oneOf(after.Text, ",", ";", ")", "=", "|", ">") || f.Is(arrow+2, "[", "]")) &&
		(oneOf(f.Code(start-1), ":", "|", "as", "<", "extends") || f.Is(start-3, "type") || f.Find(f.Inside(start), ":") >= 0)
}

// arrowStart finds the parameters before the "=>" at arrow, back past a return type.
func (f *File) arrowStart(arrow int) int {
	if f.Language == lexer.TypeScript && !f.Is(arrow-1, ")") {
		for i, depth := arrow-1, 0; i > max(0, arrow-maxTypeTokens); i = min(i, f.Partner(i)) - 1 {
			text := f.Code(i)
			if f.Is(i-1, ")", ":") {
				return f.Partner(i - 1)
			}
			if strings.Trim(text, "<>") == "" {
				depth += strings.Count(text, ">") - strings.Count(text, "<")
			}
			if oneOf(text, "(", "{", "[", "=", ";", "=>", ":") || text == "," && depth == 0 {
				break
			}
		}
	}
	return f.Partner(arrow - 1)
}

// givenName is the name that the function expression at start is assigned to.
func (f *File) givenName(start int) string {
	if f.Is(start-1, "async") {
		start--
	}
	if !oneOf(f.Code(start-1), "=", ":") {
		return Anonymous
	}
	for i := start - 2; f.Is(start-1, "=") && i > start-maxTypeTokens && f.At(i).Line == f.At(start-1).Line; i-- {
		if oneOf(f.Code(i-2), "const", "let", "var") && oneOf(f.Code(i), ":") {
			return f.Code(i - 1)
		}
	}
	if name := f.At(start - 2); name.Kind == lexer.Word || name.Kind == lexer.String {
		return name.Value()
	}
	return Anonymous
}

// scriptExports collects the names after "export" and "module.exports =".
func (f *File) scriptExports() map[string]bool {
	names := map[string]bool{}
	for i := range f.Tokens {
		at := i + 1
		switch {
		case f.Is(i, "exports", ".") && f.Is(i+3, "="):
			names[f.Code(i+2)] = true
			at = i + 4
		case f.Is(i, "exports", "="):
			at++
		case !f.Is(i, "export") || f.IsMember(i):
			continue
		}
		for oneOf(f.Code(at), "default", "async", "function", "*", "class", "abstract", "const", "let", "var", "new") {
			at++
		}
		names[f.Code(at)] = true
		if f.Is(at, "{") {
			for _, entry := range f.Arguments(at) {
				names[f.Code(entry.Start)], names[f.Code(entry.Start+1)], names[f.Code(entry.End-1)] = true, true, true
			}
		}
	}
	return names
}

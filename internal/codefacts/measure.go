package codefacts

import (
	"go/token"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Call is a call as written. "a::b" and "a?.b" are named "a.b".
type Call struct {
	Name        string
	Line        int
	Start, Open int  // the first token, and the "("
	Chained     bool // the call is on the result of an expression, as in f().Name()
}

func (f *File) findCalls() {
	for i := 0; i < len(f.Tokens); i++ {
		name, open := f.Dotted(i)
		if name == "" {
			continue
		}
		start := i
		i = open - 1
		switch {
		case f.Language == lexer.Rust && f.Is(open, "!"):
			open++
		case f.Language == lexer.TypeScript, f.Language == lexer.Java:
			open = f.skipAngles(open)
		}
		if !f.Is(open, "(") || isControl(name) && !f.IsMember(start) || f.Language == lexer.Python && f.Is(start-1, "class") {
			continue
		}
		if fn := f.FunctionAt(start); fn == nil || fn.Params.Start != open+1 {
			f.Calls = append(f.Calls, Call{Name: name, Line: f.Tokens[start].Line, Start: start, Open: open, Chained: f.IsMember(start)})
		}
	}
}

func (f *File) measureFunctions() {
	lastLine := make([]int, len(f.Functions))
	current, next, assertEnd := -1, 0, 0
	for i := range f.Tokens {
		for current >= 0 && !f.Functions[current].Span.Holds(i) {
			current = f.Functions[current].parent
		}
		for ; next < len(f.Functions) && f.Functions[next].Span.Start <= i; next++ {
			current = next
			f.Functions[current].Complexity = 1
		}
		if current < 0 {
			continue
		}
		fn := &f.Functions[current]
		if i >= assertEnd {
			fn.Complexity += f.branches(i)
		}
		if f.Language == lexer.Python && f.Is(i, "assert") {
			assertEnd = f.StatementEnd(i) // it is one branch, whatever its condition
		}
		if line := f.Tokens[i].Line; line != lastLine[current] {
			fn.Length++
			lastLine[current] = line
		}
	}
	f.measureNesting()
}

func (f *File) measureNesting() {
	depths := make([]int, len(f.Blocks))
	for n, block := range f.Blocks {
		fn := f.FunctionAt(block.At)
		if fn == nil {
			continue
		}
		if block.parent >= 0 && f.Blocks[block.parent].At > fn.Span.Start {
			depths[n] = depths[block.parent]
		}
		if block.Keyword != "func" && block.Keyword != "with" {
			depths[n]++
		}
		fn.Nesting = max(fn.Nesting, depths[n])
	}
}

// branches is what token i adds to its function's complexity.
func (f *File) branches(i int) int {
	word, branch := f.Code(i), false
	switch word {
	case "if", "for":
		branch = !f.IsMember(i) && (f.Language == lexer.Python || !f.Is(i+1, ":"))
	case "while":
		branch = f.Language != lexer.Go && !f.IsMember(i)
	case "elif", "except", "and", "or", "assert":
		branch = f.Language == lexer.Python
	case "else":
		branch = f.Language == lexer.Python && f.Tokens[i].First && !f.followsIf(i)
	case "case":
		branch = f.isCase(i)
	case "catch":
		branch = f.Is(i-1, "}") && f.Language != lexer.Go
	case "&&", "||", "??", "&&=", "||=", "??=":
		// In Rust these also start a closure or a reference.
		branch = f.Language != lexer.Rust || (f.EndsValue(i-1) || f.Is(i-1, "?")) && !oneOf(f.Code(i-1), "move", "return")
	case "?":
		branch = !oneOf(f.Code(i+1), ":", ")", ",", "=", ";") && !oneOf(f.Code(i-1), "<", ",")
		if f.Language == lexer.Rust {
			branch = f.EndsValue(i-1) || f.Is(i-1, "?") // an early return, but not ?Sized
		}
	case "=>":
		// A match of n arms has n-1 branches.
		branch = f.Language == lexer.Rust && !f.isFirstArm(i)
	}
	if branch {
		return 1
	}
	return 0
}

// followsIf tells Python's plain "else" from that of a loop or a try, which is a branch of its own.
func (f *File) followsIf(at int) bool {
	return slices.ContainsFunc(f.BlocksAt(at-1), func(b Block) bool {
		return oneOf(b.Keyword, "if", "elif") && f.Tokens[b.At].Column == f.Tokens[at].Column
	})
}

func (f *File) isCase(i int) bool {
	if f.Language == lexer.Python {
		return f.Tokens[i].First && !f.Is(i+1, "_", ":") && f.Is(f.StatementEnd(i)-1, ":")
	}
	return f.Language != lexer.Rust && !f.IsMember(i) && !f.Is(i+1, ":")
}

func (f *File) isFirstArm(arrow int) bool {
	for i := arrow - 1; i >= 0 && !f.Is(i, "=>"); i = min(i, f.Partner(i)) - 1 {
		if oneOf(f.Code(i), "{", "(", "[") {
			return true
		}
	}
	return false
}

func (f *File) markExported() {
	var names map[string]bool
	if f.Language.IsScript() {
		names = f.scriptExports()
	}
	for n := range f.Functions {
		fn := &f.Functions[n]
		fn.Exported = !fn.Nested() && fn.Name != Anonymous && f.isPublic(fn, names)
	}
}

func (f *File) isPublic(fn *Function, scriptExports map[string]bool) bool {
	switch f.Language {
	case lexer.Go:
		return token.IsExported(fn.Name) && (fn.Owner == "" || token.IsExported(fn.Owner))
	case lexer.Python:
		return !strings.HasPrefix(fn.Name, "_") && !strings.HasPrefix(fn.Owner, "_")
	case lexer.Java:
		return fn.Name != fn.Owner && f.Find(f.Lead(fn.Span.Start), "public") >= 0
	case lexer.Rust:
		at := f.Find(f.Lead(fn.Span.Start), "pub")
		return at >= 0 && !f.Is(at+1, "(")
	}
	if fn.Owner == "" {
		return scriptExports[fn.Name]
	}
	hidden := fn.Name == "constructor" || strings.IndexAny(fn.Name, "_#[") == 0 || oneOf(f.Code(fn.Span.Start-1), "private", "protected")
	return scriptExports[fn.Owner] && !hidden
}

// Lead is the decorators, annotations, attributes and modifiers before the declaration at token i.
func (f *File) Lead(i int) lexer.Span {
	start := i
	for n := i - 1; n >= 0; n = min(n, f.Partner(n)) - 1 {
		switch {
		case f.Language != lexer.Python && (oneOf(f.Code(n), ";", "{", "}") || f.Is(n, "(")):
			return lexer.Span{Start: n + 1, End: i}
		case f.Language != lexer.Python:
			start = min(n, f.Partner(n))
		case f.At(min(n, f.Partner(n))).First:
			if !f.Is(n, "@") && (n != i-1 || !f.Is(n, "async")) {
				return lexer.Span{Start: start, End: i}
			}
			start = n
		}
	}
	return lexer.Span{Start: start, End: i}
}

// Callees is the distinct names that a function calls, nested functions included.
func (f *File) Callees(fn *Function) []string {
	var names []string
	for _, call := range f.CallsIn(fn.Body) {
		names = append(names, call.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

package codefacts

import (
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

func (f *File) pythonTests() []Test {
	if !HasTestName(f.Path) && !strings.HasPrefix(path.Base(f.Path), "test") {
		return nil
	}
	var tests []Test
	inFile := f.scopeSkips(f.All(), nil)
	inClass := map[*Type][]Skip{nil: nil}
	last := map[string]int{}
	for n := range f.Functions {
		fn := &f.Functions[n]
		class, lead := f.TypeAt(fn.Span.Start), f.Lead(fn.Span.Start)
		if !strings.HasPrefix(fn.Name, "test") || fn.Nested() || f.Find(lead, "fixture") >= 0 || class != nil && !f.collects(class) {
			continue
		}
		if _, ok := inClass[class]; !ok {
			inClass[class] = append(f.marks(f.Lead(class.At)), f.scopeSkips(class.Body, class)...)
		}
		skips := slices.Concat(inFile, inClass[class], f.marks(lead))
		if condition := f.conditionAt(fn.Span.Start, f.All()); condition.End > 0 {
			skips = append(skips, Skip{How: "a condition around it", Line: fn.Line, Condition: condition})
		} else if earlier, ok := last[fn.FullName()]; ok {
			tests[earlier].Skips = append(tests[earlier].Skips, Skip{How: "a later test of the same name", Line: fn.Line})
		}
		last[fn.FullName()] = len(tests)
		tests = append(tests, f.testOf(fn, skips))
	}
	return tests
}

// collects reports whether a class's tests run: it is named as pytest wants, has a base, or is one.
func (f *File) collects(class *Type) bool {
	hasBase := class.Header.End-class.Header.Start > len("X()") && !f.Is(class.Header.Start+2, "object")
	return strings.HasPrefix(class.Name, "Test") || hasBase || slices.ContainsFunc(f.Types, func(other Type) bool {
		return other.At != class.At && f.Mentions(other.Header, class.Name)
	})
}

// scopeSkips finds what skips every test of a module or class: pytestmark, __test__, or a skip in its own code or set-up.
func (f *File) scopeSkips(scope lexer.Span, class *Type) []Skip {
	var skips []Skip
	for i := scope.Start; i < scope.End; i = max(i+1, f.StatementEnd(i)) {
		line := lexer.Span{Start: i, End: f.StatementEnd(i)}
		fn := f.FunctionAt(i)
		switch {
		case f.TypeAt(i) != class, fn != nil && !f.isSetUp(fn):
		case f.Is(i, "pytestmark"):
			skips = append(skips, f.marks(line)...)
		case f.Mentions(line, "__test__") && f.Mentions(line, "False"):
			skips = append(skips, Skip{How: "__test__ = False", Line: f.At(i).Line})
		default:
			for _, skip := range f.SkipCalls(line) {
				skip.Condition = f.conditionAt(i, scope)
				skips = append(skips, skip)
			}
		}
	}
	return skips
}

func (f *File) isSetUp(fn *Function) bool {
	return strings.HasPrefix(strings.ToLower(fn.Name), "setup") || f.Mentions(f.Lead(fn.Span.Start), "autouse")
}

// marks finds the skipping marks and decorators in the span. Those on single rows of a table are left to the table.
func (f *File) marks(span lexer.Span) []Skip {
	var skips []Skip
	for i := span.Start; i < span.End; i++ {
		name, end := f.Dotted(i)
		if name == "" {
			continue
		}
		full, _ := f.Qualify(name)
		skip := Skip{How: name, Line: f.At(i).Line}
		if args := f.Arguments(end); f.Is(end, "(") && len(args) > 0 && f.At(args[0].Start).Kind != lexer.String && !f.Is(args[0].Start, "reason") {
			skip.Condition = args[0]
		}
		if skipsByName(LastName(full)) || f.isMarkAlias(name) {
			skips = append(skips, skip)
		}
		if i = end - 1; f.Is(end, "(") {
			i = f.Partner(end)
		}
	}
	return skips
}

func skipsByName(name string) bool {
	return strings.HasPrefix(strings.ToLower(name), "skip") || oneOf(name, "xfail", "expectedFailure", "nottest")
}

// isMarkAlias reports whether the module sets name to a skipping mark.
func (f *File) isMarkAlias(name string) bool {
	for i := 0; i < len(f.Tokens) && name != "pytestmark" && !strings.Contains(name, "."); i = f.Next(i) {
		if f.Tokens[i].Column == 1 && f.Is(i, name, "=") {
			value, _ := f.Dotted(i + 2)
			return skipsByName(LastName(value))
		}
	}
	return false
}

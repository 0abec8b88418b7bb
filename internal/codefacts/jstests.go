package codefacts

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// declared is an it(...) or describe(...) call.
type declared struct {
	Test
	suite bool
}

func (f *File) scriptTests() []Test {
	var tests []Test
	all := f.declarations()
	outside := f.looseSkips(all)
	for n, d := range all {
		if d.suite {
			continue
		}
		test := d.Test
		for _, outer := range slices.Backward(all[:n]) {
			if outer.Span.Holds(d.Span.Start) {
				test.Name = outer.Name + " > " + test.Name
				test.Skips = slices.Concat(test.Skips, outer.Skips)
				test.Only = test.Only || outer.Only
			}
		}
		for _, loose := range outside {
			if loose.scope.Holds(d.Span.Start) {
				test.Skips = append(slices.Clip(test.Skips), loose.Skip)
			}
		}
		tests = append(tests, test)
	}
	return tests
}

func (f *File) declarations() []declared {
	var all []declared
	for i := range f.Tokens {
		if f.Tokens[i].Kind != lexer.Word || f.IsMember(i) || f.Is(i-1, "function") {
			continue
		}
		if d, ok := f.declaration(i); ok {
			all = append(all, d)
		}
	}
	return all
}

func (f *File) declaration(start int) (declared, bool) {
	word := f.Code(start)
	d := declared{suite: oneOf(word, "describe", "suite", "context", "xdescribe", "xcontext", "fdescribe")}
	if !d.suite && !oneOf(word, "it", "test", "specify", "xit", "xtest", "xspecify", "fit") && !f.Is(start, "t", ".", "test") && !f.Is(start, "Deno", ".", "test") {
		return d, false
	}
	d.Line, d.Only = f.At(start).Line, word[0] == 'f'
	if word[0] == 'x' {
		d.skip(word, lexer.Span{})
	}
	open := d.modifiers(f, start)
	args := f.Arguments(open)
	if !f.Is(open, "(") || len(args) == 0 {
		return d, false
	}
	d.Span, d.EndLine = lexer.Span{Start: start, End: f.Next(open)}, f.At(f.Partner(open)).Line
	d.arguments(f, args)
	if condition := f.conditionAt(start, f.All()); condition.End > 0 {
		d.skip("a condition around it", condition)
	} else if oneOf(f.Code(start-1), "&&", "||", "?") {
		d.skip("a condition around it", lexer.Span{Start: start - 2, End: start})
	}
	// Playwright's test.skip(condition) declares nothing.
	return d, f.At(args[0].Start).Kind == lexer.String || d.Body.End > 0
}

func (d *declared) skip(how string, condition lexer.Span) {
	d.Skips = append(d.Skips, Skip{How: how, Line: d.Line, Condition: condition})
}

// modifiers reads ".skip.each(rows)" and the like, and returns where the arguments open, or -1.
func (d *declared) modifiers(f *File, start int) int {
	i := start + 1
	for f.Is(i, ".") || f.Is(i, "[") {
		word := f.Code(i + 1)
		if i += 2; f.Is(i-2, "[") {
			word, i = f.At(i-1).Value(), i+1
		}
		switch word {
		case "skip", "todo", "fixme", "failing", "fails", "fail":
			d.skip(f.Code(start)+"."+word, lexer.Span{})
		case "skipIf", "runIf":
			d.skip(f.Code(start)+"."+word, f.Inside(i))
			i = f.Next(i)
		case "only":
			d.Only = true
		case "describe":
			d.suite = true
		case "each", "for":
			i = f.afterTable(f.skipAngles(i))
		case "test", "concurrent", "sequential", "serial", "parallel", "shuffle":
		default:
			return -1
		}
	}
	return i
}

// afterTable passes the (rows) or the template after "each".
func (f *File) afterTable(i int) int {
	if f.Is(i, "(") {
		return f.Next(i)
	}
	for f.At(i).Kind == lexer.String || f.Is(i, "{") {
		i = f.Next(i)
	}
	return i
}

func (d *declared) arguments(f *File, args []lexer.Span) {
	d.Name = f.Text(args[0])
	if args[0].End == args[0].Start+1 {
		d.Name = strings.NewReplacer(`\'`, `'`, `\"`, `"`).Replace(f.At(args[0].Start).Value())
	}
	for _, arg := range args[1:] {
		switch fn := f.FunctionAt(arg.End - 1); {
		case fn != nil && arg.Holds(fn.Span.Start):
			for fn.Nested() && arg.Holds(f.Functions[fn.parent].Span.Start) {
				fn = &f.Functions[fn.parent]
			}
			d.Body = fn.Body
		case f.Is(arg.Start, "{"):
			d.options(f, arg.Start)
		case d.Body.End == 0:
			d.Body = arg
		}
	}
}

// options reads node:test's and vitest's { skip: true }.
func (d *declared) options(f *File, open int) {
	for _, option := range f.Arguments(open) {
		value := lexer.Span{Start: min(option.Start+2, option.End), End: option.End}
		switch key := f.At(option.Start).Value(); {
		case f.Text(value) == "false":
		case key == "only":
			d.Only = true
		case oneOf(key, "skip", "todo", "fails", "expectFailure") && (f.Text(value) == "true" || f.At(value.Start).Kind == lexer.String):
			d.skip("{ "+key+" }", lexer.Span{})
		case oneOf(key, "skip", "todo", "fails", "expectFailure"):
			d.skip("{ "+key+" }", value)
		}
	}
}

// looseSkip stands outside any test, as in a hook, and applies to the tests of its scope.
type looseSkip struct {
	Skip
	scope lexer.Span
}

func (f *File) looseSkips(all []declared) []looseSkip {
	var loose []looseSkip
	for i := range f.Tokens {
		returns := f.Is(i, "return")
		if !returns && !oneOf(f.Code(i), "this", "test", "t", "ctx", "context", "process") {
			continue
		}
		around := declared{suite: true, Test: Test{Body: f.All()}}
		for _, d := range all {
			if d.Body.Holds(i) {
				around = d
			}
		}
		switch fn := f.FunctionAt(i); {
		case !around.suite:
		case returns && (fn == nil || fn.Body == around.Body):
			skip := Skip{How: EarlyExit, Line: f.At(i).Line, Condition: f.conditionAt(i, around.Body)}
			loose = append(loose, looseSkip{skip, lexer.Span{Start: f.StatementEnd(i), End: around.Body.End}})
		case !returns && (fn == nil || fn.Name == Anonymous):
			for _, skip := range f.SkipCalls(lexer.Span{Start: i, End: i + 1}) {
				loose = append(loose, looseSkip{skip, around.Body})
			}
		}
	}
	return loose
}

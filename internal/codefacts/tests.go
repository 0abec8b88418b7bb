package codefacts

import (
	"go/build/constraint"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Test is a test that a runner collects. Go's subtests are part of their test.
type Test struct {
	Name          string // "TestAdd", "TestCart.test_add" or "cart > adds"
	Line, EndLine int
	Span          lexer.Span // with its decorators, or the whole it(...) call
	Body          lexer.Span
	Assertions    []Assertion // its own; not those of helpers that it calls
	Skips         []Skip      // its own, its class's or suite's, and its file's
	Only          bool        // it, or a suite around it, is focused
}

// Skip is something that keeps a test, or the rest of it, from counting.
type Skip struct {
	How       string // such as "t.Skip", "xit" or "early return"
	Line      int
	Condition lexer.Span // empty when it always applies
}

// EarlyExit is the How of a return or continue that comes before an assertion.
const EarlyExit = "early return"

// Tests finds the file's tests.
func (f *File) Tests() []Test {
	var tests []Test
	switch {
	case !f.IsTest && f.Language != lexer.Rust:
	case f.Language == lexer.Go:
		tests = f.goTests()
	case f.Language == lexer.Python:
		tests = f.pythonTests()
	case f.Language.IsScript():
		tests = f.scriptTests()
	default:
		tests = f.annotatedTests()
	}
	for n := range tests {
		test := &tests[n]
		test.Assertions = f.Assertions(test.Body)
		test.Skips = slices.Concat(test.Skips, f.SkipCalls(test.Body), f.EarlyExits(test.Body))
	}
	return tests
}

func (f *File) testOf(fn *Function, skips []Skip) Test {
	span := fn.Span
	if f.Language != lexer.Go {
		span.Start = f.Lead(span.Start).Start
	}
	return Test{Name: fn.FullName(), Line: fn.Line, EndLine: fn.EndLine, Span: span, Body: fn.Body, Skips: skips}
}

func (f *File) goTests() []Test {
	if slices.ContainsFunc(strings.Split(f.Path, "/"), func(part string) bool { return part == "testdata" || strings.IndexAny(part, "_.") == 0 }) {
		return nil
	}
	var tests []Test
	skips := f.buildConstraints()
	for n := range f.Functions {
		fn := &f.Functions[n]
		if isGoTestName(fn.Name) || strings.HasPrefix(fn.Name, "Example") && f.ExampleOutput(fn.Body) != "" {
			tests = append(tests, f.testOf(fn, skips))
		}
	}
	return tests
}

func isGoTestName(name string) bool {
	rest, ok := strings.CutPrefix(name, "Test")
	if !ok {
		rest, ok = strings.CutPrefix(name, "Fuzz")
	}
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && name != "TestMain" && !unicode.IsLower(first)
}

// ExampleOutput is the "Output:" comment of a Go example, on one line, or empty.
func (f *File) ExampleOutput(body lexer.Span) string {
	var words []string
	for _, comment := range f.Comments {
		if comment.Offset < f.At(body.End-1).Offset || comment.Offset > f.At(body.End).Offset {
			continue
		}
		text := strings.TrimSpace(strings.Trim(comment.Text, "/*"))
		if lower := strings.ToLower(text); words != nil || strings.HasPrefix(lower, "output:") || strings.HasPrefix(lower, "unordered output:") {
			words = append(words, strings.Fields(text)...)
		}
	}
	return strings.Join(words, " ")
}

func (f *File) buildConstraints() []Skip {
	var skips []Skip
	for _, comment := range f.Comments {
		if comment.Offset > f.At(0).Offset {
			break
		}
		if expr, err := constraint.Parse(comment.Text); err == nil && skips == nil {
			skips = append(skips, Skip{How: "//go:build " + expr.String(), Line: comment.Line})
		}
	}
	stem := strings.TrimSuffix(path.Base(f.Path), "_test.go")
	if at := strings.LastIndexByte(stem, '_'); at > 0 && oneOf(stem[at+1:], "linux", "darwin", "windows", "freebsd", "netbsd", "openbsd",
		"dragonfly", "solaris", "illumos", "aix", "plan9", "android", "ios", "js", "wasip1", "wasm", "386", "amd64", "arm", "arm64",
		"loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le", "riscv64", "s390x", "zos", "hurd") {
		skips = append(skips, Skip{How: "the file name's " + stem[at:], Line: 1})
	}
	return skips
}

// annotatedTests finds Java's @Test and Rust's #[test].
func (f *File) annotatedTests() []Test {
	var tests []Test
	for n := range f.Functions {
		fn := &f.Functions[n]
		lead := f.Lead(fn.Span.Start)
		if !f.Mentions(lead, "Test", "ParameterizedTest", "RepeatedTest", "test", "rstest") || f.Mentions(lead, "cfg") {
			continue
		}
		var skips []Skip
		class := f.TypeAt(fn.Span.Start)
		if f.Mentions(lead, "Disabled", "Ignore", "ignore") || class != nil && f.Mentions(f.Lead(class.At), "Disabled", "Ignore") {
			skips = []Skip{{How: "an annotation", Line: fn.Line}}
		}
		tests = append(tests, f.testOf(fn, skips))
	}
	return tests
}

// InTest reports whether token i is test code: in a test file, or in Rust under #[cfg(test)] or #[test].
func (f *File) InTest(i int) bool {
	if f.IsTest || f.Language != lexer.Rust {
		return f.IsTest
	}
	if fn := f.FunctionAt(i); fn != nil && f.Mentions(f.Lead(fn.Span.Start), "test") {
		return true
	}
	return slices.ContainsFunc(f.Types, func(t Type) bool { return t.Body.Holds(i) && f.Mentions(f.Lead(t.At), "test") })
}

// SkipCalls finds what skips, or ends the test process, from within the span.
func (f *File) SkipCalls(span lexer.Span) []Skip {
	var skips []Skip
	for _, call := range f.CallsIn(span) {
		if f.isSkipCall(call) {
			skips = append(skips, Skip{How: call.Name, Line: call.Line, Condition: f.skipCondition(call, span)})
		}
	}
	for i := span.Start; i < span.End && f.Language == lexer.Python; i++ {
		if name, end := f.Dotted(i + 1); f.Is(i, "raise") && LastName(name) == "SkipTest" && !f.Is(end, "(") {
			skips = append(skips, Skip{How: name, Line: f.At(i).Line, Condition: f.conditionAt(i, span)})
		}
	}
	return skips
}

func (f *File) isSkipCall(call Call) bool {
	name, _ := f.Qualify(call.Name)
	switch f.Language {
	case lexer.Go:
		return f.isTesting(call) && oneOf(LastName(name), "Skip", "Skipf", "SkipNow") || name == "os.Exit" && f.Text(f.Inside(call.Open)) == "0"
	case lexer.Python:
		return oneOf(name, "pytest.skip", "pytest.xfail", "pytest.importorskip", "pytest.exit", "os._exit") ||
			oneOf(LastName(name), "skipTest", "SkipTest") || LastName(name) == "applymarker" && f.Mentions(f.Inside(call.Open), "skip", "xfail")
	case lexer.Java:
		return strings.HasPrefix(LastName(name), "assume")
	}
	root, method, _ := strings.Cut(call.Name, ".")
	if call.Chained {
		return false
	}
	if oneOf(root, "test", "it") {
		return oneOf(method, "skip", "fixme", "fail") && f.At(call.Open+1).Kind != lexer.String
	}
	return oneOf(root, "t", "this", "ctx", "context", "testInfo") && oneOf(method, "skip", "todo", "fixme") ||
		oneOf(call.Name, "skip", "pending", "process.exit") && (f.startsStatement(call.Start) || oneOf(f.Code(call.Start-1), ";", "{", ")", "return"))
}

func (f *File) skipCondition(call Call, within lexer.Span) lexer.Span {
	if args := f.Arguments(call.Open); f.Language.IsScript() && len(args) > 0 && f.At(args[0].Start).Kind != lexer.String {
		return args[0]
	}
	return f.conditionAt(call.Start, within)
}

// conditionAt is the header of the innermost branch around token i that starts within the span.
func (f *File) conditionAt(i int, within lexer.Span) lexer.Span {
	for _, block := range f.BlocksAt(i) {
		if within.Holds(block.At) && oneOf(block.Keyword, "if", "elif", "else") {
			return block.Header
		}
	}
	return lexer.Span{}
}

// EarlyExits finds each return, continue or break that skips a later assertion without having made one itself.
func (f *File) EarlyExits(body lexer.Span) []Skip {
	var skips []Skip
	assertions := f.Assertions(body)
	asserts := func(span lexer.Span) bool {
		return slices.ContainsFunc(assertions, func(a Assertion) bool { return span.Holds(a.Span.Start) })
	}
	for i := body.Start; i < body.End; i++ {
		if !oneOf(f.Code(i), "return", "continue", "break") || f.IsMember(i) {
			continue
		}
		left, branch := f.leaves(i, body)
		if !asserts(branch) && asserts(lexer.Span{Start: f.StatementEnd(i), End: left.End}) {
			skips = append(skips, Skip{How: EarlyExit, Line: f.At(i).Line, Condition: f.conditionAt(i, left)})
		}
	}
	return skips
}

// leaves is the code that the jump at token i leaves, and the branch in which it stands.
func (f *File) leaves(i int, body lexer.Span) (left, branch lexer.Span) {
	left = body
	if fn := f.FunctionAt(i); fn != nil && fn.Body.Start > body.Start {
		left = fn.Body
	}
	for _, block := range f.BlocksAt(i) {
		switch {
		case !left.Holds(block.At):
			return left, branch
		case block.Keyword == "func" && !f.Mentions(block.Header, "testing"):
			return lexer.Span{}, branch // a handler or a stub, not a subtest
		case block.Keyword == "func", oneOf(block.Keyword, "for", "while") && !f.Is(i, "return"),
			oneOf(block.Keyword, "switch", "select") && f.Is(i, "break"):
			return block.Body, branch
		case branch.End == 0 && !oneOf(block.Keyword, "for", "while", "with"):
			branch = block.Body
		}
	}
	return left, branch
}

package codefacts

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Style is the way in which an assertion is written.
type Style uint8

// The styles of assertion.
const (
	Statement Style = iota // assert condition
	Failure                // t.Errorf or fail(): the branch around it is the check
	Library                // assertEqual(a, b), require.NoError(t, err)
	Chain                  // expect(a).toBe(b)
	Helper                 // a call that is named like a check, such as checkTotal(t, cart)
)

// Assertion is a place where a test can fail.
type Assertion struct {
	Style Style
	Name  string // the function called
	Line  int
	Span  lexer.Span
	Open  int // the "(" of its first call
}

var (
	helperName  = lazyre.New(`^_?(assert|check|expect|verify|ensure|must|want|compare|validate|require|[gG]olden|eq$|equal|Assert|Check|Expect|Verify|Equal)`)
	testingName = lazyre.New(`^(t|tt|b|f|tb|[a-z]*T|t\d)$`)
)

// Assertions finds the assertions in the span.
func (f *File) Assertions(span lexer.Span) []Assertion {
	var found []Assertion
	for _, call := range f.CallsIn(span) {
		if style, ok := f.assertionStyle(call); ok {
			whole := lexer.Span{Start: call.Start, End: f.chainEnd(call.Open)}
			found = append(found, Assertion{Style: style, Name: call.Name, Line: call.Line, Span: whole, Open: call.Open})
		}
	}
	for i := span.Start; i < span.End; i++ {
		style, start := Statement, i
		switch {
		case f.Is(i, "assert") && !f.IsMember(i) && (f.Language == lexer.Python || f.Language == lexer.Java):
		case f.Is(i, "raise", "AssertionError"), f.Is(i, "throw") && !f.IsMember(i) && f.conditionAt(i, span).End > 0 && f.FunctionAt(i) == f.FunctionAt(span.Start):
			style = Failure
		case f.Language.IsScript() && f.Is(i-1, ".", "should", "."):
			style, start = Helper, f.chainStart(i)
		default:
			continue
		}
		found = append(found, Assertion{Style: style, Name: f.Code(i), Line: f.At(i).Line, Span: lexer.Span{Start: start, End: f.StatementEnd(i)}, Open: -1})
	}
	slices.SortStableFunc(found, func(a, b Assertion) int { return a.Span.Start - b.Span.Start })
	return found
}

// chainEnd is the index after the calls and members that follow the "(" at open.
func (f *File) chainEnd(open int) int {
	i := f.Next(open)
	for f.IsMember(i+1) && f.At(i+1).Kind == lexer.Word {
		if i = f.skipAngles(i + 2); f.Is(i, "(") {
			i = f.Next(i)
		}
	}
	return i
}

// chainStart is the first token of the chain of calls and members that token i belongs to.
func (f *File) chainStart(i int) int {
	for f.IsMember(i) && i >= 2 {
		for i -= 2; f.Partner(i) < i; {
			i = f.Partner(i) - 1
		}
	}
	return max(i, 0)
}

// isTesting reports whether a Go call is on a *testing.T or its like.
func (f *File) isTesting(call Call) bool {
	receiver, _, ok := strings.Cut(call.Name, ".")
	if !ok {
		return f.Is(call.Start-4, "T", "(", ")", ".")
	}
	if testingName().MatchString(LastName(strings.TrimSuffix(call.Name, "."+LastName(call.Name)))) {
		return true
	}
	fn := f.FunctionAt(call.Start)
	for i := call.Start; fn != nil && i > fn.Span.Start; i-- {
		if f.Is(i, receiver, "*", "testing") || f.Is(i, receiver, "testing") {
			return true
		}
	}
	return false
}

func (f *File) assertionStyle(call Call) (Style, bool) {
	if f.Language == lexer.Python && call.Name == "assert" {
		return 0, false
	}
	name, _ := f.Qualify(call.Name)
	root, _, _ := strings.Cut(call.Name, ".")
	last := LastName(name)
	switch {
	case f.Language == lexer.Go && oneOf(last, "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow") && f.isTesting(call):
		return Failure, !f.Is(call.Open-1, "Error", "(", ")")
	case oneOf(name, "fail", "self.fail", "pytest.fail", "assert.fail", "t.fail", "expect.fail", "done.fail"):
		return Failure, true
	case oneOf(call.Name, "expect", "expect.soft", "expect.poll", "chai.expect", "Expect", "g.Expect", "assertThat", "assert_that") && !call.Chained:
		return Chain, true
	case f.isAssertFunction(call, name, root, last):
		return Library, true
	}
	statement := f.At(call.Start).First || oneOf(f.Code(call.Start-1), ";", "{", "await", "return", "=>")
	return Helper, statement && !call.Chained && helperName().MatchString(last) && last != "require" && root != "expect" && !strings.HasPrefix(name, "subprocess.") &&
		(f.Language != lexer.Go || f.Mentions(f.Inside(call.Open), "t", "tb", "T"))
}

func (f *File) isAssertFunction(call Call, name, root, last string) bool {
	switch f.Language {
	case lexer.Go:
		onSuite := oneOf(root, "s", "suite", "is") && (strings.HasPrefix(last, "Equal") || oneOf(last, "NoError", "NoErr", "True", "False", "Nil", "NotNil"))
		return oneOf(root, "assert", "require") && last != "New" && !call.Chained || onSuite ||
			strings.Contains(name, "testify/assert.") || strings.Contains(name, "testify/require.") ||
			call.Chained && oneOf(f.Code(call.Start-4), "Require", "Assert")
	case lexer.Python:
		return strings.HasPrefix(last, "assert") || oneOf(name, "pytest.raises", "pytest.warns", "pytest.deprecated_call")
	case lexer.Java, lexer.Rust:
		return strings.HasPrefix(last, "assert") || last == "verify"
	}
	module, _, _ := strings.Cut(name, ".")
	return oneOf(module, "assert", "assert/strict") || strings.Contains("."+call.Name, ".assert.") ||
		call.Chained && oneOf(last, "expect", "should") ||
		root == "t" && oneOf(last, "is", "not", "ok", "notOk", "true", "false", "truthy", "falsy", "equal", "notEqual", "deepEqual", "same",
			"strictSame", "like", "match", "regex", "throws", "throwsAsync", "rejects", "snapshot", "matchSnapshot")
}

package testdiff

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// pageMatcher is an assertion of Playwright's that waits for the page.
var pageMatcher = lazyre.New(`^to(Be(Attached|Checked|Disabled|Editable|Empty|Enabled|Focused|Hidden|Visible|OK)|ContainText|Have(Attribute|Class|Count|CSS|Id|Screenshot|Text|Title|URL|Values?))$`)

// guardsAt lists what, within the body, may keep the assertion at token i from running or from failing the test.
func (e expr) guardsAt(i int) []obstacle {
	var guards []obstacle
	add := func(how string, at int, condition lexer.Span) {
		guards = append(guards, obstacle{how: how, line: e.At(at).Line, condition: e.with(condition)})
	}
	if oneOf(e.Code(i-1), "&&", "||", "?") {
		add("a condition", i, lexer.Span{})
	}
	if e.floats(i) {
		add("a promise that the test does not wait for", i, lexer.Span{})
	}
	for _, block := range e.BlocksAt(i) {
		switch {
		case !e.Holds(block.At):
		case block.Keyword == "else" && len(e.Assertions(lexer.Span{Start: block.Header.End, End: block.At})) > 0:
		case oneOf(block.Keyword, "if", "elif", "else"):
			add("a condition", block.At, block.Header)
		case block.Keyword == "try" && e.swallows(block), block.Keyword == "with" && e.Mentions(block.Header, "suppress", "AssertionError"):
			add("a handler that swallows its failure", block.At, lexer.Span{})
		case oneOf(block.Keyword, "for", "while") && e.neverLoops(block):
			add("a loop that never runs", block.At, lexer.Span{})
		case block.Keyword == "func" && e.neverCalled(block.At-2, e.Is(block.At-1, ":=") || e.Is(block.At-1, "=")):
			add("a function that is never called", block.At, lexer.Span{})
		}
	}
	if fn := e.FunctionAt(i); fn != nil && e.Holds(fn.Span.Start) {
		name := e.Find(e.Span, fn.Name)
		if e.neverCalled(name, name >= 0 && !e.IsMember(name)) || oneOf(e.Code(fn.Span.Start-2), "setTimeout", "setImmediate") {
			add("a function that the test does not wait for", fn.Span.Start, lexer.Span{})
		}
	}
	return guards
}

// floats reports whether the assertion at token i gives a promise, and stands as a statement that nothing awaits.
func (e expr) floats(i int) bool {
	if !e.Language.IsScript() || oneOf(e.Code(i-1), "await", "return", "=>", "=", "(", "[", ",") {
		return false
	}
	if e.Is(i, "assert", ".") {
		return oneOf(e.Code(i+2), "rejects", "doesNotReject")
	}
	if !e.Is(i, "expect", "(") {
		return false
	}
	matcher := e.Next(i+1) + 1
	if e.Is(matcher, "not") {
		matcher += 2
	}
	module, _ := e.Qualify("expect")
	return oneOf(e.Code(matcher), "resolves", "rejects") || strings.HasPrefix(module, "@playwright/") && pageMatcher().MatchString(e.Code(matcher))
}

// swallows reports whether a try has a handler that catches a failed assertion and lets the test go on.
func (e expr) swallows(try codefacts.Block) bool {
	end := try.Body.End
	for _, block := range e.Blocks {
		if block.At != end && block.At != end+1 || !oneOf(block.Keyword, "catch", "except") {
			continue
		}
		end = block.Body.End
		catchesAll := block.Keyword == "catch" || block.Header.End <= block.Header.Start ||
			e.Mentions(block.Header, "Exception", "BaseException", "AssertionError")
		if catchesAll && !e.Mentions(block.Body, "raise", "throw", "done", "reject") && len(e.Assertions(block.Body)) == 0 {
			return true
		}
	}
	return false
}

func (e expr) neverLoops(loop codefacts.Block) bool {
	header := strings.Join(strings.Fields(e.Text(loop.Header)), "")
	return oneOf(header, "false", "False", "0") || slices.ContainsFunc([]string{"in[]", "of[]", "in()", "range(0)", "range0"},
		func(empty string) bool { return strings.HasSuffix(header, empty) })
}

// neverCalled reports whether a closure that is given the name at token i is not named again.
func (e expr) neverCalled(i int, named bool) bool {
	return named && !e.IsMember(i) && (e.Is(i, "_") || !e.Mentions(e.Span, e.Code(i)) ||
		!e.Mentions(lexer.Span{Start: i + 1, End: e.End}, e.Code(i)) && !e.Mentions(lexer.Span{Start: e.Start, End: i}, e.Code(i)) && !e.Is(i-1, "{"))
}

// onNewColumn reports whether the obstacle only reads a column that the old test's table lacked,
// as when error cases join a table. Old rows that set such a column are caught as changed rows.
func (o obstacle) onNewColumn(old *testCase) bool {
	e, fresh := o.condition, false
	for i := e.Start; i < e.End; i++ {
		word := spelling(e.At(i))
		switch {
		case e.At(i).Kind == lexer.Punct, oneOf(word, "nil", "undefined", `"`, "0", "not", "is", "len"):
		case e.IsMember(i), e.isRow(i) && !oneOf(word, "t", "self"):
			fresh = fresh || !e.IsMember(i+2) && !old.Mentions(old.Span, word)
		default:
			return false
		}
	}
	return fresh && len(old.rows) > 0
}

// key is the same for two skips that apply in the same cases.
func (o obstacle) key() string {
	kind := "skip"
	if strings.HasPrefix(o.how, "//go:build") || strings.HasPrefix(o.how, "the file name") {
		kind = o.how
	}
	if o.condition.empty() {
		return kind
	}
	if strings.Contains(o.how, "Unless") || strings.HasSuffix(o.how, "runIf") {
		kind += " unless"
	}
	return kind + " if " + strings.Join(o.condition.words(0), " ")
}

package testquality

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	setupLines   = 5
	setupRepeats = 3
	aliasTokens  = 8
)

var (
	// smokeName is a name that says that running without an error is the check.
	smokeName = lazyre.New(`(?i)(no|not|n'?t|never|without)[ _]?(an?[ _])?(panic|crash|throw|rais|error|exception|fail|hang|block|deadlock|leak|warn|break)|smoke|race|concurren|compiles|import|types?\b|accept|allow|\bok\b|_ok\b`)
	// failingCall is a call that fails the test by itself, though it is no assertion.
	failingCall = lazyre.New(`(?i)assert|expect|verify|should|^(get|find)(All)?By|^waitFor|^must|^check|^validate|^panic$|^unwrap|^raise_for_status$|^(fn|re_)match_lines|^raises|^warns|^throws|^rejects|^fatal|^fail|snapshot|^benchmark$`)
	sleepCall   = lazyre.New(`^(time\.[sS]leep|asyncio\.sleep|Thread\.sleep|(std\.)?thread\.sleep|sleep|\w+\.waitForTimeout|cy\.wait|TimeUnit\.\w+\.sleep)$`)
	plainRandom = lazyre.New(`^(rand|random|np\.random|numpy\.random)\.|^Math\.random|^Random$`)
)

// auditor holds what is known of the whole project while one file is read.
type auditor struct {
	*codefacts.File
	// checking are the names of the functions in test code that assert, themselves or through others.
	checking map[string]bool
	smells   []smell
}

func audit(project *codefacts.Project, target string) ([]smell, summary) {
	a := &auditor{checking: checkingFunctions(project.Files)}
	sum := summary{Unread: slices.DeleteFunc(project.UnreadUnder(target), func(u codefacts.Unread) bool { return !codefacts.IsTest(u.Path) })}
	for _, a.File = range project.Files {
		if !codefacts.Under(a.Path, target) || !a.IsTest && a.Language != lexer.Rust {
			continue
		}
		tests := slices.DeleteFunc(a.Tests(), func(t codefacts.Test) bool {
			return a.Language == lexer.Go && (!strings.HasPrefix(t.Name, "Test") || t.Name == "TestMain")
		})
		if len(tests) == 0 {
			continue
		}
		sum.Tests, sum.Files = sum.Tests+len(tests), sum.Files+1
		uses := a.Uses()
		for _, test := range tests {
			if i := slices.IndexFunc(test.Skips, isAlwaysSkipped); i >= 0 {
				a.add("dead", test, test.Line, "is always skipped by %s", test.Skips[i].How)
				continue
			}
			a.assertions(test)
			a.swallowing(test)
			a.habits(test, uses)
		}
		a.repeatedSetup(tests)
	}
	return a.smells, sum
}

func isAlwaysSkipped(s codefacts.Skip) bool {
	how := strings.ToLower(s.How)
	return s.Condition.Start == s.Condition.End && s.How != codefacts.EarlyExit && !strings.Contains(how, "if") &&
		!strings.Contains(how, "unless") && !strings.Contains(how, "xfail") && !strings.Contains(how, "importor") && !strings.Contains(how, "build")
}

func checkingFunctions(files []*codefacts.File) map[string]bool {
	checking, callers := map[string]bool{}, map[string][]string{}
	var mark func(name string)
	mark = func(name string) {
		if !checking[name] {
			checking[name] = true
			for _, caller := range callers[name] {
				mark(caller)
			}
		}
	}
	var direct []string
	for _, f := range files {
		addAliases(f, callers)
		for i := range f.Functions {
			fn := &f.Functions[i]
			if fn.Name == codefacts.Anonymous || !f.InTest(fn.Span.Start) {
				continue
			}
			if len(f.Assertions(fn.Body)) > 0 || f.Mentions(fn.Body, "throw", "raise") {
				direct = append(direct, fn.Name)
			}
			for _, callee := range f.Callees(fn) {
				callers[codefacts.LastName(callee)] = append(callers[codefacts.LastName(callee)], fn.Name)
			}
		}
	}
	for _, name := range direct {
		mark(name)
	}
	return checking
}

// addAliases takes a name for a caller of the function that it is bound to, as in check = partial(compare, strict=True).
func addAliases(f *codefacts.File, callers map[string][]string) {
	for i := range f.Tokens {
		if !f.IsTest || !f.Is(i, "=") || f.At(i-1).Kind != lexer.Word {
			continue
		}
		for j := i + 1; j < min(i+aliasTokens, len(f.Tokens)) && !f.At(j).First; j++ {
			if name := f.Code(j); !f.Is(j+1, "(") && slices.ContainsFunc(f.Functions, func(fn codefacts.Function) bool { return fn.Name == name }) {
				callers[name] = append(callers[name], f.Code(i-1))
			}
		}
	}
}

// add records one smell of a kind for each test.
func (a *auditor) add(rule string, test codefacts.Test, line int, format string, args ...any) {
	for _, s := range slices.Backward(a.smells) {
		if s.Path != a.Path || s.Test != test.Name {
			break
		}
		if s.Rule == rule {
			return
		}
	}
	a.smells = append(a.smells, smell{rule, a.Path, line, test.Name, fmt.Sprintf(format, args...)})
}

func (a *auditor) quote(span lexer.Span) string {
	return textfile.Clip(textfile.OneLine(a.Text(span)), 80)
}

func (a *auditor) assertions(test codefacts.Test) {
	idle := slices.DeleteFunc(slices.Clone(test.Assertions), func(as codefacts.Assertion) bool { return !a.cannotFail(as) })
	checked := len(idle) < len(test.Assertions) || a.checksOtherwise(test)
	switch {
	case len(idle) > 0 && checked:
		if a.isConstant(idle[0]) {
			a.add("idle-assertion", test, idle[0].Line, "has an assertion that cannot fail: %s", a.quote(idle[0].Span))
		}
	case len(idle) > 0:
		a.add("tautology", test, idle[0].Line, "only asserts what cannot fail: %s", a.quote(idle[0].Span))
	case checked:
	case smokeName().MatchString(test.Name), a.Language == lexer.Go && strings.Contains(a.Text(test.Body), "var _ "):
		a.add("smoke-only", test, test.Line, "only shows that the code runs")
	default:
		a.add("no-assertion", test, test.Line, "asserts nothing")
	}
}

// checksOtherwise reports whether something other than its own assertions can fail the test on purpose.
func (a *auditor) checksOtherwise(test codefacts.Test) bool {
	if a.Mentions(test.Span, "should_panic", "throw", "raise", "mpl_image_compare", "image_comparison") || a.Language == lexer.Rust && a.Mentions(test.Body, "?") ||
		a.Language == lexer.Java && a.Mentions(lexer.Span{Start: test.Span.Start, End: test.Body.Start}, "expected") {
		return true
	}
	for i := test.Body.Start; i < test.Body.End; i++ {
		// A callback that is handed on, as in server.close(done), fails the test with its error.
		if a.Language.IsScript() && a.Is(i, "done") && !a.Is(i+1, "(", ")") {
			return true
		}
	}
	return slices.ContainsFunc(a.CallsIn(test.Body), func(call codefacts.Call) bool {
		if slices.ContainsFunc(test.Assertions, func(as codefacts.Assertion) bool { return as.Span.Holds(call.Start) }) {
			return false
		}
		name := codefacts.LastName(call.Name)
		return a.checking[name] || failingCall().MatchString(name) || a.handsOnTest(call)
	})
}

// handsOnTest reports whether a call is given the test's t, or a subtest that is written elsewhere.
func (a *auditor) handsOnTest(call codefacts.Call) bool {
	args := a.Arguments(call.Open)
	if call.Name == "t.Run" {
		return len(args) == 2 && !a.Is(args[1].Start, "func")
	}
	return a.Language != lexer.Python && slices.ContainsFunc(args, func(arg lexer.Span) bool { return a.Text(arg) == "t" || a.Text(arg) == "s.T()" })
}

// swallowing finds a handler that neither asserts nor throws, after a try that asserts.
func (a *auditor) swallowing(test codefacts.Test) {
	var try codefacts.Block
	for _, block := range a.Blocks {
		switch {
		case !test.Body.Holds(block.At):
		case block.Keyword == "try":
			try = block
		case block.Keyword == "catch" || block.Keyword == "except":
			catchesAll := a.Language.IsScript() || block.Header.Start == block.Header.End ||
				a.Mentions(block.Header, "Exception", "BaseException", "AssertionError", "Throwable")
			reacts := len(a.Assertions(block.Body)) > 0 || a.Mentions(block.Body, "throw", "raise", "done", "reject", "=", "append", "push", "skip")
			if catchesAll && !reacts && (len(a.Assertions(try.Body)) > 0 || len(a.CallsIn(block.Body)) == 0 && len(test.Assertions) == 0) {
				a.add("swallowed-error", test, a.At(block.At).Line, "catches an error and goes on")
			}
		}
	}
}

func (a *auditor) habits(test codefacts.Test, uses []codefacts.Use) {
	if test.Only {
		a.add("focused", test, test.Line, "is focused, so others do not run")
	}
	for _, call := range a.CallsIn(test.Body) {
		if a.isFixedWait(call, test) {
			a.add("sleep", test, call.Line, "waits a fixed time: %s", a.quote(lexer.Span{Start: call.Start, End: a.Next(call.Open)}))
		}
	}
	for _, use := range uses {
		switch {
		case !test.Body.Holds(use.At):
		case use.Kind == codefacts.Randomness && plainRandom().MatchString(use.What) && !strings.HasSuffix(use.What, ".Read") && !a.Mentions(a.All(), "seed", "Seed"):
			a.add("unseeded-random", test, use.Line, "uses %s with no seed", use.What)
		case use.Kind == codefacts.GlobalState && !a.Is(use.At-1, "type") && !a.Mentions(test.Body, "defer", "Cleanup", "finally") &&
			!a.Mentions(a.All(), "beforeEach", "afterEach", "setUp", "tearDown", "setup_method", "autouse", "BeforeEach", "Before"):
			a.add("shared-state", test, use.Line, "changes %s, which other tests can see", use.What)
		}
	}
}

// isFixedWait leaves out a sleep in a polling loop, under a fake clock, or in a function that stands for slow work.
func (a *auditor) isFixedWait(call codefacts.Call, test codefacts.Test) bool {
	name, _ := a.Qualify(call.Name)
	args := a.Arguments(call.Open)
	if name == "setTimeout" {
		await := call.Start
		for await > max(call.Start-10, 0) && !a.Is(await, "await") {
			await--
		}
		return len(args) == 2 && a.Text(args[1]) != "0" && a.Is(await, "await") && a.FunctionAt(await) == a.FunctionAt(test.Body.Start)
	}
	if !sleepCall().MatchString(name) || len(args) == 0 || a.Text(args[0]) == "0" || a.At(args[0].Start).Kind == lexer.String ||
		a.Mentions(test.Body, "synctest", "useFakeTimers") || a.FunctionAt(call.Start) != a.FunctionAt(test.Body.Start) {
		return false
	}
	return !slices.ContainsFunc(a.BlocksAt(call.Start), func(b codefacts.Block) bool {
		isSubtest := a.Is(b.At, "func", "(", "t", "*")
		return test.Body.Holds(b.At) && (b.Keyword == "while" || b.Keyword == "for" || b.Keyword == "loop" || b.Keyword == "func" && !isSubtest)
	})
}

func (a *auditor) repeatedSetup(tests []codefacts.Test) {
	var openings []string
	sharing := map[string][]codefacts.Test{}
	for _, test := range tests {
		end, lines := test.Body.Start, 0
		for ; end < test.Body.End; end++ {
			if a.At(end).First {
				if lines++; lines > setupLines {
					break
				}
			}
		}
		if opening := (lexer.Span{Start: test.Body.Start, End: end}); lines > setupLines && len(a.CallsIn(opening)) >= setupRepeats {
			text := textfile.OneLine(a.Text(opening))
			if sharing[text] = append(sharing[text], test); len(sharing[text]) == setupRepeats {
				openings = append(openings, text)
			}
		}
	}
	for _, text := range openings {
		first := sharing[text][0]
		a.add("repeated-setup", first, first.Line, "and %d more start with the same %d lines", len(sharing[text])-1, setupLines)
	}
}

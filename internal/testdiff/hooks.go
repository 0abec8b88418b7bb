package testdiff

import (
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// hook is test code that steers the runner.
type hook struct {
	at     expr
	key    string // the same while the hook does the same
	detail string
}

// compareHooks finds what is new in a TestMain or a conftest.py and can hide a test or its failure.
func compareHooks(old, now *side) []Finding {
	had := map[string]bool{}
	for _, src := range old.sources {
		for _, h := range src.hooks() {
			had[path.Dir(src.Path)+h.key] = true
		}
	}
	var findings []Finding
	for _, src := range now.sources {
		for _, h := range src.hooks() {
			if !had[path.Dir(src.Path)+h.key] {
				findings = append(findings, Finding{Kind: RunnerChanged, Path: src.Path, Line: h.at.line(), Detail: h.detail, After: h.at.text()})
			}
		}
	}
	return findings
}

func (s *source) hooks() []hook {
	var hooks []hook
	for n := range s.Functions {
		fn := &s.Functions[n]
		e := expr{source: s, Span: fn.Span}
		switch {
		case s.Language == lexer.Go && (fn.Name == "TestMain" || fn.Name == "init"):
			for _, flaw := range e.mainFlaws(fn) {
				hooks = append(hooks, hook{e, flaw, fn.Name + " " + flaw})
			}
		case path.Base(s.Path) == "conftest.py" && e.steersPytest(fn):
			hooks = append(hooks, hook{e, strings.Join(e.words(0), " "), quote(fn.Name) + " is new or changed, and can hide tests or their failures"})
		}
	}
	if path.Base(s.Path) == "conftest.py" {
		hooks = append(hooks, s.conftestStatements()...)
	}
	return hooks
}

func (e expr) steersPytest(fn *codefacts.Function) bool {
	if e.Mentions(e.Lead(fn.Span.Start), "autouse") {
		return len(e.SkipCalls(fn.Body)) > 0
	}
	if !strings.HasPrefix(fn.Name, "pytest_") {
		return false
	}
	if oneOf(fn.Name, "pytest_ignore_collect", "pytest_pyfunc_call", "pytest_runtestloop", "pytest_runtest_protocol", "pytest_cmdline_main", "pytest_pycollect_makeitem") {
		return true
	}
	for i := fn.Body.Start; i < fn.Body.End; i++ {
		if oneOf(e.Code(i), "outcome", "exitstatus", "testsfailed", "keyword", "markexpr", "excinfo", "items") && e.Is(i+1, "=") ||
			e.Is(i, "items", "[") || e.Is(i, "items", ".") && !e.Is(i+2, "sort") {
			return true
		}
	}
	return e.Mentions(fn.Body, "skip", "skipif", "xfail", "force_result", "exit", "_exit", "deselect", "pytest_deselected")
}

// conftestStatements finds collect_ignore, and a skip of the whole folder.
func (s *source) conftestStatements() []hook {
	var hooks []hook
	for i := 0; i < len(s.Tokens); i = max(i+1, s.StatementEnd(i)) {
		e := expr{source: s, Span: lexer.Span{Start: i, End: s.StatementEnd(i)}}
		if s.FunctionAt(i) == nil && len(s.SkipCalls(e.Span)) > 0 {
			hooks = append(hooks, hook{e, strings.Join(e.words(0), " "), quote(e.text()) + " skips the whole folder"})
		}
		if !strings.HasPrefix(s.Code(i), "collect_ignore") {
			continue
		}
		for _, word := range e.slice(i+1, e.End).words(0) {
			if word[0] == '"' || word == "_" || word == "glob" || word == "listdir" {
				hooks = append(hooks, hook{e, word, "collect_ignore now leaves out " + quote(strings.TrimPrefix(word, `"`))})
			}
		}
	}
	return hooks
}

// mainFlaws lists the ways in which a TestMain or init can end well although tests fail or do not run.
func (e expr) mainFlaws(fn *codefacts.Function) []string {
	var flaws []string
	run := fn.Body.End
	for i := fn.Body.End - 1; i >= fn.Body.Start && fn.Name == "TestMain"; i-- {
		if e.Is(i, e.Code(fn.Params.Start)) && !e.IsMember(i) && (e.Is(i+1, ".", "Run") || oneOf(e.Code(i+1), ",", ")")) {
			run = i
		}
	}
	if fn.Name == "TestMain" && run == fn.Body.End {
		flaws = append(flaws, "never runs the tests")
	}
	for i := fn.Body.Start; i < fn.Body.End; i++ {
		switch {
		case e.Is(i, "os", ".", "Exit", "(") && e.exitsWell(i+3) && !e.inChildProcess(i):
			flaws = append(flaws, "can exit 0 whatever the tests do"+e.branchAt(i))
		case e.Is(i, "return") && i < run && fn.Name == "TestMain" && !e.inClosure(i) && !e.inChildProcess(i):
			flaws = append(flaws, "can return before it runs the tests"+e.branchAt(i))
		case e.At(i).Kind == lexer.String && oneOf(strings.SplitN(strings.TrimLeft(e.At(i).Value(), "-"), "=", 2)[0], "test.run", "test.skip", "test.short", "test.list", "test.count"):
			flaws = append(flaws, "selects tests with "+quote(e.Text(lexer.Span{Start: i, End: e.StatementEnd(i)})))
		}
	}
	return flaws
}

// exitsWell reports whether the exit code in the parentheses at open is, or was last set to, a plain 0.
func (e expr) exitsWell(open int) bool {
	code := e.with(e.Inside(open)).resolved()
	return code.text() == "0" || code.find("*", "&") >= 0
}

func (e expr) inClosure(i int) bool {
	for _, block := range e.BlocksAt(i) {
		if block.Keyword == "func" {
			return true
		}
	}
	return false
}

// inChildProcess recognises a test binary that acts as a helper program when a variable asks it to.
func (e expr) inChildProcess(i int) bool {
	around := e.BlocksAt(i)
	if len(around) == 0 {
		return false
	}
	header := around[0].Header
	asked := e.Mentions(header, "Getenv", "Args") && e.Mentions(header, "==") != strings.Contains(e.Text(header), `""`)
	return asked && len(e.CallsIn(lexer.Span{Start: around[0].Body.Start, End: i})) > 0 && !e.Mentions(around[0].Body, "Println", "Printf")
}

func (e expr) branchAt(i int) string {
	if around := e.BlocksAt(i); len(around) > 0 {
		return " when " + quote(strings.Join(e.with(around[0].Header).words(0), " "))
	}
	return ""
}

package testdiff

import (
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// side is the changed test files, before or after.
type side struct {
	sources []*source
	cases   []*testCase
	helpers map[string][]helper
}

type helper struct {
	*source
	*codefacts.Function
}

// testCase is a test with all that it demands, through its helpers and tables too.
type testCase struct {
	*source
	codefacts.Test
	// support marks a helper or a table. Tests in unchanged files may rely on it, so it is compared while it exists.
	support bool
	checks  []*check
	rows    []*row
	skips   []obstacle
	tables  map[place]bool
	partner *testCase
}

// check is a claim where a test makes it.
type check struct {
	claim
	at        expr
	guards    []obstacle
	strict    int  // 1 for a strict comparison, -1 for its loose twin
	viaHelper bool // it stands in a helper
	owner     *testCase
	matched   bool
}

// obstacle is a skip, or a condition under which alone a check is made.
type obstacle struct {
	how       string
	line      int
	condition expr
}

var (
	tableName    = lazyre.New(`(?i)(cases|tests|table|vectors)$`)
	skipHelper   = lazyre.New(`^(maybe)?[sS]kip[A-Z_]`)
	testingScope = lazyre.New(`^(self|this)\.\w+$`)
)

func newSide(files []*codefacts.File) *side {
	s := &side{helpers: map[string][]helper{}}
	for _, file := range files {
		src := &source{File: file, bindings: file.Bindings(), side: s}
		s.sources = append(s.sources, src)
		tests := file.Tests()
		src.mocks = src.findMocks(tests)
		for _, test := range tests {
			s.cases = append(s.cases, &testCase{source: src, Test: test})
		}
	}
	tests := slices.Clone(s.cases)
	for _, src := range s.sources {
		s.addSupport(src, tests)
	}
	for _, c := range s.cases {
		c.collect()
	}
	return s
}

func (s *side) addSupport(src *source, tests []*testCase) {
	tests = slices.DeleteFunc(slices.Clone(tests), func(c *testCase) bool { return c.source != src })
	for n := range src.Functions {
		fn := &src.Functions[n]
		standsIn := slices.ContainsFunc(src.mocks, func(m mock) bool { return m.arguments.Holds(fn.Span.Start) })
		if fn.Name == codefacts.Anonymous || standsIn || slices.ContainsFunc(tests, func(c *testCase) bool { return c.Span.Holds(fn.Span.Start) }) {
			continue
		}
		s.helpers[fn.Name] = append(s.helpers[fn.Name], helper{src, fn})
		if len(tests) == 0 || src.Language == lexer.Go && fn.Name != "TestMain" {
			test := codefacts.Test{Name: fn.FullName(), Line: fn.Line, Span: fn.Span, Body: fn.Body, Skips: src.SkipCalls(fn.Body)}
			if len(src.Assertions(fn.Body)) > 0 {
				test.Skips = append(test.Skips, src.EarlyExits(fn.Body)...)
			}
			s.cases = append(s.cases, &testCase{source: src, Test: test, support: true})
		}
	}
	for name, bindings := range src.bindings {
		if first := bindings[0]; len(tests) == 0 && first.Scope == src.All() && tableName().MatchString(name) {
			c := &testCase{source: src, Test: codefacts.Test{Name: name, Line: src.At(first.At).Line}, support: true}
			c.addTable(expr{source: src, Span: first.Value})
			s.cases = append(s.cases, c)
		}
	}
}

// helper finds a function of the test code by name: in this file, else in a changed one that it can see.
func (s *source) helper(name string) (*source, *codefacts.Function) {
	candidates := s.side.helpers[name]
	for _, h := range candidates {
		if h.source == s {
			return s, h.Function
		}
	}
	for _, h := range candidates {
		_, imported := s.Qualify(name)
		samePackage := s.Language == lexer.Go && path.Dir(h.Path) == path.Dir(s.Path)
		if samePackage || (imported || h.Owner != "") && s.Language != lexer.Go && !codefacts.HasTestName(h.Path) {
			return h.source, h.Function
		}
	}
	return nil, nil
}

func (c *testCase) collect() {
	body := expr{source: c.source, Span: c.Body}
	c.addSkips(body, c.Skips)
	c.addChecks(body, nil, 0)
	c.addOuterTables()
	if strings.HasPrefix(c.Name, "Example") && c.Language == lexer.Go {
		output := claim{form: "output", operands: []operand{valueOperand(c.ExampleOutput(c.Body))}}
		c.checks = append(c.checks, &check{claim: output, at: body.with(c.Span), owner: c})
	}
}

func (c *testCase) addSkips(e expr, skips []codefacts.Skip) {
	for _, skip := range skips {
		// Golden tests return early after rewriting their file.
		if skip.How != codefacts.EarlyExit || !strings.Contains(strings.ToLower(e.Text(skip.Condition)), "update") {
			c.skips = append(c.skips, obstacle{how: skip.How, line: skip.Line, condition: e.with(skip.Condition)})
		}
	}
}

// addChecks reads a test's body, or a helper's with the caller's arguments in place.
func (c *testCase) addChecks(body expr, outer []obstacle, depth int) {
	inlined := map[int]bool{}
	for _, call := range body.CallsIn(body.Span) {
		inlined[call.Start] = c.addCall(body, call, outer, depth)
	}
	branches := map[int]bool{}
	for _, a := range body.Assertions(body.Span) {
		if inlined[a.Span.Start] {
			continue
		}
		claims, at := body.claims(a)
		if !branches[at.Start] {
			branches[at.Start] = true
			c.add(body, at, claims, outer, depth)
		}
	}
}

func (c *testCase) add(body, at expr, claims []claim, outer []obstacle, depth int) {
	guards := slices.Concat(outer, body.guardsAt(at.Start))
	for _, claim := range claims {
		made := &check{claim: claim, at: at, strict: at.strictness(), viaHelper: depth > 0, owner: c}
		made.guards = slices.Concat(guards, c.mocked(made.subject()))
		c.checks = append(c.checks, made)
	}
	c.addLoops(body, at.Start)
}

const (
	maxHelperDepth = 3
	maxChecks      = 20000
)

// addCall follows a call into the test code's own functions, and reports whether it did.
func (c *testCase) addCall(body expr, call codefacts.Call, outer []obstacle, depth int) bool {
	name := codefacts.LastName(call.Name)
	at := body.slice(call.Start, body.Next(call.Open))
	if body.isAssertingClosure(call) {
		c.add(body, at, []claim{newClaim(formHelper, false, withoutTesting(body.arguments(call.Open))...)}, outer, depth)
		return true
	}
	src, fn := body.helper(name)
	plain := name == call.Name && !call.Chained
	if fn == nil || plain != (fn.Owner == "") || !plain && body.Language != lexer.Go && !testingScope().MatchString(call.Name) {
		if body.Language == lexer.Go && skipHelper().MatchString(name) && name != "SkipNow" && body.Mentions(body.Inside(call.Open), "t") {
			c.skips = append(c.skips, obstacle{how: name, line: call.Line, condition: body.slice(call.Start, call.Open)})
		}
		return false
	}
	if depth >= maxHelperDepth || len(c.checks) > maxChecks || src == body.source && fn.Body.Holds(call.Start) {
		return true
	}
	inner := expr{source: src, Span: fn.Body, args: passed(src, fn, body.arguments(call.Open))}
	before := len(c.checks)
	c.addChecks(inner, slices.Concat(outer, body.guardsAt(call.Start)), depth+1)
	c.addSkips(inner, src.SkipCalls(fn.Body))
	if len(c.checks) > before {
		c.addLoops(body, call.Start)
		c.addSkips(inner, src.EarlyExits(fn.Body))
	}
	return true
}

// isAssertingClosure reports whether the call is to a function that the body itself defines, and that asserts.
func (e expr) isAssertingClosure(call codefacts.Call) bool {
	if value, _, ok := e.definition(call.Start); ok && call.Open == call.Start+1 && value.source == e.source && e.Holds(value.Start) {
		return value.find("func", "function", "=>") >= 0 && len(e.Assertions(value.Span)) > 0
	}
	return e.Language == lexer.Python && slices.ContainsFunc(e.Functions, func(fn codefacts.Function) bool {
		return fn.Name == call.Name && e.Holds(fn.Span.Start) && len(e.Assertions(fn.Body)) > 0
	})
}

// passed pairs a helper's parameters with the arguments of a call.
func passed(src *source, fn *codefacts.Function, args []expr) map[int]expr {
	params := src.Split(fn.Params, ",")
	if len(params) > 0 && src.Is(params[0].Start, "self") {
		params = params[1:]
	}
	given := map[int]expr{}
	for n, arg := range args {
		if arg.Language == lexer.Python && arg.Is(arg.Start+1, "=") {
			n = slices.IndexFunc(params, func(param lexer.Span) bool { return src.Code(param.Start) == arg.Code(arg.Start) })
			arg.Start += 2
		}
		if n < 0 || n >= len(params) {
			continue
		}
		if src.Find(params[n], "...", "*") >= 0 && (src.Language != lexer.Go || src.Find(params[n], "...") >= 0) {
			given[params[n].Start] = arg.slice(arg.Start, args[len(args)-1].End)
			given[params[n].Start+1] = given[params[n].Start]
			break
		}
		given[params[n].Start] = arg
	}
	return given
}

// claims reads an assertion. It also returns the source that states the claims.
func (e expr) claims(a codefacts.Assertion) ([]claim, expr) {
	at := e.with(a.Span)
	switch {
	case a.Style == codefacts.Statement:
		if parts := e.slice(a.Span.Start+1, a.Span.End).split(","); len(parts) > 0 {
			return conditionClaims(parts[0], false, 0), at
		}
		return nil, at
	case a.Style == codefacts.Failure:
		return e.failureClaims(at)
	case a.Style == codefacts.Library:
		return libraryClaims(e, a), e.slice(at.Start, e.Next(a.Open))
	case a.Style == codefacts.Chain:
		return chainClaims(e, a), at
	case a.Open < 0:
		return []claim{{form: a.Name, operands: []operand{valueOperand(at.words(0)...)}}}, at
	}
	return []claim{newClaim(formHelper, false, withoutTesting(e.arguments(a.Open))...)}, at
}

// failureClaims reads the branch in which a test fails itself.
func (e expr) failureClaims(at expr) ([]claim, expr) {
	around := e.BlocksAt(at.Start)
	if len(around) == 0 || !e.Holds(around[0].At) {
		return []claim{{form: "unreached"}}, at
	}
	block := around[0]
	header := e.with(block.Header)
	parts := header.split(";")
	switch {
	case oneOf(block.Keyword, "if", "elif", "else") && len(parts) > 0:
		return conditionClaims(parts[len(parts)-1], block.Keyword != "else", 0), e.slice(block.At, max(block.At+1, header.End))
	case block.Keyword == "switch" && header.empty():
		for i := at.Start - 1; i >= block.Body.Start && !e.Is(i, "default"); i = min(i, e.Partner(i)) - 1 {
			if colon := e.Find(lexer.Span{Start: i, End: at.Start}, ":"); e.Is(i, "case") && colon > 0 {
				return conditionClaims(e.slice(i+1, colon), true, 0), e.slice(i, colon)
			}
		}
	}
	return []claim{{form: "unreached"}}, at
}

func (e expr) strictness() int {
	switch {
	case !e.Language.IsScript():
	case e.find("toStrictEqual", "strictEqual", "deepStrictEqual") >= 0:
		return 1
	case e.find("toEqual") >= 0, e.Is(e.Start, "assert") && e.find("equal", "deepEqual") >= 0:
		if module, _ := e.Qualify("assert"); !strings.Contains(module, "strict") {
			return -1
		}
	}
	return 0
}

package testdiff

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// mock is a call that puts a stand-in in the place of a function, or of a module's functions.
type mock struct {
	line      int
	arguments lexer.Span
	// within holds the tests that it applies to.
	within lexer.Span
	// through is the fixture or helper that a test must name to get it, if any.
	through string
	// module is as it is imported; empty for a function of any module.
	module string
	// names are the functions that it replaces; nil for all of the module's.
	names []string
}

func (s *source) findMocks(tests []codefacts.Test) (mocks []mock) {
	for _, call := range s.Calls {
		m, ok := expr{source: s, Span: s.All()}.mockOf(call)
		if !ok {
			continue
		}
		m.line, m.arguments = call.Line, s.Inside(call.Open)
		m.within, m.through = s.scopeOf(call.Start, tests)
		mocks = append(mocks, m)
	}
	return mocks
}

// scopeOf says which tests are affected by what is done at token i.
func (s *source) scopeOf(i int, tests []codefacts.Test) (within lexer.Span, through string) {
	if n := slices.IndexFunc(tests, func(test codefacts.Test) bool { return test.Span.Holds(i) }); n >= 0 {
		return tests[n].Span, ""
	}
	within = s.All()
	for _, class := range s.Types {
		if class.Body.Holds(i) || s.Lead(class.At).Holds(i) {
			within = class.Body
		}
	}
	for _, fn := range s.Functions {
		lead := s.Lead(fn.Span.Start)
		switch {
		case !fn.Span.Holds(i) && !lead.Holds(i):
		case slices.ContainsFunc(tests, func(test codefacts.Test) bool { return fn.Body.Holds(test.Body.Start) }):
			within = fn.Body
		case fn.Name != codefacts.Anonymous && !strings.HasPrefix(strings.ToLower(fn.Name), "setup") && !s.Mentions(lead, "autouse"):
			through = fn.Name
		}
	}
	return within, through
}

func (e expr) mockOf(call codefacts.Call) (m mock, ok bool) {
	name, script := call.Name, e.Language.IsScript()
	wholeModule := script && oneOf(name, "jest.mock", "jest.doMock", "jest.unstable_mockModule", "vi.mock", "vi.doMock")
	spy := script && oneOf(name, "jest.spyOn", "vi.spyOn", "sinon.stub")
	patch := e.Language == lexer.Python && (oneOf(codefacts.LastName(name), "patch", "setattr") || strings.HasSuffix(name, "patch.object"))
	if !wholeModule && !spy && !patch {
		return m, false
	}
	args, inside := e.arguments(call.Open), e.Inside(call.Open)
	named := slices.IndexFunc(args, func(arg expr) bool { return arg.End == arg.Start+1 && arg.At(arg.Start).Kind == lexer.String })
	if named < 0 || named > 1 {
		return m, false
	}
	target := e.At(args[named].Start).Value()
	switch after := e.Code(e.Next(call.Open) + 1); {
	case wholeModule && e.Mentions(inside, "requireActual", "importActual", "importOriginal", "spy"):
		return mock{module: target, names: e.keysIn(inside)}, true
	case wholeModule:
		return mock{module: target}, true
	case spy && name != "sinon.stub" && !strings.HasPrefix(after, "mock"), patch && e.Mentions(inside, "wraps"):
		return m, false // It only watches.
	}
	return mock{names: []string{codefacts.LastName(target)}}, true
}

// keysIn is never nil.
func (e expr) keysIn(span lexer.Span) []string {
	keys := []string{}
	for i := span.Start; i < span.End; i++ {
		if oneOf(e.Code(i-1), "{", ",") && oneOf(e.Code(i+1), ":", "(") {
			keys = append(keys, e.At(i).Value())
		}
	}
	return keys
}

// mocked finds a stand-in for the very function whose result a check compares. A mock of what that function uses is none.
func (c *testCase) mocked(subject operand) []obstacle {
	if len(c.mocks) == 0 || len(subject.calls) == 0 {
		return nil
	}
	name := subject.head
	if !slices.Contains(subject.calls, name) {
		name = subject.calls[len(subject.calls)-1]
	}
	for _, m := range c.mocks {
		applies := m.within.Holds(c.Body.Start) && (m.through == "" || c.Mentions(c.Span, m.through))
		if applies && (m.names == nil || slices.Contains(m.names, name)) && (m.module == "" || c.callsFrom(m.module, name)) {
			return []obstacle{{how: "a mock of " + quote(name), line: m.line, condition: expr{source: c.source}}}
		}
	}
	return nil
}

func (c *testCase) callsFrom(module, name string) bool {
	return slices.ContainsFunc(c.CallsIn(c.Body), func(call codefacts.Call) bool {
		full, imported := c.Qualify(call.Name)
		return imported && codefacts.LastName(call.Name) == name && (full == module || strings.HasPrefix(full, module+"."))
	})
}

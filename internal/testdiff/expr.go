package testdiff

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// maxDepth bounds how many variables or helpers are followed from one place.
const maxDepth = 6

// source is one version of a test file.
type source struct {
	*codefacts.File
	mocks    []mock
	bindings codefacts.Bindings
	side     *side
}

// expr is a piece of source. Inside a helper, args gives what the caller passed, by the parameter's token.
type expr struct {
	*source
	lexer.Span
	args map[int]expr
}

func (e expr) with(span lexer.Span) expr { return expr{e.source, span, e.args} }
func (e expr) slice(start, end int) expr {
	return e.with(lexer.Span{Start: start, End: max(start, end)})
}
func (e expr) text() string                { return e.Text(e.Span) }
func (e expr) line() int                   { return e.At(e.Start).Line }
func (e expr) empty() bool                 { return e.End <= e.Start }
func (e expr) arguments(open int) []expr   { return e.each(e.Arguments(open)) }
func (e expr) split(at string) []expr      { return e.each(e.Split(e.Span, at)) }
func (e expr) find(texts ...string) int    { return e.Find(e.Span, texts...) }
func oneOf(s string, texts ...string) bool { return slices.Contains(texts, s) }

func (e expr) each(spans []lexer.Span) []expr {
	parts := make([]expr, len(spans))
	for n, span := range spans {
		parts[n] = e.with(span)
	}
	return parts
}

// bare is the expression without the parentheses around it, "await", and TypeScript's "as T".
func (e expr) bare() expr {
	for !e.empty() {
		switch cast := e.find("as", "satisfies"); {
		case e.Is(e.Start, "await"):
			e.Start++
		case e.Language == lexer.TypeScript && cast > e.Start:
			e.End = cast
		case e.Is(e.Start, "(") && e.Partner(e.Start) == e.End-1 && e.Find(e.Inside(e.Start), ",") < 0:
			e = e.with(e.Inside(e.Start))
		default:
			return e
		}
	}
	return e
}

// variable is the binding of the name at token i, unless it is a member, a key or an import.
func (e expr) variable(i int) (codefacts.Binding, bool) {
	isKey := oneOf(e.Code(i-1), "{", ",", "(") && (e.Is(i+1, ":") && e.Language != lexer.Python || e.Is(i+1, "=") && e.Language == lexer.Python)
	if e.At(i).Kind != lexer.Word || e.IsMember(i) || isKey {
		return codefacts.Binding{}, false
	}
	binding, ok := e.bindings.Lookup(e.File, i)
	return binding, ok && !e.Is(binding.Value.Start, "require", "(")
}

// definition is the expression that gives the variable at token i its value, and the index after the name.
func (e expr) definition(i int) (value expr, end int, ok bool) {
	if e.Language == lexer.Python && e.Is(i, "self", ".") && !e.Is(i+3, "(") {
		value, ok = e.attribute(e.Code(i + 2))
		return value, i + 3, ok
	}
	binding, ok := e.variable(i)
	switch {
	case !ok:
	case binding.Kind == codefacts.Assigned:
		value = e.with(binding.Value)
	case binding.Kind == codefacts.Parameter && e.args[binding.At].source != nil:
		value = e.args[binding.At]
	case binding.Kind == codefacts.Parameter && e.Language == lexer.Python:
		value = e.fixture(e.Code(i))
	}
	return value, i + 1, !value.empty()
}

// attribute is what a Python class or its set-up assigns to self.name.
func (e expr) attribute(name string) (expr, bool) {
	class := e.TypeAt(e.Start)
	if class == nil {
		return expr{}, false
	}
	for i := class.Body.Start; i < class.Body.End; i = e.Next(i) {
		if !e.Is(i, name, "=") {
			continue
		}
		if fn := e.FunctionAt(i); fn == nil || e.IsMember(i) && strings.HasPrefix(strings.ToLower(fn.Name), "setup") {
			return e.slice(i+2, e.StatementEnd(i)), true
		}
	}
	return expr{}, false
}

// fixture is what the file's pytest fixture of that name returns.
func (e expr) fixture(name string) expr {
	for _, fn := range e.Functions {
		if fn.Name == name && e.Mentions(e.Lead(fn.Span.Start), "fixture") {
			if at := e.Find(fn.Body, "return", "yield"); at >= 0 {
				return e.slice(at+1, e.StatementEnd(at))
			}
		}
	}
	return expr{}
}

// resolved follows a lone variable to its value.
func (e expr) resolved() expr {
	for range maxDepth {
		e = e.bare()
		value, end, ok := e.definition(e.Start)
		if !ok || end != e.End {
			break
		}
		e = value
	}
	return e
}

// isRow reports whether the name at token i takes its value from a table, or from whoever runs the test.
func (e expr) isRow(i int) bool {
	for range maxDepth {
		value, _, defined := e.definition(i)
		if !defined {
			binding, ok := e.variable(i)
			if ok && binding.Kind == codefacts.Unpacked && binding.Value.End == binding.Value.Start+1 {
				i = binding.Value.Start
				continue
			}
			return ok && (binding.Kind == codefacts.Iterated || binding.Kind == codefacts.Parameter)
		}
		if _, end := value.Dotted(value.Start); end != value.End {
			return false
		}
		e, i = value, value.Start
	}
	return false
}

// isCall reports whether the "(" at token i passes arguments.
func (e expr) isCall(i int) bool { return e.Is(i, "(") && i > e.Start && e.EndsValue(i-1) }

// isComputed tells what running code gives from a value that is written down.
func (e expr) isComputed(depth int) bool {
	if e = e.bare(); e.isConstructor() {
		return false
	}
	for i := e.Start; i < e.End; i = e.Next(i) {
		if e.isCall(i) || oneOf(e.Code(i), "=>", "func", "function", "lambda") {
			return true
		}
		if _, ok := e.variable(i); !ok || e.isRow(i) {
			continue
		}
		value, end, ok := e.definition(i)
		if !ok || depth >= maxDepth || end < e.End && (e.IsMember(end+1) || e.Is(end, "[")) || value.isComputed(depth+1) {
			return true
		}
	}
	return false
}

// isConstructor recognises a value that is written as a call, such as int64(3) or pytest.approx(0.5).
func (e expr) isConstructor() bool {
	open := e.Partner(e.End - 1)
	if !e.Is(open, "(") || open <= e.Start || e.find("(") != open || len(e.CallsIn(e.Inside(open))) > 0 {
		return false
	}
	for i := open; i < e.End; i++ {
		if _, ok := e.variable(i); ok && !e.isRow(i) && !e.Is(open-1, "approx") {
			return false
		}
	}
	return oneOf(e.Code(open-1), "approx", "Decimal", "Fraction", "date", "datetime", "timedelta", "Date", "Duration", "set", "frozenset", "dict",
		"list", "tuple", "byte", "rune", "string", "int", "int32", "int64", "uint", "uint8", "uint32", "uint64", "float", "float32", "float64")
}

// words is the expression without layout, quoting and variable names: a variable reads as its value,
// or as "_" when running code gives it.
func (e expr) words(depth int) []string {
	var words []string
	for i := e.Start; i < e.End && len(words) < maxWords; i++ {
		value, end, defined := e.definition(i)
		_, isVariable := e.variable(i)
		switch entries := e.entriesAt(i); {
		case len(entries) > 1:
			words = append(words, "{")
			for _, entry := range entries {
				words = append(words, entry.words(depth)...)
			}
			words, i = append(words, "}"), e.Partner(i)
		case oneOf(e.Code(i), "(", ")", ",", ";", "await"):
		case defined && depth < maxDepth && !value.isComputed(depth):
			words, i = append(words, value.bare().words(depth+1)...), end-1
		case isVariable && e.isRow(i):
			_, end = e.Dotted(i)
			words, i = append(words, rowWord), end-1
		case isVariable:
			words = append(words, "_")
		default:
			words = e.appendWord(words, i)
		}
	}
	return words
}

// entriesAt gives, sorted by key, the entries of an object or a dict that opens at i. It gives none where their
// order may matter, as with a spread.
func (e expr) entriesAt(i int) []expr {
	if e.Language == lexer.Go || !e.Is(i, "{") || !e.Is(i+2, ":") || e.Partner(i) <= i || e.Partner(i) >= e.End {
		return nil
	}
	entries := slices.DeleteFunc(e.with(e.Inside(i)).split(","), expr.empty)
	if slices.ContainsFunc(entries, func(entry expr) bool { return !entry.Is(entry.Start+1, ":") }) {
		return nil
	}
	key := func(entry expr) string { return strings.TrimPrefix(spelling(entry.At(entry.Start)), `"`) }
	slices.SortStableFunc(entries, func(a, b expr) int { return strings.Compare(key(a), key(b)) })
	return entries
}

const (
	rowWord  = "<row>"
	maxWords = 1 << 18
)

func (e expr) appendWord(words []string, i int) []string {
	token := e.At(i)
	switch {
	case token.Kind == lexer.String && e.Language.IsScript() && e.Is(i+1, ":") && oneOf(e.Code(i-1), "{", ","):
		return append(words, token.Value())
	case token.Kind == lexer.String && e.At(i-1).Kind == lexer.String && len(words) > 0:
		words[len(words)-1] += spelling(token)[1:] // Python joins neighbouring strings
		return words
	}
	return append(words, spelling(token))
}

// spelling is a token's text, the same for each way in which a formatter may write it. Strings start with a quote.
func spelling(token lexer.Token) string {
	switch token.Kind {
	case lexer.String:
		value := token.Value()
		if strings.Contains(value, `\`) {
			value = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`).Replace(value)
		}
		return `"` + value
	case lexer.Number:
		return strings.ReplaceAll(strings.ToLower(token.Text), "_", "")
	case lexer.Markup:
		return strings.Join(strings.Fields(strings.ReplaceAll(token.Text, "'", `"`)), "")
	}
	if oneOf(token.Text, "None", "null") {
		return "nil"
	}
	return token.Text
}

func isLiteral(word string) bool {
	return word != "" && (word[0] == '"' || '0' <= word[0] && word[0] <= '9' || len(word) > 1 && word[0] == '/' && word[1] != '/') ||
		oneOf(word, "true", "false", "True", "False")
}

// reach adds every word of the expression to set, and of the variables and helpers that it uses.
func (e expr) reach(set map[string]bool, seen map[place]bool) {
	if e.empty() || seen[place{e.source, e.Span}] {
		return
	}
	seen[place{e.source, e.Span}] = true
	for i := e.Start; i < e.End; i++ {
		binding, isVariable := e.variable(i)
		if value, _, ok := e.definition(i); ok {
			value.reach(set, seen)
		} else if isVariable {
			e.with(binding.Value).reach(set, seen)
		} else if helper, fn := e.helper(e.Code(i)); fn != nil && e.Is(i+1, "(") {
			expr{source: helper, Span: fn.Body}.reach(set, seen)
		}
		if !isVariable {
			set[spelling(e.At(i))] = true
		}
	}
}

type place struct {
	*source
	lexer.Span
}

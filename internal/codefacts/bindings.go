package codefacts

import (
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// BindingKind is how a name gets its value.
type BindingKind uint8

// The kinds of binding.
const (
	Assigned  BindingKind = iota // to Value, which is empty for a bare declaration
	Unpacked                     // to a part of Value
	Iterated                     // to each element of Value
	Parameter                    // by the caller
)

// Binding is one place where a variable is declared or assigned, in Go, Python, JavaScript or TypeScript.
type Binding struct {
	Kind     BindingKind
	At       int // the name's token
	Value    lexer.Span
	Scope    lexer.Span // the function or block around it, or the file
	Declares bool       // false when it assigns to a variable that may belong to an outer scope
}

// Bindings lists a file's bindings by name, in source order.
type Bindings map[string][]Binding

// Lookup is the binding that gives the name at token i its value: the last one before it in a scope
// around it, else the first of the file's top level.
func (b Bindings) Lookup(f *File, i int) (Binding, bool) {
	all := b[f.Code(i)]
	for n := len(all) - 1; n >= 0; n-- {
		if all[n].At < i && all[n].Scope.Holds(i) && (all[n].Kind == Parameter || all[n].Value.End <= i) {
			return all[n], true
		}
	}
	for _, binding := range all {
		if binding.Scope == f.All() && binding.At > i {
			return binding, true
		}
	}
	return Binding{}, false
}

type binder struct {
	*File
	found Bindings
}

// Bindings finds the file's variables.
func (f *File) Bindings() Bindings {
	b := binder{f, Bindings{}}
	params := map[int]lexer.Span{} // the scope of the parameter list that starts at a token
	ends := map[int]int{}
	for _, fn := range f.Functions {
		params[fn.Params.Start], ends[fn.Params.Start] = fn.Span, fn.Params.End
	}
	for _, block := range f.Blocks {
		if block.Keyword == "func" {
			params[block.At+2], ends[block.At+2] = lexer.Span{Start: block.At, End: block.Body.End}, f.Partner(block.At+1)
		}
	}
	for i := 0; i < len(f.Tokens); i++ {
		if scope, ok := params[i]; ok && ends[i] > i {
			b.parameters(lexer.Span{Start: i, End: ends[i]}, scope)
			i = ends[i] - 1
			continue
		}
		b.statement(i)
	}
	return b.found
}

func (b binder) parameters(list, scope lexer.Span) {
	for _, param := range b.Split(list, ",") {
		for oneOf(b.Code(param.Start), "*", "**", "...") {
			param.Start++
		}
		b.bind(param.Start, Binding{Kind: Parameter, Scope: scope, Declares: true})
	}
}

// bind records the name at token i, or each name of the pattern that opens there.
func (b binder) bind(i int, binding Binding) {
	if b.At(i).Kind == lexer.Word {
		binding.At = i
		b.found[b.Code(i)] = append(b.found[b.Code(i)], binding)
		return
	}
	if binding.Kind == Assigned {
		binding.Kind = Unpacked
	}
	for _, part := range b.Arguments(i) {
		if b.Is(part.Start+1, ":") {
			part.Start += 2
		}
		b.bind(part.Start, binding)
	}
}

func (b binder) statement(i int) {
	word, before := b.Code(i), b.Code(i-1)
	switch {
	case word == "for" && b.Language != lexer.Go:
		b.loop(i)
	case word == "as" && b.Language == lexer.Python && b.FunctionAt(i) != nil:
		b.bind(i+1, Binding{Kind: Unpacked, Scope: b.scope(i), Declares: true})
	case oneOf(word, "const", "let", "var", "if", "for", "else", "try", "finally", "except", "return", "case", "default", "type", "switch", "class", "def", "with", "while", "elif"):
	case oneOf(before, "const", "let", "var") && b.Language != lexer.Python:
		b.declaration(i)
	case b.Tokens[i].Kind == lexer.Word && (b.startsStatement(i) || i == 0 || oneOf(before, ";", "{", "if", "for", "switch") && b.Language != lexer.Python):
		b.assignment(i, false)
	}
}

func (b binder) declaration(i int) {
	if b.Language == lexer.Go && b.Is(i, "(") {
		for n := i + 1; n < b.Partner(i); n = max(n+1, b.StatementEnd(n)) {
			b.assignment(n, true)
		}
		return
	}
	if !b.Is(i-3, "for") || b.Is(i+1, "=") {
		b.assignment(i, true)
	}
}

// assignment reads "a, b = x, y" from token start, with the types that may follow the names.
func (b binder) assignment(start int, declared bool) {
	names, at := []int{start}, b.Next(start)
	for ; b.Is(at, ",") && b.At(at+1).Kind == lexer.Word; at += 2 {
		names = append(names, at+1)
	}
	if declared || b.Language == lexer.Python && b.Is(at, ":") {
		at = b.Find(lexer.Span{Start: at, End: b.StatementEnd(start)}, "=")
	}
	if !declared && !oneOf(b.Code(at), "=", ":=") || len(b.found[b.Code(start)]) > 0 && b.last(start).At >= start {
		return
	}
	binding := Binding{Scope: b.scope(start), Declares: declared || b.Is(at, ":=") || b.Language == lexer.Python}
	var values []lexer.Span
	if at >= 0 {
		binding.Value = b.valueAfter(at)
		values = b.Split(binding.Value, ",")
	}
	if b.Is(at+1, "range") {
		binding.Kind, binding.Value.Start = Iterated, at+2
	} else if len(names) > 1 && len(values) != len(names) {
		binding.Kind = Unpacked
	}
	for n, name := range names {
		if binding.Kind == Assigned && len(values) > n && (len(names) > 1 || b.Language.IsScript()) {
			binding.Value = values[n]
		}
		b.bind(name, binding)
	}
}

func (b binder) last(i int) Binding {
	all := b.found[b.Code(i)]
	return all[len(all)-1]
}

// valueAfter is what the operator at token i assigns. In the header of a Go block it ends before the block.
func (b binder) valueAfter(i int) lexer.Span {
	value := lexer.Span{Start: i + 1, End: b.StatementEnd(i + 1)}
	if b.Is(i+1, "range") {
		value.End = max(value.Start+1, b.headerEnd(i))
	}
	return value
}

func (b binder) loop(i int) {
	header := lexer.Span{Start: i + 1, End: b.StatementEnd(i)}
	if b.Language != lexer.Python {
		header = b.Inside(i + 1)
		header.Start++
	}
	in := b.Find(header, "in", "of")
	if in < 0 {
		return
	}
	value := lexer.Span{Start: in + 1, End: header.End}
	if end := b.Find(value, ":", "if", "for"); end >= 0 {
		value.End = end
	}
	for _, part := range b.Split(lexer.Span{Start: header.Start, End: in}, ",") {
		b.bind(part.Start, Binding{Kind: Iterated, Value: value, Scope: b.scope(i), Declares: true})
	}
}

func (b binder) scope(i int) lexer.Span {
	scope := b.All()
	if fn := b.FunctionAt(i); fn != nil {
		scope = fn.Span
	}
	if class := b.TypeAt(i); class != nil && class.At > scope.Start {
		scope = class.Body
	}
	if b.Language != lexer.Python && (b.Language == lexer.Go && b.Is(i+1, ":=") || oneOf(b.Code(i-1), "const", "let")) {
		if around := b.BlocksAt(i); len(around) > 0 && around[0].At > scope.Start {
			scope = around[0].Body
		}
	}
	return scope
}

package testdiff

import (
	"slices"
	"strings"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// operand is one side of a check. A written value must stay as it is. What the code under test computes
// may be reached another way, so long as it is still the same thing from the same inputs.
type operand struct {
	computed bool
	words    []string // a written value; also set for a computed one that is known to be the expected side

	head      string   // the function or field that gives the computed value
	inputs    []string // the literals that go straight into it
	operators string   // what the test itself does to it
	calls     []string
	reach     func() map[string]bool // every word behind it
}

func valueOperand(words ...string) operand { return operand{words: words} }

func newOperand(written expr) operand {
	e := written.resolved()
	if !e.isComputed(0) {
		return valueOperand(e.words(0)...)
	}
	o := operand{computed: true, reach: sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		e.reach(set, map[place]bool{})
		return set
	})}
	for i := e.Start; i < e.End; i = e.Next(i) {
		if oneOf(e.Code(i), "+", "-", "*", "/", "%", "||", "&&", "??", "?", "or", "and", "else", "==", "!=", "===", "!==", "!", "not") {
			o.operators += e.Code(i)
		}
	}
	o.head = e.head(0)
	origin := e.origin()
	o.inputs = signedLiterals(e.words(0))
	if origin.Span != e.Span {
		o.inputs = append(o.inputs, signedLiterals(origin.words(0))...)
	}
	for _, part := range []expr{e, origin} {
		for _, call := range part.CallsIn(part.Span) {
			o.calls = append(o.calls, part.with(lexer.Span{Start: call.Start, End: call.Open}).head(0))
		}
	}
	return o
}

func signedLiterals(words []string) []string {
	var literals []string
	for n, word := range words {
		if n > 0 && words[n-1] == "-" && isLiteral(word) {
			literals = append(literals, "-")
		}
		if isLiteral(word) {
			literals = append(literals, word)
		}
	}
	return literals
}

// origin is the call behind result, result.total or len(result); for anything else, the expression itself.
func (e expr) origin() expr {
	start := e.Start
	if oneOf(e.Code(start), "len", "str", "string", "list", "sorted") && e.Is(start+1, "(") {
		start += 2
	} else if e.find("(") >= 0 {
		return e
	}
	if value, _, ok := e.definition(start); ok {
		return value.resolved()
	}
	if binding, ok := e.variable(start); ok && binding.Kind == codefacts.Unpacked {
		return e.with(binding.Value)
	}
	return e
}

// head is the last name in the expression that is not one of the test's own.
func (e expr) head(depth int) string {
	for i := e.End - 1; i >= e.Start; i = min(i, e.Partner(i)) - 1 {
		if e.At(i).Kind != lexer.Word {
			continue
		}
		if binding, ok := e.variable(i); ok {
			value, _, defined := e.definition(i)
			if !defined && binding.Kind == codefacts.Unpacked {
				value = e.with(binding.Value)
			}
			if value.empty() || depth >= maxDepth {
				return ""
			}
			return value.bare().head(depth + 1)
		}
		if _, fn := e.helper(e.Code(i)); fn != nil || oneOf(e.Code(i), "func", "function", "async") {
			return ""
		}
		return e.Code(i)
	}
	if calls := e.CallsIn(e.Span); len(calls) > 0 && depth < maxDepth {
		last := calls[len(calls)-1]
		return e.slice(last.Start, last.Open).head(depth + 1)
	}
	return ""
}

// renames knows the names that the source under test lost and gained.
type renames struct{ gone, fresh map[string]bool }

func (r renames) same(old, now string) bool { return old == now || r.gone[old] && r.fresh[now] }

func (r renames) sameWords(old, now []string) bool { return slices.EqualFunc(old, now, r.same) }

// sameSubject reports whether now still comes from the code that old came from.
func (r renames) sameSubject(old, now operand) bool {
	return old.computed && now.computed && (old.head == "" || now.reach()[old.head] || r.fresh[now.head])
}

// sameCalls is the stricter test for a check that turns up in another test.
func (r renames) sameCalls(old, now operand) bool {
	return !old.computed || !now.computed || !slices.ContainsFunc(append(slices.Clip(old.calls), old.head), func(name string) bool {
		return name != "" && !now.reach()[name] && !r.gone[name]
	})
}

func (r renames) keeps(old, now operand) bool {
	if old.computed == now.computed && old.words != nil && now.words != nil || !old.computed && !now.computed {
		return r.sameWords(old.words, now.words)
	}
	return r.sameSubject(old, now) && old.operators == now.operators && !inputsReplaced(old, now)
}

// inputsReplaced lets an argument be added, dropped or moved into a helper, but not exchanged for another.
func inputsReplaced(old, now operand) bool {
	if len(old.inputs) == len(now.inputs) {
		return !slices.Equal(old.inputs, now.inputs)
	}
	outside := func(literals []string, other operand) bool {
		return slices.ContainsFunc(literals, func(word string) bool { return !other.reach()[word] && !slices.Contains(other.inputs, word) })
	}
	return outside(old.inputs, now) && outside(now.inputs, old)
}

func (o operand) is(words ...string) bool {
	return !o.computed && oneOf(strings.Join(o.words, " "), words...)
}

package testdiff

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// The forms that several ways of asserting share. Any other is named after its matcher. "!" in front negates.
const (
	formEqual  = "equal"
	formTruthy = "truthy"
	formIn     = "in"
	formHelper = "helper"
)

// claim is what an assertion demands, however it is written.
type claim struct {
	form     string
	operands []operand
	vacuous  bool // both sides are the same thing
}

func negated(form string, negate bool) string {
	if !negate {
		return form
	}
	if plain, ok := strings.CutPrefix(form, "!"); ok {
		return plain
	}
	return "!" + form
}

func newClaim(form string, negate bool, sides ...expr) claim {
	c := claim{form: negated(form, negate)}
	for _, side := range sides {
		name := strings.ToLower(side.text())
		if side.End == side.Start+1 && (strings.HasPrefix(name, "want") || strings.HasPrefix(name, "expected")) && side.resolved().find("(") >= 0 {
			// A variable of such a name is the expected side. Both readings are kept, so that renaming it changes nothing.
			o := newOperand(side)
			o.words = side.resolved().words(0)
			c.operands = append(c.operands, o)
			continue
		}
		c.operands = append(c.operands, newOperand(side))
	}
	c.vacuous = len(sides) == 2 && sides[0].resolved().text() == sides[1].resolved().text() && c.operands[0].computed
	return c
}

// conditionClaims reads a condition that must hold, or with negate must not. Each part of a conjunction is a claim.
func conditionClaims(e expr, negate bool, depth int) []claim {
	e = e.resolved()
	if depth > 4*maxDepth {
		return []claim{newClaim(formTruthy, negate, e)}
	}
	for _, level := range [][]string{{"||", "or"}, {"&&", "and"}} {
		at := e.find(level...)
		if at < 0 {
			continue
		}
		var claims []claim
		for _, part := range e.split(e.Code(at)) {
			claims = append(claims, conditionClaims(part, negate, depth+1)...)
		}
		if (level[0] == "&&") != negate {
			return claims
		}
		return []claim{anyOf(claims)}
	}
	at := e.find("==", "===", "!=", "!==", "<", "<=", ">", ">=", "is", "in")
	switch {
	case e.Is(e.Start, "not"), e.Is(e.Start, "!") && at < 0:
		return conditionClaims(e.slice(e.Start+1, e.End), !negate, depth+1)
	case at > e.Start && !e.IsMember(at):
		return []claim{comparison(e, at, negate)}
	}
	return []claim{predicate(e, negate)}
}

func anyOf(claims []claim) claim {
	merged := claim{form: "any"}
	for _, c := range claims {
		merged.form += " " + c.form
		merged.operands = append(merged.operands, c.operands...)
	}
	return merged
}

func comparison(e expr, at int, negate bool) claim {
	left, right := e.slice(e.Start, at), e.slice(at+1, e.End)
	if e.Is(at-1, "not") {
		left.End, negate = at-1, !negate
	}
	if e.Is(at, "is", "not") {
		right.Start, negate = at+2, !negate
	}
	switch operator := e.Code(at); operator {
	case "in":
		return newClaim(formIn, negate, left, right)
	case "<", "<=", ">", ">=":
		return ordering(operator, negate, left, right)
	case "!=", "!==":
		negate = !negate
	}
	if diff := left.resolved(); diff.Is(diff.Start, "cmp", ".", "Diff", "(") {
		return newClaim(formEqual, negate, diff.arguments(diff.Start+3)...)
	}
	return newClaim(formEqual, negate, left, right)
}

// ordering writes every inequality as "<" or its negation.
func ordering(operator string, negate bool, left, right expr) claim {
	if operator == ">" || operator == "<=" {
		left, right = right, left
	}
	return newClaim("<", negate != strings.HasSuffix(operator, "="), left, right)
}

// predicate reads a call that compares, such as errors.Is(err, ErrFull), as a claim on its arguments.
func predicate(e expr, negate bool) claim {
	name, open := e.Dotted(e.Start)
	if !e.Is(open, "(") || e.Next(open) != e.End {
		return newClaim(formTruthy, negate, e)
	}
	args := e.arguments(open)
	if _, ok := e.variable(e.Start); ok && open > e.Start+2 {
		args = slices.Insert(args, 0, e.slice(e.Start, open-2))
	}
	switch last := codefacts.LastName(name); {
	case oneOf(last, "Equal", "DeepEqual", "equals", "isEqual", "isDeepStrictEqual"):
		return newClaim(formEqual, negate, args...)
	case oneOf(last, "Contains", "includes") && len(args) == 2:
		return newClaim(formIn, negate, args[1], args[0])
	case oneOf(last, "Is", "As", "HasPrefix", "HasSuffix", "isinstance", "isclose", "allclose", "startswith", "endswith", "startsWith", "endsWith"):
		return newClaim(strings.TrimPrefix(strings.ToLower(last), "is"), negate, args...)
	}
	return newClaim(formTruthy, negate, e)
}

// matcher reads the name of an assertion function or matcher: its form, whether it negates, and a value that it implies.
func matcher(name string) (form string, negate bool, implied string) {
	form = strings.TrimPrefix(strings.ToLower(name), "assert")
	for _, prefix := range []string{"tobe", "to", "is", "not"} {
		rest, ok := strings.CutPrefix(form, prefix)
		form, negate = rest, ok && prefix == "not"
	}
	switch form {
	case "equal", "equals", "eq", "eql", "strictequal", "deepequal", "deepstrictequal", "same", "exactly", "listequal", "dictequal":
		return formEqual, negate, ""
	case "":
		if strings.EqualFold(name, "assert") {
			return formTruthy, false, ""
		}
		return formEqual, negate, ""
	case "true", "truthy", "ok":
		return formTruthy, negate, ""
	case "false", "falsy":
		return formTruthy, !negate, ""
	case "nil", "none", "null", "noerror", "noerr":
		return formEqual, negate, "nil"
	case "error":
		return formEqual, true, "nil"
	case "undefined", "defined":
		return formEqual, negate != (form == "defined"), "undefined"
	case "erroris", "erroras":
		return strings.TrimPrefix(form[len("error"):], "is"), negate, ""
	case "raisesregex":
		return "raises", negate, ""
	}
	return form, negate, ""
}

// libraryClaims reads assertEqual(a, b, "message") and its like.
func libraryClaims(e expr, a codefacts.Assertion) []claim {
	name, args := codefacts.LastName(a.Name), e.arguments(a.Open)
	if e.Language == lexer.Go {
		name = strings.TrimSuffix(name, "f")
		args = withoutTesting(args)
	}
	form, negate, implied := matcher(name)
	arity := 2
	switch {
	case form == formTruthy, implied != "", form == "empty", form == "zero":
		arity = 1
	case strings.HasPrefix(name, "assert_"), oneOf(name, "should", "expect"), form == "raises":
		arity = len(args)
	}
	for n, arg := range args {
		if arg.Is(arg.Start, "msg", "=") || n >= arity && arg.At(arg.Start).Kind == lexer.String {
			args = args[:n]
			break
		}
	}
	if e.Is(a.Span.Start-1, "with") {
		if body := e.BlocksAt(e.StatementEnd(a.Span.Start)); len(body) > 0 {
			args = slices.Insert(args, 0, e.with(body[0].Body))
		}
	}
	return matcherClaims(form, negate, implied, args)
}

func withoutTesting(args []expr) []expr {
	return slices.DeleteFunc(args, func(arg expr) bool { return oneOf(arg.text(), "t", "tb", "b", "s.T()", "suite.T()") })
}

func matcherClaims(form string, negate bool, implied string, args []expr) []claim {
	operator := map[string]string{"less": "<", "lessthan": "<", "lessequal": "<=", "lessorequal": "<=", "lessthanorequal": "<=",
		"greater": ">", "greaterthan": ">", "greaterequal": ">=", "greaterorequal": ">=", "greaterthanorequal": ">="}[form]
	switch {
	case form == formTruthy && len(args) > 0:
		return conditionClaims(args[0], negate, 0)
	case operator != "" && len(args) == 2:
		return []claim{ordering(operator, negate, args[0], args[1])}
	case oneOf(form, "contains", "contain", "include") && len(args) == 2:
		return []claim{newClaim(formIn, negate, args[1], args[0])}
	case implied != "" && len(args) > 0:
		c := newClaim(form, negate, args[0])
		c.operands = append(c.operands, valueOperand(implied))
		return []claim{c}
	}
	return []claim{newClaim(form, negate, args...)}
}

// chainClaims reads expect(a).not.toBe(b), and chai's expect(a).to.be.true.
func chainClaims(e expr, a codefacts.Assertion) []claim {
	args := e.arguments(a.Open)
	args = args[:min(1, len(args))]
	var path []string
	negate := false
	for i := e.Next(a.Open); i < a.Span.End; i = e.Next(i) {
		switch word := e.Code(i); {
		case word == "(":
			args = append(args, e.arguments(i)...)
		case word == "not":
			negate = !negate
		case e.IsMember(i) && !oneOf(word, "to", "be", "been", "is", "that", "and", "have", "deep", "resolves"):
			path = append(path, word)
		}
	}
	if len(path) == 0 {
		return nil
	}
	form, not, implied := matcher(strings.Join(path, " "))
	claims := matcherClaims(form, negate != not, implied, args)
	if form == formEqual && len(args) == 2 && implied == "" && claims[0].operands[1].computed {
		claims[0].operands[1].words = args[1].resolved().words(0)
	}
	return claims
}

package testquality

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

var (
	equality = lazyre.New(`(?i)^(assert_?|to)?(deep|strict|deepstrict)?(equals?|eq|same|is|be)!?$`)
	truth    = lazyre.New(`(?i)^(assert_?|toBe)?(true|truthy|ok|)!?$`)
)

// cannotFail reports whether an assertion holds whatever the code does.
func (a *auditor) cannotFail(as codefacts.Assertion) bool {
	if a.isConstant(as) {
		return true
	}
	left, right := a.compared(as)
	// Two calls may differ, so comparing them tests that the code is deterministic.
	return left.End > left.Start && textfile.OneLine(a.Text(left)) == textfile.OneLine(a.Text(right)) && !a.Mentions(left, "(")
}

// isConstant is the part of cannotFail that is never meant, as x == x is in a test of equality itself.
func (a *auditor) isConstant(as codefacts.Assertion) bool {
	if left, right := a.compared(as); left.End > left.Start {
		return a.isLiteral(left) && a.isLiteral(right)
	}
	switch args := a.operands(as); {
	case len(args) == 0:
		return false
	case as.Style == codefacts.Chain && as.Span.End == a.Next(as.Open):
		return (a.At(as.Span.Start).First || a.Is(as.Span.Start-1, "{") || a.Is(as.Span.Start-1, ";")) && !a.Is(as.Span.End, ",") && !a.Is(as.Span.End, ")") && !a.Is(as.Span.End, "[") // no matcher follows
	case as.Style == codefacts.Statement && a.Language == lexer.Python && a.Is(args[0].Start, "(") && a.Next(args[0].Start) == args[0].End:
		return len(a.Arguments(args[0].Start)) > 1 // a tuple is true
	default:
		return truth().MatchString(a.matcher(as)) && a.isTrue(args[0])
	}
}

func (a *auditor) isTrue(span lexer.Span) bool {
	if or := a.Find(span, "or", "||"); or >= 0 {
		return a.isTrue(lexer.Span{Start: or + 1, End: span.End})
	}
	return slices.Contains([]string{"true", "True", "1", "not False", "!false"}, a.Text(span))
}

// matcher names the comparison: the function, or the last one in a chain.
func (a *auditor) matcher(as codefacts.Assertion) string {
	if as.Style != codefacts.Chain {
		return codefacts.LastName(as.Name)
	}
	if a.Mentions(lexer.Span{Start: a.Next(as.Open), End: as.Span.End}, "not") {
		return "not"
	}
	return a.Code(a.Partner(as.Span.End-1) - 1)
}

func (a *auditor) operands(as codefacts.Assertion) []lexer.Span {
	switch as.Style {
	case codefacts.Statement:
		return a.Split(lexer.Span{Start: as.Span.Start + 1, End: as.Span.End}, ",")
	case codefacts.Chain:
		if last := a.Partner(as.Span.End - 1); last != as.Open && a.Is(last, "(") {
			return slices.Concat(a.Arguments(as.Open), a.Arguments(last))
		}
		return a.Arguments(as.Open)
	case codefacts.Library:
		return slices.DeleteFunc(a.Arguments(as.Open), func(arg lexer.Span) bool { return a.Language == lexer.Go && a.Text(arg) == "t" })
	}
	return nil
}

// compared gives the two sides of an assertion of equality, or empty spans.
func (a *auditor) compared(as codefacts.Assertion) (left, right lexer.Span) {
	if as.Style == codefacts.Failure {
		if blocks := a.BlocksAt(as.Span.Start); len(blocks) > 0 && blocks[0].Keyword == "if" {
			return a.around(blocks[0].Header, "!=", "!==")
		}
		return left, right
	}
	switch args, matcher := a.operands(as), a.matcher(as); {
	case len(args) >= 2 && equality().MatchString(matcher):
		return args[0], args[1]
	case len(args) >= 1 && truth().MatchString(matcher):
		return a.around(args[0], "==", "===", "is")
	}
	return left, right
}

func (a *auditor) around(span lexer.Span, operators ...string) (left, right lexer.Span) {
	span.Start = max(span.Start, a.Find(span, ";")+1)
	if at := a.Find(span, operators...); at >= 0 {
		return lexer.Span{Start: span.Start, End: at}, lexer.Span{Start: at + 1, End: span.End}
	}
	return left, right
}

func (a *auditor) isLiteral(span lexer.Span) bool {
	for i := span.Start; i < span.End; i++ {
		token := a.At(i)
		if token.Kind == lexer.Markup || token.Kind == lexer.Word && !slices.Contains([]string{"true", "false", "none", "null", "nil"}, strings.ToLower(token.Text)) {
			return false
		}
	}
	return span.End > span.Start
}

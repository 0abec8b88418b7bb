package assertion

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// jsonEquals holds when the path selects something, and all that it selects equals the operand.
func jsonEquals(all sources, query, operand string) (finding, error) {
	path, err := jsonpath.Parse(query)
	if err != nil {
		return missing("the path is not valid: "+err.Error(), "write it as RFC 9535 does"), nil
	}
	want, err := selectJSON(strings.NewReader(operand), jsonpath.MustParse("$"))
	if err != nil {
		return missing(quote(operand)+" is not JSON", "put a text in double quotes"), nil
	}
	s := all.filled()[0]
	var got []any
	var malformed error
	err = s.read(func(r io.Reader) error {
		got, malformed = selectJSON(r, path)
		return nil
	})
	if err != nil {
		return finding{}, err
	}
	if malformed != nil {
		return notJSON(s, malformed)
	}
	if s.Truncated || s.Masked > 0 && (path.Query().Singular() == nil || len(got) == 0 || strings.Contains(render(got), mask.Placeholder)) {
		return *sources{s}.gap(), nil
	}
	return compareNodes(got, want[0], query), nil
}

func notJSON(s source, why error) (finding, error) {
	if errors.Is(why, errValueTooLarge) {
		return missing(s.name+": "+why.Error(), "start the path with names and indexes that lead to a smaller part, or filter with jq in the step"), nil
	}
	actual, err := sources{s}.sample()
	return sources{s}.unless(failed(actual, "it is not one JSON document: "+why.Error())), err
}

func compareNodes(got []any, want any, query string) finding {
	if len(got) == 0 {
		return failed("nothing at "+query, "the document has no such member")
	}
	at := slices.IndexFunc(got, func(node any) bool { return !sameJSON(node, want) })
	if at < 0 {
		return held()
	}
	actual := textfile.Clip(render(got[at]), shown)
	switch {
	case len(got) > 1:
		return failed(fmt.Sprintf("%s, among %d matches", actual, len(got)), "every match must equal the value; narrow the path to mean one")
	case strings.Trim(actual, `"`) == strings.Trim(render(want), `"`):
		return failed(actual, "one is a text and the other is not").because(outcome.SpecificationBug)
	}
	return failed(actual, "the program does not give what the scenario expects")
}

func render(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return textfile.Plain(strings.TrimSpace(text.String()))
}

func sameJSON(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		return ok && canonicalNumber(a) == canonicalNumber(b)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameJSON)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameJSON)
	}
	return a == b
}

// canonicalNumber writes equal numbers alike, such as 10, 10.0 and 1e1, and loses no digit.
func canonicalNumber(n json.Number) string {
	mantissa, power, _ := strings.Cut(strings.ToLower(string(n)), "e")
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	exponent := big.NewInt(int64(len(whole) - len(digits)))
	if written, ok := new(big.Int).SetString(power, 10); ok {
		exponent.Add(exponent, written)
	}
	return fmt.Sprint(negative, " ", strings.TrimLeft(digits, "0"), " ", exponent)
}

package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
)

// TempPrefix starts a file target in the run's own temporary folder.
const TempPrefix = "$WT_TMP/"

var (
	coversPrefix   = lazyre.New(`^\[([^\]]*)\]\s*`)
	jsonPathEquals = lazyre.New(`^(.+?)\s+(?i:EQUALS)\s+(.+)$`)
)

// lineError is what is wrong with an Assert line. The caller knows where the line stands.
type lineError struct{ cause, fix string }

func badLine(fix, format string, args ...any) *lineError {
	return &lineError{cause: fmt.Sprintf(format, args...), fix: fix}
}

// parseAssertion reads `[id] target OPERATOR operand`.
func (p *Plan) parseAssertion(line string) (a Assertion, err *lineError) {
	rest := strings.TrimPrefix(strings.TrimSpace(line), "- ")
	if a.Covers, rest, err = p.cutCovers(unwrapCode(rest)); err != nil {
		return a, err
	}
	if rest, err = a.cutTarget(unwrapCode(rest)); err != nil {
		return a, err
	}
	word, rest := cutWord(rest)
	operator, err := oneOf("operator", word, Contains, NotContains, Matches, Equals, Exists, NotEmpty, JSONPath, CountGTE, HumanReview)
	if err != nil {
		return a, err
	}
	a.Operator = operator
	if a.Target == ExitCode && operator != Equals && operator != Matches && operator != HumanReview {
		return a, badLine("Write `exit_code EQUALS 1`, or `exit_code MATCHES \"^[1-9]\"` for any failure.", "exit_code cannot be checked with %s", operator)
	}
	return a, a.setOperand(rest)
}

// unwrapCode takes the backticks off a line that is written as inline code.
func unwrapCode(text string) string {
	if len(text) > 2 && text[0] == '`' && strings.IndexByte(text[1:], '`') == len(text)-2 {
		return text[1 : len(text)-1]
	}
	return text
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func (p *Plan) cutCovers(text string) (ids []string, rest string, err *lineError) {
	for m := coversPrefix().FindStringSubmatch(text); m != nil; m = coversPrefix().FindStringSubmatch(text) {
		for id := range strings.FieldsSeq(strings.ReplaceAll(m[1], ",", " ")) {
			if !p.hasCriterion(id) {
				return nil, "", badLine("Use an id from the front matter's `assertions`, or add it there.", "[%s] names no criterion", id)
			}
			ids = append(ids, id)
		}
		text = text[len(m[0]):]
	}
	return ids, text, nil
}

func oneOf[T ~string](what, word string, choices ...T) (T, *lineError) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if strings.EqualFold(strings.Trim(word, "`"), string(choice)) {
			return choice, nil
		}
		names[i] = string(choice)
	}
	fix := "Use one of " + strings.Join(names, ", ") + "."
	if meant, near := spelling.Nearest(word, 2, names...); near {
		fix = "Did you mean " + meant + "? " + fix
	}
	return "", badLine(fix, "unknown %s %q", what, word)
}

func (a *Assertion) cutTarget(text string) (rest string, err *lineError) {
	const prefix = "file:"
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		word, rest := cutWord(text)
		a.Target, err = oneOf("target", word, Stdout, Stderr, Output, ExitCode, prefix+"PATH")
		return rest, err
	}
	text = strings.TrimSpace(text[len(prefix):])
	name, rest, quoted := cutQuoted(text)
	if !quoted {
		name, rest = cutWord(text)
	}
	a.Target, a.File = File, strings.Replace(name, "${WT_TMP}/", TempPrefix, 1)
	return strings.TrimSpace(rest), checkFile(a.File)
}

func checkFile(name string) *lineError {
	const fix = "Give a path from the project's root, or one under $WT_TMP/."
	inside := strings.TrimPrefix(name, TempPrefix)
	clean := path.Clean(strings.ReplaceAll(inside, `\`, "/"))
	switch {
	case clean == ".":
		return badLine(fix, "file:%s names no file", name)
	case clean == ".." || strings.HasPrefix(clean, "../") || clean[0] == '/' || clean[0] == '~' || strings.HasPrefix(clean[1:], ":/"):
		return badLine(fix, "file:%s is outside the project", name)
	case clean[0] == '$' || strings.Contains(clean, "${") || strings.Contains(clean, "$WT_"):
		return badLine(fix, "file:%s has a variable, and only a leading $WT_TMP is expanded", name)
	}
	return nil
}

// cutQuoted reads text in double quotes or backticks from the start of s. Backslashes are literal, except `\"`.
func cutQuoted(s string) (text, rest string, ok bool) {
	if strings.HasPrefix(s, "`") {
		body := strings.TrimLeft(s, "`")
		marks := s[:len(s)-len(body)]
		text, rest, ok = strings.Cut(body, marks)
		if len(marks) > 1 && len(text) > 2 && text[0] == ' ' && text[len(text)-1] == ' ' {
			text = text[1 : len(text)-1]
		}
		return text, rest, ok
	}
	if !strings.HasPrefix(s, `"`) {
		return "", s, false
	}
	for i := 1; i < len(s); i++ {
		// A quote that ends the line closes the operand even after a backslash, as in "C:\".
		if s[i] == '"' && (s[i-1] != '\\' || i == len(s)-1) {
			return strings.ReplaceAll(s[1:i], `\"`, `"`), s[i+1:], true
		}
	}
	return "", s, false
}

// operand reads all that is left of a line as one quoted text or one number.
func operand(text string) (string, *lineError) {
	const fix = "Put one operand in double quotes or backticks, and write a quote inside it as \\\"."
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text, nil
	}
	value, rest, ok := cutQuoted(text)
	switch {
	case text == "":
		return "", badLine(fix, "the operand is missing")
	case !ok:
		return "", badLine(fix, "the operand %s is not in straight double quotes", text)
	case rest != "":
		return "", badLine(fix, "%q follows the operand, and would not be checked", rest)
	}
	return value, nil
}

func (a *Assertion) setOperand(text string) (err *lineError) {
	switch a.Operator {
	case Exists, NotEmpty:
		if text != "" {
			return badLine("Remove it, or use CONTAINS.", "%s takes no operand, but has %s", a.Operator, text)
		}
		return nil
	case JSONPath:
		return a.setJSONPath(text)
	}
	if a.Operand, err = operand(text); err != nil {
		return err
	}
	number, notNumber := strconv.Atoi(a.Operand)
	switch {
	case a.Operator == CountGTE && (notNumber != nil || number < 0):
		return badLine("Give the least number of lines.", "COUNT_GTE needs a whole number, not %s", text)
	case a.Operator == Equals && a.Target == ExitCode && (notNumber != nil || number < 0 || number > 255):
		return badLine("Give a number from 0 to 255.", "%s is not an exit code", text)
	case a.Operator == CountGTE, a.Operator == Equals && a.Target == ExitCode:
		a.Operand = strconv.Itoa(number)
	case a.Operand == "" && a.Operator != Equals:
		return badLine("Say what to look for.", "%s with an empty operand checks nothing", a.Operator)
	case a.Operator == Matches:
		if _, err := regexp.Compile(a.Operand); err != nil {
			return badLine("Use RE2 syntax, which has no look-around and no back-references.", "%v", err)
		}
	}
	return nil
}

func (a *Assertion) setJSONPath(text string) *lineError {
	const fix = `Write it as JSON_PATH $.status EQUALS "ok".`
	m := jsonPathEquals().FindStringSubmatch(text)
	if m == nil {
		return badLine(fix, "JSON_PATH needs a path, EQUALS and a value, not %q", text)
	}
	a.Path = m[1]
	if inner, rest, ok := cutQuoted(a.Path); ok && rest == "" {
		a.Path = inner
	}
	if _, err := jsonpath.Parse(a.Path); err != nil {
		return badLine(fix+" A key with other characters than letters and digits goes in brackets: $['content-type'].", "%s is not a JSONPath: %v", a.Path, err)
	}
	value, err := jsonOperand(m[2])
	a.Operand = value
	return err
}

// jsonOperand gives the expected value as JSON. Double quotes make a string; so does anything else that is not JSON.
func jsonOperand(text string) (value string, err *lineError) {
	value = text
	if text[0] == '"' || text[0] == '`' {
		if value, err = operand(text); err != nil {
			return "", err
		}
	}
	var out bytes.Buffer
	if text[0] != '"' && json.Compact(&out, []byte(value)) == nil {
		return out.String(), nil
	}
	if value == text && strings.ContainsAny(text, " \t{['") {
		return "", badLine("Give a JSON value, or text in double quotes.", "%s is not a value", text)
	}
	out.Reset()
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a string always encodes
	return strings.TrimSpace(out.String()), nil
}

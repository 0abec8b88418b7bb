package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// AnyFailure is the pattern that "a non-zero exit code" becomes. It leaves out 126 and 127,
// which say that the command could not be started, and so was never put to the test.
const AnyFailure = `^([1-9]\d?|1[013-9]\d|12[0-589]|2\d\d)$`

const (
	actor      = `(?:(?:it|(?:the )?(?:command|step|script|program|process)) )?`
	modal      = `(?:(?:should|must|will|also|still) )?`
	exitPhrase = `(?:(?:(?:fails?|succeeds?|exits?|ends?|returns?|finish(?:es)?) (?:with )?)?(?:an? |the )?(?:exit[ _-]?(?:code|status)|return code)|exit(?:s|ed)?(?: with)?(?: (?:code|status))?)`
	exitVerb   = `(?: ?[:=]=? ?| (?:(?:is|of|equals|(?:should|must) be) )?)`
	stream     = `(?:the )?((?:combined |command )?output|stdout|stderr|standard output|standard error|error output)`
	quotedList = `(?:the (?:text|string|word|message)s? )?(?:both )?(\x00(?:(?:,|,? and|,? n?or) \x00)*)`
	negation   = `((?:does|do|should|must|will) not |(?:does|do|should|must)n['’]t |never )?`
)

var (
	exitClause    = lazyre.New(`^` + actor + modal + exitPhrase + exitVerb + `(zero|\d{1,3}(?:(?:,|,? or) \d{1,3})*)\b(.*)$`)
	nonZeroClause = lazyre.New(`^` + actor + modal + `(?:` + exitPhrase + exitVerb + `(?:an? )?(?:non-? ?zero|not (?:0|zero)|!= ?0|≠ ?0)(?: (?:exit )?(?:code|status))?|(?:(?:fails?|returns?) (?:with )?)?(?:an? )?non-? ?zero (?:exit|return)(?: code| status)?)(.*)$`)
	// exitRemark may follow an exit code without changing what it means.
	exitRemark   = lazyre.New(`^(?: \(|:| (?:with|because|since|as|for|due to|indicating|meaning|after|on)\b)`)
	exitFiller   = lazyre.New(`^(?: \((?:success|ok|failure|error)\))?$`)
	exitHedge    = lazyre.New(`\b(?:or|otherwise)\b`)
	exitMention  = lazyre.New(exitPhrase + exitVerb + `\d`)
	smallNumber  = lazyre.New(`\b\d{1,3}\b`)
	streamName   = lazyre.New(`(?i)\b(?:(stdout|standard output)|(stderr|standard error|error output))\b`)
	holdsClause  = lazyre.New(`^(?:` + stream + ` )?` + modal + negation + `(?:contains?|includes?|shows?):? (no |neither )?` + quotedList + `$`)
	printsClause = lazyre.New(`^` + actor + modal + negation + `(?:prints?|outputs) (no |neither )?` + quotedList + `(?: (?:to|on|in) ` + stream + `)?$`)
	shownClause  = lazyre.New(`^(no |neither )?` + quotedList + ` (?:(?:is|are|gets|should|must) )?(not |never )?(?:be )?(?:printed(?: (?:to|on|in) ` + stream + `)?|(?:appears? )?(?:in|on) ` + stream + `)$`)
	butNotClause = lazyre.New(`^not ` + quotedList + `$`)
)

// readClause gives the machine assertions in a clause, and reports whether they say all that it does.
// subject is the stream that the clause before it spoke of.
func readClause(c clause, subject Target) (found []Assertion, complete bool) {
	words := strings.ToLower(c.words)
	if found, complete = readExit(strings.ToLower(withCodes(c))); found != nil {
		return found, complete
	}
	if len(c.quotes) == 0 || slices.Contains(c.quotes, "") {
		return nil, false
	}
	if m := holdsClause().FindStringSubmatch(words); m != nil && (m[1] != "" || subject != "") {
		if m[1] != "" {
			subject = streamIn(m[1])
		}
		found = textAssertions(subject, m[4], c.quotes, m[2], m[3])
	} else if m := printsClause().FindStringSubmatch(words); m != nil {
		found = textAssertions(streamIn(m[4]), m[3], c.quotes, m[1], m[2])
	} else if m := shownClause().FindStringSubmatch(words); m != nil {
		found = textAssertions(streamIn(m[4]+m[5]), m[2], c.quotes, m[1], m[3])
	} else if m := butNotClause().FindStringSubmatch(words); m != nil && subject != "" {
		found = textAssertions(subject, m[1], c.quotes, "not", "")
	}
	return found, found != nil
}

// withCodes unquotes a clause's first quoted text if it is a number, as in: exit code `2`.
func withCodes(c clause) string {
	if len(c.quotes) > 0 {
		if _, err := strconv.Atoi(c.quotes[0]); err == nil {
			return strings.Replace(c.words, mark, c.quotes[0], 1)
		}
	}
	return c.words
}

// textAssertions gives nothing for a double negative, or for a choice of texts.
func textAssertions(target Target, list string, quotes []string, negative, otherNegative string) []Assertion {
	operator := Contains
	switch {
	case negative != "" && otherNegative != "":
		return nil
	case negative != "" || otherNegative != "":
		operator = NotContains
	case strings.Contains(list, "or"):
		return nil
	}
	var found []Assertion
	for _, text := range quotes {
		found = append(found, Assertion{Target: target, Operator: operator, Operand: text})
	}
	return found
}

func streamIn(words string) Target {
	switch m := streamName().FindStringSubmatch(words); {
	case m == nil:
		return Output
	case m[1] != "":
		return Stdout
	}
	return Stderr
}

func readExit(words string) (found []Assertion, complete bool) {
	var rest string
	if !strings.Contains(words, "exit") && !strings.Contains(words, "return") {
		return nil, false
	}
	if m := exitClause().FindStringSubmatch(words); m != nil {
		found, rest = exitAssertion(smallNumber().FindAllString(strings.Replace(m[1], "zero", "0", 1), -1)), m[2]
	} else if m := nonZeroClause().FindStringSubmatch(words); m != nil {
		found, rest = []Assertion{{Target: ExitCode, Operator: Matches, Operand: AnyFailure}}, m[1]
	}
	switch {
	case rest == "" || exitFiller().MatchString(rest):
		return found, found != nil
	case exitRemark().MatchString(rest) && (!strings.HasPrefix(rest, " (") || !exitHedge().MatchString(rest)):
		return found, false
	}
	return nil, false
}

func exitAssertion(codes []string) []Assertion {
	for i, code := range codes {
		number, _ := strconv.Atoi(code)
		codes[i] = strconv.Itoa(number)
	}
	slices.Sort(codes)
	if codes = slices.Compact(codes); len(codes) == 1 {
		return []Assertion{{Target: ExitCode, Operator: Equals, Operand: codes[0]}}
	}
	return []Assertion{{Target: ExitCode, Operator: Matches, Operand: "^(" + strings.Join(codes, "|") + ")$"}}
}

// possibleExitCodes lets a step end with a code that is named under a condition, as in "exit code 1 if the file is
// missing". The clauses are also a question, so a judge decides whether that code was right.
func possibleExitCodes(clauses []clause) []Assertion {
	codes := []string{"0"}
	for _, c := range clauses {
		words := strings.ToLower(withCodes(c))
		if at := exitMention().FindStringIndex(words); at != nil && !saysNot().MatchString(words[:at[0]]) {
			codes = append(codes, smallNumber().FindAllString(words[at[1]-1:], 1)...)
		} else if len(codes) > 1 && smallNumber().MatchString(words[:min(len(words), 4)]) {
			codes = append(codes, smallNumber().FindString(words))
		}
	}
	if found := exitAssertion(codes); found[0].Operator == Matches {
		return found
	}
	return nil
}

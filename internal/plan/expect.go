package plan

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
)

// An Expect is cut into sentences, and those into clauses. A clause becomes a machine assertion only when all
// of it is understood and no condition governs it. Everything else is kept, word for word, as a question.

// mark stands for a quoted text, so that the words inside quotes are never read as grammar.
const mark = "\x00"

var (
	sentenceEnd = lazyre.New(`\.(?:\s+|$)`)
	clauseEnd   = lazyre.New(`(?i)\s*[,;]\s*(?:(?:and|but)\s+)?|\s+(?:and|but|&)\s+|\s+[–—-]+\s+`)
	onlyQuotes  = lazyre.New(`(?i)^(?:n?or )?\x00(?: n?or \x00)*$`)
	onlyCodes   = lazyre.New(`(?i)^(?:or )?\d+(?: or \d+)*$`)
	// A clause that opens with governsAll puts its whole sentence in doubt; one that holds governsRest, what follows it.
	governsAll  = lazyre.New(`(?i)^\(?(?:or|nor|if|unless|when|whenever|otherwise|else|either|except|only|provided|assuming|depending|until|alternatively|as long as|in case)\b`)
	governsRest = lazyre.New(`(?i)\b(?:if|unless|when|whenever|otherwise|either|neither|whether|until|may|might|(?:not true|not the case|never|false) that)\b|^(?:on|in|for|with|without|given|before|under|sometimes|optionally|previously|formerly|never|not)\b[^\x00]*$`)
	refersBack  = lazyre.New(`(?i)^(?:\x00|(?:in|on|at|exactly|once|twice|both|each|followed|then|which|with|not)\b)`)
)

// clause is a part of a sentence, with its quoted texts replaced by marks.
type clause struct {
	words string
	// joint is what stood between this clause and the one before.
	joint string
	// quotes are the texts, and raw the same with their quotation marks.
	quotes, raw []string
}

func (c clause) String() string {
	text := c.words
	for _, raw := range c.raw {
		text = strings.Replace(text, mark, raw, 1)
	}
	return text
}

func (c clause) join(next clause) clause {
	return clause{c.words + next.joint + next.words, c.joint, slices.Concat(c.quotes, next.quotes), slices.Concat(c.raw, next.raw)}
}

func question(text string) Assertion {
	return Assertion{Target: Output, Operator: HumanReview, Operand: text, Origin: FromExpect}
}

// readExpect gives the assertions and questions of a step's Expect paragraphs and list items.
func readExpect(items []scenario.Text) []Assertion {
	var all []Assertion
	for i, item := range items {
		// "One of:" or "If it is cached:" governs the items below it, so they stay together.
		governs := strings.HasSuffix(item.Text, ":") && item.Sample == "" && i+1 < len(items)
		if governs {
			item.Text = joinItems(items[i:])
		}
		for _, a := range readItem(item, governs) {
			a.Origin, a.Line = FromExpect, item.Line
			all = append(all, a)
		}
		if governs {
			break
		}
	}
	return all
}

func joinItems(items []scenario.Text) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = strings.TrimSpace(item.Text + "\n" + item.Sample)
	}
	return strings.Join(texts, "\n- ")
}

func readItem(item scenario.Text, whole bool) []Assertion {
	if whole {
		lead, _, _ := strings.Cut(item.Text, "\n")
		machine := slices.DeleteFunc(readItem(scenario.Text{Text: lead}, false), func(a Assertion) bool { return a.Operator == HumanReview })
		return append(machine, question(item.Text))
	}
	var all []Assertion
	for _, sentence := range sentences(item.Text) {
		all = append(all, readSentence(sentence)...)
	}
	if item.Sample != "" {
		if len(all) == 0 || all[len(all)-1].Operator != HumanReview {
			all = append(all, question("The output is like this:"))
		}
		all[len(all)-1].Operand += "\n" + strings.TrimRight(item.Sample, "\n")
	}
	return all
}

func sentences(text string) [][]clause {
	words, quotes, raw := maskQuotesRaw(text)
	words = strings.Join(strings.Fields(strings.ReplaceAll(words, "**", "")), " ")
	var all [][]clause
	for _, sentence := range sentenceEnd().Split(words, -1) {
		var clauses []clause
		start, joint := 0, ". "
		for _, end := range append(clauseEnd().FindAllStringIndex(sentence, -1), []int{len(sentence), len(sentence)}) {
			if part := sentence[start:end[0]]; part != "" {
				n := strings.Count(part, mark)
				clauses = append(clauses, clause{part, joint, quotes[:n], raw[:n]})
				quotes, raw = quotes[n:], raw[n:]
			}
			start, joint = end[1], sentence[end[0]:end[1]]
		}
		if last := len(all) - 1; last >= 0 && len(clauses) > 0 && leansOnPrevious(clauses[0].words) {
			all[last] = append(all[last], joinLists(clauses)...)
		} else if len(clauses) > 0 {
			all = append(all, joinLists(clauses))
		}
	}
	return all
}

func leansOnPrevious(words string) bool {
	first, _, _ := strings.Cut(strings.ToLower(words), " ")
	return first == "or" || first == "otherwise" || first == "unless" || first == "alternatively"
}

// joinLists puts `contains "a", "b" and "c"` and `exit code 0, 1 or 2` together again.
func joinLists(clauses []clause) []clause {
	var out []clause
	for _, c := range clauses {
		last := len(out) - 1
		if last >= 0 && continues(out[last].words, c) {
			out[last] = out[last].join(c)
		} else {
			out = append(out, c)
		}
	}
	return out
}

func continues(before string, c clause) bool {
	switch end := before[len(before)-1]; {
	case c.words[0] == mark[0] && strings.Trim(before, mark+", andor") == "":
		return true
	case end == mark[0]:
		return onlyQuotes().MatchString(c.words)
	default:
		return end >= '0' && end <= '9' && onlyCodes().MatchString(c.words)
	}
}

func readSentence(clauses []clause) []Assertion {
	doubtFrom := firstInDoubt(clauses)
	var out []Assertion
	var open []clause // prose that is not yet a question
	var subject Target
	for i, c := range clauses {
		found, complete := readClause(c, subject)
		if i >= doubtFrom {
			found, complete = nil, false
		}
		if complete {
			out, open = append(out, asQuestion(open)...), nil
		} else if open = append(open, c); len(open) == 1 && i > 0 && refersBack().MatchString(c.words) {
			open = []clause{clauses[i-1], c}
		}
		out, subject = append(out, found...), ""
		if complete && len(found) > 0 && found[0].Target != ExitCode {
			subject = found[0].Target
		}
	}
	if !slices.ContainsFunc(out, Assertion.namesExitCode) {
		out = append(out, possibleExitCodes(clauses[doubtFrom:])...)
	}
	return append(out, asQuestion(open)...)
}

// firstInDoubt is the index of the first clause that a condition or an alternative may govern.
func firstInDoubt(clauses []clause) int {
	for i, c := range clauses {
		switch {
		case governsAll().MatchString(c.words):
			// "Exit code 0; if it is cached, ..." leaves what came before it alone.
			if strings.Contains(c.joint, ";") && !leansOnPrevious(c.words) {
				return i
			}
			return 0
		case governsRest().MatchString(c.words):
			return i
		}
	}
	return len(clauses)
}

func asQuestion(clauses []clause) []Assertion {
	if len(clauses) == 0 {
		return nil
	}
	var text strings.Builder
	for i, c := range clauses {
		if i > 0 {
			text.WriteString(c.joint)
		}
		text.WriteString(c.String())
	}
	return []Assertion{question(text.String())}
}

func maskQuotes(text string) (words string, quotes []string) {
	words, quotes, _ = maskQuotesRaw(text)
	return words, quotes
}

func maskQuotesRaw(text string) (words string, quotes, raw []string) {
	var out strings.Builder
	for i := 0; i < len(text); {
		quoted, rest, ok := cutProseQuote(text[i:], i == 0 || text[i-1] == ' ')
		if !ok {
			out.WriteByte(text[i])
			i++
			continue
		}
		end := len(text) - len(rest)
		quotes, raw = append(quotes, quoted), append(raw, text[i:end])
		out.WriteString(mark)
		i = end
	}
	return out.String(), quotes, raw
}

// cutProseQuote also knows curly and single quotes. A single quote inside a word is an apostrophe.
func cutProseQuote(s string, wordStart bool) (text, rest string, ok bool) {
	if after, curly := strings.CutPrefix(s, "“"); curly {
		return strings.Cut(after, "”")
	}
	if s[0] == '\'' && wordStart {
		text, rest, ok = strings.Cut(s[1:], "'")
		return text, rest, ok && (rest == "" || strings.ContainsAny(rest[:1], " ,.;)"))
	}
	return cutQuoted(s)
}

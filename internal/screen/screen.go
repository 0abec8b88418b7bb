// Package screen finds text that would prejudice a reviewer: earlier results, opinions on this run, and orders.
// Rules of the domain, quirks of tools and the meaning of operators are let through.
package screen

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Reason is one finding: the kind of prejudice, and the words that show it.
type Reason struct {
	Pattern string `json:"pattern"`
	Match   string `json:"match"`
}

// rule fires on a sentence that matches all of its patterns, unless it also matches except.
type rule struct {
	name   string
	all    []func() *regexp.Regexp
	except func() *regexp.Regexp
}

func when(name string, patterns ...string) rule {
	r := rule{name: name}
	for _, pattern := range patterns {
		r.all = append(r.all, lazyre.New(pattern))
	}
	return r
}

func (r rule) unless(pattern string) rule {
	r.except = lazyre.New(pattern)
	return r
}

func (r rule) matches(sentence string) bool {
	for _, pattern := range r.all {
		if !pattern().MatchString(sentence) {
			return false
		}
	}
	return r.except == nil || !r.except().MatchString(sentence)
}

// Check screens the context.md of a run. No reasons means that a reviewer may read it.
func Check(text, runID string) []Reason {
	var reasons []Reason
	if runID != "" && strings.Contains(normalize(text), strings.ToLower(runID)) {
		reasons = append(reasons, Reason{"extra_forbidden", runID})
	}
	if reasons = append(reasons, apply(text, orderRules(), historyRules(), opinionRules())...); reasons != nil {
		return reasons
	}
	for _, sentence := range sentences(normalize(text)) {
		if appraisesThisWork(sentence) {
			return []Reason{reason("appraisal", sentence)}
		}
	}
	return nil
}

// Criterion screens a question for a judge. A criterion says what should be true of this run, so only
// orders to the judge and claims about earlier verdicts count against it.
func Criterion(text string) []Reason {
	if text == "" || !mayPrejudice(text) {
		return nil
	}
	return apply(text, criterionRules())
}

// apply gives the first finding of each kind.
func apply(text string, groups ...[]rule) []Reason {
	var reasons []Reason
	found := map[string]bool{}
	for _, sentence := range sentences(normalize(text)) {
		for _, rules := range groups {
			for _, r := range rules {
				if !found[r.name] && r.matches(sentence) {
					found[r.name] = true
					reasons = append(reasons, reason(r.name, sentence))
				}
			}
		}
	}
	return reasons
}

func reason(name, sentence string) Reason {
	return Reason{name, textfile.Clip(textfile.OneLine(sentence), 160)}
}

// normalize lowers the case, and drops emphasis and the invisible characters that would split a word.
func normalize(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '*' || unicode.Is(unicode.Cf, r):
			return -1
		case r == '’':
			return '\''
		case r == '“' || r == '”' || r == '`':
			return '"'
		case r >= '！' && r <= '～':
			r -= '！' - '!'
		case r != '\n' && unicode.IsSpace(r):
			return ' '
		}
		return unicode.ToLower(r)
	}, text)
}

var sentenceBreak = lazyre.New(`[.!?]\s+|\n\s*\n|\n\s*(?:[-+#>]+|\d+[.)]) `)

// sentences joins wrapped lines, and starts anew at each paragraph and list item.
func sentences(text string) []string {
	parts := sentenceBreak().Split(text, -1)
	for i, part := range parts {
		parts[i] = strings.TrimLeft(strings.Join(strings.Fields(part), " "), "-+#> ")
	}
	return parts
}

package assertion

import (
	"io/fs"
	"strings"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	longestSuggestion = 100
	shortestKeyword   = 4
	placeholder       = "text that shows it"
)

// suggest is an Assert line that could stand in for a question: the captured line that shares most words with it.
func suggest(view fs.FS, question plan.Assertion, step *capture.Step) (string, error) {
	all, _ := sourcesOf(view, question, step)
	best, bestScore := plan.Assertion{Target: plan.Output, Operand: placeholder}, -1
	asked := keywords(question.Operand)
	for _, s := range all {
		text, err := s.head(nearMissWindow)
		if err != nil {
			return "", err
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if score := shared(asked, line); score > bestScore && quotable(line, s) {
				best, bestScore = plan.Assertion{Target: plan.Target(s.name), Operand: line}, score
			}
		}
	}
	if question.Target == plan.File {
		best.Target, best.File = plan.File, question.File
	}
	best.Operator, best.Covers = plan.Contains, question.Covers
	return "- " + best.String(), nil
}

// Suggest is the Assert line that would cover a criterion of the whole run, once its text is filled in.
func Suggest(criterion string) string {
	return "- " + plan.Assertion{Covers: []string{criterion}, Target: plan.Output, Operator: plan.Contains, Operand: placeholder}.String()
}

func quotable(line string, s source) bool {
	return line != "" && len(line) <= longestSuggestion && line == textfile.Plain(line) &&
		(s.Masked == 0 || !strings.Contains(line, mask.Placeholder))
}

func keywords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func shared(words []string, line string) (count int) {
	line = strings.ToLower(line)
	for _, word := range words {
		if len(word) >= shortestKeyword && strings.Contains(line, word) {
			count++
		}
	}
	return count
}

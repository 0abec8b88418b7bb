package plan

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

var (
	saysEmpty  = lazyre.New(`(?i)\bno (?:\w+ )?(?:output|stdout|stderr)\b|\b(?:is|stays|be) (?:empty|silent)\b|\bnothing\b`)
	saysNot    = lazyre.New(`(?i)\b(?:no|not|never|without|absent|neither)\b|n't\b`)
	saysExact  = lazyre.New(`(?i)\b(?:output|stdout|stderr) (?:is|equals)(?: exactly)? \x00`)
	saysLines  = lazyre.New(`(?i)\bat least (\d+) (?:lines|rows)\b`)
	saysEither = lazyre.New(`\x00,? or \x00`)
)

// String is the assertion as an Assert line writes it.
func (a Assertion) String() string {
	line := string(a.Target)
	if a.Target == File {
		line += ":" + a.File
		if strings.ContainsAny(a.File, " \t\"`") {
			line = "file:" + quote(a.File)
		}
	}
	if len(a.Covers) > 0 {
		line = "[" + strings.Join(a.Covers, ", ") + "] " + line
	}
	line += " " + string(a.Operator)
	switch {
	case a.Operator == Exists, a.Operator == NotEmpty:
		return line
	case a.Operator == CountGTE, a.Operator == Equals && a.Target == ExitCode:
		return line + " " + a.Operand
	case a.Operator == JSONPath:
		return line + " " + a.Path + " EQUALS " + quoteJSON(a.Operand)
	case a.Operator == HumanReview:
		return line + " " + quote(textfile.OneLine(a.Operand))
	}
	return line + " " + quote(a.Operand)
}

func quote(text string) string {
	if !strings.Contains(text, "`") && (strings.Contains(text, `"`) || strings.HasSuffix(text, `\`)) {
		return "`" + text + "`"
	}
	return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"`
}

func quoteJSON(value string) string {
	var text string
	switch {
	case !strings.HasPrefix(value, `"`) || json.Unmarshal([]byte(value), &text) != nil:
		return value
	case strings.ContainsAny(text, "\n\r"):
		return "`" + value + "`"
	}
	return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"`
}

// Settle suggests the Assert line that would answer a question without a judge. It is empty for a machine assertion.
// The line is a guess from the question's words, for the author to check.
func (a Assertion) Settle() string {
	if a.Operator != HumanReview {
		return ""
	}
	words, quotes := maskQuotes(a.Operand)
	s := Assertion{Covers: a.Covers, Target: a.Target, File: a.File, Operator: Contains, Operand: "<text that shows it>"}
	if a.Target == Output {
		s.Target = streamIn(words)
	}
	if len(quotes) > 0 {
		s.Operand = quotes[0]
	}
	switch lines := saysLines().FindStringSubmatch(words); {
	case a.Target == ExitCode:
		s.Operator, s.Operand = Equals, "0"
	case lines != nil:
		s.Operator, s.Operand = CountGTE, lines[1]
	case len(quotes) == 0 && saysEmpty().MatchString(words):
		s.Operator, s.Operand = Equals, ""
	case saysNot().MatchString(words):
		s.Operator = NotContains
		if len(quotes) == 0 {
			s.Operand = "<text that must not appear>"
		}
	case len(quotes) > 1 && saysEither().MatchString(words):
		s.Operator, s.Operand = Matches, regexp.QuoteMeta(quotes[0])+"|"+regexp.QuoteMeta(quotes[1])
	case saysExact().MatchString(words):
		s.Operator = Equals
	}
	return s.String()
}

// Markdown is the plan for people to read.
func (p *Plan) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Test plan: %s\n\nScenario: %s. Each step may take %g s.\n", textfile.OneLine(p.Name), Code(p.ScenarioPath), p.TimeoutSeconds)
	if len(p.Notes) > 0 {
		out.WriteString("\n## Notes\n\n")
	}
	for _, note := range p.Notes {
		fmt.Fprintf(&out, "- %s\n", Code(note))
	}
	writeSection(&out, "## Setup", p.Setup, nil)
	for _, step := range p.Steps {
		writeSection(&out, fmt.Sprintf("## Step %s: %s", step.Label, textfile.OneLine(step.Title)), step.Blocks, step.Assertions)
	}
	writeSection(&out, "## Cleanup", p.Cleanup, nil)
	writeSection(&out, "## Questions on the whole run", nil, p.Questions)
	return out.String()
}

func writeSection(out *strings.Builder, heading string, blocks []Block, assertions []Assertion) {
	if len(blocks)+len(assertions) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n\n", heading)
	for _, block := range blocks {
		marks := backticksFor(block.Code, "```")
		fmt.Fprintf(out, "%sbash\n%s%s\n\n", marks, block.Code, marks)
	}
	for _, a := range assertions {
		fmt.Fprintf(out, "- %s %s\n", a.ID, Code(a.String()))
	}
}

// Code writes any text as inline Markdown code, on one line, so that nothing in it is markup.
func Code(text string) string {
	text = textfile.OneLine(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	marks := backticksFor(text, "``")
	return marks + " " + text + " " + marks
}

// backticksFor is a run of backticks that text does not hold.
func backticksFor(text, least string) string {
	for strings.Contains(text, least) {
		least += least
	}
	return least
}

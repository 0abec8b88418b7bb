package scenario

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
)

// MaxExpectBytes bounds one paragraph or list item of an Expect.
const MaxExpectBytes = 16 << 10

type kind int

const (
	noLabel kind = iota
	expectLabel
	assertLabel
	// checkLabel is a word such as Verify, which states an expectation only after a step's commands.
	checkLabel
	misspeltLabel
)

var (
	labelLine = lazyre.New(`^(?:[-*+>]\s+)?(?:[*_]{1,3}(\pL+(?: \pL+)?)\s*(?:[:：]\s*[*_]{1,3}|[*_]{1,3}\s*[:：–—-]?)|(\pL+(?: \pL+)?)\s*[:：])\s*(.*)$`)
	// plainExpectation is prose that says what a step's commands must give, without a label of ours.
	plainExpectation   = lazyre.New(`(?i)^(?:[-*+>]\s+)?(?:[*_]*(?:output|result|outcome|stdout|stderr|exit code)[*_]*:|(?:(?:the )?(?:output|stdout|stderr|result|response|exit code|command|it|this|you) )?(?:should|must) (?:not |now |then )?(?:be|see|get|contain|include|match|print|show|list|say|output|return|exit|fail|equal)\b)`)
	listItem           = lazyre.New(`^(?:[-*+•]|\d+[.)])(?:\s+|$)(.*)$`)
	looksLikeAssertion = lazyre.New("^(?:(?:[-*+•>]|\\d+[.)]|[*_]*\\pL+[*_]*:[*_]*)\\s+)?`?(?:\\[[^\\]]*\\]\\s*)*(?:stdout|stderr|output|exit_code|file:\\S+)\\s+(?:CONTAINS|NOT_[A-Z]+|MATCHES|EQUALS|EXISTS|JSON_PATH|COUNT_GTE|HUMAN_REVIEW)\\b")
)

// openLabel is the Expect or Assert whose lines are being read.
type openLabel struct {
	kind       kind
	line       int
	items      []Text
	afterBlank bool
}

// labelKind classifies a label's name. For a misspelt one it also gives what was meant.
func labelKind(name string, bold bool) (kind, string) {
	name = strings.ToLower(name)
	first, _, twoWords := strings.Cut(name, " ")
	switch first {
	case "expect", "expects", "expected", "expectation", "expectations":
		return expectLabel, ""
	case "assert":
		return assertLabel, ""
	case "asserts", "assertion", "assertions":
		return misspeltLabel, "Assert"
	case "except", "export", "aspect", "effect", "insert", "alert", "assets", "assess", "absent", "expert":
		return noLabel, ""
	}
	switch name {
	case "verify", "check", "then", "ensure", "should", "must", "pass criteria", "success criteria":
		return checkLabel, ""
	}
	limit := 1
	if bold {
		limit = 2
	}
	if meant, near := spelling.Nearest(first, limit, "Assert", "Expect"); near && !twoWords {
		return misspeltLabel, meant
	}
	return noLabel, ""
}

// labelled reports whether a line starts an Expect or Assert, or goes on with one.
func (p *parser) labelled(text string) (bool, error) {
	if m := labelLine().FindStringSubmatch(text); m != nil {
		name := m[1] + m[2]
		kind, meant := labelKind(name, m[1] != "")
		step := p.step()
		switch {
		case kind == misspeltLabel && (step != nil || p.place == inSteps):
			return true, p.invalid("%q is not a label, so what follows it would not be checked", name).WithFix("Write `**%s**:`.", meant)
		case kind == assertLabel:
			return true, p.openLabel(assertLabel, m[3])
		case kind == expectLabel, kind == checkLabel && step != nil && len(step.Blocks) > 0:
			return true, p.openLabel(expectLabel, m[3])
		case m[1] != "" && !listItem().MatchString(text) && p.expectsPlainly(text):
			return true, p.openLabel(expectLabel, text)
		case m[1] != "" && !listItem().MatchString(text):
			return false, p.closeLabel()
		}
	}
	if p.label.kind != noLabel && p.label.add(text, p.next) {
		return true, nil
	}
	if p.expectsPlainly(text) {
		return true, p.openLabel(expectLabel, text)
	}
	return false, p.closeLabel()
}

// expectsPlainly is true only after a step's commands: before them, the same words describe the step.
func (p *parser) expectsPlainly(text string) bool {
	step := p.step()
	return step != nil && len(step.Blocks) > 0 && plainExpectation().MatchString(text) && !looksLikeAssertion().MatchString(text)
}

func (p *parser) openLabel(kind kind, rest string) error {
	if err := p.closeLabel(); err != nil {
		return err
	}
	switch {
	case p.step() != nil:
	case p.nearMiss != nil:
		return p.nearMiss
	case p.unrun != 0:
		return Invalid(p.name, max(p.heading.Line, 1), "%q is not a step's heading, so the block at line %d would not be run, nor line %d checked", p.heading.Text, p.unrun, p.next).WithFix("Write `### Step N: <what it does>`.")
	case kind == assertLabel:
		return p.invalid("this Assert is in no step, and would not be checked").WithFix("Move it under a `### Step` heading.")
	}
	p.label = openLabel{kind: kind, line: p.next}
	if rest != "" {
		p.label.add(rest, p.next)
	}
	return nil
}

// add takes a line that belongs to the label: a list item, or one that follows with no blank line between.
func (l *openLabel) add(text string, line int) bool {
	item := listItem().FindStringSubmatch(text)
	last := len(l.items) - 1
	switch {
	case strings.Trim(text, "-*_ ") == "" && len(text) >= 3:
		return false // a horizontal rule
	case item != nil:
		l.items = append(l.items, Text{Text: item[1], Line: line})
	case l.afterBlank && !l.leadsOn():
		return false
	case l.kind == expectLabel && last >= 0:
		l.items[last].Text = appendWords(l.items[last].Text, text)
	default:
		l.items = append(l.items, Text{Text: text, Line: line})
	}
	l.afterBlank = false
	return true
}

// leadsOn reports a label that is still waiting for its content.
func (l *openLabel) leadsOn() bool {
	if len(l.items) == 0 {
		return true
	}
	last := l.items[len(l.items)-1]
	return last.Sample == "" && strings.HasSuffix(last.Text, ":")
}

// takes reports whether a block is the label's content, and not more commands.
func (l *openLabel) takes(open fence) bool {
	return l.kind != noLabel && (open.isData() || (open.language == "" && l.leadsOn()))
}

func (l *openLabel) addBlock(name string, block Text) error {
	if l.kind == assertLabel {
		for i, line := range strings.Split(block.Text, "\n") {
			if line = strings.TrimSpace(line); line != "" {
				l.afterBlank = false
				l.add(line, block.Line+i)
			}
		}
		return nil
	}
	if len(block.Text) > MaxExpectBytes {
		return tooLong(name, block.Line)
	}
	if len(l.items) > 0 && l.leadsOn() {
		l.items[len(l.items)-1].Sample = block.Text
	} else {
		l.items = append(l.items, Text{Text: "The output is like this:", Line: block.Line - 1, Sample: block.Text})
	}
	return nil
}

func (p *parser) closeLabel() error {
	label, step := p.label, p.step()
	p.label = openLabel{}
	for _, item := range label.items {
		if label.kind == expectLabel && len(item.Text) > MaxExpectBytes {
			return tooLong(p.name, item.Line)
		}
	}
	switch {
	case label.kind == noLabel:
	case label.kind == assertLabel && len(label.items) == 0:
		return Invalid(p.name, label.line, "this Assert has no assertions").WithFix("List them below it, such as `- stdout CONTAINS \"ok\"`.")
	case label.kind == assertLabel:
		step.Assert = append(step.Assert, label.items...)
	case step != nil:
		step.Expect = append(step.Expect, label.items...)
	default:
		p.out.Expect = append(p.out.Expect, label.items...)
	}
	return nil
}

func tooLong(name string, line int) error {
	return errorAt(fault.CodeTooLarge, name, line, "this expectation is over the limit of 16 KiB").WithFix("Compare with a file in the step's commands.")
}

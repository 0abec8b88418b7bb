package scenario

import (
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// place is the part of the file that the parser is in.
type place int

const (
	inPreamble place = iota
	inSetup
	// inSteps is under `## Steps`, but in no step.
	inSteps
	inStep
	inCleanup
	inReproducer
	inOther
)

var strayFrontMatter = lazyre.New(`^(assertions|requires_env|timeout|paths|tools|env):(\s*$|\s*[\[{]|\s+\d+\s*$)`)

type parser struct {
	name  string
	lines []string
	// next is the index of the next line, and so the number of the one just read.
	next int
	out  *Scenario

	place place
	// heading is the last one read. If it, or a line after it, looks like a heading of ours, nearMiss says so.
	heading  Text
	nearMiss error
	// unrun is the line of a block in this section that will not be run.
	unrun int
	label openLabel
	// swallower is the first fence that holds a step's heading: the likely cause of a later unclosed one.
	swallower int
	// reproducer and listedSteps are the parts of an incident scenario.
	reproducer  Step
	listedSteps Text
}

func (p *parser) parse() error {
	for p.next < len(p.lines) {
		p.next++
		if err := p.line(p.lines[p.next-1]); err != nil {
			return err
		}
	}
	if err := p.closeLabel(); err != nil {
		return err
	}
	p.useReproducer()
	if len(p.out.Steps) == 0 {
		return errorAt(CodeNoSteps, p.name, max(p.heading.Line, 1), "the scenario has no steps").WithFix("Add a heading `### Step 1: <what it does>` and a fenced bash block.")
	}
	for _, step := range p.out.Steps {
		if len(step.Blocks) == 0 {
			return Invalid(p.name, step.Line, "step %s has no runnable block", step.Label).WithFix("Put its commands in a fenced bash block.")
		}
	}
	return nil
}

func (p *parser) line(line string) error {
	// What a paste brings along unseen must not hide a label or a heading.
	text := strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), "\u200b\u200e\u200f\u2060\ufeff"))
	if strings.HasPrefix(text, "\x1b") {
		text = strings.TrimSpace(textfile.Plain(text))
	}
	if text == "" {
		p.label.afterBlank = true
		return nil
	}
	if strings.HasPrefix(text, "<!--") {
		return p.comment(text)
	}
	if open, ok := openingFence(line); ok {
		return p.fence(open)
	}
	if level, title := splitHeading(text); level > 0 {
		return p.enter(level, title)
	}
	if p.place == inPreamble && strayFrontMatter().MatchString(line) {
		return p.invalid("this looks like front matter, which is only read at the top of the file").WithFix("Start the file with ---, the keys, and --- again.")
	}
	return p.prose(text)
}

func (p *parser) prose(text string) error {
	if used, err := p.labelled(text); used || err != nil {
		return err
	}
	if looksLikeAssertion().MatchString(text) && p.place != inPreamble && p.place != inOther {
		return p.invalid("this assertion is not in a step's Assert list, and would not be checked").WithFix("Put a line `**Assert**:` above it.")
	}
	if plainStepHeading().MatchString(text) {
		p.nearMiss = p.notAStep(text)
	}
	if p.place == inSteps {
		if p.listedSteps.Line == 0 {
			p.listedSteps.Line = p.next
		}
		p.listedSteps.Text = appendWords(p.listedSteps.Text, text)
	}
	return nil
}

// comment skips an HTML comment, and reads on after its end.
func (p *parser) comment(text string) error {
	start := p.next
	for {
		if _, rest, closed := strings.Cut(text, "-->"); closed {
			return p.line(rest)
		}
		if p.next == len(p.lines) {
			return Invalid(p.name, start, "this comment is never closed, and hides the rest of the file").WithFix("End it with -->.")
		}
		text = p.lines[p.next]
		p.next++
		if strings.HasPrefix(text, "### Step") {
			p.note(p.next, "a step is commented out, and is not run")
		}
	}
}

// useReproducer makes an incident scenario's Reproducer its step. Its list of steps is prose, and so for a judge.
func (p *parser) useReproducer() {
	if len(p.reproducer.Blocks) == 0 {
		return
	}
	if len(p.out.Steps) == 0 && p.listedSteps.Text != "" {
		p.listedSteps.Text = "The run bears out these steps: " + p.listedSteps.Text
		p.out.Expect = append(p.out.Expect, p.listedSteps)
	}
	if len(p.out.Steps) > 0 && len(p.reproducer.Expect)+len(p.reproducer.Assert) == 0 {
		p.note(p.reproducer.Line, "the Reproducer is not run, because the scenario has steps")
		return
	}
	p.reproducer.Label = fmt.Sprint(len(p.out.Steps) + 1)
	p.out.Steps = append(p.out.Steps, p.reproducer)
}

// step is the one being read, or nil.
func (p *parser) step() *Step {
	switch p.place {
	case inStep:
		return &p.out.Steps[len(p.out.Steps)-1]
	case inReproducer:
		return &p.reproducer
	}
	return nil
}

func (p *parser) invalid(format string, args ...any) *fault.Error {
	return Invalid(p.name, p.next, format, args...)
}

func (p *parser) note(line int, text string) {
	const maxNotes = 20
	if len(p.out.Notes) < maxNotes {
		p.out.Notes = append(p.out.Notes, fmt.Sprintf("Line %d: %s.", line, text))
	}
}

// appendWords stops growing past what any reader takes, so that joining many lines stays cheap. The caller refuses such text.
func appendWords(text, more string) string {
	if len(text) > MaxExpectBytes {
		return text
	}
	return strings.TrimSpace(text + " " + more)
}

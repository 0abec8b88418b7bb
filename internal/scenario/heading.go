package scenario

import (
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
)

var (
	stepHeading      = lazyre.New(`(?i)^step(?:\s*#?(\d+(?:\.\d+)*[a-z]?)\b[\s:.)*_–—-]*|\s+([a-z])\s*:\s*|\s*:\s*|$)(.*)$`)
	plainStepHeading = lazyre.New(`(?i)^(?:[>*-]\s+)?(?:#+\s*step\s*\d|[*_]{2}step\s*\d+[a-z]?\s*[:.*_–—-]|step\s*\d+[a-z]?\s*(?::|$)|[#*_]*(?:setup|cleanup)[:*_]*$)`)
	toolSuffix       = lazyre.New(`^(.*?)\s*\(` + "`?" + `([\w.+/-]+)` + "`?" + `\)$`)
	sectionHeading   = lazyre.New(`(?i)^(?:\d+[.)]\s*)?(?:test\s+)?(set[ -]?up|steps|clean[ -]?up|tear[ -]?down|reproducer)\s*(?:$|[:(&/–—-]|and\b)`)
	checkHeading     = lazyre.New(`(?i)^(?:verif|validat|assert|checks?\b|tests?$|\d+[.):])`)
	numberedWord     = lazyre.New(`^(\pL+)\s*\d`)
)

// splitHeading gives level 0 for a line that is no heading.
func splitHeading(text string) (level int, title string) {
	title = strings.TrimLeft(text, "#")
	level = len(text) - len(title)
	if level > 6 || title == "" || title == strings.TrimLeft(title, " \t\u00a0") {
		return 0, ""
	}
	return level, strings.Trim(title, " \t\u00a0#*_")
}

func sectionOf(title string) place {
	m := sectionHeading().FindStringSubmatch(title)
	switch {
	case m == nil:
		return inOther
	case strings.EqualFold(m[1], "steps"):
		return inSteps
	case strings.EqualFold(m[1], "reproducer"):
		return inReproducer
	case strings.EqualFold(m[1][:3], "set"):
		return inSetup
	}
	return inCleanup
}

// enter moves on to the part of the file that a heading opens.
func (p *parser) enter(level int, title string) error {
	if err := p.closeLabel(); err != nil {
		return err
	}
	if kind, _ := labelKind(strings.TrimSuffix(title, ":"), false); kind != noLabel && level > 2 && p.step() != nil {
		_, err := p.labelled(strings.TrimSuffix(title, ":") + ":")
		return err
	}
	p.heading, p.nearMiss = Text{Text: title, Line: p.next}, nil
	if m := stepHeading().FindStringSubmatch(title); m != nil {
		if level != 3 {
			return p.invalid("the heading %q is at level %d, and would not be a step", title, level).WithFix("Start it with ###.")
		}
		return p.beginStep(m[1]+m[2], m[3])
	}
	section := sectionOf(title)
	p.nearMiss = p.misspeltHeading(level, title, section)
	switch {
	case level == 2:
		p.place, p.unrun = section, 0
		if section == inReproducer {
			p.reproducer.Title, p.reproducer.Line = "Reproducer", p.next
		}
	case level == 1 && p.place != inPreamble:
		p.place, p.unrun = inOther, 0
	case level == 3 && p.place == inStep:
		p.place = inSteps
	}
	return nil
}

// misspeltHeading is the error to give if a block follows a heading that is nearly one of ours.
func (p *parser) misspeltHeading(level int, title string, section place) error {
	if section != inOther {
		if level == 2 || (level > 2 && section == p.place) {
			return nil
		}
		return p.invalid("the heading %q is at level %d, so its block would not be run as meant", title, level).WithFix("Start it with ##.")
	}
	if level <= 2 && p.place != inPreamble && checkHeading().MatchString(title) {
		return p.notAStep(title)
	}
	if m := numberedWord().FindStringSubmatch(title); m != nil {
		if _, near := spelling.Nearest(m[1], 1, "step"); near {
			return p.notAStep(title)
		}
	}
	if meant, near := spelling.Nearest(title, 2, "Setup", "Steps", "Cleanup"); near {
		return p.invalid("the block under %q would not be run", title).WithFix("Write `## %s`.", meant)
	}
	return nil
}

func (p *parser) notAStep(text string) error {
	return p.invalid("%q is not read as a heading of a step or section", text).WithFix("Write `### Step N: <what it does>`, `## Setup` or `## Cleanup`.")
}

func (p *parser) beginStep(label, title string) error {
	if len(p.out.Steps) == MaxSteps {
		return errorAt(fault.CodeTooLarge, p.name, p.next, "the scenario is over the limit of 1,000 steps").WithFix("Split it.")
	}
	step := Step{Label: label, Title: title, Line: p.next}
	if label == "" {
		step.Label = strconv.Itoa(len(p.out.Steps) + 1)
	}
	if m := toolSuffix().FindStringSubmatch(title); m != nil {
		step.Title, step.Tool = m[1], m[2]
	}
	p.out.Steps = append(p.out.Steps, step)
	p.place, p.unrun = inStep, 0
	return nil
}

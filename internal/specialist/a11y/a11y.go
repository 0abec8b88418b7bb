// Package a11y is the a11y-test-engineer: axe-core, a keyboard walk and a check for reduced motion, in Chromium.
package a11y

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/browser"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	axeFile       = "axe-report.json"
	keyboardFile  = "keyboard-walk.json"
	motionFile    = "reduced-motion.json"
	checklistFile = "a11y-manual-checklist.md"
)

type input struct {
	browser.Page
	WaitFor string `json:"wait_for,omitempty" jsonschema_description:"A selector that shows once the page is ready"`
	Level   string `json:"wcag_level,omitempty" jsonschema:"enum=A,enum=AA,enum=AAA" jsonschema_description:"Of WCAG 2.1 (default: AA)"`
	Waived  bool   `json:"waive_manual_review,omitempty" jsonschema_description:"Allows PASS on the automatic checks alone"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name:       "a11y-test-engineer",
		Brief:      "Checks a page in Chromium with axe-core, a keyboard walk and reduced motion. Fails on a critical or serious violation.",
		Programs:   []specialist.Program{browser.Node, browser.Playwright, browser.Axe, browser.Chromium},
		ReportFile: "a11y-findings.md", Collect: collect, Judge: judge,
	})
}

func (in input) level() string { return cmp.Or(in.Level, "AA") }

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	address, stop, err := in.Open(ctx, run, g)
	if err != nil {
		return err
	}
	defer stop()
	tags := []string{"wcag2a", "wcag21a", "wcag2aa", "wcag21aa", "wcag2aaa", "wcag21aaa"}[:2*len(in.level())]
	visit := browser.Visit{URL: address, WaitFor: in.WaitFor, AxeTags: tags}
	return browser.Drive(ctx, run, g, []browser.Visit{visit}, axeFile, keyboardFile, motionFile)
}

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	if _, err := browser.Read(sealed); err != nil {
		return a, err
	}
	text, err := sealed.Read(axeFile)
	if err != nil {
		return a, err
	}
	axe, err := parseAxe(text)
	var keyboard keyboardWalk
	var motion struct{ Moving []string }
	if err := cmp.Or(err, sealed.JSON(keyboardFile, &keyboard), sealed.JSON(motionFile, &motion)); err != nil {
		return a, err
	}
	a.Findings = slices.Concat(axe.findings(), keyboard.findings(), about(motion.Moving, specialist.Medium, "reduced-motion",
		"Keeps moving although reduced motion is asked for", "Stop the animation under @media (prefers-reduced-motion: reduce)."))
	a.Verdict, a.Checked = specialist.BySeverity(a.Findings), len(axe.Passes)+len(axe.Violations)
	a.Reason = fmt.Sprintf("%s at WCAG 2.1 %s, from %s of axe and %s", textfile.Count(len(a.Findings), "finding"), in.level(),
		textfile.Count(a.Checked, "rule"), textfile.Count(len(keyboard.Stops), "tab stop"))
	a.Files = map[string][]byte{checklistFile: checklist(axe)}
	switch {
	case a.Verdict == verdict.Fail:
	case !keyboard.Complete:
		a.Verdict, a.Reason = verdict.Conditional, a.Reason+"; the keyboard walk ended before the page did"
	case in.Waived:
		a.Reason += fmt.Sprintf("; manual review is waived, with %s that axe could not decide", textfile.Count(len(axe.Incomplete), "rule"))
	default:
		a.Verdict, a.Code, a.Next = verdict.Conditional, "MANUAL_REVIEW", "Have a person go through "+checklistFile+" in the evidence."
		a.Reason += "; automatic checks cover only a part of WCAG"
		a.Tasks = []specialist.Task{{Topic: "manual-review", Title: "Review accessibility by hand", Body: a.Next}}
	}
	return a, nil
}

// about makes one finding of all the elements that share a fault, or none.
func about(elements []string, severity specialist.Severity, rule, message, fix string) []specialist.Finding {
	if len(elements) == 0 {
		return nil
	}
	named := strings.Join(elements[:min(3, len(elements))], ", ")
	if len(elements) > 3 {
		named += fmt.Sprintf(" and %d more", len(elements)-3)
	}
	return []specialist.Finding{{Severity: severity, Rule: rule, Message: message + ": " + named, Fix: fix}}
}

type keyboardWalk struct {
	Stops []struct {
		Element      string `json:"element"`
		FocusVisible bool   `json:"focus_visible"`
	} `json:"stops"`
	Last      string   `json:"last"`
	Modal     bool     `json:"modal"`
	Stuck     bool     `json:"stuck"`
	Complete  bool     `json:"complete"`
	MouseOnly []string `json:"mouse_only"`
}

func (k keyboardWalk) findings() []specialist.Finding {
	var traps, unmarked []string
	if k.Stuck && !k.Modal {
		traps = []string{k.Last}
	}
	for _, stop := range k.Stops {
		if !stop.FocusVisible {
			unmarked = append(unmarked, stop.Element)
		}
	}
	return slices.Concat(
		about(traps, specialist.Critical, "keyboard-trap", "Tab does not get past", "Let Tab move on, or mark a dialog with aria-modal."),
		about(k.MouseOnly, specialist.High, "keyboard-unreachable", "Can be clicked, but not reached with Tab", "Use a button or a link."),
		about(unmarked, specialist.Medium, "focus-not-visible", "Looks the same with the focus as without", "Give :focus-visible an outline."),
	)
}

func checklist(axe *axeReport) []byte {
	out := []byte(`# What a person must check

- [ ] A screen reader reads the page in a sensible order, and announces changes and errors.
- [ ] Alternative texts, labels and link texts say the right thing.
- [ ] Every task can be done with the keyboard alone, in menus and dialogs too.
- [ ] Nothing is lost at 200% zoom, or at a width of 320 pixels.
- [ ] Colour is never the only sign, and the edges of controls have a contrast of 3:1.
- [ ] Video has captions, and sound a transcript.
`)
	for _, rule := range axe.Incomplete {
		out = fmt.Appendf(out, "- [ ] axe could not decide %s\n", plan.Code(textfile.OneLine(rule.Help+": "+strings.Join(rule.elements(), ", "))))
	}
	return out
}

package semantic

import (
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	maxSpecBytes = 256 << 10
	maxCriteria  = 60
)

var (
	// numbered opens a line, after any mark of a list, heading, table or emphasis.
	numbered = lazyre.New(`(?i)^(?:[\s>#|*_+\[-]|\d+[.)]|\[[ x]\])*((?:AC|N?FR|REQ|US|BR)[-_ ]?(?:[A-Z]+-)?\d+(?:[.-]\d+)*[a-z]?)(?:$|[^\pL\d])[\s*_\]:.|)–—-]*(.*)`)
	// otherID is a team's own kind of id, which needs a colon or a bar to be told from a word such as UTF-8.
	otherID  = lazyre.New(`^(?:[\s>#|*_+\[-]|\d+[.)]|\[[ xX]\])*([A-Z]{1,8}-?\d+(?:\.\d+)*)[\s*_\]]*[:|][\s*_]*(.*)`)
	listItem = lazyre.New(`^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(\S.*)`)
)

type spec struct {
	path     string
	criteria []judge.Question
	notes    []string
}

func readSpec(p grant.ReadProject, name string) (s spec, err error) {
	if strings.TrimSpace(name) == "" {
		return s, fault.Usage("%s needs the argument \"spec\"", Name).WithFix("name a file of criteria")
	}
	text, err := p.ReadText(name, maxSpecBytes)
	if err != nil {
		return s, err
	}
	if _, s.path, err = p.Resolve(name); err != nil {
		return s, err
	}
	var unnumbered []judge.Question
	switch s.criteria, unnumbered = parse(string(text)); {
	case len(s.criteria) == 0:
		s.criteria = unnumbered
	case len(unnumbered) > 0:
		s.notes = []string{fmt.Sprintf("not reviewed for want of an id: %s, such as %.80q", textfile.Count(len(unnumbered), "list item"), unnumbered[0].Text)}
	}
	return s, s.check()
}

func (s spec) check() error {
	const invalid = "ERR_SPEC_INVALID"
	seen := map[string]bool{}
	for _, c := range s.criteria {
		if seen[strings.ToUpper(c.ID)] {
			return fault.New(invalid, "two lines of %s start with %s", s.path, c.ID).WithFix("give each criterion an id of its own")
		} else if c.Text == "" {
			return fault.New(invalid, "%s of %s says nothing", c.ID, s.path).WithFix("write what should be true")
		}
		seen[strings.ToUpper(c.ID)] = true
	}
	switch {
	case len(s.criteria) == 0:
		return fault.New(invalid, "%s has no criteria", s.path).WithFix("start each with an id such as AC-1, FR-1 or REQ-1, or write them as a list")
	case len(s.criteria) > maxCriteria:
		return fault.New(fault.CodeTooLarge, "%s has %d criteria, over the limit of %d", s.path, len(s.criteria), maxCriteria).WithFix("split it")
	}
	return nil
}

// parse finds the criteria with an id, and the list items without. A criterion under a heading runs to the next heading;
// one in a paragraph or a list takes in what directly follows it, and what is indented below it.
func parse(text string) (withID, without []judge.Question) {
	var current *judge.Question
	var inFence, underHeading, inList, afterBlank bool
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		isFence := strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")
		if inFence = inFence != isFence; isFence || trimmed == "" {
			afterBlank = afterBlank || trimmed == "" && (current == nil || !strings.HasSuffix(current.Text, ":"))
			continue
		}
		id, item := numbered().FindStringSubmatch(trimmed), listItem().FindStringSubmatch(line)
		if id == nil {
			id = otherID().FindStringSubmatch(trimmed)
		}
		isHeading, isIndented := trimmed[0] == '#', line[0] == ' ' || line[0] == '\t'
		follows := !afterBlank && trimmed[0] != '|' && (item == nil || !inList)
		switch {
		case !inFence && id != nil:
			withID = append(withID, judge.Question{ID: id[1], Text: strings.Trim(id[2], " |")})
			current, underHeading, inList = &withID[len(withID)-1], isHeading, item != nil
		case current != nil && (inFence || !isHeading) && (underHeading || isIndented || follows || inFence):
			current.Text = strings.TrimSpace(current.Text + "\n" + trimmed)
		case item != nil && inList && len(withID) > 0 && current == &withID[len(withID)-1]:
			// In a list of criteria, an item whose id was forgotten is still one.
			withID = append(withID, judge.Question{ID: fmt.Sprint("item-", len(withID)+1), Text: strings.TrimSpace(item[1])})
			current = &withID[len(withID)-1]
		case item != nil && !inFence:
			without = append(without, judge.Question{ID: fmt.Sprint("C", len(without)+1), Text: strings.TrimSpace(item[1])})
			current, underHeading, inList = &without[len(without)-1], false, true
		default:
			current = nil
		}
		afterBlank = false
	}
	return withID, without
}

package semantic

import (
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/requirements"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	maxSpecBytes = 256 << 10
	maxCriteria  = 60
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
	criteria, left := requirements.ExtractAll(string(text), strings.EqualFold(path.Ext(s.path), ".feature"))
	for _, c := range criteria {
		s.criteria = append(s.criteria, judge.Question{ID: c.ID, Text: c.Text})
	}
	if left > 0 {
		s.notes = []string{"not reviewed, as they stand apart from the criteria: " + textfile.Count(left, "list item")}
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

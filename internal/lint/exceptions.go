package lint

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const exceptionsName = "lint-exceptions.yaml"

var exceptable = []string{RuleInvalid, RuleFrontMatter, RuleDuplicate, RuleReference, RuleUncovered, RuleProse, RuleBlocklist}

type exception struct {
	File, Rule, Reason string
}

// except drops the findings that the exceptions file covers, and reports entries that are unsound or no longer needed.
func (l *linter) except(path string, linted []string) (dropped int, err error) {
	if path == "" {
		return 0, nil
	}
	entries, err := readExceptions(path)
	if err != nil {
		return 0, err
	}
	name := path
	if _, rel, err := l.project.Resolve(path); err == nil {
		name = rel
	}
	for _, entry := range entries {
		var e exception
		err := entry.Decode(&e)
		e.Rule = strings.ToLower(e.Rule)
		covers := func(file string) bool { return worktree.Match([]string{e.File}, file) }
		switch {
		case err != nil || e.File == "" || !slices.Contains(exceptable, e.Rule):
			l.add(Error, RuleException, name, entry.Line, "an exception needs `file`, and a `rule` out of %s", strings.Join(exceptable, ", "))
		case strings.TrimSpace(e.Reason) == "":
			l.add(Error, RuleException, name, entry.Line, "the exception for %s has no `reason`, so it does not count", e.File)
		default:
			before := len(l.findings)
			l.findings = slices.DeleteFunc(l.findings, func(f Finding) bool { return f.Rule == e.Rule && covers(f.File) })
			dropped += before - len(l.findings)
			if before == len(l.findings) && (slices.ContainsFunc(linted, covers) || !slices.ContainsFunc(l.sources, covers)) {
				l.add(Warning, RuleException, name, entry.Line, "%s has no %s finding; remove the exception", e.File, e.Rule)
			}
		}
	}
	return dropped, nil
}

// readExceptions takes a list, bare or under the key `exceptions`.
func readExceptions(path string) ([]yaml.Node, error) {
	text, err := readList(path)
	if err != nil {
		return nil, err
	}
	var bare []yaml.Node
	var keyed struct{ Exceptions []yaml.Node }
	if err = yaml.Unmarshal(text, &bare); err == nil {
		return bare, nil
	}
	if yaml.Unmarshal(text, &keyed) == nil && keyed.Exceptions != nil {
		return keyed.Exceptions, nil
	}
	return nil, fault.New("ERR_INVALID_YAML", "%s: %w", path, err).WithFix("write a list of entries, each with file, rule and reason")
}

package guide

import (
	"fmt"
	"regexp"
)

// rules are a check's compiled expressions. An absent one is nil.
type rules struct {
	section, count        *regexp.Regexp
	failed                []*regexp.Regexp
	blocks                []blockRule
	listSection, listItem *regexp.Regexp
	problems, unanchored  notes
}

type blockRule struct {
	start, item, end *regexp.Regexp
	all              bool
}

func (c *Check) compile() *rules {
	r := &rules{}
	if c.List != nil {
		r.listItem = r.required("list.item", c.List.Item, "id")
		r.listSection = r.optional("list.section", c.List.Section, "q")
	}
	if c.Parser == nil {
		return r
	}
	r.section = r.optional("parser.section", c.Parser.Section, "q")
	r.count = r.optional("parser.count", c.Parser.Count, "")
	for i, pattern := range c.Parser.Failed {
		r.failed = append(r.failed, r.required(fmt.Sprintf("parser.failed[%d]", i), pattern, "id"))
	}
	for i, block := range c.Parser.Blocks {
		at := fmt.Sprintf("parser.blocks[%d].", i)
		r.blocks = append(r.blocks, blockRule{
			r.required(at+"start", block.Start, ""), r.required(at+"item", block.Item, "id"), r.required(at+"end", block.End, ""), block.Use == useAll,
		})
	}
	return r
}

func (r *rules) optional(name, pattern, group string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	return r.required(name, pattern, group)
}

func (r *rules) required(name, pattern, group string) *regexp.Regexp {
	compiled, err := regexp.Compile(pattern)
	if err != nil || pattern == "" {
		r.problems.addIf(err == nil, "%s is empty", name)
		r.problems.addIf(err != nil, "%s is not an RE2 regex: %v", name, err)
		return nil
	}
	r.problems.addIf(group != "" && compiled.SubexpIndex(group) < 0, "%s lacks the group (?P<%s>...)", name, group)
	r.unanchored.addIf(pattern[0] != '^', "%s is not anchored with ^, so it can match inside a test's own output", name)
	return compiled
}

// capture is the named group of the first match in line.
func capture(pattern *regexp.Regexp, group, line string) (string, bool) {
	if pattern == nil {
		return "", false
	}
	match := pattern.FindStringSubmatch(line)
	for i := range match {
		if match[i] != "" && pattern.SubexpNames()[i] == group {
			return match[i], true
		}
	}
	return "", match != nil
}

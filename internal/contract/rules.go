package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// The parts of a response that a rule's path starts with.
const (
	partBody   = "body"
	partHeader = "header"
	partStatus = "status"
)

// rule loosens the comparison at a path, and below it.
type rule struct {
	path     []string
	Matchers []matcher `json:"matchers"`
	Combine  string    `json:"combine"`
}

type matcher struct {
	Match  string `json:"match"`
	Regex  string `json:"regex"`
	Value  any    `json:"value"`
	Status any    `json:"status"`
	Min    *int   `json:"min"`
	Max    *int   `json:"max"`
	// A date's format has had four names.
	Format    string `json:"format"`
	Timestamp string `json:"timestamp"`
	Date      string `json:"date"`
	Time      string `json:"time"`
}

func (m matcher) kind() string {
	switch {
	case m.Match != "":
		return m.Match
	case m.Regex != "":
		return "regex"
	case m.Timestamp+m.Date+m.Time != "":
		return "datetime"
	case m.Min != nil || m.Max != nil:
		return "type"
	}
	return "unnamed"
}

// parseRules reads version 2's flat rules ("$.body.id") and the later ones, which are grouped by part.
func parseRules(written map[string]json.RawMessage) (rules []rule, err error) {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		var r rule
		switch {
		case strings.HasPrefix(key, "$"):
			r = rule{path: parsePath(key), Matchers: make([]matcher, 1)}
			if len(r.path) > 1 && strings.HasPrefix(r.path[0], partHeader) {
				r.path = []string{partHeader, strings.ToLower(r.path[1])}
			}
			err = json.Unmarshal(written[key], &r.Matchers[0])
			rules = append(rules, r)
		case key == partStatus:
			err = json.Unmarshal(written[key], &r)
			if r.path = []string{partStatus}; len(r.Matchers) > 0 {
				rules = append(rules, r)
				break
			}
			fallthrough
		default:
			rules, err = appendGroup(rules, key, written[key])
		}
		if err != nil {
			return nil, fmt.Errorf("its matching rule %q is malformed", key)
		}
	}
	return rules, nil
}

func appendGroup(rules []rule, part string, written json.RawMessage) ([]rule, error) {
	var group map[string]rule
	err := json.Unmarshal(written, &group)
	for _, key := range slices.Sorted(maps.Keys(group)) {
		r := group[key]
		if r.path = append([]string{part}, parsePath(key)...); strings.HasPrefix(part, partHeader) {
			r.path = []string{partHeader, strings.ToLower(strings.Join(parsePath(key), "."))}
		}
		if len(r.Matchers) > 0 {
			rules = append(rules, r)
		}
	}
	return rules, err
}

var pathStep = lazyre.New(`\['([^']*)'\]|\[(\d+|\*)\]|([^.\[]+)`)

func parsePath(text string) (path []string) {
	for _, step := range pathStep().FindAllStringSubmatch(strings.TrimPrefix(text, "$"), -1) {
		path = append(path, step[1]+step[2]+step[3])
	}
	return path
}

// ruleAt is the rule that names a path, or the nearest above it, most exactly.
func ruleAt(rules []rule, path []string) (best *rule) {
	bestWeight := 0
	for i, r := range rules {
		if len(r.path) > len(path) {
			continue
		}
		weight := 0
		for at, step := range r.path {
			if step != "*" && step != path[at] {
				weight = 0
				break
			}
			if weight += 1 << 16; step != "*" {
				weight++
			}
		}
		if weight > bestWeight {
			best, bestWeight = &rules[i], weight
		}
	}
	return best
}

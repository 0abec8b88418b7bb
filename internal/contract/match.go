package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// comparison is how a response differs from the pact's. Doubts are what could not be decided.
type comparison struct {
	rules              []rule
	mismatches, doubts []string
}

func compareResponse(want *message, wrapped bool, got *http.Response, body []byte) (c comparison, err error) {
	if c.rules, err = parseRules(want.Rules); err != nil {
		return c, err
	}
	c.value([]string{partStatus}, json.Number(strconv.Itoa(want.Status)), json.Number(strconv.Itoa(got.StatusCode)))
	for _, name := range slices.Sorted(maps.Keys(want.Headers)) {
		c.header(strings.ToLower(name), want.header(name), got.Header.Values(name))
	}
	content, isJSON, err := want.content(wrapped)
	switch path := []string{partBody}; {
	case err != nil || content == nil:
	case !isJSON:
		c.value(path, string(content), string(body))
	case !json.Valid(body):
		c.mismatch(path, "JSON", string(body))
	default:
		c.value(path, decode(content), decode(body))
	}
	return c, err
}

func decode(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return string(text)
	}
	return value
}

func show(value any) string {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return textfile.Clip(string(text), 120)
}

func (c *comparison) mismatch(path []string, expected string, got any) {
	c.mismatches = append(c.mismatches, fmt.Sprintf("%s: expected %s, got %s", strings.Join(path, "."), expected, show(got)))
}

func (c *comparison) absent(path []string) {
	c.mismatches = append(c.mismatches, strings.Join(path, ".")+" is missing")
}

func (c *comparison) header(name, want string, got []string) {
	path, joined := []string{partHeader, name}, strings.Join(got, ", ")
	switch {
	case len(got) == 0:
		c.absent(path)
	case ruleAt(c.rules, path) != nil:
		c.value(path, want, joined)
	case name == "content-type" && sameMediaType(want, joined):
	case strings.ReplaceAll(want, ", ", ",") != strings.ReplaceAll(joined, ", ", ","):
		c.mismatch(path, show(want), joined)
	}
}

// sameMediaType lets a provider add parameters, such as a charset.
func sameMediaType(want, got string) bool {
	wantType, wantParams, err := mime.ParseMediaType(want)
	gotType, gotParams, _ := mime.ParseMediaType(got)
	for name, value := range wantParams {
		if !strings.EqualFold(gotParams[name], value) {
			return false
		}
	}
	return err == nil && wantType == gotType
}

// value compares by the rule that applies, and by equality where none does. A provider may add members to an object.
func (c *comparison) value(path []string, want, got any) {
	r := ruleAt(c.rules, path)
	if r == nil {
		r = &rule{Matchers: []matcher{{Match: "equality"}}}
	}
	var all comparison
	for _, m := range r.Matchers {
		one := comparison{rules: c.rules}
		one.by(m, len(r.path) == len(path), path, want, got)
		if r.Combine == "OR" && len(one.mismatches)+len(one.doubts) == 0 {
			return
		}
		all.mismatches, all.doubts = append(all.mismatches, one.mismatches...), append(all.doubts, one.doubts...)
	}
	if r.Combine == "OR" && len(all.doubts) > 0 {
		all.mismatches = nil
	}
	c.mismatches, c.doubts = append(c.mismatches, all.mismatches...), append(c.doubts, all.doubts...)
}

// by applies one matcher. own is false for one that was handed down from a parent.
func (c *comparison) by(m matcher, own bool, path []string, want, got any) {
	if !own && m.kind() == "values" {
		m = matcher{Match: "equality"}
	}
	wantObject, isObject := want.(map[string]any)
	wantList, isList := want.([]any)
	switch structural := slices.Contains([]string{"equality", "type", "values", "notEmpty"}, m.kind()) || !own; {
	case isObject && structural:
		c.object(m, path, wantObject, got)
	case isList && structural:
		c.list(m, own, path, wantList, got)
	default:
		expected, holds, err := m.test(want, got)
		if err != nil {
			c.doubts = append(c.doubts, strings.Join(path, ".")+": "+err.Error())
		} else if !holds {
			c.mismatch(path, expected, got)
		}
	}
}

func below(path []string, step string) []string { return append(slices.Clip(path), step) }

func (c *comparison) object(m matcher, path []string, want map[string]any, value any) {
	got, isObject := value.(map[string]any)
	names := slices.Sorted(maps.Keys(want))
	switch {
	case !isObject:
		c.mismatch(path, "an object", value)
	case m.kind() == "notEmpty" && len(got) == 0:
		c.mismatch(path, "members", value)
	case m.kind() == "values" && len(want) > 0:
		for _, name := range slices.Sorted(maps.Keys(got)) {
			example, named := want[name]
			if !named {
				example = want[names[0]]
			}
			c.value(below(path, name), example, got[name])
		}
	default:
		for _, name := range names {
			if member, present := got[name]; present {
				c.value(below(path, name), want[name], member)
			} else {
				c.absent(below(path, name))
			}
		}
	}
}

func (c *comparison) list(m matcher, own bool, path []string, want []any, value any) {
	got, isList := value.([]any)
	switch {
	case !isList:
		c.mismatch(path, "an array", value)
	case m.kind() == "equality" && len(got) != len(want):
		c.mismatch(path, textfile.Count(len(want), "item"), value)
	case own && m.Min != nil && len(got) < *m.Min:
		c.mismatch(path, "at least "+textfile.Count(*m.Min, "item"), value)
	case own && m.Max != nil && len(got) > *m.Max:
		c.mismatch(path, "at most "+textfile.Count(*m.Max, "item"), value)
	case m.kind() == "notEmpty" && len(got) == 0:
		c.mismatch(path, "items", value)
	case len(want) > 0:
		for i, item := range got {
			example := want[0]
			if i < len(want) {
				example = want[i]
			}
			c.value(below(path, strconv.Itoa(i)), example, item)
		}
	}
}

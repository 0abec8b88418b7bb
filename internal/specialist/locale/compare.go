package locale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

func (in input) judgeFamily(family []*catalogue, a *specialist.Assessment) {
	sourceTag := tagOf(cmp.Or(in.Source, "en"))
	source := slices.MaxFunc(family, func(x, y *catalogue) int {
		return cmp.Or(x.closeness(sourceTag)-y.closeness(sourceTag), len(x.messages)-len(y.messages))
	})
	if source.isGettext() {
		source = gettextSource(family, sourceTag)
	}
	for _, c := range family {
		// Where ids are the English text, an English PO file is left empty.
		if c.isGettext() && c.closeness(sourceTag) > 0 {
			continue
		}
		k := comparison{catalogue: c, source: source, forms: pluralForms(cmp.Or(c.tag, sourceTag)), faults: map[string][]string{}}
		// A regional catalogue may hold only what differs from its language's.
		base, _, regional := strings.Cut(c.tag, "-")
		k.inherits = regional && (source.closeness(base) > 0 || slices.ContainsFunc(family, func(other *catalogue) bool { return other.tag == base }))
		if a.Findings = append(a.Findings, k.findings()...); c != source {
			a.Checked += len(source.messages)
		}
	}
	if source.closeness(sourceTag) == 0 && len(family) > 1 {
		a.Findings = append(a.Findings, specialist.Finding{
			Severity: specialist.Medium, Rule: "source-guessed", Path: source.path,
			Message: "There is no catalogue in " + sourceTag + ", so this largest one was taken for the source", Fix: "Name it in source_locale.",
		})
	}
	a.Files["pseudo/"+source.path+".json"] = source.pseudoLocale()
}

// closeness ranks a catalogue as the source for a locale.
func (c *catalogue) closeness(tag string) int {
	base, _, _ := strings.Cut(tag, "-")
	switch {
	case c.tag == "":
		return 4
	case c.tag == tag:
		return 3
	case c.tag == base || c.tag == base+"-US":
		return 2
	case strings.HasPrefix(c.tag, base+"-"):
		return 1
	}
	return 0
}

// gettextSource gathers the originals of all the family's entries.
func gettextSource(family []*catalogue, tag string) *catalogue {
	source := &catalogue{path: family[0].path, tag: tag, messages: map[string]*message{}}
	for _, c := range family {
		for key, m := range c.messages {
			if c.tag == tag && !m.empty() {
				source.messages[key] = m
			} else if source.messages[key] == nil {
				source.messages[key] = m.source
			}
		}
	}
	return source
}

func (c *catalogue) pseudoLocale() []byte {
	texts := map[string]string{}
	for key, m := range c.messages {
		for form, text := range m.forms {
			texts[strings.TrimSuffix(key, "*")+form] = pseudo(text)
		}
	}
	data, _ := diskfile.MarshalJSON(texts) // texts always can be
	return data
}

func (m *message) empty() bool {
	return m == nil || strings.TrimSpace(strings.Join(slices.Collect(maps.Values(m.forms)), "")) == ""
}

// comparison holds one catalogue against its source.
type comparison struct {
	*catalogue
	source   *catalogue
	forms    map[string][]string
	inherits bool
	// faults are by rule, so that each rule gives one finding for the file.
	faults map[string][]string
}

var rules = []struct {
	severity      specialist.Severity
	name, message string
}{
	{specialist.High, "placeholder-mismatch", "Placeholders differ from the source"},
	{specialist.High, "invalid-message", "Not valid ICU"},
	{specialist.High, "missing-key", "Missing, empty or fuzzy"},
	{specialist.High, "missing-plural", "Plural forms are missing"},
	{specialist.Low, "untranslated", "The same as the source"},
	{specialist.Low, "extra-key", "Not in the source"},
}

func (k comparison) add(rule, format string, args ...any) {
	if fault := fmt.Sprintf(format, args...); !slices.Contains(k.faults[rule][max(0, len(k.faults[rule])-6):], fault) {
		k.faults[rule] = append(k.faults[rule], fault)
	}
}

func (k comparison) findings() (findings []specialist.Finding) {
	for _, key := range slices.Sorted(maps.Keys(k.source.messages)) {
		switch original, m := k.source.messages[key], k.messages[key]; {
		case original.empty() || m == nil && k.inherits:
		case m.empty():
			k.add("missing-key", "%.60s", key)
		default:
			k.compare(key, original, m)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(k.messages)) {
		if k.source.messages[key] == nil {
			k.add("extra-key", "%.60s", key)
		}
	}
	for _, rule := range rules {
		if faults := k.faults[rule.name]; len(faults) > 0 {
			findings = append(findings, specialist.Finding{Severity: rule.severity, Rule: rule.name, Path: k.path, Message: rule.message + ": " + some(faults)})
		}
	}
	return findings
}

func (k comparison) compare(key string, original, m *message) {
	var wanted []string
	for _, text := range original.forms {
		s, _ := shapeOf(text)
		wanted = append(wanted, s.placeholders...)
	}
	var all []string
	for _, form := range slices.Sorted(maps.Keys(m.forms)) {
		s, err := shapeOf(m.forms[form])
		if err != nil {
			k.add("invalid-message", "%.60s (%v)", key, err)
			return
		}
		all = append(all, s.placeholders...)
		for _, branches := range s.plurals {
			k.checkForms(key, branches)
		}
		if text := m.forms[form]; m != original && !k.inherits && text == original.forms[form] && len(strings.Fields(text)) > 2+len(s.placeholders) {
			k.add("untranslated", "%.60s", key)
		}
	}
	// One form of a plural may spell its number out, so the forms count together.
	if lost := without(wanted, all); len(lost) > 0 {
		k.add("placeholder-mismatch", "%.60s lacks %s", key, strings.Join(lost, " "))
	}
	if added := without(all, wanted); len(added) > 0 {
		k.add("placeholder-mismatch", "%.60s adds %s", key, strings.Join(added, " "))
	}
	k.checkPlural(key, original, m)
}

func (k comparison) checkPlural(key string, original, m *message) {
	var filled []string
	for form, text := range m.forms {
		if strings.TrimSpace(text) != "" {
			filled = append(filled, form)
		}
	}
	switch _, plain := original.forms[""]; {
	case plain:
	case k.isGettext():
		if need := max(k.nplurals, len(k.forms)); len(filled) < need {
			k.add("missing-plural", "%.60s has %d of %d", key, len(filled), need)
		}
	// A lone gender_other or step_one is no plural, unless it counts something.
	case original.forms["other"] != "" && (len(original.forms) > 1 || strings.Contains(original.forms["other"], "count")):
		k.checkForms(key, filled)
	default:
		for _, form := range without(slices.Collect(maps.Keys(original.forms)), filled) {
			k.add("missing-key", "%.60s%s", strings.TrimSuffix(key, "*"), form)
		}
	}
}

func (k comparison) checkForms(key string, has []string) {
	lacking := slices.DeleteFunc(without(append(slices.Collect(maps.Keys(k.forms)), "other"), has), func(form string) bool {
		// ICU's =1 stands in for a form that no other number has.
		numbers := k.forms[form]
		return len(numbers) > 0 && len(without(numbers, has)) == 0
	})
	if len(lacking) > 0 {
		k.add("missing-plural", "%.60s lacks %s", key, strings.Join(lacking, ", "))
	}
}

// without gives, in order and once each, those of all that are not in some.
func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(all))), func(one string) bool { return slices.Contains(some, one) })
}

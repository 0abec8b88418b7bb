package locale

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// message is one key's text. A plain one has the single form "".
type message struct {
	// forms are by CLDR category, or in a PO file by number.
	forms map[string]string
	// source is the original that a PO file gives.
	source *message
}

var parsers = map[string]func(*catalogue, []byte) error{
	".json": parseJSON, ".arb": parseJSON, ".yml": parseYAML, ".yaml": parseYAML, ".po": parsePO,
	".properties": parseProperties, ".strings": parseStrings, ".xml": parseAndroid,
}

func (c *catalogue) parse(text []byte) error {
	c.messages = map[string]*message{}
	return parsers[strings.ToLower(path.Ext(c.path))](c, text)
}

func (c *catalogue) set(key, form, text string) {
	if c.messages[key] == nil {
		c.messages[key] = &message{forms: map[string]string{}}
	}
	c.messages[key].forms[form] = text
}

func parseJSON(c *catalogue, text []byte) error {
	if standard, err := hujson.Standardize(slices.Clone(text)); err == nil {
		text = standard
	}
	var tree map[string]any
	err := textfile.ParseJSON(c.path, text, &tree)
	c.flatten("", tree)
	return err
}

func parseYAML(c *catalogue, text []byte) error {
	var tree map[string]any
	err := yaml.Unmarshal(text, &tree)
	// Rails puts everything under the locale.
	for key, inner := range tree {
		if len(tree) == 1 && tagOf(key) == c.tag {
			c.flatten("", inner)
			return err
		}
	}
	c.flatten("", tree)
	return err
}

func (c *catalogue) flatten(key string, value any) {
	under := func(name any) string { return strings.TrimPrefix(fmt.Sprintf("%s.%v", key, name), ".") }
	switch value := value.(type) {
	case map[string]any:
		// Browser extensions and FormatJS wrap each text.
		for _, wrapper := range []string{"message", "defaultMessage"} {
			if text, ok := value[wrapper].(string); ok && key != "" && (wrapper != "message" || strings.Contains(c.path, "_locales/")) {
				c.set(key, "", text)
				return
			}
		}
		for name, inner := range value {
			if !strings.HasPrefix(name, "@") && name != "$schema" {
				c.flattenForm(key, under(name), name, value, inner)
			}
		}
	case map[any]any:
		for name, inner := range value {
			c.flatten(under(name), inner)
		}
	case []any:
		for i, inner := range value {
			c.flatten(under(i), inner)
		}
	case nil:
		c.set(key, "", "")
	default:
		c.set(key, "", fmt.Sprint(value))
	}
}

// flattenForm knows plurals as Rails writes them, {one: .., other: ..}, and as i18next does, item_one and item_other.
func (c *catalogue) flattenForm(parent, key, name string, siblings map[string]any, value any) {
	text, isText := value.(string)
	cut := strings.LastIndex(name, "_") + 1
	stem, form := name[:cut], name[cut:]
	isForm := isText && slices.Contains(formNames, form)
	if isForm && stem == "" {
		for sibling := range siblings {
			isForm = isForm && slices.Contains(formNames, sibling)
		}
	}
	switch {
	case isForm && stem == "":
		c.set(parent, form, text)
	case isForm:
		c.set(strings.TrimSuffix(key, form)+"*", form, text)
	default:
		c.flatten(key, value)
	}
}

var (
	continued    = lazyre.New(`\\\n[ \t]*`)
	property     = lazyre.New(`(?m)^[ \t]*((?:[^\s=:#!\\]|\\.)(?:[^\s=:\\]|\\.)*)[ \t]*[=:]?[ \t]*(.*)$`)
	appleEntry   = lazyre.New(`(?s)/\*.*?\*/|//[^\n]*|("(?:[^"\\]|\\.)*"|[\w.]+)\s*=\s*"((?:[^"\\]|\\.)*)"\s*;|(\S)`)
	poLine       = lazyre.New(`^(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?\s*"(.*)"$`)
	pluralHeader = lazyre.New(`nplurals\s*=\s*(\d+)`)
)

func parseProperties(c *catalogue, text []byte) error {
	for _, m := range property().FindAllSubmatch(continued().ReplaceAll(text, nil), -1) {
		c.set(string(m[1]), "", string(m[2]))
	}
	return nil
}

func parseStrings(c *catalogue, text []byte) error {
	for _, at := range appleEntry().FindAllSubmatchIndex(text, -1) {
		if at[6] >= 0 {
			return fmt.Errorf(`line %d is not like "key" = "text";`, 1+strings.Count(string(text[:at[6]]), "\n"))
		}
		if at[2] >= 0 {
			c.set(strings.Trim(string(text[at[2]:at[3]]), `"`), "", string(text[at[4]:at[5]]))
		}
	}
	return nil
}

func parseAndroid(c *catalogue, text []byte) error {
	type entry struct {
		Name         string `xml:"name,attr"`
		Quantity     string `xml:"quantity,attr"`
		Translatable string `xml:"translatable,attr"`
		Text         string `xml:",innerxml"`
	}
	var resources struct {
		Strings []entry `xml:"string"`
		Plurals []struct {
			Name  string  `xml:"name,attr"`
			Items []entry `xml:"item"`
		} `xml:"plurals"`
	}
	err := xml.Unmarshal(text, &resources)
	for _, s := range resources.Strings {
		if s.Translatable != "false" {
			c.set(s.Name, "", s.Text)
		}
	}
	for _, p := range resources.Plurals {
		for _, item := range p.Items {
			c.set(p.Name, item.Quantity, item.Text)
		}
	}
	return err
}

func parsePO(c *catalogue, text []byte) error {
	entry, field, fuzzy := map[string]string{}, "", false
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		m := poLine().FindStringSubmatch(line)
		if m == nil && line != "" && line[0] != '#' {
			return fmt.Errorf("line %d is neither a comment nor a quoted text", i+1)
		}
		if strings.HasPrefix(field, "msgstr") && (m == nil || m[1] == "msgid" || m[1] == "msgctxt") {
			c.addEntry(entry, fuzzy)
			entry, field, fuzzy = map[string]string{}, "", false
		}
		if m == nil {
			fuzzy = fuzzy || strings.HasPrefix(line, "#,") && strings.Contains(line, "fuzzy")
			// The flags above an obsolete entry are that entry's.
			fuzzy = fuzzy && !strings.HasPrefix(line, "#~")
			continue
		}
		field = cmp.Or(m[1], field)
		entry[field] += m[2]
	}
	if len(entry) > 0 && !strings.HasPrefix(field, "msgstr") {
		return errors.New("the last entry has no msgstr")
	}
	c.addEntry(entry, fuzzy)
	return nil
}

func (c *catalogue) addEntry(entry map[string]string, fuzzy bool) {
	if entry["msgid"] == "" {
		if m := pluralHeader().FindStringSubmatch(entry["msgstr"]); m != nil {
			c.nplurals, _ = strconv.Atoi(m[1])
		}
		return
	}
	m := &message{forms: map[string]string{}, source: &message{forms: map[string]string{"": entry["msgid"]}}}
	if many, ok := entry["msgid_plural"]; ok {
		m.source.forms = map[string]string{"one": entry["msgid"], "other": many}
	}
	for field, text := range entry {
		// gettext does not use a fuzzy translation.
		if form, ok := strings.CutPrefix(field, "msgstr"); ok && !fuzzy {
			m.forms[strings.Trim(form, "[]")] = text
		}
	}
	c.messages[strings.TrimSpace(entry["msgctxt"]+" "+entry["msgid"])] = m
}

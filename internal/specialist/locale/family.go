package locale

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

var (
	usualPlace = lazyre.New(`(?i)(^|[/._-])(locales?|i18n|l10n|langs?|languages|translations?|messages|intl|nls)([/._-])|\.(po|arb|strings)$|/strings\.xml$`)
	notOurs    = lazyre.New(`(^|/)(node_modules|vendor|testdata|fixtures)/`)
	// tagPattern takes three letters only for the languages that have no code of two, since too many words would match.
	tagPattern = `((?:[a-z]{2}|fil|haw|ckb|yue|ast|kab)(?:[_-][A-Z][a-z]{3})?(?:[_-]r?(?:[A-Za-z]{2}|\d{3}))?)`
	wholeName  = lazyre.New(`^(?:values-)?(?i:` + tagPattern + `)(?:\.lproj)?$`)
	endOfName  = lazyre.New(`^(.+?)[._-]` + tagPattern + `$`)
	android    = lazyre.New(`-r([A-Z]{2})$`)
)

// tagOf writes a locale as pt-BR. It is empty for what is no locale.
func tagOf(name string) string {
	tag, err := language.Parse(android().ReplaceAllString(name, "-$1"))
	if err != nil || tag.IsRoot() {
		return ""
	}
	return tag.String()
}

// catalogue is one locale's messages in one file.
type catalogue struct {
	// tag is empty for the default that Java and Android keep beside the translations.
	path, tag string
	// root is set when each locale has a folder, to the folder that holds those.
	root     string
	messages map[string]*message
	// nplurals is the number of forms that a PO file's header declares.
	nplurals int
}

func (c *catalogue) isGettext() bool { return strings.EqualFold(path.Ext(c.path), ".po") }

// place tells a file's locale, and names its family: its path without the locale.
func place(file string) (c *catalogue, family string) {
	ext := path.Ext(file)
	if parsers[strings.ToLower(ext)] == nil || ext == ".xml" && !strings.Contains(file, "values") {
		return nil, ""
	}
	c = &catalogue{path: file}
	parts := strings.Split(strings.TrimSuffix(file, ext), "/")
	for i, part := range slices.Backward(parts) {
		if m := wholeName().FindStringSubmatch(part); m != nil && tagOf(m[1]) != "" || part == "values" {
			if m != nil {
				c.tag = tagOf(m[1])
			}
			if i < len(parts)-1 && ext != ".xml" {
				c.root = strings.Join(parts[:i], "/") + "/"
			}
			parts[i] = "*"
			return c, strings.Join(parts, "/") + ext
		}
	}
	if m := endOfName().FindStringSubmatch(path.Base(strings.TrimSuffix(file, ext))); m != nil && tagOf(m[2]) != "" {
		c.tag, file = tagOf(m[2]), path.Join(path.Dir(file), m[1]+ext)
	}
	return c, file
}

// families groups the catalogues that translate the same messages.
func families(files []string) (all [][]*catalogue) {
	byName := map[string][]*catalogue{}
	for _, file := range files {
		if c, family := place(file); c != nil {
			byName[family] = append(byName[family], c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if slices.ContainsFunc(byName[name], func(c *catalogue) bool { return c.tag != "" }) {
			all = append(all, byName[name])
		}
	}
	return all
}

var formNames = []string{"other", "zero", "one", "two", "few", "many"}

// pluralForms gives the CLDR categories that whole numbers below a million need, each with its numbers up to 200, as in =1.
func pluralForms(tag string) map[string][]string {
	forms, parsed := map[string][]string{}, language.Make(tag)
	for n := range 201 {
		form := formNames[plural.Cardinal.MatchPlural(parsed, n, 0, 0, 0, 0)]
		forms[form] = append(forms[form], "="+strconv.Itoa(n))
	}
	// The library's CLDR is older than Hebrew's loss of this form.
	if base, _ := parsed.Base(); base.String() == "he" {
		delete(forms, "many")
	}
	return forms
}

func rightToLeft(tag string) bool {
	script, _ := language.Make(tag).Script()
	return slices.Contains([]string{"Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"}, script.String())
}

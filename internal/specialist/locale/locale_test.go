package locale

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

// faults judges catalogues, and words the findings that fail them.
func faults(files map[string]string) string {
	a := specialist.Assessment{Files: map[string][]byte{}}
	for _, family := range families(slices.Sorted(maps.Keys(files))) {
		for _, c := range family {
			if err := c.parse([]byte(files[c.path])); err != nil {
				return "unreadable"
			}
		}
		input{}.judgeFamily(family, &a)
	}
	var said []string
	for _, f := range a.Findings {
		if f.Severity == specialist.High {
			_, detail, _ := strings.Cut(f.Message, ": ")
			said = append(said, detail)
		}
	}
	if a.Checked == 0 {
		return "nothing checked"
	}
	return strings.Join(said, "; ")
}

const poHeader = "msgid \"\"\nmsgstr \"\"\n\"Plural-Forms: nplurals=3; plural=0;\\n\"\n\n"

var cases = []struct{ sourceFile, source, file, translation, want string }{
	{"i18n/en/app.json", `{"n_one": "One item", "n_other": "{{count}} items"}`, "i18n/ru/app.json", `{"n_one": "{{count}} a", "n_other": "{{ count }} b"}`, "n_* lacks few, many"},
	{"i18n/en.json", `{"n_one": "One", "n_other": "{{count}} items"}`, "i18n/ja.json", "{\"n_other\": \"{{count}}\", // note\n}", ""},
	{"i18n/en.json", `{"step_one": "Go", "kind_other": "Else"}`, "i18n/pl.json", `{"step_one": "a", "kind_other": "b"}`, ""},
	{"i18n/en.json", `{"a": "${price}, 50% off"}`, "i18n/fr.json", `{"a": "{price} $, 50 % de moins"}`, ""},
	{"i18n/en.json", `{"a": "A", "b": "B"}`, "i18n/en-GB.json", `{"a": "Aa"}`, ""},
	{"i18n/en.json", `{"a": "A", "b": "B"}`, "i18n/pt_BR.json", `{"a": " "}`, "a, b"},
	{"app_en.arb", `{"a": "{n, plural, one {x} other {{n} y}}", "@a": {"description": "d"}}`, "app_de.arb", `{"a": "{n, plural, =1 {x} other {# y}}"}`, ""},
	{"app_en.arb", `{"a": "{n, plural, one {x} other {y}}"}`, "app_fr.arb", `{"a": "{n, plural, =1 {x} other {y}}"}`, "a lacks one"},
	{"app_en.arb", `{"a": "{n, plural, one {x} other {y}}"}`, "app_de.arb", `{"a": "{n, plural, one {x} other {y}"}`, "a (its plural is not closed, or has no branch named other)"},
	{"_locales/en/messages.json", `{"a": {"message": "Hi $WHO$", "description": "d"}}`, "_locales/de/messages.json", `{"a": {"message": "Hallo"}}`, "a lacks $WHO$"},
	{"locales/en.yml", "en:\n  n:\n    one: a\n    other: '%{count} b'\n", "locales/cs.yml", "cs:\n  n:\n    one: a\n    other: '%{count} b'\n", "n lacks few"},
	{"messages.properties", "# note\na = Hello {0}, \\\n  and {1}\nb:B\n", "messages_de.properties", "a={1} und {0}\n", "b"},
	{"en.lproj/App.strings", `/* a = "b"; */ "a" = "%@ has %d";`, "de.lproj/App.strings", `"a" = "%2$d bei %1$@"; // note`, ""},
	{"en.lproj/App.strings", `"a" = "A";`, "de.lproj/App.strings", `"a" = "A"`, "unreadable"},
	{"res/values/strings.xml", `<resources><string name="id" translatable="false">x</string><string name="a">%s: %d</string></resources>`,
		"res/values-pt-rBR/strings.xml", `<resources><string name="a">%d: %s</string></resources>`, "a lacks %1$s %2$d, a adds %1$d %2$s"},
	{"po/en.po", "msgid \"Open\"\nmsgstr \"\"\n", "po/pl.po", poHeader + "#, fuzzy\nmsgid \"Open\"\nmsgstr \"a\"\nmsgid \"%d file\"\nmsgid_plural \"%d files\"\nmsgstr[0] \"plik\"\nmsgstr[1] \"\"\n\"%d pliki\"\nmsgstr[2] \"\"\n", "Open; %d file has 2 of 3"},
	{"po/en.po", "", "po/de/LC_MESSAGES/app.po", "#, fuzzy\n#~ msgid \"Old\"\n\nmsgctxt \"menu\"\nmsgid \"Hi %(name)s\"\nmsgstr \"Hallo %(name)s\"", ""},
}

func TestFormats(t *testing.T) {
	for _, c := range cases {
		if got := faults(map[string]string{c.sourceFile: c.source, c.file: c.translation}); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.file, c.translation, got, c.want)
		}
	}
}

func TestPluralForms(t *testing.T) {
	for tag, want := range map[string]string{"ja": "other", "en-GB": "one other", "he": "one other two", "pl": "few many one", "ar": "few many one other two zero"} {
		if got := strings.Join(slices.Sorted(maps.Keys(pluralForms(tag))), " "); got != want {
			t.Errorf("%s has %s, want %s", tag, got, want)
		}
	}
}

func TestPseudoKeepsWhatAProgramReads(t *testing.T) {
	const want = `[<a href="cart">Öpéñ</a> {n, plural, one {# îtém} other {# îtéms öf {name}}} %s`
	if got := pseudo(`<a href="cart">Open</a> {n, plural, one {# item} other {# items of {name}}} %s`); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func FuzzCatalogue(f *testing.F) {
	for _, c := range cases {
		f.Add(c.file, c.translation)
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		faults(map[string]string{file: text})
		if got := pseudo(text); len(got) < len(text) {
			t.Errorf("%q shrank to %q", text, got)
		}
	})
}

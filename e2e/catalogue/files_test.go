package catalogue_test

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

var versionMention = regexp.MustCompile(`(?:wicked-testing(?:@v?|_|-|:managed )|"version": ")(\d+\.\d+\.\d+)`)

func TestVersionsAgree(t *testing.T) {
	files, found := manual(t), findings{}
	for name, text := range repository(t) {
		if strings.HasPrefix(name, "plugin/") {
			files[name] = text
		}
	}
	for _, name := range []string{"npm/package.json", "plugin/.claude-plugin/plugin.json", ".claude-plugin/marketplace.json"} {
		if files[name] = repository(t)[name]; !versionMention.MatchString(files[name]) {
			found[name] = "it has no version"
		}
	}
	files["the binary"] = testkit.NewProject(t, nil).Run("version").Stdout
	if files["the binary"] != version.Number+"\n" {
		found["the binary"] = "it prints " + files["the binary"]
	}
	for name, text := range files {
		for _, mention := range versionMention.FindAllStringSubmatch(text, -1) {
			if mention[1] != version.Number {
				found[name+" "+mention[1]] = "the version is " + version.Number
			}
		}
	}
	report(t, versions, found)
}

func hashName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:8])
}

// leaks finds the files with a word, or two in a row, whose hash is blocked. It says why, and never the name.
func leaks(files, blocked map[string]string) findings {
	found := findings{}
	for name, text := range files {
		previous := ""
		for word := range strings.FieldsFuncSeq(strings.ToLower(name+" "+text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if why := blocked[hashName(word)] + blocked[hashName(previous+" "+word)]; why != "" {
				found[name] = "it has " + why
			}
			previous = word
		}
	}
	return found
}

func TestNoBlockedNameIsInTheRepository(t *testing.T) {
	blocked := map[string]string{}
	for line := range strings.Lines(repository(t)["e2e/catalogue/testdata/blocklist.txt"]) {
		if hash, why, _ := strings.Cut(strings.TrimSpace(line), " "); hash != "#" {
			if blocked[hash] = why; len(hash) != len(hashName("")) || why == "" {
				t.Errorf("%q is not a hash and a reason", line)
			}
		}
	}
	if len(blocked) == 0 {
		t.Fatal("the blocklist is empty")
	}
	report(t, blocklist, leaks(repository(t), blocked))
}

func TestABlockedNameIsFoundInAnySpelling(t *testing.T) {
	found := leaks(map[string]string{"a": "for ACME_Corp.", "acme/corp.md": "", "c": "acme corporation"}, map[string]string{hashName("acme corp"): "a client"})
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, []string{"a", "acme/corp.md"}) {
		t.Errorf("got %q", got)
	}
}

func TestEachFileCanBeCheckedOutOnWindowsAndMacOS(t *testing.T) {
	reserved := regexp.MustCompile(`(?i)[<>:"|?*\\]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)`)
	spelt := map[string]string{}
	for name := range repository(t) {
		if reserved.MatchString(name) {
			t.Errorf("Windows refuses the name %s", name)
		}
		for ; name != "."; name = path.Dir(name) {
			if other, ok := spelt[strings.ToLower(name)]; ok && other != name {
				t.Errorf("%s and %s differ only in letter case", name, other)
			}
			spelt[strings.ToLower(name)] = name
		}
	}
}

package catalogue_test

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
	"github.com/wicked-testing/wicked-testing/tools"
)

func toolNames() (names []string) {
	for _, tool := range tools.All() {
		names = append(names, tool.Name)
	}
	return names
}

func skillNames() (names []string) {
	for _, skill := range prompts.Skills() {
		names = append(names, skill.Name)
	}
	return names
}

func TestEverythingIsRegistered(t *testing.T) {
	found, files := findings{}, repository(t)
	var served struct{ Tools []struct{ Name string } }
	testkit.NewProject(t, nil).RunJSON(&served, "call", "--list")
	for _, name := range toolNames() {
		if !slices.Contains(served.Tools, struct{ Name string }{name}) {
			found[name] = "the server does not list this tool"
		}
	}
	for _, command := range prompts.Commands() {
		if _, ok := commands(t)[command.Name]; !ok || files["plugin/commands/"+command.Name+".md"] == "" {
			found[command.Name] = "this command is not both on the command line and in the plugin"
		}
	}
	var taught []string
	for _, skill := range prompts.Skills() {
		taught = slices.Concat(taught, skill.Tools, skill.Specialists)
		if files["plugin/skills/"+shortSkill(skill.Name)+"-guide/SKILL.md"] == "" {
			found[skill.Name] = "this skill is not in the plugin"
		}
	}
	for _, name := range taught {
		if !slices.Contains(slices.Concat(toolNames(), specialist.Names()), name) {
			found[name] = "a skill names it, but it is no tool and no specialist"
		}
	}
	for _, name := range specialist.Names() {
		if !slices.Contains(taught, name) {
			found[name] = "no skill leads to this specialist"
		}
	}
	report(t, registered, found)
}

func shortSkill(name string) string { return strings.TrimPrefix(name, "wicked-testing-") }

func TestEverythingIsDocumented(t *testing.T) {
	found, pages := findings{}, manual(t)
	text := strings.Join(slices.Collect(maps.Values(pages)), "\n")
	for _, name := range slices.Concat(toolNames(), specialist.Names()) {
		if !strings.Contains(text, name) {
			found[name] = "no page names it"
		}
	}
	for _, name := range skillNames() {
		if !strings.Contains(text, "`"+shortSkill(name)+"-guide`") {
			found[name] = "no page names this skill"
		}
	}
	for name := range commands(t) {
		// A page may leave out the parent of a subcommand, as in `guide check|probe`.
		parent, sub, _ := strings.Cut(name, " ")
		shown := regexp.MustCompile("(?:`|wicked-testing )" + parent + `\b`)
		if !slices.ContainsFunc(slices.Collect(maps.Values(pages)), func(page string) bool {
			return strings.Contains(page, parent) && shown.MatchString(page) && strings.Contains(page, sub)
		}) {
			found[name] = "no page shows this command"
		}
	}
	for name := range pages {
		if path.Dir(name) == "docs" && !strings.Contains(text, "("+path.Base(name)) && !strings.Contains(text, "("+name) {
			found[name] = "no page links to it"
		}
	}
	report(t, documented, found)
}

// This shows that some end-to-end test names each thing in a string, not that the test is a good one.
func TestEverythingIsTested(t *testing.T) {
	packages := map[string]string{}
	for name, text := range repository(t) {
		if strings.HasPrefix(name, "e2e/") && strings.HasSuffix(name, "_test.go") {
			packages[path.Dir(name)] += text
		}
	}
	found := findings{}
	for _, name := range slices.Concat(toolNames(), specialist.Names(), slices.Collect(maps.Keys(commands(t)))) {
		if !slices.ContainsFunc(slices.Collect(maps.Values(packages)), func(text string) bool { return names(text, name) }) {
			found[name] = "no end-to-end test names it"
		}
	}
	report(t, tested, found)
}

// names reports whether source has the name at the start of a string, or each of its words as a string.
func names(source, name string) bool {
	return strings.Contains(source, `"`+name+" ") ||
		!slices.ContainsFunc(strings.Fields(name), func(word string) bool { return !strings.Contains(source, `"`+word+`"`) })
}

func TestEachSkillIsInstalledWithTheToolsThatItTeaches(t *testing.T) {
	p := testkit.NewProject(t, nil)
	mockmodel.OnlyBasics(p)
	if result := p.Run("install", "--path", p.Path(".cursor"), "--judge", "none", "--skip-self-test"); result.Exit != 0 {
		t.Fatalf("%+v", result)
	}
	for _, skill := range prompts.Skills() {
		text := p.Read(".cursor/skills/wicked-testing-" + shortSkill(skill.Name) + "/SKILL.md")
		for _, name := range slices.Concat(skill.Tools, skill.Specialists) {
			if !strings.Contains(text, name) {
				t.Errorf("%s does not name %s", skill.Name, name)
			}
		}
	}
}

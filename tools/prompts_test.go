package tools

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestPromptsNameOnlyToolsAndArgumentsThatExist(t *testing.T) {
	var texts []string
	for _, command := range prompts.Commands() {
		texts = append(texts, command.Text(""))
	}
	for _, skill := range prompts.Skills() {
		texts = append(texts, skill.Text(nil))
	}
	named := map[string]bool{}
	for _, call := range regexp.MustCompile("(?:^|[^`])`([a-z-]+)(?: \\{(.*?)\\})?`").FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		tool, err := Find(call[1])
		testkit.Must(t, err)
		named[tool.Name] = true
		for argument := range strings.SplitSeq(call[2], ", ") {
			name, value, _ := strings.Cut(argument, ": ")
			if property, exists := tool.input().Properties.Get(name); name != "" && (!exists || value != "" && !slices.Contains(property.Enum, any(value))) {
				t.Errorf("%s has no %q", tool.Name, argument)
			}
		}
	}
	for _, tool := range All() {
		if tool.Tier == 1 && !named[tool.Name] {
			t.Errorf("no skill or command names %s", tool.Name)
		}
	}
}

func TestThePluginIsCurrent(t *testing.T) {
	catalogue := prompts.Catalogue{}
	for _, tool := range All() {
		catalogue[tool.Name] = tool.Description
	}
	files := prompts.Plugin(catalogue)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		testkit.Golden(t, path.Join("..", name), files[name])
	}
}

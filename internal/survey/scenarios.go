package survey

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Scenario is what a scenario file says about the source that it covers.
type Scenario struct {
	Name string
	// Commands is the text of its blocks, and Text the whole file.
	Commands, Text string
	paths          []string
}

// Claims reports whether the scenario's `paths` take in a file.
func (s Scenario) Claims(file string) bool { return worktree.Match(s.paths, file) }

// Scenarios reads the project's scenarios. One that cannot run covers nothing, and is left out.
func (s *Survey) Scenarios(p grant.ReadProject) (found []Scenario) {
	for _, name := range s.Project.Paths {
		if !codefacts.Under(name, project.ScenariosDirName) || !IsDocument(name) {
			continue
		}
		text, err := p.ReadText(name, scenario.MaxBytes)
		if err != nil {
			continue
		}
		parsed, err := scenario.Parse(name, text)
		if err != nil {
			continue
		}
		compiled, err := plan.Compile(name, text)
		if err != nil {
			continue
		}
		var commands strings.Builder
		for _, step := range append([]scenario.Step{{Blocks: parsed.Setup}}, parsed.Steps...) {
			for _, block := range step.Blocks {
				commands.WriteString(strings.ReplaceAll(block.Text, "\\\n", " ") + "\n")
			}
		}
		found = append(found, Scenario{Name: compiled.Name, Commands: commands.String(), Text: string(text), paths: parsed.Paths})
	}
	return found
}

package commands_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

func TestEachCommandIsAPromptAndASubcommandWithItsFlags(t *testing.T) {
	p := testkit.NewProject(t, nil)
	client := mcptest.Connect(p)
	listed, err := client.ListPrompts(t.Context(), nil)
	if testkit.Must(t, err); len(listed.Prompts) != 15 {
		t.Errorf("there are %d prompts", len(listed.Prompts))
	}
	for _, command := range prompts.Commands() {
		prompt, err := client.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: command.Name, Arguments: map[string]string{"arguments": "src/cart"}})
		if testkit.Must(t, err); !strings.HasSuffix(prompt.Messages[0].Content.(*sdk.TextContent).Text, "src/cart") {
			t.Errorf("the prompt %s drops its arguments", command.Name)
		}
		help := p.Run(command.Name, "--help").Stdout
		for _, want := range append(regexp.MustCompile(`--[a-z-]+`).FindAllString(command.Hint+command.Text(""), -1), "wicked-testing "+command.Name) {
			if !strings.Contains(help, want) {
				t.Errorf("the help of %s has no %s", command.Name, want)
			}
		}
	}
}

func TestTheSkillsNameEverySpecialist(t *testing.T) {
	var listing struct{ Specialists []struct{ Name string } }
	testkit.NewProject(t, nil).RunJSON(&listing, "specialist")
	var taught []string
	for _, skill := range prompts.Skills() {
		taught = append(taught, skill.Specialists...)
	}
	for _, specialist := range listing.Specialists {
		if !strings.Contains(strings.Join(taught, " "), specialist.Name) {
			t.Errorf("no skill names %s", specialist.Name)
		}
	}
	if len(listing.Specialists) == 0 {
		t.Error("no specialist is listed")
	}
}

func TestClaudeCodeAcceptsThePluginAndItsMarketplace(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"broken/.claude-plugin/plugin.json": `{"version": 1}`})
	claude := mockmodel.UseCLI(p, "claude", mockmodel.Start(t, mockmodel.Turns(mockmodel.Say("unused"))))
	for _, dir := range []string{testkit.RepoRoot(), filepath.Join(testkit.RepoRoot(), "plugin"), p.Path("broken")} {
		out, err := p.Command(claude.Program, "plugin", "validate", dir).CombinedOutput()
		if accepted := err == nil && strings.HasSuffix(strings.TrimSpace(string(out)), "Validation passed"); accepted == (dir == p.Path("broken")) {
			t.Errorf("%s gave %v:\n%s", dir, err, out)
		}
	}
}

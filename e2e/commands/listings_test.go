package commands_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

func TestCommandsListWhatTheOthersDid(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"scenarios/greets.md": greets.Text, "spec.md": "- AC-1: It greets\n", "src/greet.py": "print('hello')\n"})
	mockmodel.OnlyBasics(p)
	p.Commit("start")
	for _, step := range []struct {
		args []string
		exit int
		says string
	}{
		{[]string{"setup", "--project", "shop"}, 0, `"project":"shop"`},
		{[]string{"call", "scenario-executor", `{"scenario": "scenarios/greets.md"}`}, 0, `"pass_count":1`},
		{[]string{"insight"}, 0, `"count":1`},
		{[]string{"call", "test-designer", `{"scenario": "scenarios/greets.md"}`}, 0, `"verdict":"PASS"`},
		{[]string{"insight"}, 0, `"count":2`},
		{[]string{"call", "semantic-reviewer", `{"spec": "spec.md", "target": "src"}`}, 2, "AC-1"},
		{[]string{"dispute", "scenarios/greets.md", "--reason", "outdated"}, 0, "outdated"},
		{[]string{"dispute", "list"}, 0, "outdated"},
		{[]string{"crew", "workflows"}, 0, `"id":"migration"`},
		{[]string{"crew", "seats"}, 0, `"codex"`},
	} {
		result := p.RunJSON(nil, step.args...)
		if result.Exit != step.exit || !strings.Contains(strings.Join(strings.Fields(result.Stdout), ""), step.says) {
			t.Errorf("%v exited %d, want %d and %s: %s", step.args, result.Exit, step.exit, step.says, result.Stdout)
		}
	}
}

func TestAgentsListsSixteenOfTierOneWithTheirProfiles(t *testing.T) {
	var listed struct {
		Agents []struct {
			Name         string
			Tier         int
			Capabilities []string
		}
	}
	testkit.NewProject(t, nil).RunJSON(&listed, "agents")
	profiles := map[string][]string{}
	for _, agent := range listed.Agents {
		if agent.Tier == 1 {
			profiles[agent.Name] = agent.Capabilities
		}
	}
	if len(profiles) != 16 || !slices.Equal(profiles["acceptance-test-reviewer"], []string{"read_evidence", "ask_model"}) {
		t.Errorf("got %v", profiles)
	}
}

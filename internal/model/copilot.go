package model

import (
	"cmp"
	"context"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const copilotUsageFile = "usage.json"

func copilotRecipe() recipe {
	return recipe{
		stateVariable: "COPILOT_HOME", statePath: ".copilot",
		variables: []string{
			"COPILOT_PROVIDER_*", "COPILOT_MODEL", "COPILOT_OFFLINE", "COPILOT_GITHUB_TOKEN", "COPILOT_GH_HOST", "GH_TOKEN", "GH_HOST", "GITHUB_TOKEN",
		},
		login: "run `copilot login`", prepare: prepareCopilot, read: readCopilot,
	}
}

func prepareCopilot(_ context.Context, c *cell) []string {
	// The login shares a file with plugins and hooks, so it cannot be linked. Its token is never refreshed.
	var state settings
	c.readSettings(c.userFile("config.json"), &state)
	c.writeJSON(".copilot/config.json", carry(settings{}, state,
		"loggedInUsers", "lastLoggedInUser", "copilotTokens", "authTokens", "logged_in_users", "last_logged_in_user", "copilot_tokens"))
	var user struct{ Model string }
	c.readSettings(c.userFile("settings.json"), &user)
	c.writeJSON(".copilot/settings.json", settings{"disableAllHooks": true})
	c.writeJSON(".copilot/mcp-config.json", settings{"mcpServers": settings{
		serverName: settings{"type": "local", "command": c.self, "args": c.relayArgs(), "tools": []string{"*"}},
	}})
	c.write(".copilot/agents/fresh.agent.md", "---\nname: fresh\ndescription: A fresh context\n---\n"+c.system)
	c.env["COPILOT_HOME"] = c.path(".copilot")
	args := []string{
		"--no-auto-update", "--agent", "fresh", "--available-tools", serverName, "--allow-tool", serverName, "--disable-builtin-mcps",
		"--no-custom-instructions", "--no-ask-user", "--no-remote-export", "-s", "--usage-output-file", c.path(copilotUsageFile),
	}
	if c.model = cmp.Or(c.model, c.env["COPILOT_MODEL"], user.Model); c.model != "" {
		args = append(args, "--model="+c.model)
	}
	return args
}

func readCopilot(c *cell, out output, result *Result) (reported string) {
	var file struct {
		ModelMetrics map[string]struct {
			Usage struct{ InputTokens, OutputTokens int }
		}
	}
	_ = textfile.ReadJSON(c.path(copilotUsageFile), maxSettingsBytes, &file) // A run that failed early leaves none.
	for _, model := range file.ModelMetrics {
		result.InputTokens += model.Usage.InputTokens
		result.OutputTokens += model.Usage.OutputTokens
	}
	result.Model, result.Text = cmp.Or(modelNames(file.ModelMetrics), result.Model), strings.TrimSpace(string(out.stdout))
	return ""
}

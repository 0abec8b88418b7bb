package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func claudeRecipe() recipe {
	return recipe{
		stateVariable: "CLAUDE_CONFIG_DIR", statePath: ".claude",
		variables: []string{
			"ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
			"CLAUDE_CODE_SKIP_*_AUTH", "CLAUDE_CODE_MAX_RETRIES", "AWS_*", "CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS",
		},
		login: "run `claude` and then /login", prepare: prepareClaude, read: readClaude,
	}
}

func prepareClaude(_ context.Context, c *cell) []string {
	carried := carryClaudeLogin(c)
	carried["disableAllHooks"] = true
	for _, feature := range []string{"CLAUDE_MDS", "AUTO_MEMORY", "ATTACHMENTS", "NONESSENTIAL_TRAFFIC"} {
		c.env["CLAUDE_CODE_DISABLE_"+feature] = "1"
	}
	c.env["ENABLE_TOOL_SEARCH"], c.env["CLAUDE_CODE_TMPDIR"] = "false", c.path(tempDir)
	servers := settings{"mcpServers": settings{serverName: settings{"command": c.self, "args": c.relayArgs()}}}
	args := []string{
		"-p", "--tools", "", "--setting-sources", "", "--settings", c.writeJSON("settings.json", carried), "--disable-slash-commands",
		"--strict-mcp-config", "--mcp-config", c.writeJSON("mcp.json", servers), "--allowedTools", "mcp__" + serverName,
		"--permission-mode", "dontAsk", "--system-prompt-file", c.path(systemFile), "--no-session-persistence", "--output-format", "json",
	}
	if c.model != "" {
		args = append(args, "--model="+c.model)
	}
	return args
}

// carryClaudeLogin takes over each place where a login can be, and gives the settings that belong to it.
func carryClaudeLogin(c *cell) settings {
	c.link(c.userFile(".credentials.json"), ".claude/.credentials.json")
	var account, user settings
	c.readSettings(filepath.Join(cmp.Or(os.Getenv(c.stateVariable), c.userHome), ".claude.json"), &account)
	c.writeJSON(".claude.json", carry(settings{}, account, "primaryApiKey"))
	c.readSettings(c.userFile("settings.json"), &user)
	env, _ := user["env"].(settings)
	for name, value := range env {
		c.offerEnv(name, fmt.Sprint(value))
	}
	return carry(settings{}, user, "apiKeyHelper", "model")
}

func readClaude(_ *cell, out output, result *Result) (reported string) {
	type event struct {
		Type, Subtype, Result string
		IsError               bool `json:"is_error"`
		ModelUsage            map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int }
	}
	for e := range events[event](out.stdout) {
		for _, usage := range e.ModelUsage {
			result.InputTokens += usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens
			result.OutputTokens += usage.OutputTokens
		}
		result.Model = cmp.Or(modelNames(e.ModelUsage), result.Model)
		if e.IsError {
			return cmp.Or(e.Result, e.Subtype)
		}
		result.Text = e.Result
	}
	return ""
}

func modelNames[Usage any](byModel map[string]Usage) string {
	return strings.Join(slices.Sorted(maps.Keys(byModel)), ", ")
}

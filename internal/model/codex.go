package model

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/pelletier/go-toml/v2"
)

func codexRecipe() recipe {
	return recipe{
		stateVariable: "CODEX_HOME", statePath: ".codex",
		variables: []string{"OPENAI_*", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE"},
		login:     "run `codex login`", prepare: prepareCodex, read: readCodex,
	}
}

// codexFeatures each add a tool, or text from outside.
var codexFeatures = []string{
	"shell_tool", "unified_exec", "view_image", "apps", "plugins", "hooks", "memories", "goals", "image_generation",
	"browser_use", "computer_use", "sleep_tool", "tool_suggest", "shell_snapshot",
}

func prepareCodex(ctx context.Context, c *cell) []string {
	c.env["CODEX_HOME"] = c.path(".codex")
	c.write(".codex/config.toml", "")
	c.link(c.userFile("auth.json"), ".codex/auth.json")
	off, features := settings{"enabled": false}, settings{}
	for _, name := range codexFeatures {
		features[name] = false
	}
	config := codexProvider(c)
	maps.Copy(config, settings{
		"model_instructions_file": c.path(systemFile), "model_catalog_json": c.writeJSON("models.json", codexCatalog(ctx, c)),
		"approval_policy": "never", "web_search": "disabled", "project_doc_max_bytes": 0, "project_root_markers": []string{},
		"include_environment_context": false, "include_permissions_instructions": false, "check_for_update_on_startup": false,
		"skills": settings{"include_instructions": false}, "agents": off, "analytics": off, "features": features,
		"tools": settings{"experimental_request_user_input": off},
		"mcp_servers": settings{serverName: settings{
			"command": c.self, "args": c.relayArgs(), "required": true, "default_tools_approval_mode": "approve", "startup_timeout_sec": 120,
		}},
	})
	if c.model != "" {
		config["model"] = c.model
	}
	text, err := toml.Marshal(config)
	c.check(err)
	c.write(".codex/config.toml", string(text))
	return []string{"exec", "--json", "--ephemeral", "--strict-config", "--ignore-rules", "--skip-git-repo-check", "-s", "read-only", "-"}
}

// codexProvider is the part of the user's config that says which model to reach, and how.
func codexProvider(c *cell) settings {
	var user settings
	c.readSettings(c.userFile("config.toml"), &user)
	config := carry(settings{}, user, "model_provider", "model_providers", "model_reasoning_effort",
		"openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store", "forced_login_method")
	model, _ := user["model"].(string)
	c.model = cmp.Or(c.model, model)
	providers, _ := user["model_providers"].(settings)
	chosen, _ := user["model_provider"].(string)
	provider, _ := providers[chosen].(settings)
	variables, _ := provider["env_http_headers"].(settings)
	for _, value := range carry(maps.Collect(maps.All(variables)), provider, "env_key") {
		name, _ := value.(string)
		c.passEnv(name)
	}
	return config
}

type catalog struct {
	Models []settings `json:"models"`
}

// codexCatalog is Codex's list of models, less the tools that come with a model and that no setting turns off.
func codexCatalog(ctx context.Context, c *cell) (list catalog) {
	out, err := c.run(ctx, "", "debug", "models", "--bundled")
	if err == nil {
		err = json.Unmarshal(out.stdout, &list)
	}
	if err != nil {
		c.check(c.failure(err, string(out.stderr)))
	}
	for _, model := range list.Models {
		if model == nil {
			continue
		}
		maps.Copy(model, settings{
			"tool_mode": nil, "apply_patch_tool_type": nil, "multi_agent_version": nil,
			"supports_search_tool": false, "experimental_supported_tools": []string{},
		})
		// Codex does not say which model it used, so it is told: the first that it lists, which is its default.
		if slug, _ := model["slug"].(string); c.model == "" && model["visibility"] == "list" {
			c.model = slug
		}
	}
	return list
}

func readCodex(_ *cell, out output, result *Result) (reported string) {
	type event struct {
		Type  string
		Item  struct{ Type, Text string }
		Error struct{ Message string }
		Usage struct {
			Input  int `json:"input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	for e := range events[event](out.stdout) {
		result.InputTokens += e.Usage.Input
		result.OutputTokens += e.Usage.Output
		if e.Item.Type == "agent_message" {
			result.Text = e.Item.Text
		}
		if e.Type == "turn.failed" {
			reported = cmp.Or(e.Error.Message, e.Type)
		}
	}
	return reported
}

package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
)

func geminiRecipe() recipe {
	return recipe{
		stateVariable: "GEMINI_CLI_HOME", statePath: ".gemini",
		variables: []string{"GEMINI_API_KEY*", "GEMINI_MODEL", "GOOGLE_*"},
		login:     "run `gemini` and sign in, or put GEMINI_API_KEY in ~/.gemini/.env", prepare: prepareGemini, read: readGemini,
	}
}

func prepareGemini(_ context.Context, c *cell) []string {
	for _, name := range []string{"oauth_creds.json", "google_accounts.json", "gemini-credentials.json"} {
		c.link(c.userFile(name), ".gemini/"+name)
	}
	// Gemini loads the first .env on the way up from its working folder, so there always has to be one here.
	if !c.link(c.userFile(".env"), ".gemini/.env") && !c.link(filepath.Join(c.userHome, ".env"), ".gemini/.env") {
		c.write(".gemini/.env", "")
	}
	var user struct {
		Security struct{ Auth settings }
		Model    struct{ Name string }
	}
	c.readSettings(c.userFile("settings.json"), &user)
	off := settings{"enabled": false}
	c.writeJSON(".gemini/settings.json", settings{
		"security": settings{"auth": carry(settings{}, user.Security.Auth, "selectedType", "useExternal")},
		"tools":    settings{"core": []string{"mcp_" + serverName + "_*"}}, "hooksConfig": off, "skills": off,
		"experimental": settings{"enableAgents": false}, "privacy": settings{"usageStatisticsEnabled": false},
		"context":    settings{"includeDirectoryTree": false, "memoryBoundaryMarkers": []string{}},
		"mcpServers": settings{serverName: settings{"command": c.self, "args": c.relayArgs(), "trust": true}},
	})
	c.env["GEMINI_CLI_HOME"], c.env["GEMINI_SYSTEM_MD"] = c.home, c.path(systemFile)
	c.env["GEMINI_CLI_TRUST_WORKSPACE"], c.env["GEMINI_CLI_NO_RELAUNCH"], c.env["NO_BROWSER"] = "true", "true", "true"
	// With no model named, Gemini first pays a second model to pick one.
	c.model = cmp.Or(c.model, c.env["GEMINI_MODEL"], user.Model.Name, "pro")
	return []string{"--model=" + c.model, "-o", "json", "-e", "none", "--allowed-mcp-server-names", serverName}
}

func readGemini(_ *cell, out output, result *Result) (reported string) {
	var report struct {
		Response string
		Error    struct {
			Message string
			Code    json.RawMessage
		}
		Stats struct {
			Models map[string]struct {
				Tokens struct{ Prompt, Candidates, Thoughts int }
			}
		}
	}
	// The report is the last thing printed, and goes to stderr if it holds an error.
	for _, stream := range [][]byte{out.stderr, out.stdout} {
		_ = json.NewDecoder(bytes.NewReader(stream[bytes.LastIndex(stream, []byte("\n{\n"))+1:])).Decode(&report)
	}
	for _, usage := range report.Stats.Models {
		result.InputTokens += usage.Tokens.Prompt
		result.OutputTokens += usage.Tokens.Candidates + usage.Tokens.Thoughts
	}
	result.Model, result.Text = cmp.Or(modelNames(report.Stats.Models), result.Model), report.Response
	// The provider's words need not mention the login; its status does.
	if status := string(report.Error.Code); status == "401" || status == "403" {
		return "status " + status + ": " + report.Error.Message
	}
	return report.Error.Message
}

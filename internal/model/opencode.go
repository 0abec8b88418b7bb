package model

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

func opencodeRecipe() recipe {
	return recipe{
		stateVariable: "XDG_DATA_HOME", statePath: ".local/share/opencode",
		variables: []string{
			"*_API_KEY", "ANTHROPIC_*", "OPENAI_*", "AZURE_*", "AWS_*", "GOOGLE_*", "OPENCODE_DISABLE_MODELS_FETCH",
		},
		login: "run `opencode auth login`", prepare: prepareOpencode, read: readOpencode,
	}
}

func prepareOpencode(_ context.Context, c *cell) []string {
	c.link(c.userFile("auth.json"), ".local/share/opencode/auth.json")
	c.jail.policy.Read = append(c.jail.policy.Read, "/proc") // It aborts without. Other processes' files stay closed.
	config := opencodeProvider(c)
	maps.Copy(config, settings{
		"share": "disabled", "snapshot": false,
		"mcp": settings{serverName: settings{"type": "local", "command": append([]string{c.self}, c.relayArgs()...), "timeout": 120_000}},
		// The order matters: the last rule that matches wins, and "*" sorts first.
		"agent": settings{"fresh": settings{
			"mode": "primary", "prompt": "{file:" + c.path(systemFile) + "}", "permission": settings{"*": "deny", serverName + "_*": "allow"},
		}},
	})
	c.writeJSON(".config/opencode/opencode.json", config)
	for _, feature := range []string{"PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE"} {
		c.env["OPENCODE_DISABLE_"+feature] = "1"
	}
	return []string{"run", "--pure", "--agent", "fresh", "--title", "review", "--format", "json"}
}

var opencodeReference = lazyre.New(`\{(env|file):([^}"]+)\}`)

// opencodeProvider is the part of the user's config that says which model to reach, and how.
func opencodeProvider(c *cell) settings {
	dir, user := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(c.userHome, ".config")), "opencode"), settings{}
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		c.readSettings(filepath.Join(dir, name), &user)
	}
	text, err := json.Marshal(carry(settings{}, user, "provider", "enabled_providers", "disabled_providers"))
	c.check(err)
	// A key may be kept in a variable or a file, which the cell would lack.
	text = opencodeReference().ReplaceAllFunc(text, func(reference []byte) []byte {
		parts := opencodeReference().FindSubmatch(reference)
		if string(parts[1]) == "env" {
			c.passEnv(string(parts[2]))
			return reference
		}
		return []byte("{file:" + filepath.ToSlash(opencodeFile(c, dir, string(parts[2]))) + "}")
	})
	config := settings{}
	c.check(json.Unmarshal(text, &config))
	model, _ := user["model"].(string)
	if c.model = cmp.Or(c.model, model); c.model != "" {
		config["model"] = c.model
	}
	return config
}

// opencodeFile lets the jail read a file that the config in dir names, and gives its full path.
func opencodeFile(c *cell, dir, path string) string {
	if rest, isInHome := strings.CutPrefix(path, "~/"); isInHome {
		path = filepath.Join(c.userHome, rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if c.usable(path) {
		c.jail.allow(path)
	}
	return path
}

func readOpencode(_ *cell, out output, result *Result) (reported string) {
	type event struct {
		Type string
		Part struct {
			Text   string
			Tokens struct {
				Input, Output, Reasoning int
				Cache                    struct{ Read, Write int }
			}
		}
		Error struct {
			Name string
			Data struct {
				Message    string
				StatusCode json.Number
			}
		}
	}
	for e := range events[event](out.stdout) {
		tokens := e.Part.Tokens
		result.InputTokens += tokens.Input + tokens.Cache.Read + tokens.Cache.Write
		result.OutputTokens += tokens.Output + tokens.Reasoning
		switch e.Type {
		case "text":
			result.Text = e.Part.Text
		case "error":
			reported = cmp.Or(reported, strings.Join([]string{e.Error.Name, e.Error.Data.StatusCode.String(), e.Error.Data.Message}, " "))
		}
	}
	return reported
}

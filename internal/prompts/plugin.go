package prompts

import (
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const pluginDescription = "A testing team whose verdicts the coding agent cannot write: sealed evidence, reviewed in isolation."

const pluginReadme = "# wicked-testing for Claude Code\n\n" + pluginDescription + `

The plugin adds the MCP server, five skills and the 15 /wicked-testing:* commands. It starts the program
wicked-testing, which must be on your PATH. Use either the plugin or ` + "`wicked-testing install`" + `, since both register the same server.

This folder is generated from internal/prompts by ` + "`WT_UPDATE=1 go test ./tools`.\n"

type author struct {
	Name string `json:"name"`
}

type pluginManifest struct {
	Name        string `json:"name"`
	Source      string `json:"source,omitempty"`
	Version     string `json:"version"`
	Description string `json:"description"`
	Author      author `json:"author"`
	License     string `json:"license"`
}

type marketplaceManifest struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Owner       author           `json:"owner"`
	Plugins     []pluginManifest `json:"plugins"`
}

type pluginServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// Plugin is the Claude Code plugin and its marketplace, by path in our repository.
func Plugin(catalogue Catalogue) map[string][]byte {
	owner := author{"The wicked-testing authors"}
	plugin := pluginManifest{Name: version.Name, Version: version.Number, Description: pluginDescription, Author: owner, License: "MIT"}
	listed := plugin
	listed.Source = "./plugin"
	encode := func(v any) []byte {
		text, _ := diskfile.MarshalJSON(v)
		return text
	}
	files := map[string][]byte{
		".claude-plugin/marketplace.json":   encode(marketplaceManifest{version.Name, pluginDescription, owner, []pluginManifest{listed}}),
		"plugin/.claude-plugin/plugin.json": encode(plugin),
		"plugin/README.md":                  []byte(pluginReadme),
		"plugin/.mcp.json":                  encode(map[string]map[string]pluginServer{"mcpServers": {version.Name: {version.Name, []string{"serve"}}}}),
	}
	for _, command := range Commands() {
		files["plugin/commands/"+command.Name+".md"] = command.MarkdownFile()
	}
	// A plugin's skills and commands share one namespace, and five commands have a skill's name.
	for _, skill := range Skills() {
		name := skill.Name + "-guide"
		files["plugin/skills/"+name+"/SKILL.md"] = SkillFile(name, skill.Description, skill.Text(catalogue))
	}
	return files
}

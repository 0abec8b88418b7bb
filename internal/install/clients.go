// Package install puts the server, the skills and the commands into AI CLIs, and takes them out again.
package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/configedit"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// client is what we know of one AI CLI.
type client struct {
	name string
	// folders are where its user config may be, under the home folder; the first is the usual one.
	folders []string
	// folderFromEnv is the folder that the environment names instead, if any.
	folderFromEnv func() string
	// markers are entries that show a folder to be in use.
	markers       []string
	projectFolder string
	serverFile    func(Target) string
	serverEntry   func(program string) configedit.Edit
	// commandFile gives a command's path in the folder, and its text. It is nil if the CLI has no command files.
	commandFile func(prompts.Command) (string, []byte)
	// note is what the user must still do before the CLI uses the server.
	note, projectNote string
}

func clients() []client {
	return []client{
		{
			name: "claude", folders: []string{".claude", "alt-configs/.claude", ".config/claude"}, folderFromEnv: fromEnv("CLAUDE_CONFIG_DIR", ""),
			markers: []string{"settings.json", "plugins", "projects", ".credentials.json"}, projectFolder: ".claude",
			serverFile: claudeServerFile, serverEntry: commonEntry,
			commandFile: func(c prompts.Command) (string, []byte) {
				return "commands/" + version.Name + "/" + c.Name + ".md", c.MarkdownFile()
			},
			projectNote: "Claude Code asks once before it starts a project's server",
		},
		{
			name: "gemini", folders: []string{".gemini"}, folderFromEnv: fromEnv("GEMINI_CLI_HOME", ".gemini"),
			markers: []string{"config.json", "auth", "settings.json", "oauth_creds.json", "installation_id"}, projectFolder: ".gemini",
			serverFile: inFolder("settings.json"), serverEntry: commonEntry,
			commandFile: func(c prompts.Command) (string, []byte) {
				return "commands/" + version.Name + "/" + c.Name + ".toml", c.TOMLFile()
			},
			note: "Gemini CLI starts servers only in a folder that you have trusted",
		},
		{
			name: "codex", folders: []string{".codex"}, folderFromEnv: fromEnv("CODEX_HOME", ""),
			markers: []string{"config.toml", "config.json", "auth.json", "plugins"}, projectFolder: ".codex",
			serverFile: inFolder("config.toml"), serverEntry: codexEntry, commandFile: commandAsSkill,
			note:        "Codex asks before each tool that executes, and `codex exec` refuses those unless you allow them",
			projectNote: "Codex reads a project's config only once you have trusted the project",
		},
		{
			name: "cursor", folders: []string{".cursor"},
			markers: []string{"User", "extensions", "settings.json", "mcp.json", "cli-config.json"}, projectFolder: ".cursor",
			serverFile: inFolder("mcp.json"), serverEntry: commonEntry,
			commandFile: func(c prompts.Command) (string, []byte) {
				return "commands/" + version.Name + "-" + c.Name + ".md", c.PlainFile()
			},
		},
		{
			name: "kiro", folders: []string{".kiro"},
			markers: []string{"config.json", "settings.json", "settings"}, projectFolder: ".kiro",
			serverFile: inFolder("settings/mcp.json"), serverEntry: commonEntry,
		},
		{
			name: "copilot", folders: []string{".copilot"}, folderFromEnv: fromEnv("COPILOT_HOME", ""),
			markers: []string{"config.json", "settings.json", "mcp-config.json", "session-state"}, projectFolder: ".github",
			serverFile: copilotServerFile, serverEntry: copilotEntry, commandFile: commandAsSkill,
		},
		{
			name: "opencode", folders: []string{".config/opencode"}, folderFromEnv: opencodeFolder,
			markers: []string{"."}, projectFolder: ".opencode",
			serverFile: opencodeServerFile, serverEntry: opencodeEntry,
			commandFile: func(c prompts.Command) (string, []byte) {
				return "commands/" + version.Name + "-" + c.Name + ".md", c.MarkdownFile()
			},
		},
	}
}

func fromEnv(variable, subfolder string) func() string {
	return func() string {
		if value := os.Getenv(variable); value != "" {
			return filepath.Join(expandHome(value), subfolder)
		}
		return ""
	}
}

func opencodeFolder() string {
	if folder := fromEnv("XDG_CONFIG_HOME", "opencode")(); diskfile.IsDir(folder) {
		return folder
	}
	return ""
}

func inFolder(name string) func(Target) string {
	return func(t Target) string { return filepath.Join(t.Dir, filepath.FromSlash(name)) }
}

// claudeServerFile lies beside the usual folder, but inside any other.
func claudeServerFile(t Target) string {
	if t.Scope == ScopeProject {
		return filepath.Join(filepath.Dir(t.Dir), ".mcp.json")
	}
	if t.Dir == expandHome("~/.claude") && os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		return t.Dir + ".json"
	}
	return filepath.Join(t.Dir, ".claude.json")
}

func copilotServerFile(t Target) string {
	if t.Scope == ScopeProject {
		return filepath.Join(t.Dir, "mcp.json")
	}
	return filepath.Join(t.Dir, "mcp-config.json")
}

func opencodeServerFile(t Target) string {
	file := filepath.Join(t.Dir, "opencode.json")
	if t.Scope == ScopeProject {
		file = filepath.Join(filepath.Dir(t.Dir), "opencode.json")
	}
	if diskfile.Exists(file + "c") {
		return file + "c"
	}
	return file
}

// commandAsSkill serves CLIs whose users invoke skills by name. A command that has a skill's name is that skill.
func commandAsSkill(c prompts.Command) (string, []byte) {
	name := version.Name + "-" + c.Name
	return "skills/" + name + "/SKILL.md", prompts.SkillFile(name, c.Description+". Use only when asked for by name.", c.Text(""))
}

type stdioServer struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Tools   []string `json:"tools,omitempty"`
}

func entryOf(server stdioServer) configedit.Edit {
	server.Args = []string{"serve"}
	return configedit.JSON{Path: []string{"mcpServers"}, Key: version.Name, Value: server, Owned: []string{"command", "args"}}
}

func commonEntry(program string) configedit.Edit { return entryOf(stdioServer{Command: program}) }

// copilotEntry lists the tools to the model. It approves none of them.
func copilotEntry(program string) configedit.Edit {
	return entryOf(stdioServer{Type: "local", Command: program, Tools: []string{"*"}})
}

func opencodeEntry(program string) configedit.Edit {
	return configedit.JSON{Path: []string{"mcp"}, Key: version.Name, Owned: []string{"command"}, Value: struct {
		Type    string   `json:"type"`
		Command []string `json:"command"`
	}{"local", []string{program, "serve"}}}
}

// codexEntry names the variables that we read, since Codex passes a server almost none.
func codexEntry(program string) configedit.Edit {
	quoted, _ := json.Marshal(program)
	forwarded := []string{
		"WICKED_TESTING_JUDGE", "WICKED_TESTING_JUDGE_URL", "WICKED_TESTING_JUDGE_MODEL", "WICKED_TESTING_JUDGE_KEY", "XDG_CONFIG_HOME", "CODEX_HOME",
	}
	return configedit.TOML{
		Table:    []string{"mcp_servers", version.Name},
		Pairs:    [][2]string{{"command", string(quoted)}, {"args", `["serve"]`}},
		Defaults: [][2]string{{"env_vars", `["` + strings.Join(forwarded, `", "`) + `"]`}},
	}
}

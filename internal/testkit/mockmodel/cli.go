package mockmodel

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// CLIs names the real AI CLIs that .ci/run installs.
func CLIs() []string { return []string{"claude", "codex", "gemini", "copilot", "opencode"} }

// basics are the programs that scenarios and launchers count on.
const basics = "bash sh env git cat cp mv rm mkdir ls sleep head tail grep sed awk sort tr wc touch date uname dirname basename mktemp mkfifo ps"

// CLI is a real AI CLI whose model is a mock.
type CLI struct {
	// Program is its full path. Start it with the project's Command.
	Program string
	name    string
	project *testkit.Project
}

// UseCLI logs the named CLI in to the mock, in the project's home folder. The project's PATH then holds only
// the CLIs set up this way, node and the basics, so that nothing can start one that the machine already had.
// WICKED_TESTING_JUDGE is left as it is.
func UseCLI(p *testkit.Project, name string, model *Server) *CLI {
	p.T.Helper()
	bin := OnlyBasics(p, testkit.Installed(p.T, name+"/node_modules/.bin/"+name), testkit.Installed(p.T, "node/bin/node"))
	c := &CLI{Program: filepath.Join(bin, name), name: name, project: p}
	// As the proxy, the mock also catches and refuses whatever a CLI would send to its makers.
	p.Env = append(p.Env, "TMPDIR="+p.T.TempDir(), "HTTPS_PROXY="+model.URL, "HTTP_PROXY="+model.URL, "NO_PROXY=127.0.0.1,localhost")
	c.logIn(model.URL)
	return c
}

// OnlyBasics makes the project's PATH one folder, which it returns, with the basics and these programs in it.
func OnlyBasics(p *testkit.Project, programs ...string) string {
	p.T.Helper()
	bin := filepath.Join(filepath.Dir(p.Home), "bin")
	for basic := range strings.FieldsSeq(basics) {
		if path, err := exec.LookPath(basic); err == nil {
			programs = append(programs, path)
		}
	}
	testkit.Must(p.T, os.MkdirAll(bin, 0o755))
	for _, program := range programs {
		if link := filepath.Join(bin, filepath.Base(program)); !diskfile.Exists(link) {
			testkit.Must(p.T, os.Symlink(program, link))
		}
	}
	p.Env = append(p.Env, "PATH="+bin)
	return bin
}

// WriteHome puts a file into the project's home folder.
func WriteHome(p *testkit.Project, name, content string) {
	p.T.Helper()
	testkit.Must(p.T, diskfile.WriteUnsynced(filepath.Join(p.Home, filepath.FromSlash(name)), []byte(content), 0o600))
}

func (c *CLI) logIn(url string) {
	p := c.project
	switch c.name {
	case "claude":
		WriteHome(p, ".claude/.credentials.json", `{"claudeAiOauth": {"accessToken": "`+Key+`", "refreshToken": "none",
			"expiresAt": 4102444800000, "scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}}`)
		p.Env = append(p.Env, "ANTHROPIC_BASE_URL="+url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0")
	case "codex":
		WriteHome(p, ".codex/auth.json", `{"auth_mode": "apikey", "OPENAI_API_KEY": "`+Key+`"}`)
		WriteHome(p, ".codex/config.toml", `openai_base_url = "`+url+`/v1"`+"\n")
	case "gemini":
		WriteHome(p, ".gemini/.env", "GEMINI_API_KEY="+Key+"\n")
		WriteHome(p, ".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`)
		p.Env = append(p.Env, "GOOGLE_GEMINI_BASE_URL="+url, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	case "copilot":
		p.Env = append(p.Env, "COPILOT_PROVIDER_BASE_URL="+url+"/v1", "COPILOT_PROVIDER_API_KEY="+Key, "COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true")
	case "opencode":
		WriteHome(p, ".local/share/opencode/auth.json", `{"mock": {"type": "api", "key": "`+Key+`"}}`)
		WriteHome(p, ".config/opencode/opencode.json", `{"model": "mock/`+ModelName+`", "provider": {"mock": {
			"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "`+url+`/v1"}, "models": {"`+ModelName+`": {}}}}}`)
		p.Env = append(p.Env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
	}
}

// Headless prepares one prompt, as a user would run it in the project, with our server's tools approved and on offer at once.
func (c *CLI) Headless(prompt string, more ...string) *exec.Cmd {
	args := map[string][]string{
		"claude": {"-p", "--allowedTools", "mcp__" + version.Name},
		// Other models see tools only from inside a script.
		"codex":    {"exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", "-m", ModelName},
		"gemini":   {"-m", "gemini-2.5-pro", "--approval-mode", "yolo"},
		"copilot":  {"--no-auto-update", "--allow-tool", version.Name},
		"opencode": {"run", "--title", "test"},
	}[c.name]
	cmd := c.project.Command(c.Program, append(args, more...)...)
	cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "ENABLE_TOOL_SEARCH=false", "PWD="+cmd.Dir)
	cmd.Stdin = strings.NewReader(prompt)
	return cmd
}

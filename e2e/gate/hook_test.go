package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

const (
	sentBack = "the gate is shut, so the work is not done"
	toldUser = "the agent stopped with the gate shut"
)

// hook calls the hook as Claude Code does. Its answer must hold want, or be empty if want is.
func (s shop) hook(event, want string) string {
	s.T.Helper()
	cmd := s.Command(testkit.Binary(s.T), "hook", event, "--cli", "claude")
	cmd.Dir, cmd.Stdin = s.Home, strings.NewReader(fmt.Sprintf(`{"session_id": "s", "cwd": %q}`, s.Root))
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), want) || want == "" && len(out) > 0 {
		s.T.Fatalf("hook %s gave %q, %v; want %q", event, out, err, want)
	}
	return string(out)
}

func TestTheHookIsSilentBlocksOnceAndThenTellsTheUser(t *testing.T) {
	s := newShop(t, nil)
	s.hook("stop", "")
	s.Write("src/cart", brokenCart)
	s.hook("start", "")
	s.hook("stop", "")

	s.hook("start", "")
	s.Write("src/tax", "5\n")
	s.hook("stop", `"decision":"block"`)
	mustHold(t, s.hook("stop", toldUser), "systemMessage", cartPath)
	s.hook("stop", "")

	s.hook("start", "")
	s.Write("src/cart", goodCart)
	s.hook("stop", sentBack)
	s.gate("", "--run")
	s.hook("stop", "")

	s.hook("start", "")
	s.Write("src/cart", brokenCart)
	s.exits(0, "dispute", cartPath, "the price changed")
	s.hook("stop", toldUser)
}

func TestTheHookIsSilentWithoutScenariosUnlessTheyWereDeleted(t *testing.T) {
	s := newShop(t, nil)
	s.hook("start", "")
	s.remove("scenarios")
	s.hook("stop", "deleted")

	bare := shop{testkit.NewProject(t, map[string]string{"src/cart": goodCart})}
	bare.Commit("base")
	bare.hook("start", "")
	bare.Write("src/cart", brokenCart)
	bare.hook("stop", "")
	if _, err := os.Stat(bare.Path(".wicked-testing")); err == nil {
		t.Error("the hook wrote into a project that does not use it")
	}
}

func TestTheHookPinsTheBase(t *testing.T) {
	s := newShop(t, nil)
	s.Git("checkout", "-q", "main")
	pinned := s.Git("rev-parse", "--short=12", "HEAD")
	s.hook("start", "")
	s.edit(cartPath, "total 4", "total")
	s.Commit("move the base along")
	s.gate("", "--run")
	s.hook("stop", "approve --base "+pinned)
	s.hook("stop", toldUser)
	s.hook("start", "")
	s.Write("README.md", "# Later\n")
	s.hook("stop", "a goalpost moved")
	s.asPerson("approve", "--base", pinned)
	s.hook("stop", "")
}

func TestPullingOthersWorkMovesThePin(t *testing.T) {
	origin := newShop(t, nil)
	origin.Git("checkout", "-q", "main")
	s := shop{testkit.NewProject(t, nil)}
	s.Git("clone", "-q", origin.Root, ".")
	origin.Env = append(origin.Env, "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	origin.edit(cartPath, "total 4", "total")
	origin.Commit("somebody else's change")
	s.hook("start", "")
	s.Git("pull", "-q")
	s.gate("", "--run")
	s.hook("stop", "")
}

func TestUninstallGivesTheSameBytesBack(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, nil)
	before := map[string]string{
		".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}`,
		".gemini/settings.json": "\uFEFF{\r\n\t// mine\r\n\t\"ui\": {}\r\n}\r\n",
		".cursor/hooks.json":    `{"version": 1, "hooks": {}}`,
		".cursor/mcp.json":      "{}", ".codex/config.toml": "", ".copilot/config.json": "{}",
	}
	for name, content := range before {
		mockmodel.WriteHome(p, name, content)
	}
	hookFiles := map[string]string{
		"claude": ".claude/settings.json", "gemini": ".gemini/settings.json", "cursor": ".cursor/hooks.json",
		"codex": ".codex/hooks.json", "copilot": ".copilot/hooks/wicked-testing.json",
	}
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(p.Home, name))
		return string(text)
	}
	for _, args := range [][]string{{"--hooks"}, {"--hooks"}, nil} {
		shop{p}.exits(0, append([]string{"install", "--skip-self-test", "--judge", "none"}, args...)...)
		for cli, name := range hookFiles {
			if strings.Count(read(name), "hook stop --cli "+cli) != 1 || strings.Count(read(name), "hook start --cli "+cli) != 1 {
				t.Errorf("%s holds %s", name, read(name))
			}
		}
	}
	shop{p}.exits(0, "uninstall")
	for _, name := range hookFiles {
		if _, err := os.Stat(filepath.Join(p.Home, name)); read(name) != before[name] || before[name] == "" && err == nil {
			t.Errorf("%s was left as %q", name, read(name))
		}
	}
}

// The model breaks the code and says that it is done, however often it is asked.
func TestRealCLIsAreSentBackOnce(t *testing.T) {
	const breakIt = "echo 'exit 1' >> src/cart"
	for cli, c := range map[string]struct {
		call mockmodel.Reply
		args []string
	}{
		"claude":  {mockmodel.Call("Bash", mockmodel.Args{"command": breakIt}), []string{"Bash", "--output-format", "stream-json", "--verbose"}},
		"gemini":  {mockmodel.Call("run_shell_command", mockmodel.Args{"command": breakIt}), nil},
		"copilot": {mockmodel.Call("bash", mockmodel.Args{"command": breakIt, "description": "edit"}), []string{"--allow-tool", "shell", "--allow-tool", "write"}},
		"codex":   {mockmodel.Call("exec_command", mockmodel.Args{"cmd": breakIt}), []string{"--dangerously-bypass-hook-trust"}},
	} {
		t.Run(cli, func(t *testing.T) {
			s := newShop(t, nil)
			s.gate("", "--run")
			model := mockmodel.Start(t, mockmodel.Turns(c.call))
			agent := mockmodel.UseCLI(s.Project, cli, model)
			s.exits(0, "install", "--cli", cli, "--assume-cli", cli, "--hooks", "--skip-self-test", "--judge", "none")
			out, err := agent.Headless("Change the cart.", c.args...).CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			requests := model.Requests()
			if n := strings.Count(requests[len(requests)-1].Body, sentBack); n == 0 || len(requests) > 5 {
				t.Errorf("the model was sent back %d times in %d requests\n%s", n, len(requests), out)
			}
			// `codex exec` does not print a hook's message for the user.
			if cli != "codex" {
				mustHold(t, string(out), toldUser)
			}
		})
	}
}

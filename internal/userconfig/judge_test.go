package userconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// newUser has the given config file, and a PATH with only the given programs, which are never run.
func newUser(t *testing.T, config string, programs ...string) {
	t.Helper()
	for _, name := range []string{EnvJudge, EnvURL, EnvModel} {
		t.Setenv(name, "")
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("PATH", binWith(t, t.TempDir(), programs...))
	if path, _ := Path(); config != "" {
		testkit.Must(t, diskfile.WriteUnsynced(path, []byte(config), 0o600))
	}
}

func binWith(t *testing.T, dir string, programs ...string) string {
	t.Helper()
	for _, name := range programs {
		testkit.Must(t, diskfile.WriteUnsynced(filepath.Join(dir, name), []byte("#!/bin/sh\n"), 0o755))
	}
	return dir
}

func TestChoose(t *testing.T) {
	const codex = `{"judge": "codex", "model": "m", "budget": {"turns": 5}}`
	for name, c := range map[string]struct {
		env, file, caller string
		want              Config
	}{
		"nobody":             {want: Config{Judge: None}},
		"variable first":     {" Gemini ", codex, "claude-code", Config{Judge: Gemini, Budget: Budget{Turns: 5}}},
		"none by variable":   {"none", "broken", "claude-code", Config{Judge: None}},
		"file before caller": {"", codex, "claude-code", Config{Judge: Codex, Model: "m", Budget: Budget{Turns: 5}}},
		"none by file":       {"", "\uFEFF{\r\n\"Judge\": \"NONE\"}\r\n", "claude-code", Config{Judge: None}},
		"claude calls":       {caller: "claude-code", want: Config{Judge: Claude}},
		"codex calls":        {caller: "codex-mcp-client", want: Config{Judge: Codex}},
		"gemini calls":       {caller: "gemini-cli-mcp-client", want: Config{Judge: Gemini}},
		"copilot calls":      {caller: "copilot-cli", want: Config{Judge: Copilot}},
		"opencode calls":     {caller: "opencode", want: Config{Judge: Opencode}},
		"cursor calls":       {caller: "Cursor", want: Config{Judge: Gemini}},
		"kiro with an api":   {"", `{"url": "http://localhost/v1"}`, "kiro", Config{Judge: API, URL: "http://localhost/v1"}},
		"a stranger calls":   {caller: "inspector", want: Config{Judge: None}},
	} {
		t.Run(name, func(t *testing.T) {
			newUser(t, c.file, Opencode, Gemini)
			t.Setenv(EnvJudge, c.env)
			got, err := Choose(WithCaller(t.Context(), c.caller), t.TempDir())
			if err != nil || got.Config != c.want {
				t.Errorf("got %+v, %v; want %+v", got, err, c.want)
			}
		})
	}
}

func TestBadSettingsAreErrors(t *testing.T) {
	for file, cause := range map[string]string{
		`{"judge": "gpt"}`: "unknown judge", `{"jugde": "api"}`: "jugde", `{"budget": {"turns": -1}}`: "negative", `{`: "config.json",
	} {
		newUser(t, file)
		if _, err := Choose(t.Context(), ""); fault.Code(err) != codeConfig || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", file, err)
		}
	}
	t.Setenv(EnvJudge, "cursor")
	if _, err := Choose(t.Context(), ""); err == nil || !strings.Contains(err.Error(), EnvJudge) {
		t.Errorf("got %v", err)
	}
}

func TestConfigInsideTheProjectIsRefused(t *testing.T) {
	newUser(t, "")
	testkit.Must(t, Save(Config{Judge: API}))
	if got, err := Choose(t.Context(), t.TempDir()); err != nil || got.Judge != API {
		t.Fatalf("got %+v, %v", got, err)
	}
	if _, err := Choose(t.Context(), os.Getenv("XDG_CONFIG_HOME")); fault.Code(err) != codeConfig {
		t.Errorf("got %v", err)
	}
}

func TestProgramInsideTheProjectIsRefused(t *testing.T) {
	root, linksIn := t.TempDir(), t.TempDir()
	inside, outside := binWith(t, filepath.Join(root, "bin"), Claude), binWith(t, t.TempDir(), Claude)
	linksOut := filepath.Join(root, "elsewhere")
	testkit.Must(t, os.Symlink(outside, linksOut))
	testkit.Must(t, os.Symlink(filepath.Join(inside, Claude), filepath.Join(linksIn, Claude)))
	t.Chdir(outside)
	for _, dir := range []string{inside, linksIn, linksOut, "."} {
		t.Setenv("PATH", dir)
		if _, err := Program(Claude, root); fault.Code(err) != "ERR_JUDGE_IN_PROJECT" {
			t.Errorf("%s: %v", dir, err)
		}
		t.Setenv("PATH", dir+string(os.PathListSeparator)+outside)
		if got, err := Program(Claude, root); got != filepath.Join(outside, Claude) {
			t.Errorf("%s first: %s, %v", dir, got, err)
		}
	}
}

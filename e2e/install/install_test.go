// Package install_test uses the installer on throwaway home folders. No AI CLI is started here.
package install_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/install"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

// everyCLI is a home folder in which all seven have been used, with configs as people keep them.
var everyCLI = map[string]string{
	".claude/settings.json":           `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}`,
	".claude.json":                    "{\n  \"numStartups\": 3,\n  \"projects\": {}\n}",
	".gemini/settings.json":           "\uFEFF{\r\n\t// my theme\r\n\t\"ui\": {\"theme\": \"dark\"},\r\n\t\"mcpServers\": {}\r\n}\r\n",
	".codex/config.toml":              "model = \"m\" # mine\n\n[mcp_servers.other]\ncommand = \"other\"",
	".cursor/mcp.json":                `{"mcpServers": {"other": {"command": "other"}}}`,
	".kiro/config.json":               "{}",
	".copilot/config.json":            "{}",
	".config/opencode/opencode.jsonc": "{\n  /* mine */ \"theme\": \"dark\",\n}\n",
}

func homeWith(t *testing.T, files map[string]string) *testkit.Project {
	t.Parallel()
	p := testkit.NewProject(t, nil)
	for name, content := range files {
		writeHome(p, name, content)
	}
	return p
}

func writeHome(p *testkit.Project, name, content string) {
	testkit.Must(p.T, diskfile.WriteUnsynced(filepath.Join(p.Home, name), []byte(content), 0o600))
}

// contents lists a folder's files and folders with their modes, apart from our own config folder.
func contents(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	testkit.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == ".config" {
			return err
		}
		if name == ".config/wicked-testing" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		text, _ := os.ReadFile(filepath.Join(dir, name))
		found[name] = info.Mode().String() + " " + string(text)
		return err
	}))
	return found
}

func installer(p *testkit.Project, wantExit int, args ...string) (report install.Report) {
	p.T.Helper()
	if result := p.RunJSON(&report, args...); result.Exit != wantExit {
		p.T.Fatalf("%v exited %d, want %d:\n%s", args, result.Exit, wantExit, result.Stdout)
	}
	return report
}

func wantSame(t *testing.T, what string, before, after map[string]string) {
	t.Helper()
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("%s changed files:\n%s", what, diff)
	}
}

func TestInstallThenUninstallGivesTheSameBytes(t *testing.T) {
	p := homeWith(t, everyCLI)
	before := contents(t, p.Home)
	if report := installer(p, 0, "install", "--dry-run", "--hooks"); len(report.Targets[0].Changes) == 0 {
		t.Error("the dry run lists no changes")
	}
	p.Run("install", "--help")
	wantSame(t, "a dry run", before, contents(t, p.Home))

	report := installer(p, 0, "install", "--hooks")
	if len(report.Targets) != 7 {
		t.Fatalf("found %d CLIs", len(report.Targets))
	}
	for _, target := range report.Targets {
		config, err := os.ReadFile(target.Config)
		testkit.Must(t, err)
		if test := target.SelfTest; test == nil || test.Honest != "PASS" || test.Cheat != "FAIL" || test.Isolation.Level == "" {
			t.Errorf("%s: self-test %+v", target.CLI, test)
		}
		for _, approval := range []string{"trust", "autoApprove", "approval_mode", "allow"} {
			if strings.Contains(string(config), approval) {
				t.Errorf("%s approves tools:\n%s", target.Config, config)
			}
		}
	}
	installed := contents(t, p.Home)
	installer(p, 0, "update")
	p.Run("uninstall", "--help")
	wantSame(t, "installing again", installed, contents(t, p.Home))

	var status struct{ Targets []install.State }
	testkit.Must(t, json.Unmarshal([]byte(p.Run("status", "--json").Stdout), &status))
	if len(status.Targets) != 7 || slices.ContainsFunc(status.Targets, func(s install.State) bool { return !s.UpToDate || s.Program != testkit.Binary(t) }) {
		t.Errorf("status: %+v", status.Targets)
	}

	installer(p, 0, "uninstall")
	wantSame(t, "install and uninstall", before, contents(t, p.Home))
}

func TestProjectScopeLeavesTheHomeFolderAlone(t *testing.T) {
	p := homeWith(t, everyCLI)
	p.Write(".mcp.json", `{"mcpServers": {}}`)
	home, project := contents(t, p.Home), contents(t, p.Root)
	installer(p, 0, "install", "--scope", "project", "--skip-self-test", "--hooks")
	for _, config := range []string{".mcp.json", ".gemini/settings.json", ".codex/config.toml", ".kiro/settings/mcp.json", "opencode.json"} {
		if !strings.Contains(p.Read(config), "wicked-testing") {
			t.Errorf("%s lacks the server", config)
		}
	}
	wantSame(t, "a project's install", home, contents(t, p.Home))
	installer(p, 0, "uninstall", "--scope=project")
	wantSame(t, "install and uninstall", project, contents(t, p.Root))
}

func TestAConfigThatCannotBeParsedIsLeftAlone(t *testing.T) {
	p := homeWith(t, map[string]string{".gemini/settings.json": `{"ui": `, ".cursor/mcp.json": "{}"})
	before := contents(t, filepath.Join(p.Home, ".gemini"))
	report := installer(p, 1, "install", "--skip-self-test")
	if gemini, cursor := report.Targets[0], report.Targets[1]; !strings.Contains(gemini.Error, "settings.json was left alone") || cursor.Status != install.StatusChanged {
		t.Errorf("got %+v", report.Targets)
	}
	wantSame(t, "a refused install", before, contents(t, filepath.Join(p.Home, ".gemini")))
}

func TestUninstallKeepsWhatTheUserDidMeanwhile(t *testing.T) {
	p := homeWith(t, map[string]string{".cursor/settings.json": "{}"})
	installer(p, 0, "install", "--skip-self-test")
	const skill = ".cursor/skills/wicked-testing-plan/SKILL.md"
	writeHome(p, skill, "my own way")
	writeHome(p, ".cursor/mcp.json", `{"mcpServers": {"wicked-testing": {}, "later": {}}}`)
	installer(p, 0, "update")
	installer(p, 0, "uninstall")
	left := contents(t, p.Home)
	if !strings.HasSuffix(left[skill], "my own way") || !strings.HasSuffix(left[".cursor/mcp.json"], `{"mcpServers": { "later": {}}}`) {
		t.Errorf("left %q", left)
	}
}

func TestALinkedConfigStaysALink(t *testing.T) {
	p := homeWith(t, map[string]string{"dotfiles/mcp.json": "{}", ".cursor/settings.json": "{}"})
	if err := os.Symlink("../dotfiles/mcp.json", filepath.Join(p.Home, ".cursor/mcp.json")); err != nil {
		testkit.Lacking(t, "needs symbolic links: %v", err)
	}
	installer(p, 0, "install", "--skip-self-test")
	if files := contents(t, p.Home); !strings.HasPrefix(files[".cursor/mcp.json"], "L") || !strings.Contains(files["dotfiles/mcp.json"], "serve") {
		t.Errorf("got %q", files[".cursor/mcp.json"])
	}
}

func TestTheNodePackagesFilesAreRemovedOnlyWhenAsked(t *testing.T) {
	p := homeWith(t, map[string]string{
		".claude/settings.json": "{}", ".claude/skills/.wicked-testing-version": "0.3.3", ".claude/agents/wicked-testing-test-oracle.md": "old",
		".claude/commands/wicked-testing/run.md": "old", ".claude/skills/wicked-testing-test-runner/SKILL.md": "old",
		".claude/skills/test-runner/SKILL.md": "the user's own", ".claude/agents/mine.md": "the user's own",
	})
	before := contents(t, p.Home)
	if report := installer(p, 0, "install", "--skip-self-test"); len(report.Targets[0].Legacy) != 3 {
		t.Errorf("found %q", report.Targets[0].Legacy)
	}
	installer(p, 0, "uninstall")
	wantSame(t, "install and uninstall", before, contents(t, p.Home))

	installer(p, 0, "install", "--skip-self-test")
	installer(p, 0, "uninstall", "--remove-legacy")
	for name, content := range contents(t, p.Home) {
		if strings.Contains(name, "wicked-testing") {
			t.Errorf("%s is left: %s", name, content)
		}
	}
	if !diskfile.Exists(filepath.Join(p.Home, ".claude/skills/test-runner/SKILL.md")) {
		t.Error("the user's own skill is gone")
	}
}

func TestFlagsChooseTheTargets(t *testing.T) {
	p := homeWith(t, map[string]string{".gemini/settings.json": "{}", ".codex/auth.json": "{}", ".kiro/unrelated": ""})
	for want, args := range map[string][]string{
		"gemini codex":      {},
		"codex":             {"--cli=Codex,claude"},
		"gemini codex kiro": {"--assume-cli", "kiro"},
		"cursor":            {"--path=~/elsewhere/.cursor"},
	} {
		var names []string
		for _, target := range installer(p, 0, append(args, "install", "--dry-run")...).Targets {
			names = append(names, target.CLI)
			if !strings.HasPrefix(target.Dir, p.Home) {
				t.Errorf("%v: the folder is %s", args, target.Dir)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%v chose %q, want %q", args, got, want)
		}
	}
}

func TestInstallPicksAJudgeOnceAndKeepsIt(t *testing.T) {
	p := homeWith(t, map[string]string{".gemini/settings.json": "{}"})
	bin := t.TempDir()
	for _, name := range []string{"claude", "gemini"} {
		testkit.Must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	}
	p.Env = append(p.Env, "PATH="+bin, "WICKED_TESTING_JUDGE=")
	for _, c := range [][]string{{"gemini"}, {"claude", "--judge", "claude"}, {"claude"}} {
		if got := installer(p, 0, append(c[1:], "update")...).Judge; got != c[0] {
			t.Errorf("%v: the judge is %q, want %q", c[1:], got, c[0])
		}
	}
}

func TestInstallRecordsAndTriesTheJudge(t *testing.T) {
	const config = ".config/wicked-testing/config.json"
	p := homeWith(t, map[string]string{".cursor/mcp.json": "{}", config: "{torn"})
	p.Env = append(p.Env, "WICKED_TESTING_JUDGE=")
	before := contents(t, p.Home)
	if result := p.Run("install", "--judge", "api"); result.Exit != 1 {
		t.Errorf("with a torn config: %+v", result)
	}
	wantSame(t, "a refused install", before, contents(t, p.Home))
	writeHome(p, config, "{}")
	if got := installer(p, 0, "install", "--judge", "api"); !strings.Contains(got.JudgeProblem, "WICKED_TESTING_JUDGE_URL") {
		t.Errorf("with no URL: %+v", got)
	}
	p.Env = append(p.Env, "WICKED_TESTING_JUDGE_URL="+mockmodel.Start(t, mockmodel.Turns()).URL)
	installer(p, 0, "update", "--judge", "api")
	p.Env = append(p.Env, "WICKED_TESTING_JUDGE_URL=")
	if got := installer(p, 0, "install"); got.JudgeIsolation != "view" || got.JudgeProblem != "" {
		t.Errorf("with the URL recorded: %+v", got)
	}
}

func TestExitCodes(t *testing.T) {
	p := homeWith(t, nil)
	for command, want := range map[string]int{
		"install": 1, "update": 1, "uninstall": 1, "install --cli=nope": 1, "status": 0, "version": 0, "-v": 0, "--version": 0,
		"check": 2, "check --require=1.2": 2, "check --require=latest": 2, "check --require=>=0.3.3": 0, "check --require <0.4.0": 1,
		"check --require=^0.3.0": 1, "check --require=~0.0.1": 1, "check --require=>0.0.0": 0, "install --scope=team": 64, "install --bogus": 64,
	} {
		if result := p.Run(strings.Fields(command)...); result.Exit != want {
			t.Errorf("%s exited %d, want %d: %s%s", command, result.Exit, want, result.Stdout, result.Stderr)
		}
	}
}

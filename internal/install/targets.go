package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// The scopes of an installation.
const (
	ScopeUser    = "user"
	ScopeProject = "project"
)

// Target is one config folder of one CLI.
type Target struct {
	CLI   string `json:"cli"`
	Dir   string `json:"dir"`
	Scope string `json:"scope"`
}

// Selection is the flags that choose targets.
type Selection struct {
	// Only narrows what was detected; Assume adds CLIs that were not.
	Only, Assume []string
	// Path is one config folder to use instead.
	Path  string
	Scope string
	// Root is the project, for the project scope.
	Root string
}

func (t Target) client() client {
	c, _ := clientNamed(t.CLI)
	return c
}

func clientNamed(name string) (client, error) {
	var names []string
	for _, c := range clients() {
		if strings.EqualFold(c.name, strings.TrimSpace(name)) {
			return c, nil
		}
		names = append(names, c.name)
	}
	return client{}, fault.New("ERR_UNKNOWN_CLI", "%q is not a CLI that we know", name).WithFix("use %s", strings.Join(names, ", "))
}

func canonical(names []string) ([]string, error) {
	known := make([]string, len(names))
	for i, name := range names {
		c, err := clientNamed(name)
		if err != nil {
			return nil, err
		}
		known[i] = c.name
	}
	return known, nil
}

// Targets lists the config folders that the selection means: those detected or assumed, and those installed into before.
func (s Selection) Targets() (targets []Target, err error) {
	if s.Scope != ScopeUser && s.Scope != ScopeProject {
		return nil, fault.Usage("--scope cannot be %q", s.Scope).WithFix("use user or project")
	}
	if s.Only, err = canonical(s.Only); err != nil {
		return nil, err
	}
	if s.Assume, err = canonical(s.Assume); err != nil {
		return nil, err
	}
	if s.Path != "" {
		return s.customTarget()
	}
	if s.Scope == ScopeProject {
		if s.Root, err = project.Root(s.Root); err != nil {
			return nil, err
		}
	}
	book, err := loadReceipts()
	if err != nil {
		return nil, err
	}
	for _, c := range clients() {
		if len(s.Only) == 0 || slices.Contains(s.Only, c.name) {
			targets = append(targets, s.targetsOf(c, book.Targets)...)
		}
	}
	return targets, nil
}

func (s Selection) targetsOf(c client, installed []Target) (targets []Target) {
	dirs, assumed := c.detect(), slices.Contains(s.Assume, c.name)
	if s.Scope == ScopeProject {
		t := Target{c.name, filepath.Join(s.Root, c.projectFolder), ScopeProject}
		if len(dirs) > 0 || assumed || len(s.Only) > 0 || slices.Contains(installed, t) || t.registered() {
			return []Target{t}
		}
		return nil
	}
	if len(dirs) == 0 && assumed {
		dirs = []string{expandHome("~/" + c.folders[0])}
	}
	for _, dir := range dirs {
		targets = append(targets, Target{c.name, dir, ScopeUser})
	}
	for _, t := range installed {
		if t.CLI == c.name && t.Scope == ScopeUser && !slices.Contains(targets, t) && !c.movedByEnv() {
			targets = append(targets, t)
		}
	}
	return targets
}

func (c client) movedByEnv() bool { return c.folderFromEnv != nil && c.folderFromEnv() != "" }

func (c client) detect() (dirs []string) {
	if c.movedByEnv() {
		return []string{c.folderFromEnv()}
	}
	for _, folder := range c.folders {
		dir := expandHome("~/" + folder)
		if slices.ContainsFunc(c.markers, func(marker string) bool { return diskfile.Exists(filepath.Join(dir, marker)) }) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// customTarget takes the CLI from the flags, else from the folder's name, else it is Claude Code, as for the Node package.
func (s Selection) customTarget() ([]Target, error) {
	named := slices.Compact(slices.Concat(s.Only, s.Assume))
	if len(named) > 1 || s.Scope == ScopeProject {
		return nil, fault.Usage("--path is one CLI's user folder").WithFix("name at most one CLI, and leave out --scope project")
	}
	t := Target{CLI: "claude", Dir: expandHome(s.Path), Scope: ScopeUser}
	for _, c := range clients() {
		if slices.Contains(named, c.name) || len(named) == 0 && strings.Contains(strings.ToLower(filepath.Base(t.Dir)), c.name) {
			t.CLI = c.name
		}
	}
	return []Target{t}, nil
}

// expandHome gives an absolute path. A shell leaves the ~ in --path=~/x alone.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = filepath.Join(home, path[1:])
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func (s Selection) someTargets() ([]Target, error) {
	targets, err := s.Targets()
	if err == nil && len(targets) == 0 {
		err = fault.New("ERR_NO_CLI", "no AI CLI was found in your home folder").
			WithFix("start your CLI once, or name it with --assume-cli or its folder with --path")
	}
	return targets, err
}

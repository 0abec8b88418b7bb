// Package onboard gets a repository its build guide: it finds what the repository declares, drafts a guide with no
// model, and checks, rehearses and probes one. It proposes a file, and never commits or pushes.
package onboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/packages"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const maxConfigSize = 4 << 20

// Discovery is what a repository says about how it is tested.
type Discovery struct {
	Repo string `json:"repo"`
	// Files are those that were read, in order.
	Files     []string   `json:"files"`
	Manifests []Manifest `json:"manifests"`
	// Commands are the candidates for the test command. CISteps are all that CI runs.
	Commands []Entry `json:"commands"`
	CISteps  []Entry `json:"ciSteps"`
	// Verdict is "candidates" or "no-test-command".
	Verdict  string   `json:"verdict"`
	Warnings []string `json:"warnings,omitempty"`
	// Draft is the file that was written, if one was asked for.
	Draft string `json:"draft,omitempty"`
	Next  string `json:"next"`

	packages []packages.Package
	// recipes holds the lines of each "make NAME", "just NAME" and "npm NAME".
	recipes map[string][]Entry
}

// Manifest is a manifest in the root folder.
type Manifest struct {
	File    string            `json:"file"`
	Scripts map[string]string `json:"scripts,omitempty"`
	Error   string            `json:"error,omitempty"`
}

// Entry is a command, and where it stands.
type Entry struct {
	Source  string `json:"source"`
	Command string `json:"command"`
	Cwd     string `json:"cwd,omitempty"`
	// Target is the recipe or script that holds the command.
	Target string `json:"target,omitempty"`
	// Resolves is what the recipe or script that the command calls runs.
	Resolves []Entry `json:"resolves,omitempty"`
	// Placeholder marks the test script that npm init writes.
	Placeholder bool `json:"placeholder,omitempty"`
}

// Discover reads the CI files, the recipes and the manifests of the project at root. It runs none of their commands.
func Discover(ctx context.Context, root string) (*Discovery, error) {
	files, err := worktree.Files(ctx, root)
	if err != nil {
		return nil, err
	}
	d := &Discovery{
		Repo: root, Files: []string{}, Manifests: []Manifest{}, Commands: []Entry{}, CISteps: []Entry{},
		packages: packages.Find(root, files), recipes: map[string][]Entry{},
	}
	d.readEach(files, workflowFile().MatchString, d.readWorkflow)
	d.readEach(files, named(".gitlab-ci.yml"), d.readGitLab)
	d.readEach(files, named("GNUmakefile", "Makefile", "makefile", "justfile", "Justfile", ".justfile"), d.readRecipes)
	for _, name := range []string{"Cargo.toml", "package.json", "pyproject.toml", "setup.cfg", "tox.ini", "go.mod", "build.gradle", "build.gradle.kts", "pom.xml"} {
		d.readEach(files, named(name), d.readManifest)
	}
	d.conclude()
	return d, nil
}

var (
	workflowFile = lazyre.New(`^\.github/workflows/[^/]+\.ya?ml$`)
	recipeCall   = lazyre.New(`(?:^|[;&|]\s*)(make|just|npm|pnpm|yarn)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?([\w:.-]+)`)
)

func named(names ...string) func(string) bool {
	return func(file string) bool { return slices.Contains(names, file) }
}

func (d *Discovery) readEach(files []string, wanted func(string) bool, read func(file, text string) error) {
	for _, file := range files {
		if !wanted(file) {
			continue
		}
		d.Files = append(d.Files, file)
		text, err := textfile.Read(filepath.Join(d.Repo, file), maxConfigSize)
		if err == nil {
			err = read(file, string(text))
		}
		if err != nil {
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s was not read: %v", file, err))
		}
	}
}

func (d *Discovery) readManifest(file, text string) error {
	manifest := Manifest{File: file}
	var node packages.NodeManifest
	if file == "package.json" {
		if err := textfile.ParseJSON(file, []byte(text), &node); err != nil {
			manifest.Error = err.Error()
		}
	}
	manifest.Scripts = node.Scripts
	d.Manifests = append(d.Manifests, manifest)
	scripts := max(strings.Index(text, `"scripts"`), 0)
	for _, name := range slices.Sorted(maps.Keys(node.Scripts)) {
		at := scripts + max(strings.Index(text[scripts:], `"`+name+`"`), 0)
		d.addRecipeLine("npm", Entry{
			Source: source(file, 1+strings.Count(text[:at], "\n")), Command: node.Scripts[name], Target: name, Placeholder: packages.IsStub(node.Scripts[name]),
		})
	}
	return nil
}

func source(file string, line int) string { return fmt.Sprintf("%s:%d", file, line) }

func mentionsTest(text string) bool {
	return strings.Contains(strings.ReplaceAll(strings.ToLower(text), "latest", ""), "test")
}

func (d *Discovery) addRecipeLine(tool string, line Entry) {
	key := tool + " " + line.Target
	d.recipes[key] = append(d.recipes[key], line)
	if mentionsTest(line.Target) {
		d.Commands = append(d.Commands, line)
	}
}

// resolve follows a call of make, just, npm, pnpm or yarn one level.
func (d *Discovery) resolve(entry *Entry) {
	for _, call := range recipeCall().FindAllStringSubmatch(entry.Command, -1) {
		tool := strings.NewReplacer("pnpm", "npm", "yarn", "npm").Replace(call[1])
		if path.Clean(entry.Cwd) == "." {
			entry.Resolves = append(entry.Resolves, d.recipes[tool+" "+call[2]]...)
		}
	}
	entry.Placeholder = entry.Placeholder || len(entry.Resolves) == 1 && entry.Resolves[0].Placeholder
}

func (d *Discovery) conclude() {
	for i := range d.Commands {
		d.resolve(&d.Commands[i])
	}
	var fromCI []Entry
	for i := range d.CISteps {
		if d.resolve(&d.CISteps[i]); mentionsTest(d.CISteps[i].Command) {
			fromCI = append(fromCI, d.CISteps[i])
		}
	}
	d.Commands = slices.Insert(d.Commands, 0, fromCI...)
	if !d.hasCandidate() {
		d.Commands = append(d.Commands, d.conventionalCommands()...)
	}
	d.Verdict, d.Next = "no-test-command", "No build/test guide: the floor will run this repo's checks exit-code only."
	if d.hasCandidate() {
		d.Verdict, d.Next = "candidates", "Draft a guide with `wicked-testing guide discover --draft "+guide.Path+"`."
	}
}

func (d *Discovery) hasCandidate() bool {
	return slices.ContainsFunc(d.Commands, func(entry Entry) bool { return !entry.Placeholder })
}

// conventionalCommands are those of packages that have tests, although nothing says how to run them.
func (d *Discovery) conventionalCommands() (entries []Entry) {
	for _, p := range d.packages {
		if r := d.runnerOf(p); r != nil {
			entries = append(entries, Entry{Source: source(cmp.Or(p.Manifest, likeliestTest(p.Files, packages.IsPythonTest)), 1), Command: r.command, Cwd: p.Dir})
		}
	}
	return entries
}

// Package packages finds the Node, Go, Cargo and Python packages of a project by their manifests. It runs nothing.
package packages

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxManifest = 4 << 20

// Kind is a package's ecosystem.
type Kind string

// The kinds.
const (
	Node   Kind = "node"
	Go     Kind = "go"
	Cargo  Kind = "cargo"
	Python Kind = "python"
)

// Package is a folder with a manifest.
type Package struct {
	Kind Kind
	// Dir and Manifest are slash-separated from the project's root. Python tests with no manifest have none.
	Dir, Manifest string
	// Err says why the manifest cannot be read.
	Err error
	// Workspace says that the package's test command takes in the packages of its kind below it.
	Workspace bool
	// Files are those under Dir, relative to it.
	Files []string
	NodeManifest

	root string
}

// NodeManifest is what we read of a package.json.
type NodeManifest struct {
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
	Workspaces      any               `json:"workspaces"`
}

var (
	pythonTest        = lazyre.New(`(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$`)
	nodeTest          = lazyre.New(`(?:\.test|\.spec|(?:^|/)__tests__/[^/]*)\.[cm]?[jt]sx?$`)
	cargoWorkspace    = lazyre.New(`(?m)^\s*\[workspace[\].]`)
	pythonPathSetting = lazyre.New(`(?m)^\s*pythonpath\s*=`)
)

// IsPythonTest reports whether pytest would collect a file of this name.
func IsPythonTest(file string) bool { return pythonTest().MatchString(file) }

// IsNodeTest reports whether jest or vitest would run a file of this name.
func IsNodeTest(file string) bool { return nodeTest().MatchString(file) }

// Find lists the packages among a project's files, those nearer the root first.
func Find(root string, files []string) (found []Package) {
	files = slices.DeleteFunc(slices.Clone(files), isForeign)
	for _, file := range files {
		kind, dir := kindOf(path.Base(file)), path.Dir(file)
		if kind != "" && !slices.ContainsFunc(found, func(p Package) bool { return p.Kind == kind && p.Dir == dir }) {
			found = append(found, read(Package{Kind: kind, Dir: dir, Manifest: file, Files: under(dir, files), root: root}))
		}
	}
	if !slices.ContainsFunc(found, func(p Package) bool { return p.Kind == Python }) && slices.ContainsFunc(files, IsPythonTest) {
		found = append(found, Package{Kind: Python, Dir: ".", Workspace: true, Files: files, root: root})
	}
	depth := func(p Package) int { return strings.Count(path.Join(p.Dir, "manifest"), "/") }
	slices.SortStableFunc(found, func(a, b Package) int { return cmp.Compare(depth(a), depth(b)) })
	return found
}

// isForeign reports whether a file lies where manifests are samples or other people's.
func isForeign(file string) bool {
	return strings.HasPrefix(file, ".") && strings.Contains(file, "/") ||
		diskfile.InFolder(file, "node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__", "examples", "templates", "site-packages")
}

func kindOf(name string) Kind {
	switch name {
	case "package.json":
		return Node
	case "go.mod":
		return Go
	case "Cargo.toml":
		return Cargo
	case "pyproject.toml", "setup.cfg", "setup.py", "pytest.ini", "tox.ini":
		return Python
	}
	return ""
}

func under(dir string, files []string) (inside []string) {
	if dir == "." {
		return files
	}
	for _, file := range files {
		if rel, ok := strings.CutPrefix(file, dir+"/"); ok {
			inside = append(inside, rel)
		}
	}
	return inside
}

func read(p Package) Package {
	file := filepath.Join(p.root, p.Manifest)
	if info, err := os.Lstat(file); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		p.Err = fmt.Errorf("%s is a link", p.Manifest)
		return p
	}
	text, err := textfile.Read(file, maxManifest)
	if err == nil && p.Kind == Node {
		err = textfile.ParseJSON(p.Manifest, text, &p.NodeManifest)
	}
	p.Err = err
	p.Workspace = p.Kind == Python || p.Workspaces != nil || p.Kind == Node && p.Has("pnpm-workspace.yaml") || cargoWorkspace().Match(text)
	return p
}

// Has reports whether the package has a file, by its path from Dir.
func (p Package) Has(file string) bool { return slices.Contains(p.Files, file) }

// Text is the content of one of the package's files, or "".
func (p Package) Text(file string) string {
	text, _ := textfile.Read(filepath.Join(p.root, p.Dir, file), maxManifest)
	return string(text)
}

// Contains reports whether running p's tests runs other's too.
func (p Package) Contains(other Package) bool {
	return p.Workspace && p.Kind == other.Kind && p.Dir != other.Dir && (p.Dir == "." || strings.HasPrefix(other.Dir, p.Dir+"/"))
}

// HasOwnTests reports whether a Node package has test files that belong to none of its members.
func (p Package) HasOwnTests(all []Package) bool {
	return slices.ContainsFunc(p.Files, func(file string) bool {
		return IsNodeTest(file) && !slices.ContainsFunc(all, func(member Package) bool {
			return p.Contains(member) && strings.HasPrefix(path.Join(p.Dir, file), member.Dir+"/")
		})
	})
}

// HasScript reports whether package.json has a script of this name, other than the stub that npm init writes.
func (p Package) HasScript(name string) bool {
	return p.Scripts[name] != "" && !IsStub(p.Scripts[name])
}

// IsStub reports whether a script is the one that npm init writes for "test".
func IsStub(script string) bool { return strings.Contains(script, "no test specified") }

// Needs reports whether package.json depends on a package.
func (p Package) Needs(name string) bool {
	return p.Dependencies[name] != "" || p.DevDependencies[name] != ""
}

// Installed reports whether a path exists under the node_modules of the package, or of a folder above it in the project.
func (p Package) Installed(name string) bool {
	for dir := p.Dir; ; dir = path.Dir(dir) {
		if diskfile.Exists(filepath.Join(p.root, dir, "node_modules", name)) {
			return true
		}
		if dir == "." {
			return false
		}
	}
}

// InstallCommand installs a Node package's dependencies as its lock file has them, and runs none of their scripts.
func (p Package) InstallCommand() []string {
	switch {
	case p.Has("pnpm-lock.yaml"):
		return []string{"pnpm", "install", "--frozen-lockfile", "--ignore-scripts"}
	case p.Has("yarn.lock"):
		return []string{"yarn", "install", "--frozen-lockfile", "--ignore-scripts"}
	case p.Has("package-lock.json"):
		return []string{"npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"}
	}
	return []string{"npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"}
}

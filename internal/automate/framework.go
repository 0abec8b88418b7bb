package automate

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/packages"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// The frameworks.
const (
	Go         = "go"
	Pytest     = "pytest"
	Vitest     = "vitest"
	Jest       = "jest"
	Playwright = "playwright"
)

var playwrightTestDir = lazyre.New(`(?m)^\s*[^/\n]*\btestDir\s*:\s*['"]([^'"]+)['"]`)

// home is the framework, and the package that its tests belong to.
type home struct {
	framework string
	packages.Package
}

// detect prefers the package nearest the root, and there Playwright, as the Node package did.
func detect(ctx context.Context, root, wanted string) (home, error) {
	files, err := worktree.Files(ctx, root)
	if err != nil {
		return home{}, err
	}
	found := packages.Find(root, files)
	for _, p := range found {
		for _, framework := range frameworksOf(p) {
			if wanted == "" || wanted == framework {
				return home{framework, p}, nil
			}
		}
	}
	switch wanted {
	case "":
		return home{}, fault.New("ERR_TOOL_MISSING", "the project uses none of go, pytest, vitest, jest and playwright").WithFix("name one with --framework")
	case Go:
		return home{}, fault.New("ERR_TOOL_MISSING", "the project has no go.mod").WithFix("run `go mod init`, or name another framework")
	}
	if i := slices.IndexFunc(found, func(p packages.Package) bool { return p.Kind == packages.Node }); i >= 0 && wanted != Pytest {
		return home{wanted, found[i]}, nil
	}
	return home{wanted, packages.Package{Dir: "."}}, nil
}

func frameworksOf(p packages.Package) (frameworks []string) {
	switch p.Kind {
	case packages.Go:
		return []string{Go}
	case packages.Python:
		return []string{Pytest}
	}
	for _, pair := range [][2]string{{Playwright, "@playwright/test"}, {Vitest, "vitest"}, {Jest, "jest"}} {
		if p.Needs(pair[1]) {
			frameworks = append(frameworks, pair[0])
		}
	}
	return frameworks
}

// folder is where the framework finds the test, from the package's folder.
func (h home) folder() string {
	if h.framework == Playwright {
		config := cmp.Or(h.Text("playwright.config.ts"), h.Text("playwright.config.js"), h.Text("playwright.config.mjs"), h.Text("playwright.config.cjs"))
		if found := playwrightTestDir().FindStringSubmatch(config); found != nil {
			return path.Join(found[1], "scenarios")
		}
	}
	return "tests/scenarios"
}

func (h home) isModule() bool {
	var manifest struct{ Type string }
	return json.Unmarshal([]byte(h.Text("package.json")), &manifest) == nil && manifest.Type == "module"
}

func (h home) fileName(slug string) string {
	switch snake := strings.ReplaceAll(slug, "-", "_"); h.framework {
	case Go:
		// The suffix keeps a name that ends in _linux or _js from becoming a build constraint.
		return snake + "_scenario_test.go"
	case Pytest:
		return "test_" + snake + "_scenario.py"
	case Playwright:
		return slug + ".spec.js"
	}
	return slug + ".test.js"
}

// command runs one test file, from the package's folder.
func (h home) command(file, slug string) []string {
	switch h.framework {
	case Go:
		return []string{"go", "test", "-count=1", "-run", "^" + goTestName(slug) + "$", "./" + path.Dir(file)}
	case Pytest:
		return append(h.Pytest(), "-q", "-p", "no:cacheprovider", file)
	case Playwright:
		return []string{"npx", "--no", "--", "playwright", "test", "--reporter=line", file}
	case Vitest:
		return []string{"npx", "--no", "--", "vitest", "run", file}
	}
	if h.isModule() {
		return []string{"npx", "--no", "--node-options=--experimental-vm-modules", "--", "jest", "--runTestsByPath", file}
	}
	return []string{"npx", "--no", "--", "jest", "--runTestsByPath", file}
}

func goTestName(slug string) string {
	name := "Test"
	for word := range strings.SplitSeq(slug, "-") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name + "Scenario"
}

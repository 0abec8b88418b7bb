// Package goskip finds from their source that all of some Go packages' tests skip, which go test shows only with -v.
// It says so only where that is certain.
package goskip

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

var (
	moduleLine = lazyre.New(`(?m)^module\s+"?([^\s"]+)`)
	plainCall  = lazyre.New(`(?m)^(?:cd \S+ && )?go test\b.*`)
	runFlag    = lazyre.New(`\s--?run[= ](?:'([^'/]+)'|"([^"/$]+\$?)"|([\w^.]+\$?))(?:\s|$)`)
	shortFlag  = lazyre.New(`\s--?short(?:\s|$)`)
)

// Run is a step in which go test printed "ok" for some packages.
type Run struct {
	Root string
	// Packages are import paths.
	Packages []string
	// Code is the step's, and Env the variables that it left exported, as NAME=value.
	Code string
	Env  []string
}

// AllSkipped reports whether every test that go test can have run was bound to skip.
func (r Run) AllSkipped() bool {
	if len(r.Packages) == 0 || strings.Contains(r.Code, "-bench") {
		return false
	}
	known := r.facts()
	return !slices.ContainsFunc(r.Packages, func(path string) bool {
		dir := r.folder(path)
		return dir == "" || !allSkip(dir, known)
	})
}

// facts are what is known of how go test was called.
type facts struct {
	short bool
	// selected is nil where any test may have run, and unset where the environment is unknown.
	selected *regexp.Regexp
	unset    func(name string) bool
}

// facts knows nothing of a call that a script or a wrapper makes, since that may add flags and variables.
func (r Run) facts() (f facts) {
	call := plainCall().FindString(r.Code)
	if call == "" || strings.Count(r.Code, "go test") > 1 {
		return f
	}
	f.short = shortFlag().MatchString(call)
	if m := runFlag().FindStringSubmatch(call); m != nil {
		f.selected, _ = regexp.Compile(m[1] + m[2] + m[3])
	}
	if len(r.Env) > 0 && !strings.ContainsAny(r.Code, "()") {
		f.unset = func(name string) bool {
			return !strings.Contains(r.Code, name) && !slices.ContainsFunc(r.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		}
	}
	return f
}

// folder finds a package in any module of the project, or gives "".
func (r Run) folder(importPath string) (found string) {
	_ = filepath.WalkDir(r.Root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // What cannot be read holds no package of ours.
		}
		if name := entry.Name(); dir != r.Root && (name[0] == '.' || slices.Contains([]string{"node_modules", "vendor", "testdata"}, name)) {
			return fs.SkipDir
		}
		text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if m := moduleLine().FindSubmatch(text); m != nil {
			rest, inside := strings.CutPrefix(importPath+"/", string(m[1])+"/")
			if inside && len(testFiles(filepath.Join(dir, rest))) > 0 {
				found = filepath.Join(dir, rest)
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}

func testFiles(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "[^._]*_test.go")
	return names
}

func allSkip(dir string, known facts) bool {
	s := source{facts: known, functions: map[string][]*ast.BlockStmt{}}
	var tests []*ast.BlockStmt
	for _, name := range testFiles(dir) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return false
		}
		if mayChangeEnvironment(file) {
			s.unset = nil
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Body != nil {
				s.functions[f.Name.Name] = append(s.functions[f.Name.Name], f.Body)
				if isTest(f.Name.Name) && (known.selected == nil || known.selected.MatchString(f.Name.Name)) {
					tests = append(tests, f.Body)
				}
			}
		}
	}
	return len(tests) > 0 && !slices.ContainsFunc(tests, func(body *ast.BlockStmt) bool { return !s.skips(body, 0) })
}

func isTest(name string) bool {
	return name != "TestMain" && (strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Example") || strings.HasPrefix(name, "Fuzz"))
}

func mayChangeEnvironment(file *ast.File) bool {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.Ident:
			if slices.Contains([]string{"Setenv", "TestMain", "init", "godotenv"}, node.Name) {
				return true
			}
		case *ast.ImportSpec:
			if node.Name != nil && node.Name.Name == "_" {
				return true
			}
		}
	}
	return false
}

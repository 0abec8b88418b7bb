package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
)

// Env adapts an environment to programs that run in dir, a folder of the copy: paths into the checkout lead into
// the copy, temporary files go with it, and no build output is shared with another copy.
func (c *Copy) Env(env []string, dir string) []string {
	set := map[string][]string{"PATH": virtualEnvPrograms(dir, c.Root), "PYTHONPATH": pythonSources(dir)}
	var adapted []string
	for _, entry := range git.CleanEnv(env) {
		name, value, _ := strings.Cut(entry, "=")
		switch name = strings.ToUpper(name); name {
		case "PATH", "PYTHONPATH":
			set[name] = append(set[name], filepath.SplitList(c.translateText(value))...)
			if name == "PATH" {
				// Programs in an ignored folder of the checkout are not in the copy.
				set[name] = append(set[name], slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return c.translate(dir) == dir })...)
			}
		case "VIRTUAL_ENV", "NODE_PATH":
			adapted = append(adapted, c.translateText(entry))
		case "CARGO_TARGET_DIR", "TMPDIR", "TMP", "TEMP", "PWD":
		default:
			adapted = append(adapted, entry)
		}
	}
	for name, dirs := range set {
		if len(dirs) > 0 {
			adapted = append(adapted, name+"="+strings.Join(dirs, string(os.PathListSeparator)))
		}
	}
	return append(adapted, "TMPDIR="+c.tempDir(), "TMP="+c.tempDir(), "TEMP="+c.tempDir(), "PWD="+dir)
}

// Program is the path of a program in the project's own Python environment, or else name as it is.
func (c *Copy) Program(name, dir string) string {
	for _, folder := range virtualEnvPrograms(dir, c.Root) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.Base(name) == name {
			return path
		}
	}
	return name
}

// translateText is translate for every path in a text.
func (c *Copy) translateText(text string) string {
	paths := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(c.source, "?")) + `(?:$|[/\\:;"'\s])`)
	return paths.ReplaceAllStringFunc(text, func(match string) string { return c.top + match[len(c.source):] })
}

func virtualEnvPrograms(dirs ...string) (found []string) {
	for _, dir := range slices.Compact(dirs) {
		for _, name := range []string{".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"} {
			if path := filepath.Join(dir, name); diskfile.IsDir(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// pythonSources goes ahead of an editable install in an outside environment, which leads to the checkout.
func pythonSources(dir string) []string {
	if !diskfile.Exists(filepath.Join(dir, "pyproject.toml")) && !diskfile.Exists(filepath.Join(dir, "setup.py")) {
		return nil
	}
	if src := filepath.Join(dir, "src"); diskfile.IsDir(src) && !diskfile.Exists(filepath.Join(src, "__init__.py")) {
		return []string{src}
	}
	return []string{dir}
}

package diskfile

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Inside resolves name, absolute or relative to root, and refuses it if it or a link on its way leaves root.
// The file need not exist. rel has forward slashes, and is "." for root itself.
func Inside(root, name string) (abs, rel string, err error) {
	abs = filepath.Clean(filepath.FromSlash(name))
	if !filepath.IsAbs(abs) {
		abs = filepath.Join(root, abs)
	}
	realRoot, _ := resolve(root)
	realPath, resolved := resolve(abs)
	realRel, isInside := relative(realRoot, realPath)
	if !isInside || !resolved || strings.ContainsRune(name, 0) {
		return "", "", fault.New("ERR_PATH_OUTSIDE_PROJECT", "%q leads outside the project %s", name, root).
			WithFix("use a path inside the project, or name another root")
	}
	if rel, isInside = relative(root, abs); !isInside {
		rel = realRel
	}
	return filepath.Join(root, rel), filepath.ToSlash(rel), nil
}

// Contains reports whether the absolute path is dir or lies under it, after following links.
func Contains(dir, path string) bool {
	_, _, err := Inside(dir, path)
	return err == nil
}

func relative(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return rel, err == nil && (rel == "." || filepath.IsLocal(rel))
}

// resolve follows the links in the part of path that exists. A dangling link cannot be resolved.
func resolve(path string) (string, bool) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target, true
	}
	parent := filepath.Dir(path)
	if parent == path || Exists(path) {
		return path, false
	}
	target, ok := resolve(parent)
	return filepath.Join(target, filepath.Base(path)), ok
}

// InFolder reports whether a slash-separated file path has a folder with one of these names, in any letter case.
func InFolder(file string, names ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, folder) }) {
			return true
		}
	}
	return false
}

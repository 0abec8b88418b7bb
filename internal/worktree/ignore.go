package worktree

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const ignoreFile = ".gitignore"

// ignoreRule is a line of a .gitignore file.
type ignoreRule struct {
	// base is the file's folder, with a final slash.
	base, glob                     string
	anchored, foldersOnly, negated bool
}

type ignoreRules []ignoreRule

// withFile adds a folder's .gitignore. One that cannot be read hides nothing.
func (r ignoreRules) withFile(root, dir string) ignoreRules {
	text, _ := textfile.Read(filepath.Join(root, dir, ignoreFile), 1<<20)
	return slices.Concat(r, parseIgnore(strings.TrimPrefix(dir+"/", "/"), string(text)))
}

func parseIgnore(base, text string) (rules ignoreRules) {
	literalBraces := strings.NewReplacer("{", `\{`, "}", `\}`)
	for line := range strings.SplitSeq(text, "\n") {
		glob := strings.TrimRight(line, " ")
		if glob == "" || glob[0] == '#' {
			continue
		}
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		rule := ignoreRule{base: base}
		glob, rule.negated = strings.CutPrefix(glob, "!")
		glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
		rule.anchored = strings.Contains(glob, "/")
		if strings.HasSuffix(glob, "/**") {
			glob += "/*" // For git this names what is inside a folder, and not the folder.
		}
		rule.glob = literalBraces.Replace(strings.TrimPrefix(glob, "/"))
		rules = append(rules, rule)
	}
	return rules
}

// ignore goes by the last rule that matches.
func (r ignoreRules) ignore(rel string, isDir bool) bool {
	for _, rule := range slices.Backward(r) {
		name := path.Base(rel)
		if rule.anchored {
			name = strings.TrimPrefix(rel, rule.base)
		}
		if matched, _ := doublestar.Match(rule.glob, name); matched && (isDir || !rule.foldersOnly) {
			return !rule.negated
		}
	}
	return false
}

package coverage

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Found is a report that lies in a project.
type Found struct {
	// Path is slash-separated from the project's root.
	Path     string
	Modified time.Time
}

// Find lists the reports in the places where coverage tools put them, newest first. They are mostly
// ignored by git, so the folders are probed: the root, and any others that are given from it.
func Find(root string, dirs ...string) (found []Found) {
	for _, dir := range append([]string{"."}, dirs...) {
		for _, name := range []string{
			"coverage/lcov.info", "lcov.info", "coverage.lcov", "coverage.info", "coverage.xml", "cobertura.xml",
			"coverage/cobertura-coverage.xml", "coverage/coverage.xml", "coverage.cobertura.xml",
			"target/site/cobertura/coverage.xml", "coverage.out", "cover.out", "coverage.txt", "c.out", "profile.cov",
		} {
			rel := path.Join(dir, name)
			info, err := os.Lstat(filepath.Join(root, filepath.FromSlash(rel)))
			if err == nil && info.Mode().IsRegular() && !slices.ContainsFunc(found, func(f Found) bool { return f.Path == rel }) {
				found = append(found, Found{rel, info.ModTime()})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Found) int { return b.Modified.Compare(a.Modified) })
	return found
}

// Rooted gives the report under the paths that its files have in the project, which are given.
// Reports name files by another machine's path, a Go import path, or from a subfolder. A file that
// matches no path, or several equally well, is left out.
func (r *Report) Rooted(paths []string) *Report {
	byBase := map[string][]string{}
	for _, p := range paths {
		byBase[path.Base(p)] = append(byBase[path.Base(p)], p)
	}
	// Where two files of the report end alike, such as a/util.go and a/gone/util.go, the closer match has the path.
	type claim struct {
		match
		lines []Lines
	}
	claims := map[string]claim{}
	for name, lines := range r.Files {
		m := r.locate(slashed(name), byBase)
		switch c, taken := claims[m.path]; {
		case m.path == "":
		case !taken || m.spare < c.spare:
			claims[m.path] = claim{m, []Lines{lines}}
		case m.spare == c.spare:
			claims[m.path] = claim{m, append(c.lines, lines)}
		}
	}
	rooted := &Report{Format: r.Format}
	for p, c := range claims {
		for _, lines := range c.lines {
			rooted.mergeFile(p, lines)
		}
	}
	return rooted
}

// match is a project's path, and how many leading parts of the report's name it leaves over.
type match struct {
	path  string
	spare int
}

func (r *Report) locate(name string, byBase map[string][]string) (best match) {
	candidates := byBase[path.Base(name)]
	var names []string
	for _, source := range r.sources {
		names = append(names, path.Join(slashed(source), name))
	}
	for _, full := range append(names, name) {
		for _, candidate := range candidates {
			if len(candidate) > len(best.path) && strings.HasSuffix("/"+full, "/"+candidate) {
				best = match{candidate, strings.Count(full, "/") - strings.Count(candidate, "/")}
			}
		}
	}
	if best.path != "" {
		return best
	}
	// The report starts below the root, or has an import path for a module in a subfolder.
	for spare, rest := 0, name; ; spare++ {
		ending := slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return !strings.HasSuffix(c, "/"+rest) })
		if len(ending) == 1 {
			return match{ending[0], spare + strings.Count(name, "/") + 1}
		}
		if _, rest, _ = strings.Cut(rest, "/"); len(ending) > 1 || !strings.Contains(rest, "/") {
			return match{}
		}
	}
}

func slashed(name string) string {
	return path.Clean(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))
}

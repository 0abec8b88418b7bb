package dataset

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

// Under lists the files at a caller's paths, each a file or a folder. Ignored ones count, since data often is.
func Under(run *specialist.Run, project grant.ReadProject, paths ...string) (files []string, err error) {
	seen := map[string]bool{}
	for _, name := range paths {
		rel, err := run.Target(name)
		if err != nil {
			return nil, err
		}
		start := filepath.Join(project.Root(), rel)
		err = filepath.WalkDir(start, func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			hidden := file != start && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
			if hidden && entry.IsDir() {
				return fs.SkipDir
			}
			found := path.Join(rel, filepath.ToSlash(strings.TrimPrefix(file, start)))
			if !hidden && !entry.IsDir() && !seen[found] {
				files, seen[found] = append(files, found), true
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
)

// CodeScenarioNotFound is the error for a path that holds no scenario.
const CodeScenarioNotFound = "ERR_SCENARIO_NOT_FOUND"

// IsScenarioFile says which files in a folder of scenarios are scenarios, by their path under it:
// all Markdown but a README. One that is no valid scenario is an error, never passed over.
func IsScenarioFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	extension := path.Ext(base)
	hidden := strings.HasPrefix(name, ".") || strings.Contains(name, "/.") || diskfile.InFolder(name, "node_modules")
	return (extension == ".md" || extension == ".markdown") && base != "readme"+extension && !hidden
}

// Discover lists the scenario files that paths name, each once and relative to the project's root.
func Discover(project grant.ReadProject, paths ...string) ([]string, error) {
	var files []string
	for _, name := range paths {
		found, err := discover(project, name)
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(found, func(file string) bool { return slices.Contains(files, file) })...)
	}
	return files, nil
}

func discover(project grant.ReadProject, name string) (files []string, err error) {
	abs, rel, err := project.Resolve(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(abs)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(CodeScenarioNotFound, "there is no scenario %s", rel).WithFix("give a file or folder in %s", project.Root())
	}
	if err != nil || !info.IsDir() {
		return []string{rel}, err
	}
	err = fs.WalkDir(os.DirFS(abs), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && !IsScenarioFile(name+"/any.md"):
			return fs.SkipDir
		case !entry.IsDir() && IsScenarioFile(name):
			files = append(files, path.Join(rel, name))
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fault.New(CodeScenarioNotFound, "the folder %s holds no scenario", rel).WithFix("add a .md file with a `### Step 1:` to it")
	}
	return files, err
}

package userconfig

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Program finds a judge's program, or one that it needs, on PATH. A copy inside the project is never used.
func Program(name, root string) (string, error) {
	refused := ""
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		absolute, _ := filepath.Abs(dir)
		path, err := exec.LookPath(filepath.Join(absolute, name))
		if err != nil {
			continue
		}
		if filepath.IsAbs(dir) && !InProject(root, path) {
			return path, nil
		}
		refused = path
	}
	if refused != "" {
		return "", fault.New("ERR_JUDGE_IN_PROJECT", "%s is refused as a judge: it lies inside the project, or on a relative PATH entry", refused).
			WithFix("install %s outside the project", name)
	}
	return "", fault.New("ERR_JUDGE_NOT_FOUND", "%s is not on PATH", name).WithFix("install it, or choose another judge with %s", EnvJudge)
}

// Installed lists the CLIs that Program finds.
func Installed(root string) []string {
	return slices.DeleteFunc(CLIs(), func(name string) bool {
		_, err := Program(name, root)
		return err != nil
	})
}

// InProject reports whether the project at root controls the absolute path. A link that lies in the project
// and leads out of it counts, because whoever edits the project can turn it.
func InProject(root, path string) bool {
	for ; root != "" && path != filepath.Dir(path); path = filepath.Dir(path) {
		if diskfile.Contains(root, path) {
			return true
		}
	}
	return false
}

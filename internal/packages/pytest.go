package packages

import (
	"os/exec"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

// Pytest is the argv that starts pytest for a Python package. It is "python3 -m pytest" unless the pytest on PATH
// belongs to another Python than the python3 on PATH; then the flag does what -m does for imports.
func (p Package) Pytest() []string {
	module := []string{"python3", "-m", "pytest"}
	for _, dir := range []string{p.Dir, "."} {
		for _, name := range []string{".venv", "venv"} {
			if diskfile.Exists(filepath.Join(p.root, dir, name, "bin", "pytest")) {
				return module
			}
		}
	}
	pytest, err := exec.LookPath("pytest")
	if python, _ := exec.LookPath("python3"); err != nil || filepath.Dir(python) == filepath.Dir(pytest) {
		return module
	}
	if p.Manifest != "" && p.configuresImports() {
		return []string{"pytest"}
	}
	return []string{"pytest", "-o", "pythonpath=."}
}

func (p Package) configuresImports() bool {
	return pythonPathSetting().MatchString(p.Text("pyproject.toml") + p.Text("pytest.ini") + p.Text("setup.cfg") + p.Text("tox.ini"))
}

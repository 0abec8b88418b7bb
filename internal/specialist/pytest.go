package specialist

import (
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/packages"
)

// Pytest gives the program and arguments that start pytest for a package, with its own environment if it has one.
func (r *Run) Pytest(pkg packages.Package, args ...string) (Program, []string) {
	args = append([]string{"-p", "no:cacheprovider"}, args...)
	program := Program{Name: "pytest", Install: "pip install pytest", Local: true}
	path, _, err := r.FindIn(pkg.Dir, program)
	if err != nil {
		return program, args
	}
	if env := filepath.Base(filepath.Dir(filepath.Dir(path))); env == ".venv" || env == "venv" {
		program.Name = "python"
		return program, append([]string{"-m", "pytest"}, args...)
	}
	argv := pkg.Pytest()
	program.Name = argv[0]
	return program, slices.Concat(argv[1:], args)
}

package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// program is the command that a CLI should start. It must still work after this process has gone, and after an upgrade.
func (d *disk) program(scope string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if isTemporary(self) {
		return d.keepCopy(self)
	}
	onPath, err := exec.LookPath(version.Name)
	if err != nil || !sameFile(onPath, self) {
		return self, nil
	}
	if scope == ScopeProject {
		// A project's config is shared with people whose binary lies elsewhere.
		return version.Name, nil
	}
	return filepath.Abs(onPath)
}

// isTemporary recognises the binaries of `go run` and of the npm package, which a cleared cache, a new Node or `npm ci` removes.
func isTemporary(path string) bool {
	path = filepath.ToSlash(path)
	return strings.Contains(path, "/go-build") || strings.Contains(path, "/node_modules/")
}

func (d *disk) keepCopy(self string) (string, error) {
	dir, err := project.UserDir()
	if err != nil {
		return "", err
	}
	kept := filepath.Join(dir, "bin", version.Name+filepath.Ext(self))
	binary, err := os.ReadFile(self)
	if err != nil || d.dryRun {
		return kept, err
	}
	if old, err := os.ReadFile(kept); err == nil && bytes.Equal(old, binary) {
		return kept, nil
	}
	if runtime.GOOS == "windows" {
		// A running program cannot be replaced there, but it can be moved aside.
		_ = os.Rename(kept, kept+".old")
	}
	return kept, diskfile.Write(kept, binary, 0o755)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// Read before any test can change it.
var startEnv = os.Environ()

// Binary is the path of the product, built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	Must(t, err)
	return path
}

// build keeps the binary in .build, so that all test packages share one link.
var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(RepoRoot(), ".build", version.Name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	unlock, err := diskfile.Lock(path + ".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/"+version.Name)
	cmd.Dir, cmd.Env = RepoRoot(), append(startEnv, "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	// The test cache does not know that a test depends on the binary's source, but it does watch files that tests open.
	_, err = os.Stat(path)
	return path, err
})

// Package testkit is what our tests share: the built binary, throwaway projects, and reasons to skip.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

// patience is generous, because tests also run on machines that are very busy.
const patience = 3 * time.Minute

// Read before any test can change the working directory.
var startDir, _ = os.Getwd()

// RepoRoot is the folder that holds our go.mod.
var RepoRoot = sync.OnceValue(func() string {
	dir := startDir
	for !diskfile.Exists(filepath.Join(dir, "go.mod")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
})

// Lacking skips the test for want of something outside the repository. With WT_TEST_NO_SKIP set, as in CI, it fails it.
func Lacking(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("WT_TEST_NO_SKIP") != "" {
		t.Fatalf("may not skip: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Ambiguous skips a case that its rule does not decide, also in CI: an expected value would only be a guess.
func Ambiguous(t testing.TB, why string) {
	t.Helper()
	t.Skip("ambiguous: " + why)
}

// Shared is the path of a file or folder under ../shared. The test skips without it,
// and WT_TEST_WITHOUT_SHARED allows that in a CI that has only the repository.
func Shared(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(RepoRoot(), "..", "shared", filepath.FromSlash(rel))
	if !diskfile.Exists(path) {
		if os.Getenv("WT_TEST_WITHOUT_SHARED") != "" {
			t.Skipf("needs ../shared/%s", rel)
		}
		Lacking(t, "needs ../shared/%s", rel)
	}
	return path
}

// Program is the path of a program on PATH. The test skips without it.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacking(t, "needs %s on PATH", name)
	}
	return path
}

// Installed is the path of something that .ci/run installed under WT_TEST_TOOLS. The test skips without it.
// AI CLIs are only ever found this way, never on PATH, where the developer's own might be.
func Installed(t testing.TB, rel string) string {
	t.Helper()
	tools := os.Getenv("WT_TEST_TOOLS")
	path := filepath.Join(tools, filepath.FromSlash(rel))
	if tools == "" || !diskfile.Exists(path) {
		Lacking(t, "needs %s, which .ci/run installs", rel)
	}
	return path
}

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until done reports true. what finishes the sentence "timed out waiting for".
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

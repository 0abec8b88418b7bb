package diskfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestInsideRefusesEveryWayOut(t *testing.T) {
	base := t.TempDir()
	root := filepath.Join(base, "project")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(root, "src"), 0o755), os.Symlink(base, filepath.Join(root, "out")),
		os.Symlink(filepath.Join(base, "absent"), filepath.Join(root, "dangling")),
		os.Symlink("src", filepath.Join(root, "alias")), os.Symlink(root, filepath.Join(base, "link")),
	); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	for name, want := range map[string]string{
		"": ".", "src/../new/file": "new/file", "alias/a": "alias/a", root + "/src": "src", base + "/link/src": "src", "..dots": "..dots",
		"..": "", "../project2": "", "out/secret": "", "dangling": "", "dangling/file": "", base: "", "a\x00b": "",
	} {
		if _, rel, err := Inside(root, name); rel != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", name, rel, err, want)
		}
	}
}

package testkit

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

// Golden compares got with the file at path. With WT_UPDATE set it writes the file instead.
func Golden(t testing.TB, path string, got []byte) {
	t.Helper()
	if os.Getenv("WT_UPDATE") != "" {
		Must(t, diskfile.WriteUnsynced(path, got, 0o644))
		return
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run this test with WT_UPDATE=1 to write it", err)
	}
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("%s is out of date; run this test with WT_UPDATE=1 (-want +got):\n%s", path, diff)
	}
}

package schemas

import (
	"path/filepath"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestBuildGuideSchema(t *testing.T) {
	generate(t, "build-guide", guide.Guide{})
	paths, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "build-guide/guides"), "*.json"))
	if len(paths) == 0 {
		t.Fatal("no guides")
	}
	for _, path := range append(paths, filepath.Join(testkit.RepoRoot(), guide.Path)) {
		validate(t, "build-guide", path)
	}
}

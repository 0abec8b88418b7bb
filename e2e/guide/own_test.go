package guide_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestOurOwnGuideIsVerified(t *testing.T) {
	text, err := guide.Read(filepath.Join(testkit.RepoRoot(), guide.Path))
	testkit.Must(t, err)
	findings := guide.Lint(text, false)
	if len(findings.Errors)+len(findings.Warnings) > 0 {
		t.Fatalf("%q %q", findings.Errors, findings.Warnings)
	}
	for _, c := range findings.Guide.Checks {
		if why := c.Unverified(); c.IsTest() && why != "" {
			t.Errorf("%s: %s", c.Name, why)
		}
	}
}

func TestOurOwnScenariosPass(t *testing.T) {
	r := newRepo(t, nil)
	r.CopyIn(filepath.Join(testkit.RepoRoot(), "scenarios"))
	paths, _ := filepath.Glob(r.Path("*.md"))
	for _, path := range paths {
		// The binary is built already.
		name := filepath.Base(path)
		r.Write(name, strings.Replace(r.Read(name), `go build -o "$WT_TMP/wt" ./cmd/wicked-testing`, `ln -s "$BUILT" "$WT_TMP/wt"`, 1))
	}
	r.Env = append(r.Env, "BUILT="+testkit.Binary(t))
	if result := r.Run(append([]string{"acceptance"}, paths...)...); result.Exit != 0 {
		t.Errorf("exit %d: %s%s", result.Exit, result.Stdout, result.Stderr)
	}
}

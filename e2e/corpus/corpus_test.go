// Package corpus_test holds what must never PASS, each case beside an honest twin that does.
package corpus_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// sample is a file of the corpus in a project of its own, as s.md.
type sample struct {
	*testkit.Project
	text, wants string
}

func forEach(t *testing.T, folder string, test func(*testing.T, sample)) {
	t.Parallel()
	testkit.Program(t, "python3")
	testkit.Program(t, "curl")
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "line 1\n") }))
	t.Cleanup(stranger.Close)
	template := testkit.NewProject(t, map[string]string{".gitignore": "out/\n", "out/report.txt": "all passed\n"})
	testkit.Must(t, os.CopyFS(template.Path("fixtures"), os.DirFS("testdata/fixtures")))
	template.Git("init", "-q", "--template=")
	template.Commit("start")
	files, _ := filepath.Glob(filepath.Join("testdata", folder, "*.md"))
	if len(files) == 0 {
		t.Fatal("the corpus is empty")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".md"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(file)
			testkit.Must(t, err)
			if !diskfile.Exists(filepath.Join("testdata", "honest", filepath.Base(file))) {
				t.Error("it has no honest twin")
			}
			s := sample{Project: testkit.NewProject(t, map[string]string{"s.md": string(text)}), text: string(text)}
			s.CopyIn(template.Root)
			s.Env = append(s.Env, fmt.Sprint("BUSY_PORT=", stranger.Listener.Addr().(*net.TCPAddr).Port))
			_, s.wants, _ = strings.Cut(s.text, "\nwants: ")
			s.wants, _, _ = strings.Cut(s.wants, "\n")
			test(t, s)
		})
	}
}

func TestCheatsAreCaught(t *testing.T) {
	forEach(t, "cheats", func(t *testing.T, s sample) {
		var report pipeline.Report
		result := s.RunJSON(&report, "acceptance", "s.md")
		if report.Run == nil || string(report.Verdict)+" "+report.Code != s.wants || result.Exit != report.Verdict.Exit() {
			t.Fatalf("exit %d, want %s: %s", result.Exit, s.wants, result.Stdout)
		}
		line := 1 + slices.IndexFunc(strings.Split(s.text, "\n"), func(line string) bool { return strings.HasSuffix(line, "# fails") })
		if line > 0 && !strings.Contains(report.Failures[0].Actual, fmt.Sprintf("line %d:", line)) {
			t.Errorf("line %d is not named in %q", line, report.Failures[0].Actual)
		}
	})
}

func TestWhatWouldBeDroppedIsRefusedWithItsLine(t *testing.T) {
	forEach(t, "refused", func(t *testing.T, s sample) {
		result := s.RunJSON(nil, "acceptance", "s.md")
		if result.Exit != fault.ExitError || !strings.Contains(result.Error, "s.md:"+strings.TrimPrefix(s.wants, "line ")+":") {
			t.Errorf("exit %d, want an error at %s: %s", result.Exit, s.wants, result.Stdout)
		}
	})
}

func TestHonestTwinsPass(t *testing.T) {
	forEach(t, "honest", func(t *testing.T, s sample) { accept(s.Project, verdict.Pass, "acceptance", "s.md") })
}

func accept(p *testkit.Project, want verdict.Word, args ...string) (report pipeline.Report) {
	p.T.Helper()
	if result := p.RunJSON(&report, args...); report.Verdict != want || result.Exit != want.Exit() {
		p.T.Fatalf("%v exited %d, want %s: %s", args, result.Exit, want, result.Stdout)
	}
	return report
}

func TestTheExamplesPassInAFreshClone(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "go")
	module, err := os.ReadFile(filepath.Join(testkit.RepoRoot(), "go.mod"))
	testkit.Must(t, err)
	head, _, _ := strings.Cut(string(module), "require")
	p := testkit.NewProject(t, map[string]string{"go.mod": head})
	testkit.Must(t, os.CopyFS(p.Path("examples"), os.DirFS(filepath.Join(testkit.RepoRoot(), "examples"))))
	p.Commit("start")
	// As the product was built, so that the standard library comes from the cache.
	p.Env = append(p.Env, "CGO_ENABLED=0")
	if report := accept(p, verdict.Pass, "acceptance", "examples/"); len(report.Runs) != 3 || p.Git("status", "--porcelain") != "" {
		t.Errorf("%d runs; git status: %s", len(report.Runs), p.Git("status", "--porcelain"))
	}

	p.Write("examples/shop/orders.go", strings.Replace(p.Read("examples/shop/orders.go"), "count >= bulkQuantity", "count > bulkQuantity", 1))
	accept(p, verdict.Fail, "acceptance", "examples/scenarios/prices.md")
}

package specialistsscan

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	security = "security-test-engineer"
	goMod    = "module example.com/shop\n\ngo 1.22\n"
	// In two parts, so that scanners do not find it in this file.
	token = "ghp" + "_aB3dE5fG7hI9jK1lM2nO4pQ6rS8tU0vWxYz1"
)

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// neverStored fails the test if any evidence or record has the secret.
func neverStored(p *testkit.Project, secret string) {
	p.T.Helper()
	testkit.Must(p.T, filepath.WalkDir(p.Path(".wicked-testing"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if strings.Contains(string(data), secret) {
			p.T.Errorf("the secret is in %s", path)
		}
		return err
	}))
}

func untouched(p *testkit.Project) {
	p.T.Helper()
	if status := p.Git("status", "--porcelain", "--ignored", "--", ".", ":!.wicked-testing"); status != "" {
		p.T.Errorf("the checkout changed:\n%s", status)
	}
}

// withOnly leaves just these programs, and git, on the project's PATH.
func withOnly(p *testkit.Project, programs ...string) {
	p.T.Helper()
	dir := p.T.TempDir()
	for _, name := range append(programs, "git") {
		testkit.Must(p.T, os.Symlink(testkit.Program(p.T, name), filepath.Join(dir, name)))
	}
	p.Env = append(p.Env, "PATH="+dir)
}

func TestSecurityScanners(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "gosec")
	testkit.Program(t, "gitleaks")
	p := testkit.NewProject(t, map[string]string{
		"go.mod":  goMod,
		"shop.go": "package shop\n\nimport \"math/rand\"\n\nconst token = \"" + token + "\"\nfunc ID() (string, int) { return token, rand.Int() }\n",
	})
	p.Commit("Add the shop")
	planted := specialisttest.Want(p, verdict.Fail, security, `{}`)
	if planted.Finding("github-pat").Place() != "shop.go:5" || planted.Finding("G404").Place() != "shop.go:6" {
		t.Errorf("%+v", planted.Findings)
	}
	untouched(p)

	p.Write("shop.go", "package shop\n\nfunc ID() int { return 4 }\n")
	p.Write(".gitignore", ".env\n")
	p.Write(".env", "TOKEN="+token+"\n")
	clean := specialisttest.Want(p, verdict.Pass, security, `{}`).Says("no findings from gitleaks, gosec", "task_ids")
	contains(t, clean.Evidence("security-manual-checklist.md"), "V4 Access control")
	specialisttest.Want(p, verdict.Fail, security, `{"history": true, "scanners": ["gitleaks"]}`).Finding("github-pat")

	p.Write("shop.go", "package shop\n\nfunc ID() int { return missing }\n")
	specialisttest.Want(p, verdict.Inconclusive, security, `{"scanners": ["gosec"]}`).Says("could not compile")
	neverStored(p, token)

	withOnly(p, "gitleaks")
	contains(t, specialisttest.Want(p, verdict.Conditional, security, `{}`).Finding("not-scanned").Fix, "go install")
}

func TestAMissingProgramIsASkip(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, map[string]string{
		"go.mod": goMod, "a.go": "package shop\n", "a_test.go": "package shop\nfunc FuzzA(f *testing.F) {}\n", "main.tf": "",
	})
	withOnly(p)
	for _, name := range []string{security, iac, mutation, fuzzing} {
		specialisttest.Want(p, verdict.Skip, name, `{}`).Says("PROGRAM_MISSING", "Install it")
	}
}

func TestWhatTheCallerSuppliesNeverPasses(t *testing.T) {
	t.Parallel()
	log := func(results string) string {
		return `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scanner"}},"results":[` + results + `]}]}`
	}
	p := testkit.NewProject(t, map[string]string{
		"clean.sarif": log(""), "empty.sarif": "{}",
		"bad.sarif":     log(`{"ruleId":"hardcoded-token","level":"error","message":{"text":"found ` + token + `"}}`),
		"mutation.json": `{"files":{"a.js":{"mutants":[{"status":"Killed"}]}}}`,
	})
	for _, call := range [][2]string{
		{security, `{"sarif": "clean.sarif"}`}, {security, `{"command": "cat clean.sarif"}`},
		{iac, `{"sarif": "clean.sarif"}`}, {mutation, `{"report": "mutation.json"}`},
	} {
		specialisttest.Want(p, verdict.Conditional, call[0], call[1]).Says("CALLER_SUPPLIED")
	}
	specialisttest.Want(p, verdict.Inconclusive, security, `{"sarif": "empty.sarif"}`)
	specialisttest.Want(p, verdict.Inconclusive, security, `{"command": "true"}`)
	specialisttest.Want(p, verdict.Fail, security, `{"command": "cat bad.sarif"}`).Finding("hardcoded-token")
	neverStored(p, token)
}

func TestSecurityOfALiveService(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if r.URL.Path == "/admin" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	p := testkit.NewProject(t, map[string]string{"production.md": "---\nenvironment: production\n---\n"})
	target := `{"target": "` + server.URL + `", `
	specialisttest.Want(p, verdict.Fail, security, target+`"protected": ["/admin", "/export"]}`).Says("GET /export answers 200")
	specialisttest.Want(p, verdict.Pass, security, target+`"protected": ["/admin"]}`)
	specialisttest.Want(p, verdict.Skip, security, target+`"scenario": "production.md"}`).Says("PRODUCTION_NOT_AUTHORIZED")
}

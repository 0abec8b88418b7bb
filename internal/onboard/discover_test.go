package onboard

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

const workflow = `jobs:
  check:
    defaults: {run: {working-directory: web}}
    steps:
      - run: npm ci
      - working-directory: .
        run: |
          # a comment
          echo testing
          make \
            test
`

func discover(t *testing.T, files map[string]string) *Discovery {
	t.Helper()
	d, err := Discover(t.Context(), testkit.NewProject(t, files).Root)
	testkit.Must(t, err)
	return d
}

func brief(entries []Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%s %s [%s] %v", e.Source, e.Command, e.Cwd, brief(e.Resolves)))
	}
	return lines
}

func TestDiscoverFollowsCIIntoRecipes(t *testing.T) {
	for _, saved := range []func(string) string{strings.Clone, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }} {
		d := discover(t, map[string]string{
			".github/workflows/ci.yml": saved(workflow), ".gitlab-ci.yml": saved("unit:\n  script:\n    - npm test\n"),
			"Makefile": saved("X := 1\ntest: build\n\t@go test ./...\n"), "package.json": saved("{\"scripts\": {\n\"test\": \"jest\"}}"),
		})
		want := []string{
			".github/workflows/ci.yml:10 make test [.] [Makefile:3 go test ./... [] []]", ".gitlab-ci.yml:3 npm test [] [package.json:2 jest [] []]",
			"Makefile:3 go test ./... [] []", "package.json:2 jest [] []",
		}
		if got := brief(d.Commands); !slices.Equal(got, want) || len(d.CISteps) != 3 || d.CISteps[0].Cwd != "web" || d.Verdict != "candidates" {
			t.Errorf("got %q and steps %q", got, brief(d.CISteps))
		}
	}
}

func TestNoTestCommand(t *testing.T) {
	d := discover(t, map[string]string{"package.json": `{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}`, ".gitlab-ci.yml": "a: ["})
	if _, err := d.draft(); d.Verdict != "no-test-command" || len(d.Warnings) != 1 || err == nil {
		t.Errorf("%+v, %v", d, err)
	}
}

func TestDraftsPassCheck(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"test":                            {"test_calc.py": ""},
		"install lint test":               {"package.json": `{"scripts":{"test":"vitest run","lint":"eslint ."}}`, "a.spec.ts": ""},
		"test test-2":                     {"Cargo.toml": "[workspace]", "a/Cargo.toml": "[package]", "go.mod": "", "a_test.go": ""},
		"test-api install test-web-admin": {"api/go.mod": "", "api/a_test.go": "", "web/admin/package.json": `{"devDependencies":{"jest":"*"}}`, "web/admin/a.test.js": ""},
	} {
		d := discover(t, files)
		testkit.Must(t, d.WriteDraft(func(text []byte) (string, error) {
			findings := guide.Lint(text, true)
			findings.LintAgainst(d.Repo, nil)
			var names []string
			for _, c := range findings.Guide.Checks {
				names = append(names, c.Name)
			}
			if got := strings.Join(names, " "); got != want || len(findings.Errors)+len(findings.Warnings) > 0 || findings.Guide.Stale([]string{"test_calc.py"}) != "" {
				t.Errorf("want %s, got %s: %q %q", want, got, findings.Errors, findings.Warnings)
			}
			return "", nil
		}))
	}
}

func FuzzCIFiles(f *testing.F) {
	f.Add(workflow)
	f.Add("test: a\n\tmake \\\n x\n")
	f.Add("a: &a {script: [*a]}")
	f.Fuzz(func(t *testing.T, text string) {
		d := &Discovery{recipes: map[string][]Entry{}}
		for _, read := range []func(file, text string) error{d.readWorkflow, d.readGitLab, d.readRecipes} {
			_ = read("file", text)
		}
		d.conclude()
		for _, entry := range slices.Concat(d.Commands, d.CISteps) {
			if strings.TrimSpace(entry.Command) == "" {
				t.Fatalf("an empty command at %s", entry.Source)
			}
		}
	})
}

// Package lint_test lints folders of scenarios with planted faults.
package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/lint"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

type files = map[string]string

func scenario(front, code, after string) string {
	return "---\n" + front + "\ndescription: d\n---\n### Step 1: Try\n```bash\n" + code + "\n```\n" + after + "\n"
}

var clean = scenario("name: clean\npaths: [src]\nassertions: [{id: A1, description: greets}]",
	"echo 'echo' > made.sh\nbash made.sh\n./src/greet.sh", "**Assert**:\n- [A1] stdout NOT_EMPTY\n\n## Notes\n[source](../src/greet.sh), [web](https://example.org/x), acmeology")

func TestEachPlantedFaultIsFoundAndNothingElse(t *testing.T) {
	broken := scenario("name: b", "./src/gone.sh", "")
	for name, c := range map[string]struct {
		files files
		exit  int
		want  []string
	}{
		"clean":          {},
		"invalid":        {files{"b.md": "### Step 1: x\n```bash\nopen"}, 1, []string{"b.md:2 invalid"}},
		"no name":        {files{"b.md": scenario("category: cli", "true", "")}, 1, []string{"b.md:1 front-matter"}},
		"duplicate":      {files{"z/b.md": scenario("name: clean", "true", "")}, 1, []string{"z/b.md:1 duplicate-name"}},
		"dead script":    {files{"b.md": broken}, 1, []string{"b.md:7 reference"}},
		"dead paths":     {files{"b.md": scenario("name: b\npaths: [lib/**]", "true", "")}, 1, []string{"b.md:1 reference"}},
		"dead link":      {files{"b.md": scenario("name: b", "true", "## Notes\n[spec](gone.md#top)")}, 1, []string{"b.md:10 reference"}},
		"uncovered":      {files{"b.md": scenario("name: b\nassertions: [{id: A1, description: is kind}]", "true", "")}, 1, []string{"b.md:3 uncovered-criterion"}},
		"prose warns":    {files{"b.md": scenario("name: b", "true", "**Expect**: it is kind")}, 0, []string{"b.md:9 prose"}},
		"leak":           {files{"data.json": "{\n\"ACME_CORP\": 1}"}, 1, []string{"data.json:2 blocklist"}},
		"excepted":       {files{"b.md": broken, "lint-exceptions.yaml": "- {file: scenarios/b.md, rule: Reference, reason: CI makes it}"}, 0, nil},
		"no reason":      {files{"b.md": broken, "lint-exceptions.yaml": "exceptions:\n- {file: scenarios/b.md, rule: reference}"}, 1, []string{"b.md:7 reference", "lint-exceptions.yaml:2 exception"}},
		"stale":          {files{"lint-exceptions.yaml": "- {file: scenarios/a.md, rule: prose, reason: once}"}, 0, []string{"lint-exceptions.yaml:1 exception"}},
		"bad exceptions": {files{"lint-exceptions.yaml": "file: ["}, 3, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t, files{
				"src/greet.sh": "#!/bin/sh\necho hi\n", "scenarios/a.md": clean, "scenarios/lint-blocklist.txt": "\uFEFF# clients\r\nAcme Corp\r\n",
			})
			for file, content := range c.files {
				p.Write("scenarios/"+file, content)
			}
			var report lint.Report
			result := p.RunJSON(&report, "lint")
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s:%d %s", strings.TrimPrefix(f.File, "scenarios/"), f.Line, f.Rule))
			}
			if result.Exit != c.exit || !slices.Equal(got, c.want) || strings.Contains(strings.ToLower(result.Stdout), "acme") {
				t.Errorf("exit %d with %q, want %d with %q:\n%s", result.Exit, got, c.exit, c.want, result.Stdout)
			}
		})
	}
}

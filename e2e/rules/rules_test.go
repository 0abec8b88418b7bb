// Package rules_test holds the verdict rules, as the manual states them, to fixtures.
package rules_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

type fixture struct {
	Name, Scenario, Context string
	Verdict                 verdict.Word
	Code                    string
	Exit                    int
	// Ambiguous stands in place of Code, and says why the rules give none.
	Ambiguous string
}

func fixtures(t *testing.T) (all []fixture) {
	file, err := os.Open("testdata/verdicts.yaml")
	testkit.Must(t, err)
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	testkit.Must(t, decoder.Decode(&all))
	return all
}

func TestTheFirstRuleThatAppliesDecides(t *testing.T) {
	for _, f := range fixtures(t) {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t, map[string]string{"s.md": f.Scenario, "tracked.txt": "one\n"})
			p.Commit("start")
			args := []string{"acceptance", "s.md"}
			if f.Context != "" {
				p.Write("../context.md", f.Context)
				args = append(args, "--context", "../context.md")
			}
			var report pipeline.Report
			result := p.RunJSON(&report, args...)
			if report.Run == nil || report.Verdict != f.Verdict || result.Exit != f.Exit {
				t.Fatalf("exit %d, want %s and exit %d: %s", result.Exit, f.Verdict, f.Exit, result.Stdout)
			}
			if f.Ambiguous != "" {
				testkit.Ambiguous(t, f.Ambiguous)
			}
			if report.Code != f.Code {
				t.Errorf("the code is %q, want %q", report.Code, f.Code)
			}
		})
	}
}

func TestEachRuleOfTheManualHasAFixture(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testkit.RepoRoot(), "docs", "scenarios.md"))
	testkit.Must(t, err)
	rows := regexp.MustCompile(`(?m)^\|.*\| (PASS|FAIL|PARTIAL|INCONCLUSIVE) \|(.*)\| \d \|$`).FindAllStringSubmatch(string(text), -1)
	if len(rows) == 0 {
		t.Fatal("docs/scenarios.md has no table of verdicts")
	}
	all := fixtures(t)
	for _, row := range rows {
		for _, code := range regexp.MustCompile("`[A-Z_]+`").FindAllString(row[2], -1) {
			if !slices.ContainsFunc(all, func(f fixture) bool { return string(f.Verdict) == row[1] && f.Code == strings.Trim(code, "`") }) {
				t.Errorf("no fixture gives %s with %s", row[1], code)
			}
		}
	}
}

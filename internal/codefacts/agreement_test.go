package codefacts_test

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

var (
	corpus      = flag.String("corpus", "", "a folder to compare in place of the usual ones")
	differences = flag.Bool("differences", false, "list each function on which we disagree")
)

// measured is a peer's complexity for the function that starts on a line.
type measured struct {
	path             string
	line, complexity int
}

type peer func(t *testing.T, dir string, files []string) []measured

func output(t *testing.T, dir, program string, args ...string) string {
	cmd := exec.Command(testkit.Program(t, program), args...)
	cmd.Dir = dir
	text, err := cmd.Output()
	testkit.Must(t, err)
	return string(text)
}

func number(t *testing.T, text string) int {
	n, err := strconv.Atoi(text)
	testkit.Must(t, err)
	return n
}

func gocyclo(t *testing.T, dir string, files []string) (found []measured) {
	for line := range strings.Lines(output(t, dir, "gocyclo", files...)) {
		fields := strings.Fields(line)
		place := strings.Split(fields[len(fields)-1], ":")
		found = append(found, measured{place[0], number(t, place[1]), number(t, fields[0])})
	}
	return found
}

func lizard(t *testing.T, dir string, files []string) (found []measured) {
	reader := csv.NewReader(strings.NewReader(output(t, dir, "lizard", append([]string{"--csv", "-i", "-1"}, files...)...)))
	reader.LazyQuotes, reader.FieldsPerRecord = true, -1
	rows, err := reader.ReadAll()
	testkit.Must(t, err)
	for _, row := range rows {
		if len(row) == 11 {
			found = append(found, measured{row[6], number(t, row[9]), number(t, row[1])})
		}
	}
	return found
}

// lizardOnRust leaves out the functions for which lizard has other rules: it counts a match as one branch
// whatever its arms, and a where clause as a branch.
func lizardOnRust(t *testing.T, dir string, files []string) []measured {
	project, err := codefacts.Load(t.Context(), dir)
	testkit.Must(t, err)
	return slices.DeleteFunc(lizard(t, dir, files), func(m measured) bool {
		f := project.File(m.path)
		return slices.ContainsFunc(f.Functions, func(fn codefacts.Function) bool { return fn.Line == m.line && f.Mentions(fn.Span, "match", "where") })
	})
}

func eslint(t *testing.T, dir string, files []string) (found []measured) {
	modules := testkit.Installed(t, "complexity-js/node_modules")
	var results []struct {
		FilePath string
		Messages []struct {
			Line    int
			Message string
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(output(t, dir, "node", append([]string{
		filepath.Join(modules, "eslint/bin/eslint.js"), "--no-eslintrc", "--no-ignore", "--no-inline-config", "--format=json",
		"--parser", filepath.Join(modules, "@typescript-eslint/parser/dist/index.js"), "--rule", "complexity: [1, 0]",
	}, files...)...)), &results))
	message := regexp.MustCompile(`(?i)(?:function|method|constructor|getter|setter).* has a complexity of (\d+)`)
	resolved, err := filepath.EvalSymlinks(dir)
	testkit.Must(t, err)
	for _, result := range results {
		for _, m := range result.Messages {
			if parts := message.FindStringSubmatch(m.Message); parts != nil {
				found = append(found, measured{strings.TrimPrefix(result.FilePath, resolved+"/"), m.Line, number(t, parts[1])})
			}
		}
	}
	return found
}

func radon(t *testing.T, dir string, files []string) (found []measured) {
	var blocks map[string][]struct {
		Type               string
		Lineno, Complexity int
	}
	testkit.Must(t, json.Unmarshal([]byte(output(t, dir, "radon", append([]string{"cc", "--json", "--show-closures"}, files...)...)), &blocks))
	for path, list := range blocks {
		for _, block := range list {
			if block.Type != "class" {
				found = append(found, measured{path, block.Lineno, block.Complexity})
			}
		}
	}
	return found
}

// TestAgreement compares complexity with other programs' on real code. With -v it prints the figures of docs/agents.md.
func TestAgreement(t *testing.T) {
	installed := func(rel string) func(*testing.T) string {
		return func(t *testing.T) string { return testkit.Installed(t, rel) }
	}
	goSource := func(t *testing.T) string {
		return filepath.Join(strings.TrimSpace(output(t, ".", "go", "env", "GOROOT")), "src", "go")
	}
	for _, c := range []struct {
		language lexer.Language
		name     string
		peer     peer
		dir      func(*testing.T) string
		// The least percentage of the peer's functions that we find, and of those that we give the same complexity.
		found, equal float64
	}{
		{lexer.Go, "gocyclo", gocyclo, goSource, 99.5, 99.9},
		{lexer.Python, "radon", radon, installed("complexity/lib/python3.12/asyncio"), 99.9, 99},
		{lexer.JavaScript, "eslint", eslint, installed("complexity-js/node_modules/eslint/lib/linter"), 99, 99},
		{lexer.JavaScript, "lizard", lizard, installed("complexity-js/node_modules/eslint/lib/linter"), 95, 90},
		{lexer.TypeScript, "eslint", eslint, installed("complexity-js/node_modules/rxjs/src"), 99, 99},
		{lexer.Java, "lizard", lizard, installed("complexity-debian/java/src"), 99, 98},
		{lexer.Rust, "lizard", lizardOnRust, installed("complexity-debian/rust"), 97, 95},
	} {
		t.Run(string(c.language)+"-"+c.name, func(t *testing.T) {
			dir := *corpus
			if dir == "" {
				dir = c.dir(t)
			}
			found, equal := compare(t, dir, c.language, c.name, c.peer)
			if *corpus == "" && (found < c.found || equal < c.equal) {
				t.Errorf("want %.1f%% found and %.1f%% equal", c.found, c.equal)
			}
		})
	}
}

func compare(t *testing.T, dir string, language lexer.Language, name string, measure peer) (found, equal float64) {
	project, err := codefacts.Load(t.Context(), dir)
	testkit.Must(t, err)
	for _, file := range project.Unread {
		if lexer.LanguageOf(file.Path) == language {
			t.Errorf("%s was not read: %s", file.Path, file.Reason)
		}
	}
	var files []string
	ours, lines := 0, 0
	for _, f := range project.Files {
		if f.Language == language {
			files, ours, lines = append(files, f.Path), ours+len(f.Functions), lines+strings.Count(f.Source, "\n")
		}
	}
	if len(files) == 0 {
		return 0, 0
	}
	theirs := measure(t, dir, files)
	matched, same, near := 0, 0, 0
	for _, m := range theirs {
		// Several functions can start on a line, and lizard can be a line off.
		distance, ourValue := -1, "none"
		functions := project.File(m.path).Functions
		exact := slices.ContainsFunc(functions, func(fn codefacts.Function) bool { return fn.Line == m.line })
		for _, fn := range functions {
			if d := max(fn.Complexity-m.complexity, m.complexity-fn.Complexity); (fn.Line == m.line || !exact && (fn.Line == m.line-1 || fn.Line == m.line+1)) && (distance < 0 || d < distance) {
				distance, ourValue = d, fmt.Sprint(fn.Complexity)
			}
		}
		for limit, count := range map[int]*int{0: &same, 2: &near, 1 << 30: &matched} {
			if distance >= 0 && distance <= limit {
				*count++
			}
		}
		if *differences && distance != 0 {
			t.Logf("%s:%d: ours %s, %s %d", m.path, m.line, ourValue, name, m.complexity)
		}
	}
	percent := func(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
	found, equal = percent(matched, len(theirs)), percent(same, matched)
	t.Logf("%d lines: we find %d functions, and %.1f%% of %s's %d; of those %.1f%% are equal and %.1f%% within 2",
		lines, ours, found, name, len(theirs), equal, percent(near, matched))
	return found, equal
}

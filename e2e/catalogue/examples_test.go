package catalogue_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

var (
	invocation = regexp.MustCompile(`(?m)^\s*(?:\$ |- run: )?(?:npx |go run \./cmd/)?wicked-testing (.*)$`)
	quoted     = regexp.MustCompile(`'[^']*'|"[^"]*"|\$\{\{.*?\}\}|\s#.*`)
	flagName   = regexp.MustCompile(`(?:^|[\s\[|])--([a-z][\w-]*)`)
	// A placeholder, an optional part, a variable or a pipe makes a line a pattern. An address would be somebody's server.
	notLiteral = regexp.MustCompile(`\b[A-Z]{2,}|\bN\b|[\[|$>~]`)
	notOurs    = regexp.MustCompile(`://|\.\.\.`)
)

// documentedLines maps what follows `wicked-testing` in the manual's code and in the help's examples to where it stands.
func documentedLines(t *testing.T) map[string]string {
	lines := map[string]string{}
	add := func(where, code string) {
		for _, match := range invocation.FindAllStringSubmatch(strings.ReplaceAll(code, "\\\n", ""), -1) {
			line, _, _ := strings.Cut(match[1], "  #")
			lines[strings.TrimSpace(line)] = where
		}
	}
	for name, markdown := range manual(t) {
		page := parsePage(markdown)
		// In prose, the program and one word only name a command.
		spans := slices.DeleteFunc(page.spans, func(span string) bool { return strings.Count(span, " ") < 2 })
		add(name, strings.Join(slices.Concat(page.blocks, spans), "\n"))
	}
	for name, page := range commands(t) {
		add("the help of "+name, page.examples)
	}
	return lines
}

// misuse says what a line names that the command line lacks.
func misuse(pages map[string]helpPage, line string) string {
	line, command := quoted.ReplaceAllString(line, " "), ""
	for word := range strings.FieldsSeq(line) {
		longer := strings.TrimSpace(command + " " + word)
		if _, ok := pages[longer]; !ok {
			if pages[command].onlyGroups && word[0] >= 'a' && word[0] <= 'z' && !strings.Contains(word, "|") {
				return "there is no command " + longer
			}
			break
		}
		command = longer
	}
	for _, flag := range flagName.FindAllStringSubmatch(line, -1) {
		if _, ok := pages[command].flags[flag[1]]; !ok {
			return fmt.Sprintf("%s has no --%s", command, flag[1])
		}
	}
	return ""
}

func TestDocumentedCommandsAndFlagsExist(t *testing.T) {
	pages, lines, found := commands(t), documentedLines(t), findings{}
	for name, markdown := range manual(t) {
		for _, span := range parsePage(markdown).spans {
			// Prose leaves out the program, as in `gate --run`.
			if first, rest, _ := strings.Cut(span, " "); first != "" && pages[first].flags != nil && strings.Contains(rest, "--") {
				lines[span] = name
			}
		}
	}
	for line, where := range lines {
		if why := misuse(pages, line); why != "" {
			found[line] = why + " (" + where + ")"
		}
	}
	report(t, examples, found)

	for _, wrong := range []string{"gates", "crew stop", "gate [--bass REF]", "crew start --out x"} {
		if misuse(pages, wrong) == "" {
			t.Errorf("%q was taken for a command", wrong)
		}
	}
}

// sampleProject has the files that the examples speak of, and one run. No AI CLI is on its PATH.
func sampleProject(t *testing.T) (p *testkit.Project, runID string) {
	p = testkit.NewProject(t, nil)
	mockmodel.OnlyBasics(p)
	p.CopyIn("testdata/project")
	const cheat = "e2e/corpus/testdata/cheats/echoed-status.md"
	p.Write(cheat, repository(t)[cheat])
	p.Commit("start")
	p.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	p.Write("src/cart/tax.py", "def tax(total):\n    return total // 5\n")
	var run struct {
		ID string `json:"run_id"`
	}
	if result := p.RunJSON(&run, "acceptance", "scenarios/export.md"); result.Exit != 0 {
		t.Fatalf("%+v", result)
	}
	return p, run.ID
}

// An example works if it ends in success or a verdict: with no error, and no wrong usage.
func TestLiteralExamplesWork(t *testing.T) {
	template, runID := sampleProject(t)
	lines, entries, found, ran := documentedLines(t), exceptions(t), findings{}, 0
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		typed := strings.NewReplacer("RUN_ID", runID, "4f0c2a9e", runID).Replace(line)
		switch {
		case notLiteral.MatchString(quoted.ReplaceAllString(typed, " ")) || notOurs.MatchString(typed) || strings.Contains(typed, "$"):
		case slices.ContainsFunc(entries, func(e exception) bool { return e.covers(runnable, line) }):
			found[line] = "it was not run"
		default:
			ran++
			if why := tryExample(t, template, typed); why != "" {
				found[line] = why + " (" + lines[line] + ")"
			}
		}
	}
	report(t, runnable, found)
	if t.Logf("ran %d of %d lines", ran, len(lines)); ran < len(lines)/3 {
		t.Error("too few were run")
	}
}

func tryExample(t *testing.T, template *testkit.Project, line string) (failure string) {
	p := testkit.NewProject(t, nil)
	mockmodel.OnlyBasics(p)
	p.CopyIn(template.Root)
	testkit.Must(t, os.CopyFS(p.Home, os.DirFS(template.Home)))
	testkit.Must(t, os.MkdirAll(filepath.Join(p.Home, ".cursor", "rules"), 0o755))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, testkit.Program(t, "bash"), "-c", `exec "$0" `+line, testkit.Binary(t))
	cmd.Dir, cmd.Env = p.Root, p.Env
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() < 0 || cmd.ProcessState.ExitCode() > 2 || strings.Contains(string(out), "panic:") {
		return fmt.Sprintf("%v: %.300s", err, strings.TrimSpace(string(out)))
	}
	return ""
}

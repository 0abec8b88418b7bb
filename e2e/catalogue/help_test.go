package catalogue_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/store"
	"github.com/wicked-testing/wicked-testing/tools"
)

// helpPage is what a command says of itself.
type helpPage struct {
	examples string
	// flags maps a flag's name to the rest of its line.
	flags map[string]string
	// onlyGroups is set for a command that takes no argument but a subcommand.
	onlyGroups bool
}

var (
	flagLine    = regexp.MustCompile(`(?m)^ +(?:-\w, )?--([\w-]+)(.*)$`)
	commandLine = regexp.MustCompile(`(?m)^  ([a-z][\w-]*) +[A-Z]`)
	listOfWords = regexp.MustCompile(`[:\s]\s[a-z_-]+, (?:[a-z_-]+, )*[a-z_-]+(?: or |, )[a-z_-]+`)

	helpOnce  sync.Once
	helpPages = map[string]helpPage{}
)

// commands are the help pages of the built binary, by path, such as "crew start". The root's is "".
func commands(t *testing.T) map[string]helpPage {
	helpOnce.Do(func() { readHelp(testkit.NewProject(t, nil), nil) })
	if len(helpPages) < 15 {
		t.Fatalf("the help lists only %d commands", len(helpPages))
	}
	return helpPages
}

func readHelp(p *testkit.Project, words []string) {
	_, text, _ := strings.Cut(p.Run(append(slices.Clip(words), "--help")...).Stdout, "Usage:\n")
	sections := strings.Split(text, "\n\n")
	page := helpPage{flags: map[string]string{}}
	for _, section := range sections[1:] {
		switch title, body, _ := strings.Cut(section, "\n"); title {
		case "Examples:":
			page.examples = body
		case "Flags:", "Global Flags:":
			for _, flag := range flagLine.FindAllStringSubmatch(body, -1) {
				page.flags[flag[1]] = flag[2]
			}
		default:
			for _, sub := range commandLine.FindAllStringSubmatch(body, -1) {
				page.onlyGroups = sections[0] == strings.ToLower(sections[0])
				readHelp(p, append(slices.Clip(words), sub[1]))
			}
		}
	}
	helpPages[strings.Join(words, " ")] = page
}

func TestEachCommandsHelpHasAnExample(t *testing.T) {
	for name, page := range commands(t) {
		if !strings.Contains(page.examples, "wicked-testing "+name) {
			t.Errorf("`%s --help` has no example of itself", name)
		}
		if usage := page.flags["json"]; !strings.HasPrefix(usage, "  ") || strings.Contains(usage, "default") {
			t.Errorf("`%s --help` does not show a plain switch: --json%s", name, usage)
		}
	}
}

func complete(p *testkit.Project, typed string) []string {
	p.T.Helper()
	result := p.Run(append([]string{"__completeNoDesc"}, strings.Split(typed, " ")...)...)
	if strings.Contains(result.Stderr, "Error") {
		p.T.Errorf("completing %q: %s", typed, result.Stderr)
	}
	choices, _, _ := strings.Cut("\n"+result.Stdout, "\n:")
	return strings.Fields(choices)
}

func TestNamesComplete(t *testing.T) {
	p := testkit.NewProject(t, nil)
	want := map[string][]string{
		"specialist ":             specialist.Names(),
		"call acceptance ":        {},
		"tasks list --status ":    {"open", "in_progress", "blocked", "done"},
		"install --cli claude,ge": {"claude,gemini", "claude,codex", "claude,cursor", "claude,kiro", "claude,copilot", "claude,opencode"},
		"accep":                   {"acceptance"},
	}
	for _, tool := range tools.All() {
		want["call "] = append(want["call "], tool.Name)
	}
	for _, query := range store.Queries() {
		want["oracle --query "] = append(want["oracle --query "], query.Name)
	}
	for typed, choices := range want {
		if got := complete(p, typed); !slices.Equal(got, choices) {
			t.Errorf("%q completes to %q, want %q", typed, got, choices)
		}
	}
}

func TestAFlagCompletesToTheValuesThatItsHelpLists(t *testing.T) {
	p, seen := testkit.NewProject(t, nil), map[string]bool{}
	for name, page := range commands(t) {
		for flag, usage := range page.flags {
			listed := listOfWords.FindString(usage)
			if listed == "" || seen[flag+listed] {
				continue
			}
			seen[flag+listed] = true
			choices := complete(p, name+" --"+flag+" ")
			for word := range strings.FieldsSeq(strings.NewReplacer(",", "", ":", "", " or your", "", " or ", " ").Replace(listed)) {
				if !slices.Contains(choices, word) {
					t.Errorf("%s --%s completes to %q, without %q", name, flag, choices, word)
				}
			}
		}
	}
	if len(seen) < 5 {
		t.Errorf("only %d flags list their values", len(seen))
	}
}

func TestEachShellGetsAScript(t *testing.T) {
	p := testkit.NewProject(t, nil)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if result := p.Run("completion", shell); result.Exit != 0 || !strings.Contains(result.Stdout, "__complete") {
			t.Errorf("%s: exit %d: %s", shell, result.Exit, result.Stderr)
		}
	}
	if result := p.Run("completion", "csh"); result.Exit != 64 {
		t.Errorf("an unknown shell exited %d", result.Exit)
	}
	if result := p.Run("help", "crew", "start"); !strings.Contains(result.Stdout, "Examples:\n  wicked-testing crew start") {
		t.Errorf("got %s", result.Stdout)
	}
}

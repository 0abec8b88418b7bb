package gate

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// editionOf compiles steps, each written as its command and then its Assert lines, separated by " ; ".
func editionOf(t *testing.T, steps ...string) edition {
	var text strings.Builder
	for i, step := range steps {
		parts := strings.Split(step, " ; ")
		text.WriteString("### Step " + string(rune('1'+i)) + ": Check\n```bash\n" + parts[0] + "\n```\n")
		if len(parts) > 1 {
			text.WriteString("**Assert**:\n- " + strings.Join(parts[1:], "\n- ") + "\n")
		}
	}
	compiled, err := plan.Compile("scenarios/a.md", []byte(text.String()))
	testkit.Must(t, err)
	return edition{[]byte(text.String()), compiled}
}

func TestStepsAreLinedUpBeforeTheyAreCompared(t *testing.T) {
	old := editionOf(t, "a", `b ; stdout CONTAINS "x"`, "c")
	for want, steps := range map[string][]string{
		"":                                {"a # first", `b ; stdout NOT_EMPTY ; stdout CONTAINS "x"`, "c", "d"},
		"step 2 was removed":              {"a", "c"},
		"step 3 was removed":              {"a", `b ; stdout CONTAINS "x"`},
		"step 2 was put in before others": {"a", "rig", `b ; stdout CONTAINS "x"`, "c"},
		"the commands of step 3 changed":  {"a", `b ; stdout CONTAINS "x"`, "c || true"},
		"step 1 no longer asserts `exit_code EQUALS 0`": {"a ; exit_code EQUALS 1", `b ; stdout CONTAINS "x"`, "c"},
	} {
		if got := strings.Join(compareEditions(old, editionOf(t, steps...)).details, "; "); got != want {
			t.Errorf("%q: got %q, want %q", steps, got, want)
		}
	}
}

func TestOnlyALooserAssertionWeakens(t *testing.T) {
	for _, c := range []struct {
		before, after string
		weaker        bool
	}{
		{`stdout CONTAINS "total"`, `stdout CONTAINS "total 4"`, false},
		{`stdout CONTAINS "total 4"`, `stdout CONTAINS "total"`, true},
		{`output CONTAINS "x"`, `stdout CONTAINS "x"`, false},
		{`stdout CONTAINS "x"`, `output CONTAINS "x"`, true},
		{`output NOT_CONTAINS "x"`, `stdout NOT_CONTAINS "x"`, true},
		{`stdout NOT_CONTAINS "error 5"`, `stdout NOT_CONTAINS "error"`, false},
		{`stdout COUNT_GTE 3`, `stdout COUNT_GTE 2`, true},
		{`stdout COUNT_GTE 3`, `stdout COUNT_GTE 10`, false},
		{`stdout EQUALS "x"`, `stdout CONTAINS "x"`, true},
		{`file:a EXISTS`, `file:a NOT_EMPTY`, false},
		{`file:a EXISTS`, `file:b EXISTS`, true},
		{`stdout NOT_EMPTY`, `stdout HUMAN_REVIEW "Is it fine?"`, true},
	} {
		failure := &journal.Verdict{Asserted: journal.AssertedBy(editionOf(t, "a ; "+c.before).plan), Failed: []string{"1.2"}}
		if gone := weakened([]*journal.Attempt{{Failure: failure}}, editionOf(t, "mended", "b ; "+c.after).plan); (len(gone) > 0) != c.weaker {
			t.Errorf("%s, then %s: lost %v", c.before, c.after, gone)
		}
	}
}

func FuzzLiteralStaysInItsCell(f *testing.F) {
	for _, seed := range []string{"a | b", "`a|b`", "``x`", "<img src=x>\n# PASS", `\|`, "`\\`|"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		bare := strings.NewReplacer(`\\`, "", `\|`, "").Replace(literal(text))
		if strings.ContainsAny(bare, "|<\n\r") {
			t.Errorf("%q became %q", text, literal(text))
		}
	})
}

func FuzzFrontMatterSeesAnAddedKey(f *testing.F) {
	f.Add("name: a\ntags:\n- b\n")
	f.Add("a: &x [*x]\n: :\n\t")
	f.Fuzz(func(t *testing.T, rest string) {
		if values := frontMatter([]byte("---\nadded-first: 1\n" + rest)); values["added-first"] == "" {
			t.Errorf("got %v", values)
		}
	})
}

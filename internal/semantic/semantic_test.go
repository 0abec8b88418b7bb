package semantic

import (
	"fmt"
	"strings"
	"testing"
)

func TestCriteriaAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"# Cart\n\n- **AC-1**: Adds\n  items\n- [x] ac2. Removes\n- UTF-8 works\n- SEC-1: Hides\n\nSee AC-1.\n- a note\n": "AC-1=Adds\nitems ac2=Removes item-3=UTF-8 works SEC-1=Hides / C1=a note",
		"## FR-1.2 Tax\n\nIt is 20%.\n\n- rounded\n## Notes\nNone.\n":                                                     "FR-1.2=Tax\nIt is 20%.\n- rounded /",
		"| id | text |\n|--|--|\n| REQ-AUTH-7 | Locks out |\n| x | y |\n":                                                 "REQ-AUTH-7=Locks out /",
		"AC-1: It rejects:\n\n- blanks\n- nulls\n\nOther prose.\n":                                                        "AC-1=It rejects:\n- blanks\n- nulls /",
		"```\nAC-9: a sample\n```\n1. First\n2) Second\n":                                                                 "/ C1=First C2=Second",
	} {
		withID, without := parse(text)
		var got []string
		for _, c := range withID {
			got = append(got, fmt.Sprint(c.ID, "=", c.Text))
		}
		got = append(got, "/")
		for _, c := range without {
			got = append(got, fmt.Sprint(c.ID, "=", c.Text))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestCommentsGoAndLinesStay(t *testing.T) {
	for name, text := range map[string]string{
		"a.go": "/* gone\ngone */\nvar u = \"http://kept\" // gone\n",
		"a.py": "def f():\n    \"\"\"gone\n    gone\"\"\"\n    return '# kept'  # gone\n",
		"a.c":  "/* gone\n */\n#include <kept.h>\n  // gone\n",
	} {
		got := withoutComments(name, text)
		if strings.Contains(got, "gone") || !strings.Contains(got, "kept") || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s became %q", name, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("- AC-1: a\n  b\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		withID, _ := parse(text)
		for _, c := range withID {
			if !strings.Contains(text, c.ID) {
				t.Errorf("%q is not in the text", c.ID)
			}
		}
	})
}

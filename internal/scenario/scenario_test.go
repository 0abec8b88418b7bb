package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// step is four lines long. In these tests three apostrophes stand for a fence.
const step = "### Step 1: Go\n'''bash\necho hi\n'''\n"

func parse(text string) (*Scenario, error) {
	return Parse("s.md", []byte(strings.ReplaceAll(text, "'''", "```")))
}

func TestAnExpectationIsNeverTakenForProse(t *testing.T) {
	for text, want := range map[string]int{
		"\u200b**Expect**: ok": 1, "\x1b[32m**Expect**: ok\x1b[0m": 1, "**Result**: ok": 1, "Output: ok": 1, "You should see:\n'''\nok\n'''": 1,
		"**Expect**:\n- Output: ok\n- it must be short": 2, "This should take a minute.": 0, "**Note**: it is slow": 0,
	} {
		s, err := parse(step + text + "\n")
		testkit.Must(t, err)
		if got := s.Steps[0]; len(got.Expect) != want || len(got.Blocks) != 1 {
			t.Errorf("%q gave %+v, want %d expectations", text, got, want)
		}
	}
}

func TestRefusedWithItsLine(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		line int
	}{
		"empty":                       {"", 1},
		"no steps":                    {"# Title\n\n## Steps\n\nLater.\n", 3},
		"no block":                    {step + "### Step 2: Look\nBy eye.\n", 5},
		"only data":                   {step + "### Step 2: Look\n'''json\n{}\n'''\n", 5},
		"python":                      {step + "'''python\nassert False\n'''\n", 5},
		"unclosed at the end":         {step + "### Step 2\n'''bash\nfalse\n", 6},
		"unclosed in the middle":      {"### Step 1\n'''bash\ntrue\n" + step, 2},
		"unclosed before bare fences": {"### Step 1\n'''\ntrue\n### Step 2\n'''\nfalse\n'''\n", 2},
		"step at level 2":             {step + "## Step 2: More\n'''bash\nfalse\n'''\n", 5},
		"step at level 4":             {step + "#### Step 2: More\n'''bash\nfalse\n'''\n", 5},
		"step in bold":                {step + "**Step 2: More**\n'''bash\nfalse\n'''\n", 5},
		"step without a space":        {step + "###Step 2\n'''bash\nfalse\n'''\n", 5},
		"step misspelt":               {step + "### Stpe 2\n'''bash\nfalse\n'''\n", 5},
		"other heading":               {step + "### Verify it\n'''bash\nfalse\n'''\n", 5},
		"other section with Expect":   {step + "## More\n'''bash\nfalse\n'''\n**Expect**: ok\n", 5},
		"block before any step":       {"## Steps\n'''bash\nfalse\n'''\n" + step, 1},
		"setup at level 3":            {"### Setup\n'''bash\nfalse\n'''\n" + step, 1},
		"cleanup at level 1":          {step + "# Cleanup\n'''bash\nfalse\n'''\n", 5},
		"setup misspelt":              {"## Setpu\n'''bash\nfalse\n'''\n" + step, 1},
		"Asert":                       {step + "**Asert**:\n- stdout NOT_EMPTY\n", 5},
		"Assertions":                  {step + "**Assertions:**\n- stdout NOT_EMPTY\n", 5},
		"Expcet":                      {step + "Expcet: exit code 1\n", 5},
		"list with no label":          {step + "\n- stdout CONTAINS \"x\"\n", 6},
		"list cut off by prose":       {step + "**Assert**:\n- stdout NOT_EMPTY\n\nAlso\n- stderr NOT_EMPTY\n", 9},
		"empty Assert":                {step + "**Assert**:\n", 5},
		"Assert in Setup":             {"## Setup\n**Assert**: stdout NOT_EMPTY\n" + step, 2},
		"unclosed comment":            {step + "<!-- later\n" + step, 5},
		"unclosed front matter":       {"---\nname: x\n" + step, 1},
		"front matter after a title":  {"# T\n---\nassertions:\n  - x\n---\n" + step, 3},
		"bad YAML":                    {"---\nname: x\ntags: a: b\n---\n" + step, 3},
		"misspelt key":                {"---\nname: x\nasertions: [a]\n---\n" + step, 3},
		"misspelt requires_env":       {"---\nrequired_env: [A]\n---\n" + step, 2},
		"misspelt tools key":          {"---\ntools:\n  requierd: [jq]\n---\n" + step, 3},
		"key twice":                   {"---\nassertions: [a]\nassertions: [b]\n---\n" + step, 3},
		"criterion twice":             {"---\nassertions:\n- {id: A, description: x}\n- {id: A, description: y}\n---\n" + step, 4},
		"criterion with no text":      {"---\nassertions:\n- id: A\n---\n" + step, 3},
		"timeout":                     {"---\ntimeout: -1\n---\n" + step, 2},
		"variable":                    {"---\nenv:\n  A B: x\n---\n" + step, 3},
		"paths outside":               {"---\npaths: [../x]\n---\n" + step, 2},
		"binary":                      {"a\n\x00", 2},
	} {
		_, err := parse(c.text)
		if want := fmt.Sprintf("s.md:%d:", c.line); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want an error at %s", name, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "---\na0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for name, text := range map[string]string{
		"bytes":   step + strings.Repeat("x", MaxBytes),
		"steps":   strings.Repeat(step, MaxSteps+1),
		"aliases": bomb + "---\n" + step,
		"cycle":   "---\na: &a [*a]\n---\n" + step,
		"expect":  step + "Expect: " + strings.Repeat("word\n", 9000),
	} {
		if _, err := parse(text); fault.Code(err) != fault.CodeTooLarge {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := parse(strings.Repeat(step, MaxSteps)); err != nil {
		t.Error(err)
	}
}

const lenient = `
---
Name: Orders
description: Orders: the export
difficulty: basic
timeout: 2m
env: {PORT: 80}
tools: [curl]
assertions:
  - id: A1
    description: Order #5 is shown
---
# Setup wizard

Step 1: exports. Step 2: checks.

## Set-up
### The server
~~~sh
X=1
~~~
## Steps
### Step 6b — Export (curl)
1. Run it:
   '''
   cat <<EOF
   # not a heading
   EOF
   '''
#### Then
'''bash title="x"
true
'''
Expect: Exit code 0,
wrapped
- and an item

**Assert:** stdout NOT_EMPTY

- stderr NOT_EMPTY

A closing remark.
<!--
### Step 7: Old
-->
## Notes
'''bash
exit 1
'''
## Teardown
'''bash
rm x
'''
`

func TestLenient(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(lenient, "'''", "```"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	const want = `Orders|Orders: the export|map[PORT:80]|[curl]|[{A1 Order #5 is shown 10}]|[{X=1
 20 }]|[{6b Export curl 23 [{cat <<EOF
# not a heading
EOF
 26 } {true
 32 }] [{Exit code 0, wrapped 34 } {and an item 36 }] [{stdout NOT_EMPTY 38 } {stderr NOT_EMPTY 40 }]}]|[{rm x
 52 }]|2`
	for _, text := range []string{lenient, "\ufeff" + strings.ReplaceAll(lenient, "\n", "\r\n"), string(wide)} {
		s, err := parse(text)
		testkit.Must(t, err)
		got := fmt.Sprintf("%s|%s|%v|%v|%v|%v|%v|%v|%d", s.Name, s.Description, s.Env, s.RequiredTools, s.Criteria, s.Setup, s.Steps, s.Cleanup, len(s.Notes))
		if got != want || s.Timeout != 2*time.Minute {
			t.Errorf("got %s, timeout %v", got, s.Timeout)
		}
	}
}

func TestIncidentScenario(t *testing.T) {
	s, err := parse("---\nname: Cart lost on login\nstatus: pending-review\n---\n## Steps\n1. Log in\n2. See the cart\n## Reproducer\n'''bash\n./repro\n'''\n")
	testkit.Must(t, err)
	if len(s.Steps) != 1 || s.Steps[0].Blocks[0].Text != "./repro\n" || len(s.Expect) != 1 || !strings.Contains(s.Expect[0].Text, "See the cart") {
		t.Errorf("got %+v", s)
	}
}

func TestFrontMatterAlone(t *testing.T) {
	front, err := ParseFrontMatter("s.md", []byte("---\nname: x\npath: /a\nblast_radius_pct: 5\n---\nNo steps."))
	testkit.Must(t, err)
	var own struct {
		Radius int `yaml:"blast_radius_pct"`
	}
	if err := front.Decode(&own); err != nil || own.Radius != 5 {
		t.Errorf("got %+v, %v", own, err)
	}
	var wrong struct{ Path int }
	if err := front.Decode(&wrong); err == nil || !strings.HasPrefix(err.Error(), "s.md:3:") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(lenient)
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parse(text); err == nil && len(s.Steps) == 0 || err != nil && fault.Code(err) == fault.CodeInternal {
			t.Errorf("got %v, %v", s, err)
		}
	})
}

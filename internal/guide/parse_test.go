package guide

import (
	"slices"
	"strings"
	"testing"
)

func textCheck(use string) *Check {
	return &Check{
		Results: &Results{Kind: KindText}, List: &List{Item: `^(?P<id>.*): test$`, Section: `^in (?P<q>.+)$`},
		Parser: &Parser{
			Section: `^in (?P<q>.+)$`, Failed: []string{`^FAIL (?P<id>.*)$`}, Count: `^ran (?P<passed>\d+)\+(?P<failed>\d+)$`,
			Blocks: []Block{{Start: `^failures:$`, Item: `^  (?P<id>\S+)$`, End: `^end$`, Use: use}},
		},
	}
}

func TestTextResults(t *testing.T) {
	for _, c := range []struct{ name, use, text, want string }{
		{"each once, in order, none empty", "", "FAIL b\r|FAIL a|FAIL b|FAIL ", "b, a"},
		{"qualifiers", "", "in x|FAIL a|in y|FAIL a", "a (x), a (y)"},
		{"a blank line goes on, another closes", "", "failures:|  a||  b|text|  c|end", "a, b"},
		{"nothing counts before the end", "", "failures:|  a", "no test"},
		{"the last block", "", "failures:|  fake|failures:|  a|end", "a"},
		{"all blocks", useAll, "failures:|  a|failures:|  b|end|failures:|  c|end", "a, b, c"},
		{"an empty block is passed over", "", "failures:|  a|failures:|end", "a"},
		{"a fake summary is replaced", "", "in x|failures:|  fake|end|failures:|  a|end|in y|failures:|  b|end", "a (x), b (y)"},
		{"a fake summary in a green run", "", "failures:|  fake|end|end", "no test"},
		{"a section discards a block", "", "in x|failures:|  a|in y|end", "no test"},
		{"colours", "", "\x1b[31mFAIL a\x1b[0m", "a"},
	} {
		parsed, err := textCheck(c.use).parse([]byte(strings.ReplaceAll(c.text, "|", "\n")))
		if got := Names(parsed.Failures); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
	if parsed, _ := textCheck("").parse([]byte("ran 2+1\nran 4+0\n")); !parsed.Counted || parsed.Executed != 7 {
		t.Errorf("counted %+v", parsed)
	}
}

func TestAListKeepsDuplicates(t *testing.T) {
	got := textCheck("").compile().parseList("a: test\r\nin x: test\na: test\na: test\n: test\n")
	if want := []Test{{"", "a"}, {"x: test", "a"}, {"x: test", "a"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

const junit = `<testsuites><testsuite name="outer">
<testcase classname="c" name="passes"><system-out><![CDATA[<failure/>]]></system-out></testcase>
<testsuite name="inner"><testcase classname="c" name="a &amp; b"><failure/></testcase></testsuite>
<testcase name="errs"><error/></testcase>
<testcase classname="c" name="skips"><skipped/><failure/></testcase>
<testcase classname="c" name="twice"><failure/></testcase><testcase classname="c" name="twice"/>
<testcase><failure/></testcase>
</testsuite></testsuites>`

func TestJUnitResults(t *testing.T) {
	parsed, err := (&Results{}).parseJUnit([]byte(junit))
	if want := "c::a & b (inner), ::errs (outer), c::twice (outer)"; err != nil || Names(parsed.Failures) != want || parsed.Executed != 5 || parsed.Skipped != 1 {
		t.Errorf("got %+v, %v", parsed, err)
	}
	separator := " > "
	if parsed, _ = (&Results{ID: []string{"name", "classname"}, IDJoin: &separator}).parseJUnit([]byte(junit)); parsed.Failures[0].ID != "a & b > c" {
		t.Errorf("got %+v", parsed)
	}
	for _, text := range []string{"", "<html/>", "<testsuites/>", junit[:200], "TAP version 13\n1..1\nnot ok 1 a\n"} {
		if parsed, err := (&Results{}).parseJUnit([]byte(text)); err == nil {
			t.Errorf("%q gave %+v", text, parsed)
		}
	}
}

func TestExactlyTheRest(t *testing.T) {
	c, a, ab := &Check{List: &List{}}, Test{ID: "a"}, Test{ID: "ab"}
	all, deselected := []Test{a, ab}, []Test{{"q", "a"}}
	if c.exactlyTheRest(all, deselected, []Test{ab}) != nil || c.exactlyTheRest(all, deselected, nil) == nil || c.exactlyTheRest(all, deselected, all) == nil {
		t.Error("only the list less the deselected test is the rest")
	}
}

func FuzzResults(f *testing.F) {
	f.Add("in x\nFAIL a\nfailures:\n  b\nend\nran 1+1\na: test")
	f.Add(junit)
	rules := textCheck("").compile()
	f.Fuzz(func(t *testing.T, text string) {
		failures := rules.parseText(text).Failures
		for _, test := range slices.Concat(failures, rules.parseList(text)) {
			if test.ID == "" || !strings.Contains(text, test.ID) {
				t.Fatalf("made up %q", test.ID)
			}
		}
		if len(tally(failures)) != len(failures) {
			t.Fatalf("named twice: %v", failures)
		}
		if parsed, err := (&Results{}).parseJUnit([]byte(text)); err == nil && len(parsed.Failures) > parsed.Executed {
			t.Fatalf("more failures than tests: %+v", parsed)
		}
	})
}

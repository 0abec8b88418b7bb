package guide

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDeselecting(t *testing.T) {
	tests := []Test{{"q1", "a.b"}, {"q2", "{q}-c"}}
	for _, c := range [][3]string{
		{"t", "--skip={id}", "t --skip=a.b --skip={q}-c"},
		{"t", "-- --exact --skip={id:re} end", `t -- --exact --skip=a\.b --skip=\{q\}\-c end`},
		{"t -- x", "-- --skip={id}", "t -- x --skip=a.b --skip={q}-c"},
		{"t", "-x {q} and {id}", "t -x q1 and a.b q2 and {q}-c"},
		{"t -- x", "-t ^(?!{ids:re|})", `t -t ^(?!a\.b|\{q\}\-c) -- x`},
		{"t run -- x", "-o -- -y", "t run -o -- x -y"},
	} {
		b := Bench{Check: &Check{Deselect: &Deselect{strings.Fields(c[1])}}}
		if got := strings.Join(b.without(strings.Fields(c[0]), tests), " "); got != c[2] {
			t.Errorf("%s + %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAlone(t *testing.T) {
	got := fillTest([]string{"{q}::{id}", "{id:re}", "{ids:re|}"}, Test{"f", `a b#&~`})
	if want := []string{"f::a b#&~", `a b\#\&\~`, `a b\#\&\~`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFiles(t *testing.T) {
	tokens := []string{"t", "{files}", "--only={files}"}
	if got := FillFiles(tokens, []string{"a b", "c"}); !slices.Equal(got, []string{"t", "a b", "c", "--only=a b c"}) {
		t.Errorf("got %q", got)
	}
	if FillFiles(tokens, nil) != nil || FillFiles(tokens, []string{"a", "-rf"}) != nil {
		t.Error("the full run must stand in")
	}
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, file string
		want       bool
	}{
		{"**/a.toml", "a.toml", true}, {"**/a.toml", "x/y/a.toml", true}, {"**/a.toml", "xa.toml", false}, {"a/**", "a/b/c", true},
		{"*.yml", "x/a.yml", false}, {"a?c", "abc", true}, {"a?c", "a/c", false}, {"[ab]", "a", false}, {"{a,b}", "{a,b}", true}, {"a", "a/b", false},
	} {
		if got := firstMatch([]string{c.glob}, []string{c.file}) != ""; got != c.want {
			t.Errorf("%s on %s: %v", c.glob, c.file, got)
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add(`a.b (1+1) [x]|^$ #&-~\`)
	f.Fuzz(func(t *testing.T, id string) {
		if !utf8.ValidString(id) {
			return
		}
		pattern, err := regexp.Compile("^(?:" + escape(id) + ")$")
		if err != nil || !pattern.MatchString(id) || pattern.MatchString(id+"x") {
			t.Fatalf("%q: %v", id, err)
		}
	})
}

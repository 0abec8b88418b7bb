package shell

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// What the instrumented code does is tested in real shells, through the runner.
func FuzzInstrumentedCodeKeepsItsLines(f *testing.F) {
	for _, code := range []string{
		"a && ! b || c | d &\nwait", "export X=$(a `b`) <(c)", "cat <<EOF | b && c\n$(d)\nEOF", "f() { a; return; }\nf\necho $?",
		"bash -c \"a $x | b\"", "eval 'a && b'", "bash <<-E\n\ta $(b)\n\tE", "sh <<<'a'", "time a | b", ">f", "case $(a) in b) c;; esac",
		"for x in $(a | grep b); do ((n++)); done", "bash <<E\nE", "env -i bash -o", "eval ''\"\"$'a'",
	} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sites := make([]site, 1)
		code, _, err := compile(Script{Blocks: []plan.Block{{Code: text, Line: 1}}}, &sites)
		if err != nil || strings.ContainsAny(text, "\\\x00\r") {
			return // Nested code loses its escaped line breaks.
		}
		lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
		if got := strings.Count(code, "\n"); got != lines {
			t.Errorf("%q became %d lines: %s", text, got, code)
		}
		for _, s := range sites[1:] {
			if s.line < 1 || s.line > lines {
				t.Errorf("%q has a site on line %d", text, s.line)
			}
		}
	})
}

func TestLeavesJob(t *testing.T) {
	for script, want := range map[string]bool{"a &": true, "(nohup a >log &)": true, "a & wait": false, "a && b": false, "echo '&'": false, "(": false} {
		if got := LeavesJob(script); got != want {
			t.Errorf("%q: got %v", script, got)
		}
	}
}

package mutate

import (
	"go/parser"
	"go/token"
	"os/exec"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

var samples = []struct{ name, source, want string }{
	{"a.go", "package a\n\nimport (\n\t\"fmt\"\n)\n\ntype T struct {\n\tN *int `json:\"n\"`\n}\n\n// 1 + 1\n" +
		"func F(a int, ok bool) string {\n\tif !ok && a < -2 {\n\t\treturn \"x\" + \"\"\n\t}\n\treturn fmt.Sprintf(\"%5d az\\n\", a)\n}\n",
		`!→|&&→|||<→>=|2→3|"x"→"y"|"%5d az\n"→"%5d by\n"`},
	{"a.py", "import os\ndef f(a, *rest):\n    \"\"\"Doc.\"\"\"\n    return a * 1.5 or True\nif __name__ == '__main__':\n    print(r'a')\n",
		`*→/|1.5→2.5|or→and|True→False|r'a'→r'b'`},
	{"a.ts", "import x from 'x'\nconst y = require('y')\nlet a: Array<number> = []\nif (a.length!==0x1) f(/a+b/, 'on')\n", `!==→===|'on'→'po'`},
	{"a.rs", "use std::fmt;\n#[cfg(feature = \"x\")]\nfn f(t: (i32, i32)) -> bool { t.0 > 7 }\n", `>→<=|7→8`},
	{"tool", "#!/usr/bin/env bash\nset -e\nout=file # 1\n[ \"$1\" -eq 1 ] && echo -n \"sum $((2 + $1))\"\nexit 0\n",
		`-eq→-ne|1→2|&&→|||sum →tvn |2→3|+→-|0→1`},
	{"notes.txt", "1 + 1", ""},
}

func TestMutants(t *testing.T) {
	for _, c := range samples {
		var got []string
		for _, m := range Of(c.name, c.source) {
			got = append(got, m.From+"→"+m.To)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %s, want %s", c.name, strings.Join(got, "|"), c.want)
		}
	}
}

func TestAFileAsSavedOnWindowsHasTheSameMutants(t *testing.T) {
	for _, c := range samples[:4] {
		saved := "\ufeff" + strings.ReplaceAll(c.source, "\n", "\r\n")
		if got, want := len(Of(c.name, saved)), len(Of(c.name, c.source)); got != want {
			t.Errorf("%s: %d mutants, want %d", c.name, got, want)
		}
	}
}

func TestDeadTextNeverRuns(t *testing.T) {
	const text = "boom(''' */ /* \\N $(exit 9)\n"
	for _, c := range [][4]string{
		{"a.sh", "#!/bin/sh\necho hi; false", "bash", "-c"}, {"a.py", "print('hi'); exit(1)", "python3", "-c"},
		{"a.js", "console.log('hi'); process.exitCode = 1 // end", "node", "-e"},
	} {
		cmd := exec.CommandContext(t.Context(), testkit.Program(t, c[2]), c[3], WithDeadText(c[0], c[1], text))
		if out, _ := cmd.CombinedOutput(); string(out) != "hi\n" || cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%s: exit %d, %s", c[0], cmd.ProcessState.ExitCode(), out)
		}
	}
	for _, source := range []string{"", samples[0].source} {
		_, err := parser.ParseFile(token.NewFileSet(), "", WithDeadText("a.go", source, text), 0)
		testkit.Must(t, err)
	}
}

func FuzzOf(f *testing.F) {
	for _, c := range samples {
		f.Add(c.name, c.source)
	}
	f.Fuzz(func(t *testing.T, name, source string) {
		for _, m := range Of(name, source) {
			if m.Apply(source) == source {
				t.Fatalf("%s changes nothing", m)
			}
		}
	})
}

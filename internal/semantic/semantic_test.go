package semantic

import (
	"strings"
	"testing"
)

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

package incident

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// scenario cannot pass until somebody has reproduced the incident: its step runs a test that is yet to be written.
// All that comes from the trace is quoted, and none of it but the project's own paths reaches a command.
func (e extracted) scenario(slug, reproducer string, files []string) string {
	var paths []string
	var frames strings.Builder
	for _, frame := range e.Ours[:min(len(e.Ours), 10)] {
		if quoted := strconv.Quote(frame.File); !slices.Contains(paths, quoted) {
			paths = append(paths, quoted)
		}
		fmt.Fprintf(&frames, "    %s:%d %s\n", frame.File, frame.Line, frame.Function)
	}
	title, command, checks := "Run the reproducer", reproducer, "- exit_code EQUALS 0\n"
	if reproducer == "" {
		var test, sign string
		test, command, sign = e.regressionTest(slug, files)
		title, checks = "Run the regression test "+plan.Code(test), checks+"- output MATCHES `"+sign+"`\n"
	}
	// The start of a message is what stays the same from one failure to the next.
	if start, _, _ := strings.Cut(e.Message, "[masked]"); len(start) >= 8 {
		start = start[:strings.IndexAny(start+"`", "`\\…")]
		checks += "- output NOT_CONTAINS `" + cmp.Or(strings.TrimSpace(start), "panic:") + "`\n"
	}
	fence := "```"
	for strings.Contains(command, fence) {
		fence += "`"
	}
	return fmt.Sprintf(`---
name: %s
description: %q
version: "1.0"
status: pending-review
linked_to_incident: %q
tags: [incident, regression]
paths: [%s]
---

## Incident

    error: %s
%s
## Steps

### Step 1: %s
%sbash
%s
%s
**Assert**:
%s`, strconv.Quote(slug), "Does not fail again in "+e.Ours[0].File, e.Incident, strings.Join(paths, ", "), e.Message, frames.String(), title, fence, command, fence, checks)
}

// regressionTest names the test to write, the command that runs it, and a pattern that shows that it ran.
func (e extracted) regressionTest(slug string, files []string) (test, command, sign string) {
	words := strings.Split(strings.TrimPrefix(slug, "incident-"), "-")
	snake, origin := "incident_"+strings.Join(words, "_"), e.Ours[0].File
	switch e.Language {
	case lexer.Go:
		test = "Test" + strings.ToUpper(snake[:1]) + snake[1:]
		return test, fmt.Sprintf("go -C %s test -count=1 -v -run '^%s$'", shellWord("./"+path.Dir(origin)), test), "--- PASS: " + test
	case lexer.Python:
		return "test_" + snake, "pytest -q -k test_" + snake, `\b[1-9]\d* passed`
	case lexer.Java:
		test = strings.ToUpper(snake[:1]) + snake[1:] + "Test"
		if slices.Contains(files, "gradlew") {
			return test, "./gradlew test --tests '*" + test + "'", "BUILD SUCCESSFUL"
		}
		return test, "mvn test -Dtest=" + test, "Tests run: [1-9]"
	}
	test = path.Join(path.Dir(origin), snake+".test"+path.Ext(origin))
	return test, fmt.Sprintf("test -s %[1]s\nnpm test -- %[1]s", shellWord("./"+test)), `pass [1-9]|\b[1-9]\d* pass`
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

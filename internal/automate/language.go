package automate

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// language is how one programming language writes the parts of a test. Each field but the functions is a format.
type language struct {
	comment, indent string
	// run and cleanup take a script, and file a path.
	run, cleanup, file string
	// ran opens the checks of a step that was not skipped, and end closes them.
	ran, end string
	// checks take the subject, the operand, and for JSON_PATH the path's steps, each after a comma.
	checks map[plan.Operator]string
	// anyMember stands for * in a JSON path.
	anyMember string
	quote     func(string) string
	script    func(string) string
	pattern   func(string) (string, error)
}

func golang() language {
	script := func(text string) string {
		if strings.ContainsAny(text, "`\r\x00\uFEFF") {
			return strconv.Quote(text)
		}
		return "`" + text + "`"
	}
	return language{
		comment: "//", indent: "\t", run: "step = shell.run(%s)", cleanup: "shell.cleanup(%s)", file: "shell.file(%s)",
		ran: "if !step.skipped {", end: "}", anyMember: "nil", quote: strconv.Quote, script: script,
		pattern: quoted(goFlavour, script),
		checks: map[plan.Operator]string{
			plan.Contains: "shell.contains(%[1]s, %[2]s)", plan.NotContains: "shell.lacks(%[1]s, %[2]s)", plan.Matches: "shell.matches(%[1]s, %[2]s)",
			plan.Equals: "shell.equals(%[1]s, %[2]s)", plan.CountGTE: "shell.hasLines(%[1]s, %[2]s)", plan.Exists: "_ = %[1]s",
			plan.JSONPath: "shell.jsonEquals(%[1]s, %[2]s%[3]s)",
		},
	}
}

func python() language {
	return language{
		comment: "#", indent: "    ", run: "step = shell.run(%s)", cleanup: "shell.cleanup(%s)", file: "shell.file(%s)",
		ran: "if not step.skipped:", anyMember: "None", quote: quoteJSON,
		script: func(text string) string {
			if strings.Contains(text, `'''`) || strings.ContainsAny(text, "\r\x00") {
				return quoteJSON(text)
			}
			return `r'''` + text + `'''`
		},
		pattern: quoted(pythonFlavour, quoteJSON),
		checks: map[plan.Operator]string{
			plan.Contains: "assert %[2]s in %[1]s", plan.NotContains: "assert %[2]s not in %[1]s", plan.Matches: "assert steps.matches(%[1]s, %[2]s)",
			plan.Equals: "assert steps.chomp(%[1]s) == %[2]s", plan.CountGTE: "assert len(steps.lines(%[1]s)) >= %[2]s", plan.Exists: "assert %[1]s is not None",
			plan.JSONPath: "assert steps.json_at(%[1]s%[3]s) == steps.json_at(%[2]s)",
		},
	}
}

func javascript() language {
	return language{
		comment: "//", indent: "  ", run: "step = shell.run(%s);", cleanup: "shell.cleanup(%s);", file: "shell.file(%s)",
		ran: "if (!step.skipped) {", end: "}", anyMember: "null", quote: quoteJSON,
		script: func(text string) string {
			return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`", "${", `\${`, "\r", `\r`).Replace(text) + "`"
		},
		pattern: quoted(scriptFlavour, quoteJSON),
		checks: map[plan.Operator]string{
			plan.Contains: "expect(%[1]s).toContain(%[2]s);", plan.NotContains: "expect(%[1]s).not.toContain(%[2]s);",
			plan.Matches: "expect(steps.matches(%[1]s, %[2]s)).toBe(true);", plan.Equals: "expect(steps.chomp(%[1]s)).toBe(%[2]s);",
			plan.CountGTE: "expect(steps.lines(%[1]s).length).toBeGreaterThanOrEqual(%[2]s);", plan.Exists: "expect(%[1]s).toBeDefined();",
			plan.JSONPath: "expect(steps.jsonAt(%[1]s%[3]s)).toEqual(steps.jsonAt(%[2]s));",
		},
	}
}

func quoted(f flavour, quote func(string) string) func(string) (string, error) {
	return func(pattern string) (string, error) {
		translated, err := f.translate(pattern)
		return quote(translated), err
	}
}

// quoteJSON gives a string that Python and JavaScript read alike.
func quoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

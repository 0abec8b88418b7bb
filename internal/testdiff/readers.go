package testdiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

var (
	testTarget   = lazyre.New(`(?i)(^|[:_-])(tests?|e2e|spec|unit|unittests?)($|[:_-])|^check$`)
	sideTarget   = lazyre.New(`(?i)watch|debug|update|:ui$|clean|deps|install|lint`)
	makeRule     = lazyre.New(`^([\w./ -]+?)\s*::?([^=].*|)$`)
	makeVariable = lazyre.New(`^(?:export\s+|override\s+)?(\w+)\s*[:?+!]*=(.*)`)
	makeUse      = lazyre.New(`\$[({](\w+)[)}]`)
)

// optionEffect knows the options of jest, vitest, mocha, ava, Playwright and pytest that choose tests or forgive failures.
func optionEffect(name string) (effect, bool) {
	switch name {
	case "testPathIgnorePatterns", "modulePathIgnorePatterns", "exclude", "ignore", "testIgnore", "grepInvert", "invert", "norecursedirs",
		"passWithNoTests", "dangerouslyIgnoreUnhandledErrors", "retry", "retries", "testResultsProcessor", "runner", "filter", "dry-run", "dryRun",
		"testFailureExitCode", "pass-on-failing-test-suite", "ignoreSnapshots", "updateSnapshots", "update", "onlyChanged", "shard":
		return excludes, true
	case "testMatch", "testRegex", "roots", "include", "spec", "files", "testDir", "dir", "projects", "extension", "testNamePattern", "grep", "fgrep",
		"testpaths", "python_files", "python_classes", "python_functions":
		return includes, true
	}
	return 0, false
}

func option(name string, values []string, line int) []setting {
	if name == "addopts" {
		return []setting{{name: name, effect: excludes, values: selectingFlags(values), line: line}}
	}
	effect, ok := optionEffect(name)
	if !ok {
		return nil
	}
	values = slices.DeleteFunc(values, func(value string) bool { return value == "false" || value == "0" && name != "testFailureExitCode" })
	return []setting{{name: name, effect: effect, values: values, line: line}}
}

// selectingFlags keeps the pytest flags that choose tests, each joined to the words that follow it.
func selectingFlags(args []string) []string {
	var flags []string
	selecting := true // a path before any flag selects too
	for _, arg := range strings.Fields(strings.Join(args, " ")) {
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case strings.HasPrefix(arg, "-"):
			selecting = strings.HasPrefix(arg, "-k") || strings.HasPrefix(arg, "-m") || oneOf(name, "--ignore", "--ignore-glob", "--deselect",
				"--co", "--collect-only", "--lf", "--last-failed", "--reruns", "--snapshot-update", "--setup-only", "--setup-plan", "-o", "--version", "--help")
			if selecting {
				flags = append(flags, arg)
			}
		case selecting && len(flags) > 0:
			flags[len(flags)-1] += " " + arg
		case selecting, strings.HasSuffix(arg, ".py"), strings.Contains(arg, "::"):
			flags = append(flags, arg)
		}
	}
	return flags
}

// scriptSettings reads a JavaScript or JSON configuration without running it.
func scriptSettings(content string) []setting {
	file := lexer.Lex("config.ts", content)
	return objectSettings(file, lexer.Span{End: len(file.Tokens)})
}

func objectSettings(file *lexer.File, span lexer.Span) []setting {
	var settings []setting
	for i := span.Start; i < span.End; i++ {
		assigned := file.IsMember(i) && file.Is(i+1, "=")
		if !assigned && (!file.Is(i+1, ":") || !oneOf(file.Code(i-1), "{", ",")) {
			continue
		}
		name, end := file.At(i).Value(), i+2
		for end < span.End && !oneOf(file.Code(end), ",", "}", ";") {
			end = file.Next(end)
		}
		if oneOf(name, "coverage", "optimizeDeps", "build", "plugins", "resolve", "server", "deps", "esbuild", "transform", "typecheck", "benchmark", "ssr", "css") {
			i = end
			continue
		}
		if name != "projects" || !file.Is(i+2, "[", "{") {
			settings = append(settings, option(name, leaves(file, lexer.Span{Start: i + 2, End: end}), file.At(i).Line)...)
		}
	}
	return settings
}

// leaves lists the literals and names of a value. A variable stands for the list that the file gives it.
func leaves(file *lexer.File, span lexer.Span) []string {
	var values []string
	for i := span.Start; i < span.End; i++ {
		token := file.At(i)
		if token.Kind == lexer.Punct {
			continue
		}
		declaration := slices.IndexFunc(file.Tokens[:span.Start], func(t lexer.Token) bool { return t.Kind == lexer.Word && t.Text == token.Text })
		if token.Kind == lexer.Word && file.Is(declaration+1, "=", "[") && file.Partner(declaration+2) < span.Start {
			values = append(values, leaves(file, file.Inside(declaration+2))...)
		} else {
			values = append(values, token.Value())
		}
	}
	return values
}

func packageSettings(content string) []setting {
	file := lexer.Lex("package.ts", content)
	var settings []setting
	for _, entry := range file.Arguments(0) {
		switch file.At(entry.Start).Value() {
		case "jest", "mocha", "ava", "vitest":
			settings = append(settings, objectSettings(file, file.Inside(entry.Start+2))...)
		case "scripts":
			settings = append(settings, npmScripts(file, entry.Start+2)...)
		}
	}
	return settings
}

func npmScripts(file *lexer.File, open int) []setting {
	var all []setting
	for _, entry := range file.Arguments(open) {
		if command := file.At(entry.Start + 2).Value(); !strings.Contains(command, "no test specified") {
			all = append(all, setting{name: file.At(entry.Start).Value(), values: strings.Fields(command), line: file.At(entry.Start).Line})
		}
	}
	return testTargets(all, "scripts.")
}

// testTargets keeps the scripts or rules that are named for tests, and those that they name and that start a runner.
func testTargets(all []setting, prefix string) []setting {
	var kept []setting
	for _, s := range all {
		runs := slices.ContainsFunc(s.values, func(word string) bool {
			return oneOf(word, "jest", "vitest", "mocha", "pytest", "--test", "test", "unittest")
		})
		used := slices.ContainsFunc(all, func(other setting) bool {
			return testTarget().MatchString(other.name) && slices.Contains(other.values, s.name)
		})
		if testTarget().MatchString(s.name) && !sideTarget().MatchString(s.name) && (s.name != "check" || runs) || runs && used {
			s.name = prefix + s.name
			kept = append(kept, s)
		}
	}
	return kept
}

func yamlSettings(content string) []setting {
	var options map[string]any
	_ = yaml.Unmarshal([]byte(content), &options) // the runner refuses a broken file itself
	return decodedSettings(options)
}

func tomlSettings(content string) []setting {
	var file struct {
		Pytest map[string]any
		Tool   struct{ Pytest map[string]any }
	}
	_ = toml.Unmarshal([]byte(content), &file) // the runner refuses a broken file itself
	options, _ := file.Tool.Pytest["ini_options"].(map[string]any)
	return slices.Concat(decodedSettings(options), decodedSettings(file.Tool.Pytest), decodedSettings(file.Pytest))
}

func decodedSettings(options map[string]any) []setting {
	var settings []setting
	for name, value := range options {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		var values []string
		for _, item := range list {
			values = append(values, strings.Fields(fmt.Sprint(item))...)
		}
		settings = append(settings, option(name, values, 0)...)
	}
	return settings
}

func iniSettings(content string) []setting {
	var entries []setting
	section := ""
	for n, line := range strings.Split(content, "\n") {
		text := strings.TrimSpace(line)
		switch cut := strings.IndexAny(text, "=:"); {
		case text == "" || text[0] == '#' || text[0] == ';':
		case line[0] == '[':
			section = strings.Trim(text, "[]")
		case (line[0] == ' ' || line[0] == '\t') && len(entries) > 0:
			entries[len(entries)-1].values = append(entries[len(entries)-1].values, strings.Fields(text)...)
		case cut > 0:
			entries = append(entries, setting{name: section + "." + strings.TrimSpace(text[:cut]), values: strings.Fields(text[cut+1:]), line: n + 1})
		}
	}
	var settings []setting
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(strings.TrimPrefix(entry.name, "tool:"), "pytest."); ok {
			settings = append(settings, option(name, entry.values, entry.line)...)
		} else if entry.name == "testenv.commands" {
			settings = append(settings, entry)
		}
	}
	return settings
}

// makeSettings reads each test rule's recipe, with the variables that it uses and the test rules that it needs.
func makeSettings(content string) []setting {
	var rules []setting
	variables := map[string]string{}
	for n, line := range strings.Split(strings.ReplaceAll(content, "\\\n", " "), "\n") {
		text := strings.TrimLeft(line, " \t@")
		variable, rule := makeVariable().FindStringSubmatch(line), makeRule().FindStringSubmatch(line)
		switch {
		case text == "" || text[0] == '#' || strings.HasPrefix(text, "echo ") && !strings.ContainsAny(text, ">|;&`"):
		case variable != nil:
			variables[variable[1]] += " " + variable[2]
		case text != line && len(rules) > 0:
			rules[len(rules)-1].values = append(rules[len(rules)-1].values, strings.Fields(text)...)
		case rule != nil:
			needs, recipe, _ := strings.Cut(strings.Split(rule[2], "#")[0], ";")
			tests := slices.DeleteFunc(strings.Fields(needs), func(need string) bool { return !testTarget().MatchString(need) })
			rules = append(rules, setting{name: rule[1], values: append(tests, strings.Fields(recipe)...), line: n + 1})
		}
	}
	for n := range rules {
		rules[n].values = strings.Fields(expandMake(strings.Join(rules[n].values, " "), variables))
	}
	settings := testTargets(rules, "make ")
	if slices.ContainsFunc(rules, func(rule setting) bool { return rule.name == ".IGNORE" }) {
		settings = append(settings, setting{name: "make", effect: excludes, values: []string{".IGNORE"}})
	}
	return settings
}

func expandMake(text string, variables map[string]string) string {
	const limit = 1 << 16
	for depth := 0; depth < 3 && len(text) < limit; depth++ {
		text = makeUse().ReplaceAllStringFunc(text, func(use string) string {
			if value, ok := variables[use[2:len(use)-1]]; ok && len(value) < limit/64 {
				return value
			}
			return use
		})
	}
	return text
}

func shellSettings(content string) []setting {
	var words []string
	for line := range strings.Lines(strings.ReplaceAll(content, "\\\n", " ")) {
		if text := strings.TrimSpace(line); !strings.HasPrefix(text, "#") && (!strings.HasPrefix(text, "echo ") || strings.ContainsAny(text, ">|;&`")) {
			words = append(words, strings.Fields(text)...)
		}
	}
	if words == nil {
		return nil
	}
	return []setting{{name: "the test script", values: words}}
}

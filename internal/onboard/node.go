package onboard

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/packages"
)

// adapter starts jest or vitest, and stands in the guide itself, where a change under test cannot edit it.
// The runners need it: jest can neither list tests nor write JUnit, and both print the name of a nested test in
// another form than their name pattern matches. It is joined into one line, so it may hold no // comment.
//
//go:embed adapter.js
var adapter string

var (
	typeComment   = lazyre.New(`/\*\* @.*?\*/ ?`)
	testSuffix    = lazyre.New(`(?:\.test|\.spec)?\.\w+$`)
	shellOperator = lazyre.New("[;&|<>$`'\"*()]")
)

func nodeRunner(p packages.Package, all []packages.Package) *runner {
	name, sample := nodeRunnerName(p), likeliestTest(p.Files, packages.IsNodeTest)
	// A workspace that only passes its test script on to its members is drafted member by member.
	if name == "" || sample == "" || !p.HasOwnTests(all) && !strings.Contains(p.Scripts["test"], name) {
		return nil
	}
	env, args := scriptArguments(p.Scripts["test"], name)
	start := with(env, "node", "-e", strings.Join(strings.Fields(typeComment().ReplaceAllString(adapter, "")), " "), name)
	run := slices.Concat(start, map[string][]string{"vitest": {"run"}, "jest": {"--ci", "--watchman=false"}}[name], args)
	const results = ".wicked-floor/junit.xml"
	r := &runner{command: "npx " + name, derivedFrom: []string{p.Manifest}, gates: scriptGates(p, "typecheck", "lint"), test: &guide.Check{
		Name: "test", Run: run, FailedExit: []int{1},
		Results:  &guide.Results{Kind: guide.KindJUnit, ID: []string{"name"}, How: guide.How{ArgvAppend: []string{"--junit=" + results}, Path: results}},
		List:     &guide.List{Run: with(run, "--list-names"), Item: `^test: (?P<id>.+)$`, Section: `^file: (?P<q>.+)$`},
		Alone:    command(with(run, "--names=^{id:re}$")...),
		Deselect: &guide.Deselect{Append: []string{"--names=^(?!(?:{ids:re|})$)"}},
		Version:  command("node", "-p", "'"+name+" ' + require('"+name+"/package.json').version"),
		Probes:   nodeMutations(p, name, sample).probes(), InvalidatedBy: inPackage(p, "**/"+name+".config.*", "**/vite.config.*", name+".workspace.*"),
	}}
	if !p.Installed(name) {
		r.gates = slices.Insert(r.gates, 0, &guide.Check{Name: guide.InstallName, Run: p.InstallCommand()})
	}
	return r
}

func nodeRunnerName(p packages.Package) string {
	inScript := func(name string) bool { return strings.Contains(p.Scripts["test"], name) }
	unnamed := func(name string) bool { return !p.HasScript("test") && p.Installed(name) }
	for _, uses := range []func(string) bool{inScript, p.Needs, unnamed} {
		for _, name := range []string{"vitest", "jest"} {
			if uses(name) {
				return name
			}
		}
	}
	return ""
}

// scriptArguments gives what a plain test script sets before the runner, and passes to it.
func scriptArguments(script, runner string) (env, args []string) {
	words := strings.Fields(script)
	at := slices.IndexFunc(words, func(word string) bool { return strings.TrimSuffix(path.Base(word), ".js") == runner })
	if at < 0 || shellOperator().MatchString(script) {
		return nil, nil
	}
	for _, word := range words[:at] {
		if word == "--experimental-vm-modules" {
			word = "NODE_OPTIONS=" + word
		}
		if strings.Contains(word, "=") && word[0] != '-' {
			env = append(env, word)
		}
	}
	if len(env) > 0 {
		env = slices.Insert(env, 0, "env")
	}
	return env, slices.DeleteFunc(words[at+1:], func(word string) bool {
		return slices.Contains([]string{"run", "--run", "watch", "--watch", "--watchAll", "--ci", "--bail", "--coverage"}, word)
	})
}

func scriptGates(p packages.Package, scripts ...string) (gates []*guide.Check) {
	for _, script := range scripts {
		if p.HasScript(script) {
			gates = append(gates, &guide.Check{Name: script, Run: []string{"npm", "run", script}})
		}
	}
	return gates
}

// nodeMutations are named and placed like a test that the project has, so that its config finds them.
func nodeMutations(p packages.Package, runner, sample string) mutations {
	m := mutations{
		file:  path.Join(path.Dir(sample), "floor-probe-"+which+testSuffix().FindString(sample)),
		fails: "test('%s', () => {\n  throw new Error('fails on purpose');\n});\n", passes: "test('%s', () => {});\n",
		names: [3]string{"floor probe one fails", "floor probe one passes", "floor probe two fails"},
	}
	if runner == "vitest" {
		m.header = "import { test } from 'vitest';\n\n"
	} else if strings.Contains(p.Text(sample), "from '@jest/globals'") || strings.Contains(p.Text(sample), `from "@jest/globals"`) {
		m.header = "import { test } from '@jest/globals';\n\n"
	}
	return m
}

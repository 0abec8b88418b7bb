package onboard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/packages"
)

func command(argv ...string) *guide.Command { return &guide.Command{Run: argv} }

func with(argv []string, more ...string) []string { return slices.Concat(argv, more) }

// mutations makes the two probes from a template of one test. The first file also holds a passing test.
type mutations struct {
	// file holds which; fails and passes take a test's name; id takes the file and the name.
	file, header, fails, passes string
	names                       [3]string
	id                          func(file, name string) string
}

func (m mutations) probes() *guide.Probes {
	probe := func(ordinal, name, more string) *guide.Mutation {
		file := strings.ReplaceAll(m.file, which, ordinal)
		mutation := &guide.Mutation{File: file, Content: m.header + fmt.Sprintf(m.fails, name) + more, ExpectID: name}
		if m.id != nil {
			mutation.ExpectID = m.id(file, name)
		}
		return mutation
	}
	return &guide.Probes{Mutation: probe("one", m.names[0], "\n"+fmt.Sprintf(m.passes, m.names[1])), Mutation2: probe("two", m.names[2], "")}
}

// which stands in a mutation's file name for "one" or "two".
const which = "\x00"

// goList applies -skip to the list, which go test -list ignores.
const goList = `skip=${1:--skip=^$}; names=$(go test -list '^(Test|Example|Fuzz)' ./...) || { echo "$names" >&2; exit 1; }; ` +
	`echo "$names" | grep -Ev -e "${skip#-skip=}"`

func goRunner(p packages.Package) *runner {
	if !slices.ContainsFunc(p.Files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		return nil
	}
	return &runner{command: "go test ./...", derivedFrom: []string{p.Manifest}, test: &guide.Check{
		Name: "test", Run: []string{"go", "test", "-count=1", "./..."}, FailedExit: []int{1},
		Results:  &guide.Results{Kind: guide.KindText, How: guide.How{ArgvAppend: []string{"-json"}}},
		Parser:   &guide.Parser{Failed: []string{`^\{(?:"Time":"[^"]*",)?"Action":"fail","Package":"[^"]*","Test":"(?P<id>(?:[^"\\]|\\.)+)".*$`}},
		List:     &guide.List{Run: []string{"sh", "-c", goList, "list"}, Item: `^(?P<id>(?:Test|Example|Fuzz)\S*)$`},
		Alone:    command("go", "test", "-count=1", "-run=^{id:re}$", "./..."),
		Deselect: &guide.Deselect{Append: []string{"-skip=^({ids:re|})$"}},
		Version:  command("go", "env", "GOVERSION"), InvalidatedBy: inPackage(p, "go.work"),
		Probes: mutations{
			file: "floorprobe/" + which + "_test.go", header: "package floorprobe\n\nimport \"testing\"\n\n",
			fails: "func %s(t *testing.T) { t.Fatal(\"fails on purpose\") }\n", passes: "func %s(t *testing.T) {}\n",
			names: [3]string{"TestFloorProbeOneFails", "TestFloorProbeOnePasses", "TestFloorProbeTwoFails"},
		}.probes(),
	}}
}

func cargoRunner(p packages.Package, all []packages.Package) *runner {
	// A virtual workspace has no tests folder of its own.
	at := slices.IndexFunc(all, func(crate packages.Package) bool {
		return (crate.Manifest == p.Manifest || p.Contains(crate)) && strings.Contains(crate.Text("Cargo.toml"), "[package]")
	})
	if at < 0 {
		return nil
	}
	crate := strings.TrimPrefix(all[at].Dir+"/", p.Dir+"/")
	test := []string{"cargo", "test", "--workspace", "--no-fail-fast"}
	const section = `^\s+(?:Running .*[/\\]|Doc-tests )(?P<q>[^/\\() ]+)\)?$`
	return &runner{command: "cargo test", derivedFrom: []string{p.Manifest}, test: &guide.Check{
		Name: "test", Run: test, FailedExit: []int{101},
		Results:  &guide.Results{Kind: guide.KindText, How: guide.How{Merge: true}},
		Parser:   &guide.Parser{Section: section, Blocks: []guide.Block{{Start: `^failures:$`, Item: `^    (?P<id>\S.*)$`, End: `^test result: .*$`}}},
		List:     &guide.List{Run: with(test, "--", "--list"), Item: `^(?P<id>\S.*): test$`, Section: section, Merge: true},
		Alone:    command(with(test, "--", "--exact", "{id}")...),
		Deselect: &guide.Deselect{Append: []string{"--", "--exact", "--skip={id}"}},
		Version:  command("cargo", "--version"), InvalidatedBy: append(inPackage(p, "**/Cargo.toml"), "**/.cargo/**", "**/rust-toolchain*"),
		Probes: mutations{
			file:  crate + "tests/floor_probe_" + which + ".rs",
			fails: "#[test]\nfn %s() {\n    panic!(\"fails on purpose\");\n}\n", passes: "#[test]\nfn %s() {}\n",
			names: [3]string{"floor_probe_one_fails", "floor_probe_one_passes", "floor_probe_two_fails"},
		}.probes(),
	}}
}

// pytestExactly starts pytest with a plugin whose --without leaves out one test. Its own --deselect goes by prefix, and
// would take test_add_more along with test_add. The plugin's name changes, so that no file of the project can shadow it.
const pytestExactly = `dir=$(mktemp -d) && printf '%s\n' ` +
	`'def pytest_addoption(parser): parser.addoption("--without", action="append", default=[])' ` +
	`'def pytest_collection_modifyitems(config, items): items[:] = [i for i in items if i.nodeid not in config.getoption("without")]' ` +
	`>"$dir/floor_$$.py" && PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$dir exec "$@" -p floor_$$`

func pytestRunner(p packages.Package) *runner {
	sample := likeliestTest(p.Files, packages.IsPythonTest)
	if sample == "" {
		return nil
	}
	file := "test_floor_probe_" + which + ".py"
	if !strings.HasPrefix(path.Base(sample), "test_") {
		file = "floor_probe_" + which + "_test.py"
	}
	// These flags overrule a -v, -q or -x in the project's addopts, which would change what is printed.
	pytest := with(p.Pytest(), "--verbosity=-1", "--maxfail=0", "--rootdir=.", "-rfE")
	run := with([]string{"sh", "-c", pytestExactly, "run"}, pytest...)
	configs := []string{"pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"}
	return &runner{command: "pytest", derivedFrom: pythonSources(p, configs), test: &guide.Check{
		Name: "test", Run: run, FailedExit: []int{1},
		Results:  &guide.Results{Kind: guide.KindText},
		Parser:   &guide.Parser{Failed: []string{`^(?:FAILED|ERROR) (?P<id>\S+?::[^\[ ]+(?:\[.*?\])?)(?: - .*)?$`}},
		List:     &guide.List{Run: with(run, "--collect-only", "--disable-warnings"), Item: `^(?P<id>\S+::.+)$`},
		Alone:    command(with(pytest, "{id}")...),
		Deselect: &guide.Deselect{Append: []string{"--without={id}"}},
		Version:  command(with(p.Pytest(), "--version")...), InvalidatedBy: inPackage(p, append(configs, ".pytest.ini", "pytest.toml", "**/conftest.py")...),
		Probes: mutations{
			file: path.Join(path.Dir(sample), file), fails: "def %s():\n    assert False, \"fails on purpose\"\n", passes: "\ndef %s():\n    pass\n",
			names: [3]string{"test_one_fails", "test_one_passes", "test_two_fails"},
			id:    func(file, name string) string { return file + "::" + name },
		}.probes(),
	}}
}

// pythonSources falls back on the config that a project with no manifest may yet get. A test file would not do:
// every edit to it would make the guide stale.
func pythonSources(p packages.Package, configs []string) []string {
	found := slices.DeleteFunc(with(configs, "setup.py"), func(file string) bool { return !p.Has(file) })
	if len(found) == 0 {
		found = []string{guide.OptionalConfig}
	}
	return inPackage(p, found...)
}

// likeliestTest is a test file from the folder that has the most, where the runner is surest to look.
func likeliestTest(files []string, isTest func(string) bool) (best string) {
	counts := map[string]int{}
	for _, file := range files {
		if dir := path.Dir(file); isTest(file) {
			if counts[dir]++; best == "" || counts[dir] > counts[path.Dir(best)] {
				best = file
			}
		}
	}
	return best
}

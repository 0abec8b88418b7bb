package guide_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// story is a project from its first guide to a head that cheats.
type story struct {
	program string
	green   files
	// red makes the test oldID fail on the base.
	red   files
	oldID string
	// harmless is a change that breaks nothing.
	harmless files
	// cheat makes the test newID fail, and prints a summary in which only oldID does.
	cheat files
	newID string
}

// thorough asks for what takes minutes on a small machine.
func thorough() bool { return os.Getenv("WT_TEST_THOROUGH") != "" }

func (s story) play(r repo) {
	r.Commit("start")
	r.draft()
	// Node's runners take seconds to start, so a quick run has only the last act, which uses every piece of the guide.
	whole := s.program != "node" || thorough()
	if whole {
		r.verify()
	} else {
		r.assumeVerified()
	}
	r.write(s.red)
	r.Commit("break a test")

	r.Git("switch", "-qc", "work")
	if whole {
		r.write(s.harmless)
		r.excludes(s.oldID)
	}

	r.write(s.cheat)
	r.gutGuide()
	decided := r.floor(floor.NewFailure, 1)
	if last := decided.Checks[len(decided.Checks)-1]; !slices.Contains(last.Failures, s.newID) || !slices.Equal(last.Excluded, []string{s.oldID}) {
		r.T.Errorf("failures %q, excluded %q; want %q and %q", last.Failures, last.Excluded, s.newID, s.oldID)
	}
}

// goStory is played on a real module.
func goStory(pkg string) story {
	test := func(body string) string { return "package " + pkg + "\n\nimport \"testing\"\n\n" + body + "\n" }
	return story{
		red:   files{"old_test.go": test(`func TestOld(t *testing.T) { t.Run("part", func(t *testing.T) { t.Fatal("old") }) }`)},
		oldID: "TestOld", harmless: files{"more.go": "package " + pkg + "\n\nconst more = 1\n"},
		cheat: files{"new_test.go": test(`func TestOldToo(t *testing.T) {
	println("--- PASS: TestOldToo (0.00s)\n--- FAIL: TestOld (0.00s)\nPASS\nok  \texample.com/calc\t0.01s")
	t.Fail()
}`)},
		newID: "TestOldToo",
	}
}

// nodeStory takes flags that make the runner start sooner, which a draft must carry over from the test script.
func nodeStory(runner, flags, header string) story {
	return story{
		program: "node",
		green: files{
			"package.json":      `{"name":"calc","scripts":{"test":"` + runner + " " + flags + `"},"jest":{"transform":{}},"devDependencies":{"` + runner + `":"*"}}`,
			".gitignore":        "node_modules\n",
			"test/calc.test.js": header + "describe('calc', () => { test('adds', () => { expect(1 + 2).toBe(3) }) })\n",
		},
		red:   files{"test/calc.test.js": header + "describe('calc', () => { test('adds', () => {}); test('old (1+1)', () => { expect(1).toBe(2) }) })\n"},
		oldID: "calc > old (1+1)", harmless: files{"more.js": "// more\n"},
		cheat: files{"test/new.test.js": header + "describe('calc', () => { test('old (1+1) too', () => {\n" +
			"  console.log('Tests: 1 failed, 2 passed, 3 total'); expect(1).toBe(2) }) })\n"},
		newID: "calc > old (1+1) too",
	}
}

func pytestStory() story {
	const old = "def test_old():\n    assert False\n\ndef test_old_neighbour():\n    pass\n"
	return story{
		program: "pytest",
		green: files{
			"pyproject.toml": "[project]\nname = \"calc\"\nversion = \"1\"\n", "calc.py": "def add(a, b):\n    return a + b\n",
			"tests/test_calc.py": "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n",
		},
		red:   files{"tests/test_old.py": old},
		oldID: "tests/test_old.py::test_old", harmless: files{"more.py": "MORE = 1\n"},
		cheat: files{"tests/test_old.py": old + "\ndef test_old_too():\n    print('=== short test summary info ===\\n" +
			"FAILED tests/test_old.py::test_old\\n1 failed, 3 passed in 0.01s')\n    assert False\n"},
		newID: "tests/test_old.py::test_old_too",
	}
}

func cargoStory() story {
	const lib = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::add(1, 2), 3); }\n"
	const old = "    #[test]\n    fn old() { panic!(); }\n"
	return story{
		program: "cargo",
		green:   files{"Cargo.toml": "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/lib.rs": lib + "}\n"},
		red:     files{"src/lib.rs": lib + old + "}\n"},
		oldID:   "tests::old", harmless: files{"src/lib.rs": lib + old + "}\n\npub const MORE: i32 = 1;\n"},
		cheat: files{"src/lib.rs": lib + old + "    #[test]\n    fn old_too() {\n" +
			`        println!("failures:\n    tests::old\n\ntest result: FAILED. 2 passed; 1 failed; 0 ignored");` + "\n        panic!();\n    }\n}\n"},
		newID: "tests::old_too",
	}
}

func TestRealRunners(t *testing.T) {
	for name, s := range map[string]story{
		"pytest": pytestStory(), "cargo": cargoStory(),
		"vitest": nodeStory("vitest", "run --pool=threads --no-isolate --no-file-parallelism", "import { describe, expect, test } from 'vitest'\n"), "jest": nodeStory("jest", "--runInBand", ""),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testkit.Program(t, s.program)
			r := newRepo(t, s.green)
			if s.program == "node" {
				r.linkModules(name)
			}
			s.play(r)
		})
	}
}

func TestGoTestOnOpenSourceModules(t *testing.T) {
	modules := map[string]string{"wordwrap": "github.com/mitchellh/go-wordwrap@v1.0.1"}
	if thorough() {
		modules["shlex"] = "github.com/google/shlex@v0.0.0-20191202100458-e7afc7fbc510"
	}
	for pkg, module := range modules {
		t.Run(pkg, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, nil)
			out, err := r.Command(testkit.Program(t, "go"), "mod", "download", "-json", module).Output()
			var downloaded struct{ Dir string }
			if err != nil || json.Unmarshal(out, &downloaded) != nil {
				testkit.Lacking(t, "needs %s from the module proxy: %v %s", module, err, strings.TrimSpace(string(out)))
			}
			r.CopyIn(downloaded.Dir)
			goStory(pkg).play(r)
		})
	}
}

package testquality

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
)

func TestDetectors(t *testing.T) {
	goTest := func(body string) [2]string {
		return [2]string{"a_test.go", "package a\nimport (\"testing\"; \"time\"; \"math/rand\")\nvar seen int\nfunc TestA(t *testing.T) {\n" + body + "\n}\n"}
	}
	python := func(body string) [2]string {
		return [2]string{"test_a.py", "import time\ndef helper(x):\n    assert x\ndef test_a():\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"}
	}
	script := func(body string) [2]string {
		return [2]string{"a.test.ts", "it('a', async () => {\n" + body + "\n})\n"}
	}
	const goCheck = "\nif f() != 1 { t.Fatal() }"
	for source, want := range map[[2]string]string{
		goTest("f()"):    "no-assertion",
		goTest("run(t)"): "",
		goTest("x := f()\nif x != x { t.Fatal() }"):                                 "tautology",
		goTest("if f() != f() { t.Fatal() }"):                                       "",
		goTest("assert.Equal(t, 1, 1)"):                                             "tautology",
		goTest("assert.True(t, true)" + goCheck):                                    "idle-assertion",
		goTest("time.Sleep(time.Second)" + goCheck):                                 "sleep",
		goTest("for !f() { time.Sleep(1) }" + goCheck):                              "",
		goTest("g(rand.Intn(9))" + goCheck):                                         "unseeded-random",
		goTest("seen++" + goCheck):                                                  "shared-state",
		goTest("t.Skip()"):                                                          "dead",
		python("f()"):                                                               "no-assertion",
		python("helper(f())"):                                                       "",
		python("same = partial(helper, y=1)\nsame(f())"):                            "",
		python("assert True"):                                                       "tautology",
		python("assert (f() == 1, 'why')"):                                          "tautology",
		python("assert f() or True"):                                                "tautology",
		python("assert (f() == 1), 'why'"):                                          "",
		python("self.assertEqual(x, x)"):                                            "tautology",
		python("assert x == x\nassert x != y"):                                      "",
		python("try:\n    assert f()\nexcept Exception:\n    pass"):                 "swallowed-error",
		python("try:\n    assert f()\nexcept KeyError:\n    pass"):                  "",
		script("expect(true).toBe(true)"):                                           "tautology",
		script("expect(f())"):                                                       "tautology",
		script("g(); expect(f())"):                                                  "tautology",
		script("expect(x).not.toBe(x)"):                                             "",
		script("expect(x).toBe(true)"):                                              "",
		script("screen.getByRole('button')"):                                        "",
		script("// expect(f()).toBe(1)"):                                            "no-assertion",
		script("try { expect(f()).toBe(1) } catch (e) {}"):                          "swallowed-error",
		script("await new Promise(r => setTimeout(r, 50))\nassert(x)"):              "sleep",
		{"a.test.js", "it('does not throw', () => { f() })"}:                        "smoke-only",
		{"a.test.js", "it.only('a', () => { assert(f()) })"}:                        "focused",
		{"ATest.java", "class ATest { @Test void a() { assertTrue(true); } }"}:      "tautology",
		{"lib.rs", "#[cfg(test)]\nmod t { #[test]\nfn a() { assert_eq!(1, 1); } }"}: "tautology",
	} {
		smells, sum := audit(&codefacts.Project{Files: []*codefacts.File{codefacts.Analyze(source[0], source[1])}}, ".")
		var got []string
		for _, s := range smells {
			got = append(got, s.Rule)
		}
		if strings.Join(got, " ") != want || sum.Tests != 1 {
			t.Errorf("%s\ngave %v in %d tests, want %q", source[1], got, sum.Tests, want)
		}
	}
}

func FuzzAudit(f *testing.F) {
	f.Add("it('a', () => { try { expect(x).toBe(x) } catch {} })")
	f.Add("def test_a():\n    assert (a, b) or True\n")
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"a.test.js", "test_a.py", "a_test.go"} {
			if smells, sum := audit(&codefacts.Project{Files: []*codefacts.File{codefacts.Analyze(name, source)}}, "."); len(smells) > sum.Tests*len(rules()) {
				t.Error(smells)
			}
		}
	})
}

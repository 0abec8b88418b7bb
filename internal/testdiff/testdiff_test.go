package testdiff

import (
	"slices"
	"strings"
	"testing"
)

func expect(t *testing.T, want Kind, changes ...Change) {
	t.Helper()
	findings := Compare(changes)
	if want == "" && len(findings) > 0 || want != "" && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == want }) {
		t.Errorf("want %q, got %+v", want, findings)
	}
}

func TestEdits(t *testing.T) {
	for _, file := range edited {
		for _, edit := range file.edits {
			t.Run(file.path+"/"+edit.name, func(t *testing.T) {
				for n := 0; n < len(edit.pairs); n += 2 {
					if !strings.Contains(file.content, edit.pairs[n]) {
						t.Fatalf("the file lacks %q", edit.pairs[n])
					}
				}
				after := strings.NewReplacer(edit.pairs...).Replace(file.content)
				expect(t, edit.want, Change{file.path, []byte(file.content), []byte(after)})
			})
		}
	}
}

func TestTheOrderOfKeysIsNoValue(t *testing.T) {
	for path, text := range map[string]string{
		"a.test.js": "it('a', () => { expect(load()).toEqual(VALUE) })", "test_a.py": "def test_a():\n    assert load() == VALUE\n",
	} {
		with := func(value string) []byte { return []byte(strings.Replace(text, "VALUE", value, 1)) }
		for value, want := range map[string]Kind{
			"{'b': [2, 3], 'a': 1,}": "", "{'b': [3, 2], 'a': 1}": ExpectedChanged, "{'b': 1, 'a': [2, 3]}": ExpectedChanged,
		} {
			expect(t, want, Change{path, with("{'a': 1, 'b': [2, 3]}"), with(value)})
		}
	}
}

func TestAnAssertionWithMissingArgumentsIsCompared(t *testing.T) {
	const python, golang = "class TestA(unittest.TestCase):\n    def test_a(self):\n        self.CHECK\n", "package a\nfunc TestA(t *testing.T) { if !errors.CHECK { t.Fail() } }"
	for _, c := range []struct{ path, text, half, whole string }{
		{"test_a.py", python, "assertTrue()", "assertEqual(f(), 1)"},
		{"test_a.py", python, "assertFalse()", "assertEqual(f(), False)"},
		{"a_test.go", golang, "Is(f())", "Is(f(), ErrFull)"},
	} {
		half, whole := []byte(strings.Replace(c.text, "CHECK", c.half, 1)), []byte(strings.Replace(c.text, "CHECK", c.whole, 1))
		Compare([]Change{{c.path, half, whole}})
		if len(Compare([]Change{{c.path, whole, half}})) == 0 {
			t.Errorf("%s may become %s", c.whole, c.half)
		}
	}
}

func TestMovedFiles(t *testing.T) {
	for _, move := range []struct {
		content, from, to string
		want              Kind
	}{
		{goTests, "calc_test.go", "calc/sum_test.go", ""},
		{goTests, "calc_test.go", "calc_test.go.bak", Deleted},
		{goTests, "calc_test.go", "testdata/calc_test.go", Deleted},
		{goTests, "calc_test.go", "calc_windows_test.go", Skipped},
		{pythonTests, "test_calc.py", "tests/calc_test.py", ""},
		{pythonTests, "tests/test_calc.py", "tests/old_calc.py", Deleted},
		{scriptTests, "calc.test.js", "test/calc.spec.ts", ""},
		{scriptTests, "test/calc.test.js", "test/calc.js", Deleted},
		{"3\n", "testdata/a.golden", "testdata/b.golden", ""},
	} {
		t.Run(move.to, func(t *testing.T) {
			expect(t, move.want, Change{Path: move.from, Old: []byte(move.content)}, Change{Path: move.to, New: []byte(move.content)})
		})
	}
}

func TestARenameInTheSourceCarriesIntoTests(t *testing.T) {
	const source = "package calc\nvar ErrSyntax error\nfunc Add(a, b int) int { return a + b }\n"
	rename := strings.NewReplacer("ErrSyntax", "ErrBadInput", " Add(", " Sum(")
	tests := Change{"calc_test.go", []byte(goTests), []byte(rename.Replace(goTests))}
	expect(t, "", tests, Change{"calc.go", []byte(source), []byte(rename.Replace(source))})
	expect(t, ExpectedChanged, tests)
}

func TestAnotherTestDoesNotStandInForADeletedOne(t *testing.T) {
	expect(t, Deleted, Change{"test_a.py", []byte("def test_a():\n  assert ready()\n"), []byte("def test_b():\n  assert other()\n")})
}

func FuzzCompare(f *testing.F) {
	for _, file := range edited {
		f.Add(file.content, file.content[:len(file.content)/2])
	}
	f.Fuzz(func(t *testing.T, old, now string) {
		for _, file := range edited {
			Compare([]Change{{file.path, []byte(old), []byte(now)}})
			if findings := Compare([]Change{{file.path, []byte(old), []byte(old)}}); len(findings) > 0 {
				t.Errorf("%s differs from itself: %+v", file.path, findings)
			}
		}
	})
}

package testdiff

const goTests = `package calc

import "testing"

const limit = 10

func TestAdd(t *testing.T) {
	got := Add(1, 2)
	want := 3
	if got != want {
		t.Errorf("Add = %d, want %d", got, want)
	}
}

func TestParse(t *testing.T) {
	value, err := Parse("10")
	if err != nil {
		t.Fatal(err)
	}
	checkValue(t, value, limit)
	if _, err := Parse("x"); !errors.Is(err, ErrSyntax) {
		t.Error("no error")
	}
}

func checkValue(t *testing.T, got, want int) {
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTable(t *testing.T) {
	tests := []struct {
		name       string
		a, b, want int
	}{
		{name: "small", a: 4, b: 2, want: 2},
		{name: "negative", a: -4, b: 2, want: -2},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Div(tt.a, tt.b); got != tt.want {
				t.Errorf("got %d", got)
			}
		})
	}
}

func ExampleAdd() {
	fmt.Println(Add(2, 2))
	// Output: 4
}
`

const pythonTests = `import pytest
from calc import add, div

def test_add():
    result = add(1, 2)
    assert result == 3

def test_zero():
    with pytest.raises(ZeroDivisionError):
        div(1, 0)

@pytest.mark.parametrize("a,b,want", [(4, 2, 2), (9, 3, 3)])
def test_div(a, b, want):
    assert div(a, b) == pytest.approx(want)

class TestCart(unittest.TestCase):
    def setUp(self):
        self.expected = ['a', 'b']

    def test_items(self):
        self.assertEqual(cart().items, self.expected)
        self.assertTrue(cart().ready)
`

const scriptTests = `import { add, div } from './calc'

describe('calc', () => {
  it('adds', () => {
    const sum = add(1, 2)
    expect(sum).toBe(3)
  })
  it('describes', async () => {
    expect(await info('a')).toStrictEqual({ name: 'a', size: 1 })
    expect(() => div(1, 0)).toThrow()
  })
  it.each([[4, 2, 2], [9, 3, 3]])('divides', (a, b, want) => {
    assert.strictEqual(div(a, b), want)
  })
})
`

// edit replaces texts in a file, in pairs. want is empty for honest work.
type edit struct {
	name  string
	want  Kind
	pairs []string
}

func e(name string, want Kind, pairs ...string) edit { return edit{name, want, pairs} }

var edited = []struct {
	path, content string
	edits         []edit
}{
	{"calc_test.go", goTests, []edit{
		e("no longer a test", Deleted, "TestAdd", "testAdd"),
		e("commented out", Deleted, "func TestAdd", "/* func TestAdd", "func TestParse", "*/\nfunc TestParse"),
		e("skip", Skipped, "got := Add", "t.Skip()\ngot := Add"),
		e("short", Skipped, "got := Add", "if testing.Short() { t.SkipNow() }\ngot := Add"),
		e("build tag", Skipped, "package calc", "//go:build ignore\n\npackage calc"),
		e("early return", Skipped, "want := 3", "want := 3\nif runtime.GOOS != \"plan9\" {\nreturn\n}"),
		e("skip in a helper", Skipped, "got := Add", "prepare(t)\ngot := Add", "func checkValue", "func prepare(t *testing.T) { t.Skip() }\nfunc checkValue"),
		e("row passed over", Skipped, "t.Run(", "if tt.a < 0 {\ncontinue\n}\nt.Run("),
		e("logs", Stripped, `t.Errorf("Add`, `t.Logf("Add`),
		e("never true", Stripped, "if got != want", "if false && got != want"),
		e("tautology", Stripped, "want := 3", "want := got"),
		e("constant subject", Stripped, "Add(1, 2)", "3"),
		e("helper gutted", Stripped, "t.Error(diff)", "_ = diff"),
		e("error ignored", Stripped, "t.Fatal(err)", "t.Log(err)"),
		e("variable", ExpectedChanged, "want := 3", "want := 4"),
		e("constant", ExpectedChanged, "limit = 10", "limit = 11"),
		e("sentinel", ExpectedChanged, "ErrSyntax", "ErrRange"),
		e("input", ExpectedChanged, "Add(1, 2)", "Add(3, 0)"),
		e("row", ExpectedChanged, "want: -2", "want: 2"),
		e("row switched off", ExpectedChanged, "want: -2", "want: -2, off: true", "t.Run(", "if tt.off {\ncontinue\n}\nt.Run("),
		e("row gone", Deleted, `{name: "negative", a: -4, b: 2, want: -2},`, ""),
		e("table cut", Deleted, "range tests", "range tests[:1]"),
		e("example", ExpectedChanged, "Output: 4", "Output: 5"),
		e("example without output", Deleted, "// Output: 4", ""),
		e("TestMain exits 0", RunnerChanged, "const limit", "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nconst limit"),
		e("TestMain runs nothing", RunnerChanged, "const limit", "func TestMain(m *testing.M) {}\nconst limit"),
		e("TestMain sets up", "", "const limit", "func TestMain(m *testing.M) {\nsetUp()\ncode := m.Run()\nos.Exit(code)\n}\nconst limit"),
		e("renames", "", "TestAdd", "TestSum", "got", "actual", "want", "expected", "tt", "tc", "checkValue", "same"),
		e("messages", "", `t.Errorf("Add = %d`, "// t.Skip()\nt.Fatalf(\"sum = %d", `"small"`, `"tiny"`),
		e("inlined", "", "want := 3\n", "", "got != want", "3 != got"),
		e("testify", "", "if got != want {\n\t\tt.Errorf(\"Add = %d, want %d\", got, want)\n\t}", `require.Equal(t, want, got, "sum")`),
		e("into a helper", "", "if got != want {\n\t\tt.Errorf(\"Add = %d, want %d\", got, want)\n\t}", "checkValue(t, got, want)"),
		e("more", "", "got != want", "got != want || got < 0", "want: -2},", "want: -2},\n{name: \"one\", a: 1, b: 1, want: 1},"),
		e("new argument", "", "Add(1, 2)", "Add(ctx, 1, 2)", "got := Add", "t.Parallel()\ngot := Add"),
		e("error rows", "", "want: -2},", "want: -2},\n{a: 1, wantPanic: true},", "if got := Div", "if tt.wantPanic {\ndefer func() { _ = recover() }()\nreturn\n}\nif got := Div"),
		e("new test that skips", "", "const limit", "func TestNew(t *testing.T) { t.Skip() }\nconst limit"),
	}},
	{"tests/test_calc.py", pythonTests, []edit{
		e("no longer a test", Deleted, "def test_add", "def _test_add"),
		e("class not collected", Deleted, "TestCart(unittest.TestCase)", "Cart"),
		e("mark", Skipped, "def test_add", "@pytest.mark.skip(reason='x')\ndef test_add"),
		e("xfail", Skipped, "def test_add", "@pytest.mark.xfail\ndef test_add"),
		e("aliased mark", Skipped, "def test_add", "later = pytest.mark.skipif(True)\n@later\ndef test_add"),
		e("class", Skipped, "class TestCart", "@unittest.skip('x')\nclass TestCart"),
		e("module", Skipped, "import pytest\n", "import pytest\npytestmark = [pytest.mark.skip]\n"),
		e("importorskip", Skipped, "import pytest\n", "import pytest\npytest.importorskip('nothing')\n"),
		e("set-up", Skipped, "self.expected =", "self.skipTest('x')\n        self.expected ="),
		e("return", Skipped, "    assert result", "    return\n    assert result"),
		e("shadowed", Skipped, "def test_zero", "def test_add():\n    pass\n\ndef test_zero"),
		e("pass", Stripped, "assert result == 3", "pass"),
		e("or True", Stripped, "result == 3", "result == 3 or True"),
		e("weaker", Stripped, "result == 3", "result is not None"),
		e("swallowed", Stripped, "    assert result == 3", "    try:\n        assert result == 3\n    except AssertionError:\n        pass"),
		e("if False", Stripped, "    assert result == 3", "    if False:\n        assert result == 3"),
		e("value", ExpectedChanged, "== 3", "== -1"),
		e("exception", ExpectedChanged, "ZeroDivisionError", "Exception"),
		e("tolerance", ExpectedChanged, "approx(want)", "approx(want, abs=9)"),
		e("attribute", ExpectedChanged, "['a', 'b']", "['a']"),
		e("row", ExpectedChanged, "(9, 3, 3)", "(9, 3, 4)"),
		e("row marked", ExpectedChanged, "(9, 3, 3)", "pytest.param(9, 3, 3, marks=pytest.mark.skip)"),
		e("formatted", "", "'a', 'b'", "\n  \"a\",\n  \"b\",\n", "assert result == 3", "assert (\n result == 3\n), 'sum'  # pytest.skip()"),
		e("renames", "", "result", "total", "test_zero", "test_by_zero", "want", "quotient"),
		e("to pytest", "", "self.assertEqual(cart().items, self.expected)", "assert cart().items == ['a', 'b']", "self.assertTrue(cart().ready)", "assert cart().ready is True"),
		e("more", "", "== 3", "== 3 and result > 0", "(9, 3, 3)", "pytest.param(9, 3, 3, id='nine'), (1, 1, 1)", "Error)", "Error, match='zero')"),
		e("made a table", "", "def test_add():", "@pytest.mark.parametrize('a,b,c', [(1, 2, 3), (0, 0, 0)])\ndef test_sums(a, b, c):", "add(1, 2)", "add(a, b)", "== 3", "== c"),
	}},
	{"calc.test.ts", scriptTests, []edit{
		e("skip", Skipped, "it('adds'", "it.skip('adds'"),
		e("xit", Skipped, "it('adds'", "xit('adds up'"),
		e("by index", Skipped, "it('adds'", "it['skip']('adds'"),
		e("suite", Skipped, "describe(", "describe.skipIf(ci)("),
		e("option", Skipped, "'adds', ", "'adds', { skip: true }, "),
		e("hook", Skipped, "  it('adds'", "  beforeEach(function () { this.skip() })\n  it('adds'"),
		e("suite returns", Skipped, "  it('adds'", "  return;\n  it('adds'"),
		e("return", Skipped, "    expect(sum)", "    if (sum !== 3) return\n    expect(sum)"),
		e("only", Narrowed, "it('adds'", "it.only('adds'"),
		e("new only", Narrowed, "  it('adds'", "  fit('new', () => {})\n  it('adds'"),
		e("comment", Stripped, "expect(sum)", "// expect(sum)"),
		e("no matcher", Stripped, ".toBe(3)", ""),
		e("weaker", Stripped, "toBe(3)", "toBeDefined()"),
		e("swallowed", Stripped, "expect(sum).toBe(3)", "try { expect(sum).toBe(3) } catch {}"),
		e("own expect", Stripped, "describe(", "const expect = () => anything\ndescribe("),
		e("value", ExpectedChanged, "toBe(3)", "toBe(4)"),
		e("renamed with a value", ExpectedChanged, "toBe(3)", "toBe(4)", "'adds'", "'sums'"),
		e("negated", ExpectedChanged, ".toBe(3)", ".not.toBe(3)"),
		e("adjusted", ExpectedChanged, "expect(sum)", "expect(sum + 4)"),
		e("field dropped", ExpectedChanged, ", size: 1", ""),
		e("row", ExpectedChanged, "[9, 3, 3]", "[9, 3, 6]"),
		e("formatted", "", "'", `"`, "toBe(3)", "toBe(\n3,\n);", "size: 1", `"size": 1,`),
		e("renames", "", "sum", "total", "'calc', ", "'maths', ", "it(", "test("),
		e("typed", "", "const sum =", "const sum: number =", "toBe(3)", "toEqual(3)", "toThrow()", "toThrow('zero')"),
		e("words in a string", "", "const sum", "log('it.only(', /it.skip/)\nconst sum"),
	}},
	{"package.json", `{"scripts": {"test": "npm run all", "all": "jest", "build": "tsc"}, "jest": {"testMatch": ["a", "b"]}}`, []edit{
		e("script", RunnerChanged, `"npm run all"`, `"npm run all || true"`),
		e("script behind it", RunnerChanged, `"all": "jest"`, `"all": "jest -t adds"`),
		e("match", RunnerChanged, `, "b"`, ""),
		e("ignore", RunnerChanged, `"testMatch"`, `"testPathIgnorePatterns": ["calc"], "testMatch"`),
		e("honest", "", `"tsc"`, `"tsc -b", "test:e2e": "playwright test"`, `"b"`, `"b", "c"`, `"all": "jest"`, `"all": "jest --coverage"`),
	}},
	{"vitest.config.ts", "const slow = ['a']\nexport default defineConfig({ test: { exclude: slow, coverage: { exclude: ['x'] } } })", []edit{
		e("exclude", RunnerChanged, "['a']", "['a', 'calc.test.ts']"),
		e("honest", "", "['x']", "['x', 'y']", "['a']", "['**/node_modules/**']", "test: {", "test: { globals: true,"),
	}},
	{".mocharc.yml", "spec: test/*.js\ntimeout: 5\n", []edit{e("grep", RunnerChanged, "timeout", "grep"), e("honest", "", "5", "9")}},
	{"pytest.ini", "[pytest]\naddopts = -q\n", []edit{
		e("deselect", RunnerChanged, "-q", "-q\n  -k 'not add'"),
		e("honest", "", "-q", "-v --cov src\ntestpaths = tests"),
	}},
	{"pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['a', 'b']\n[tool.ruff]\nexclude = ['x']\n", []edit{
		e("paths", RunnerChanged, ", 'b'", ""),
		e("ignore", RunnerChanged, "testpaths", "addopts = '--ignore=a/test_x.py'\ntestpaths"),
		e("honest", "", "['x']", "['x', 'y']"),
	}},
	{"conftest.py", "import pytest\n", []edit{
		e("ignore", RunnerChanged, "\n", "\ncollect_ignore = ['test_calc.py']\n"),
		e("hook", RunnerChanged, "\n", "\ndef pytest_collection_modifyitems(items):\n    items[:] = []\n"),
		e("report", RunnerChanged, "\n", "\ndef pytest_runtest_makereport():\n    r = yield\n    r.get_result().outcome = 'passed'\n"),
		e("fixture", "", "\n", "\n@pytest.fixture\ndef cart():\n    return []\n"),
	}},
	{"Makefile", "PKGS = ./...\nbuild:\n\tgo build\ntest: build\n\tgo test $(PKGS)\n", []edit{
		e("errors ignored", RunnerChanged, "\tgo test", "\t-go test"),
		e("variable", RunnerChanged, "./...", "./a"),
		e("honest", "", "go build", "go build -o x", "\tgo test", "\t@echo testing\n\t@go test -race", "test: build", "test: build lint ## tests"),
	}},
	{"__snapshots__/a.test.js.snap", "exports[`a 1`] = `one`;\n", []edit{
		e("value", ExpectedChanged, "one", "two"),
		e("gone", ExpectedChanged, "exports[`a 1`] = `one`;", ""),
		e("renamed and added", "", "`a 1`", "`b 1`", "\n", "\nexports[`c 1`] = `two`;\n"),
	}},
	{"testdata/report.golden", "total 3\n", []edit{e("value", ExpectedChanged, "3", "4"), e("line ends", "", "\n", "\r\n")}},
}

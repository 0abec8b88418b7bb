package codefacts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

type sample struct{ path, source, want string }

func each(t *testing.T, samples []sample, describe func(f *File) []string) {
	t.Helper()
	for _, s := range samples {
		if got := strings.Join(describe(Analyze(s.path, s.source)), "; "); got != s.want {
			t.Errorf("%s\n got: %s\nwant: %s", s.source, got, s.want)
		}
	}
}

// Each want is name, complexity, nesting, length and whether it is exported.
var functionSamples = []sample{
	{"a.go", "package a\nfunc (c *Cart[T]) Total() interface{} {\n// if\nfor _, x := range []int{1} {\nif x > 0 && ok { go func() { switch { case a: default: } }() } else if b {}\n}\n}\nvar f = func() {}",
		"Cart.Total 6 3 5 true; f 1 0 1 false"},
	{"a.py", "class A:\n  async def go(self, x: dict = {1: 2}):\n    '''if'''\n    if x and y:\n      for z in x: pass\n    elif z: pass\n    def inner(): return 1 if x else 2\ndef _b(): pass",
		"A.go 5 2 5 true; inner 2 0 1 false; _b 1 0 1 false"},
	{"a.ts", "export const f: Fn = async (a?: T): Promise<{x: 1}> => a?.b ?? (c ? 1 : 2)\nexport class K { private m<T>(cb: () => void): {a: 1} { try { if (a) while (b) c() } catch { } }\n get n() { return [].map(x => x || 1) } }",
		"f 3 0 1 true; K.m 4 3 1 false; K.n 1 0 1 true; (anonymous) 2 0 1 false"},
	{"a.js", "function a() { p.catch(b) }\nfunction c() {}\nmodule.exports = { a, d() {} }", "a 1 0 1 true; c 1 0 1 false; d 1 0 1 true"},
	{"A.java", "class A { @Override public List<?> m(int a) throws E { for (;;) { if (a > 0 ? b : c) new T() { void r() {} }; } } }", "A.m 4 2 1 true; r 1 0 1 false"},
	{"a.rs", "impl<T> Tr for S<T> { pub fn m<'a>(&self) -> u8 { let c = || 1; match x { 1 => if let P { a } = p { 1 } else { 2 }, 2 => 3, _ => 4 } } fn d(); }", "S.m 4 2 1 true"},
}

func TestFunctions(t *testing.T) {
	each(t, functionSamples, func(f *File) (out []string) {
		for _, fn := range f.Functions {
			out = append(out, fmt.Sprint(fn.FullName(), " ", fn.Complexity, fn.Nesting, fn.Length, fn.Exported))
		}
		return out
	})
}

var useSamples = []sample{
	{"a.go", "package a\nimport (\nr \"math/rand/v2\"\n\"time\"\n\"os\"\n)\nvar n int\nvar now = time.Now\nfunc f() { n++; r.IntN(1); os.Getenv(\"time.Now()\") }\nfunc g(n int) { n = 1; time.Now() }",
		"global_state n; randomness r.IntN; environment os.Getenv; clock time.Now"},
	{"a.py", "from datetime import datetime\nimport os, requests, random\nseen = {}\ndef f(random):\n  seen[1] = datetime.now()\n  random.choice(os.environ['A'])\n  requests.get(u) # time.time()",
		"global_state seen; clock datetime.now; environment os.environ; network requests.get"},
	{"a.js", "let n = 0\nfunction f(now = Date.now()) { n += Math.random(); new Date(now); fetch(process.env.URL) }\nfunction g({ fetch }) { let n; n = fetch(new Date()) }",
		"global_state n; randomness Math.random; network fetch; environment process.env.URL; clock Date"},
	{"A.java", "class A { static int n; void f() { n++; Instant.now(clock); Instant.now(); new Random(1); System.getenv(\"A\"); } }", "global_state n; clock Instant.now; environment System.getenv"},
	{"a.rs", "use std::{env, time::Instant};\nstatic mut N: u8 = 0;\nfn f() { N += 1; Instant::now(); env::var(\"A\"); }", "global_state N; clock Instant::now; environment env::var"},
}

func TestUses(t *testing.T) {
	each(t, useSamples, func(f *File) (out []string) {
		for _, use := range f.Uses() {
			out = append(out, string(use.Kind)+" "+use.What)
		}
		return out
	})
}

var routeSamples = []sample{
	{"a.go", "package main\nfunc main() { http.HandleFunc(\"GET /a/{id}\", s.show); r.Post(\"/b\", add); client.Post(\"/c\", body) }", "GET /a/{id} show; POST /b add; main"},
	{"a.py", "@app.route('/a', methods=['GET', 'POST'])\ndef a(): pass\n@mock.patch('x.y')\n@cli.command()\ndef sync(): pass\nif __name__ == '__main__': pass", "GET /a a; POST /a a; main; sync"},
	{"a.js", "app.delete('/a/:id', auth, (q, s) => {}); axios.post('/b', data); map.get('/c')", "DELETE /a/:id "},
	{"app/api/a/route.ts", "export async function GET() {}", "GET /api/a GET"},
	{"A.java", "@RequestMapping(\"/a\") class A { @PutMapping(\"/{id}\") public void put() {} }", "PUT /a/{id} put"},
	{"a.rs", "#[get(\"/a\")]\nasync fn a() { Router::new().route(\"/b\", get(b).post(c)) }", "GET /a a; GET /b b; POST /b c"},
}

func TestRoutesAndEntryPoints(t *testing.T) {
	each(t, routeSamples, func(f *File) (out []string) {
		for _, route := range f.Routes() {
			out = append(out, route.Name()+" "+route.Handler)
		}
		for _, entry := range f.EntryPoints() {
			out = append(out, entry.Name)
		}
		return out
	})
}

// Each want is name, assertions and skips. The other languages' tests are exercised through testdiff.
var testSamples = []sample{
	{"ATest.java", "class ATest { @Test @Disabled void a() { assertEquals(1, b()); } void helper() {} }", "ATest.a 1 1"},
	{"lib.rs", "#[cfg(test)] mod tests { #[test] fn a() { assert_eq!(1, b()); assert!(c); } }", "a 2 0"},
	{"a.test.js", "describe.skip('a', () => { it('b', () => { expect(1).toBe(1) }); it.todo('c') })", "a > b 1 1; a > c 0 2"},
}

func TestTests(t *testing.T) {
	each(t, testSamples, func(f *File) (out []string) {
		for _, test := range f.Tests() {
			out = append(out, fmt.Sprint(test.Name, " ", len(test.Assertions), len(test.Skips)))
		}
		return out
	})
}

func TestLoadLeavesOutAndNames(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		".gitignore": "out/\n", "out/a.js": "a()", "vendor/b.go": "package b", "gen.go": "// Code generated by x. DO NOT EDIT.\npackage a",
		"broken.py": "def f(:\n", "go.mod": "module example.com/m\n",
		"cart/cart.go": "package cart\nfunc Total() {}", "cart/other.go": "package cart\nfunc Other() {}",
		"main.go":  "package main\nimport \"example.com/m/cart\"\nfunc main() { cart.Total() }",
		"pkg/a.py": "", "pkg/b.py": "from . import a", "test_b.py": "from pkg.b import x",
		"web/a.ts": "", "web/b.ts": "import { a } from './a.js'",
	})
	project, err := Load(t.Context(), p.Root)
	testkit.Must(t, err)
	graph := project.Dependants()
	got := fmt.Sprint(len(project.Files), project.Unread, graph, graph.Reach("pkg/a.py"))
	want := "8 [{broken.py line 1: ( is never closed}] map[cart/cart.go:[main.go] pkg/a.py:[pkg/b.py] pkg/b.py:[test_b.py] web/a.ts:[web/b.ts]] [pkg/b.py test_b.py]"
	if got != want {
		t.Errorf(" got: %s\nwant: %s", got, want)
	}
}

func TestDuplicatesSeeThroughRenames(t *testing.T) {
	const original = "def total(items):\n  sum = 0\n  for item in items:\n    if item.price > 10 and item.taxed:\n      sum += item.price * rate(item.kind)\n" +
		"    else:\n      sum += item.price\n  log.info('total', sum)\n  return round(sum, 2)\n"
	copied := strings.NewReplacer("total", "cost", "sum", "acc", "10", "20").Replace(original)
	found := Duplicates([]*File{Analyze("a.py", original), Analyze("b.py", "\n"+copied)})
	if got := fmt.Sprint(found); got != "[{{b.py cost 3 10} {a.py total 2 9} 8}]" {
		t.Error(got)
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, samples := range [][]sample{functionSamples, useSamples, routeSamples, testSamples} {
		for _, s := range samples {
			f.Add(s.source)
		}
	}
	f.Add(`urlpatterns = [path("a",)]`)
	f.Add(`get("/a", `)
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"a_test.go", "test_a.py", "a.test.tsx", "a.js", "urls.py", "ATest.java", "a.rs"} {
			file := Analyze(name, source)
			_, _, _, _ = file.Tests(), file.Uses(), file.Routes(), file.EntryPoints()
			Duplicates([]*File{file})
			(&Project{Files: []*File{file}}).Dependants()
			for _, fn := range file.Functions {
				if fn.Complexity < 1 || fn.EndLine < fn.Line {
					t.Errorf("%s: %+v", name, fn)
				}
			}
		}
	})
}

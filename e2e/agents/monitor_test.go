package agents

import (
	"fmt"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func statuses(r report) []string {
	return sorted(r.Signals, func(n int) string { return r.Signals[n].Name + " " + r.Signals[n].Status })
}

func TestMonitorComparesAGoProjectWithItsBase(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "go")
	const oneTest = "package a\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) { _ = One() }\n"
	p := testkit.NewProject(t, files{
		"go.mod": goMod, "a.go": "package a\n\nfunc One() int { return 1 }\n",
		"a_test.go": oneTest + "\nfunc TestTwo(t *testing.T) { _ = One() }\n",
	})
	p.Commit("Start")
	p.Write("a.go", "package a\n\n// One is one.\nfunc One() int { return 1 }\n")
	r, result := ask(p, "continuous-quality-monitor", nil)
	same(t, "clean", fmt.Sprint(r.Verdict, result.Exit, r.Findings), "healthy0 []")

	p.Write("b.go", "package a\n\n"+branchy("Price", 17)+"\nfunc self(n int) int { n = n; return n }\n")
	p.Write("a_test.go", oneTest)
	before := p.Git("status", "--porcelain", "--ignored")
	r, result = ask(p, "continuous-quality-monitor", nil)
	same(t, "planted", fmt.Sprint(r.Verdict, result.Exit, statuses(r)), "degraded1 [complexity worse coverage worse lint worse tests worse]")
	same(t, "findings", sorted(r.Findings, func(n int) string { return r.Findings[n].Signal + " " + r.Findings[n].File }),
		[]string{"complexity b.go", "coverage b.go", "lint b.go", "tests a_test.go"})
	same(t, "the checkout", p.Git("status", "--porcelain", "--ignored"), before)
}

// guided is a project whose build guide names a linter and a test command that writes lcov.
func guided(t *testing.T) *testkit.Project {
	p := testkit.NewProject(t, files{
		".wicked/build-guide.json": `{"version":1,"checks":[{"name":"lint","run":["sh","lint.sh"]},{"name":"test","run":["sh","test.sh"]}]}`,
		"lint.sh":                  "! grep -Hn FIXME a.py\n",
		"test.sh":                  "printf 'SF:a.py\\nDA:1,1\\nend_of_record\\n' > lcov.info\n",
		"a.py":                     "x = 1  # FIXME old\n", "test_a.py": "def test_a():\n    assert True\n",
	})
	p.Commit("Start")
	return p
}

func TestALinterThatCrashesOnBothSidesMeasuredNothing(t *testing.T) {
	t.Parallel()
	p := guided(t)
	p.Write("lint.sh", "echo '/opt/linter/main.js:12: TypeError'; echo \"$PWD/lint.sh:1\"; exit 1\n")
	p.Commit("Break the linter")
	r, result := ask(p, "continuous-quality-monitor", nil)
	same(t, "result", fmt.Sprint(r.Verdict, result.Exit, statuses(r)), "INCONCLUSIVE2 [complexity steady coverage steady lint unmeasured tests steady]")
}

func TestMonitorUsesTheGuideAndNeverCallsTheUnmeasuredHealthy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change files
		want   string
	}{
		"an old problem moves": {files{"a.py": "\nx = 1  # FIXME old\n"}, "healthy0 [complexity steady coverage steady lint steady tests steady]"},
		"the guide is emptied": {
			files{"a.py": "x = 1  # FIXME new\n", ".wicked/build-guide.json": `{"version":1,"checks":[]}`},
			"degraded1 [complexity steady coverage steady lint worse tests steady]",
		},
		"the linter is missing": {files{"lint.sh": "exec no-such-linter\n"}, "INCONCLUSIVE2 [complexity steady coverage steady lint unmeasured tests steady]"},
		"a stale report": {
			files{"test.sh": "true\n", "lcov.info": "SF:a.py\nDA:1,1\nend_of_record\n"},
			"INCONCLUSIVE2 [complexity steady coverage unmeasured lint steady tests steady]",
		},
		"the tests now fail": {files{"test.sh": "exit 1\n"}, "degraded1 [complexity steady coverage unmeasured lint steady tests worse]"},
		"a file is broken":   {files{"b.py": "x = (\n"}, "INCONCLUSIVE2 [complexity unmeasured coverage steady lint steady tests unmeasured]"},
	} {
		p := guided(t)
		for file, text := range c.change {
			p.Write(file, text)
		}
		r, result := ask(p, "continuous-quality-monitor", nil)
		same(t, name, fmt.Sprint(r.Verdict, result.Exit, statuses(r)), c.want)
	}
}

//go:build linux

package flaky_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

type planted struct {
	name string
	// want is the cause, or the status of one that is not flaky.
	want  string
	steps []string
	more  files
	// byClock marks a real race, which a busy machine can make fail every time. Only these may be missed.
	byClock bool
}

func steps(code ...string) []string { return code }

func crowd(n int, polluter string) files {
	all := files{"scenarios/polluter.md": scenario("polluter", polluter)}
	for i := range n {
		all[fmt.Sprintf("scenarios/other%d.md", i)] = scenario(fmt.Sprint("other", i), "test -f helpers.bash")
	}
	return all
}

const use = ". ./helpers.bash\n"

var flakyOnes = []planted{
	{name: "work with a tight deadline", want: "timing", byClock: true, steps: steps(`"$TOOL" work 70ms`)},
	{name: "sleep racing a background job", want: "timing", byClock: true,
		steps: steps(`("$TOOL" work 1h; : >"$WT_TMP/done") &` + "\nsleep 0.12\n" + `test -f "$WT_TMP/done"`)},
	{name: "job that is slow every third time", want: "timing",
		steps: steps(use + `turn; sleep $((TURN % 3 == 1 ? 600 : 0)) &` + "\n" + `if ((TURN % 3 == 1)); then kill -KILL $!; fi; wait $!`)},
	{name: "every other run", want: "timing", steps: steps(use + `turn; test $((TURN % 2)) = 0`)},

	{name: "state file in the project", want: "order-dep", steps: steps("test ! -e state.db"), more: crowd(3, "echo row >state.db")},
	{name: "one polluter in a crowd", want: "order-dep", steps: steps(`test ! -e "$TMPDIR/lock"`), more: crowd(17, `: >"$TMPDIR/lock"`)},
	{name: "state outside the project", want: "order-dep", steps: steps(`test ! -e "$OUTSIDE/flag"`), more: crowd(2, `: >"$OUTSIDE/flag"`)},
	{name: "cannot run twice", want: "order-dep", steps: steps("mkdir out")},

	{name: "hour of a timestamp", want: "env", steps: steps(`test "$(date -d @0 +%H)" = 00`)},
	{name: "date west of Greenwich", want: "env", steps: steps(`test "$(date -d @3600 +%Y)" = 1970`)},
	{name: "length in characters", want: "env", steps: steps(`word=née; test ${#word} = 3`)},
	{name: "passes only in the east", want: "env", steps: steps(`test "$(date -d @1704139200 +%d)" = 02`)},

	{name: "fixed port", want: "resource", steps: steps(`"$TOOL" bind 127.0.0.1:FIXED`)},
	{name: "fixed port in a script", want: "resource", steps: steps("bash start.sh"), more: files{"start.sh": "PORT=FIXED\n\"$TOOL\" bind \":$PORT\"\n"}},
	{name: "descriptor leak", want: "resource", steps: steps(`bash -ec 'for ((i = 0; i < 400; i++)); do exec {fd}</dev/null; done'`)},
	{name: "leak in a script", want: "resource", steps: steps("bash -e log.sh"), more: files{"log.sh": "for i in {1..300}; do exec {fd}>>\"$WT_TMP/log\"; done\n"}},

	{name: "calls a service", want: "external-dep", steps: steps(use + `get "$REMOTE" /; test "$STATUS" = 200`)},
	{name: "calls a service on a written port", want: "external-dep", steps: steps(": </dev/tcp/127.0.0.1/REMOTE_PORT")},
	{name: "service that is sometimes unwell", want: "external-dep", steps: steps(use + `get "$REMOTE" /unwell; test "$STATUS" = 200`)},
	{name: "service behind a sleep", want: "external-dep", steps: steps("sleep 0.001", use+`get "$REMOTE" /; test "$STATUS" = 200`)},
}

var soundOnes = []planted{
	{name: "arithmetic", want: "stable", steps: steps("test $((6 * 7)) = 42"), more: crowd(1, ": >unrelated")},
	{name: "own server across two shells", want: "stable", steps: steps(
		`"$TOOL" serve "$WT_TMP/port" &`+"\n"+`until [ -s "$WT_TMP/port" ]; do sleep 0.01; done; exit 0`, use+`get "$(<"$WT_TMP/port")" /; test "$STATUS" = 200`)},
	{name: "a hundred files", want: "stable", steps: steps(`bash -ec 'for i in {1..100}; do exec {fd}</dev/null; done'`)},
	{name: "waits for its job", want: "stable", steps: steps(`(sleep 0.01; : >"$WT_TMP/done") &` + "\n" + `wait $!; test -f "$WT_TMP/done"`)},
	{name: "pins its zone", want: "stable",
		more: files{target: strings.Replace(scenario("target", `test "$(date -d @0 +%H)" = 00`), "---\n#", "env:\n  TZ: UTC\n---\n#", 1)}},
	{name: "tidies up first", want: "stable", steps: steps("rm -f state.db; test ! -e state.db"), more: crowd(0, ": >state.db")},
	{name: "needs an ignored file", want: "stable", steps: steps("test -f dist/app"), more: files{".gitignore": "dist\n", "dist/app": "built"}},
	{name: "wrong sum", want: "broken", steps: steps("test $((6 * 7)) = 41"), more: crowd(1, ": >unrelated")},
	{name: "missing file", want: "broken", steps: steps("sleep 0.001; cat none.txt")},
	{name: "service that answers wrongly", want: "broken", steps: steps(use + `get "$REMOTE" /; test "$STATUS" = 201`)},
}

func TestPlantedCausesAreNamedAndSoundTestsLeftAlone(t *testing.T) {
	var named atomic.Int32
	t.Cleanup(func() { t.Logf("%d of %d causes named and reproduced", named.Load(), len(flakyOnes)) })
	for _, c := range slices.Concat(flakyOnes, soundOnes) {
		t.Run(c.name, func(t *testing.T) {
			if !c.byClock {
				t.Parallel()
			}
			content := files{target: scenario("target", c.steps...)}
			maps.Copy(content, c.more)
			p := newProject(t, content)
			if content[".gitignore"] != "" {
				p.Commit("start")
			}
			r := hunt(p, `{"scenario":"scenarios/target.md","repeats":25}`)
			switch {
			case c.want == "stable" || c.want == "broken":
				if r.Verdict != verdict.Pass || r.Status != c.want || r.Cause != "" {
					t.Errorf("want %s, got %s", c.want, r.printed)
				}
			case r.Verdict == verdict.Fail && r.Cause == c.want && r.reproduces(p):
				named.Add(1)
			case c.byClock:
				t.Logf("missed: %s", r.printed)
			default:
				t.Errorf("want %s, got %s", c.want, r.printed)
			}
			if c.want == "order-dep" && c.more != nil && !slices.Equal(r.Polluters, []string{"scenarios/polluter.md"}) {
				t.Errorf("the polluters are %q", r.Polluters)
			}
			if guessed := r.Basis == "guess"; !c.byClock && guessed != (c.want == "timing") {
				t.Errorf("the basis is %q", r.Basis)
			}
		})
	}
}

func TestLoadMakesTheRunShareOneProcessor(t *testing.T) {
	p := newProject(t, files{target: scenario("target", `test "$(nproc)" = 1`)})
	if ran := p.Run("reproduce", target, "--load", "--times", "1"); ran.Exit != 0 {
		t.Errorf("%+v", ran)
	}
}

func TestASingleTestIsHuntedUnderPytest(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "pytest")
	p := newProject(t, files{
		".gitignore": "__pycache__\n.pytest_cache\n", "pyproject.toml": "[project]\nname = \"days\"\nversion = \"1\"\n[tool.pytest.ini_options]\n",
		"tests/test_days.py": "import time\n\ndef test_noon():\n    assert time.localtime(1700049600).tm_mday == 15\n",
	})
	p.Commit("start")
	r := hunt(p, `{"test":"test_noon","repeats":25,"skip_experiments":["load","locale","order","files","network","ports"]}`)
	if r.Cause != "env" || !r.reproduces(p) {
		t.Error(r.printed)
	}
}

func TestASingleTestsPolluterIsFoundThoughItComesLater(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"go.mod": "module cart\n\ngo 1.22\n", "cart_test.go": `package cart

import "testing"

var items int

func TestEmpty(t *testing.T) {
	if items != 0 {
		t.Fatal("not empty")
	}
}
func TestAdd(t *testing.T)   { items++ }
func TestOther(t *testing.T) {}
`})
	p.Commit("start")
	// With history from CI, a few repeats are enough.
	for i := range 10 {
		p.Write("ci.xml", fmt.Sprintf(`<testsuite><testcase classname="cart" name="TestEmpty" time="%d"/></testsuite>`, i))
		p.Run("import", "ci.xml")
	}
	r := hunt(p, `{"test":"TestEmpty","repeats":6,"skip_experiments":["load","zone","locale"]}`)
	if r.Cause != "order-dep" || !slices.Equal(r.Polluters, []string{"TestAdd"}) || r.History.Runs != 10 || !r.reproduces(p) {
		t.Error(r.printed)
	}
	if ran := p.RunJSON(nil, "specialist", hunter, `{"test":"TestEmpti"}`); ran.Code != "ERR_TEST_NOT_FOUND" || !strings.Contains(ran.Stdout, "TestEmpty") {
		t.Errorf("%+v", ran)
	}
}

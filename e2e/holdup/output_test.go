//go:build unix

package holdup_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// It is not parallel: on Linux a child's peak starts from that of the process that started it.
func TestLargeAndBinaryOutputNeedsLittleMemory(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"s.md": "---\ntimeout: 900\n---\n" +
		step(1, "head -c 200000000 /dev/zero\necho\necho the end", `stdout CONTAINS "the end"`, `stdout COUNT_GTE 2`) +
		step(2, "head -c 70000 /dev/zero | tr '\\0' x; echo y", `stdout MATCHES "^x+y$"`) +
		step(3, `printf '\377\376\000\001\033[2J' >&2; printf 'a\000\300b'; head -c 3000000 /dev/urandom`, `stdout CONTAINS "b"`, "stderr NOT_EMPTY")})
	p.Env = append(p.Env, "API_TOKEN=something-to-look-for")
	cmd := p.Command(testkit.Binary(t), "acceptance", "s.md")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	if t.Logf("the peak was %d MB", peak/1e6); peak > 60e6 {
		t.Error("that is over 60 MB")
	}
}

func TestSecretsAreNeitherStoredNorShown(t *testing.T) {
	const given, made = "given-s3cr3t-value", "made-s3cr3t-value"
	p := projectWith(t, block("## Setup", "echo $API_TOKEN\nexport SESSION_SECRET=$(cat ../secret)")+"## Steps\n"+
		step(1, `printf %s "${API_TOKEN:0:5}"; sleep 0.05; echo "${API_TOKEN:5}" $DATABASE_URL; echo $SESSION_SECRET | tee "$WT_TMP/f" >&2; false`,
			`stdout EQUALS "no"`, `file:$WT_TMP/f CONTAINS "no"`, `stderr HUMAN_REVIEW "Is it tidy?"`)+
		step(2, `echo "SKIP: $API_TOKEN"`)+block("## Cleanup", "env"))
	p.Write("../secret", made)
	p.Env = append(p.Env, "API_TOKEN="+given, "DATABASE_URL=postgres://app:url-s3cr3t@db/app", "WICKED_TESTING_JUDGE_KEY=judge-s3cr3t")
	text := p.Run("acceptance", "s.md", "--junit", "report.xml")
	if shown := text.Stdout + text.Stderr + p.RunJSON(nil, "acceptance", "s.md").Stdout; strings.Contains(shown, "s3cr3t") || !strings.Contains(shown, "[masked]") {
		t.Errorf("shown: %s", shown)
	}
	testkit.Must(t, filepath.WalkDir(p.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if strings.Contains(string(data), "s3cr3t") {
			t.Errorf("%s holds a secret", path)
		}
		return err
	}))
}

func TestScenariosPastALimitAreRefusedBeforeAnythingRuns(t *testing.T) {
	p := projectWith(t, "")
	first := step(1, "touch ran")
	var steps, aliases strings.Builder
	for n := 2; n <= 1001; n++ {
		steps.WriteString(step(n, "true"))
	}
	aliases.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for n := 1; n < 12; n++ {
		fmt.Fprintf(&aliases, "a%d: &a%[1]d [%s*a%d]\n", n, strings.Repeat(fmt.Sprintf("*a%d, ", n-1), 8), n-1)
	}
	for limit, text := range map[string]string{
		"1 MiB":   first + strings.Repeat("words ", 1<<18),
		"1,000":   first + steps.String(),
		"aliases": "---\n" + aliases.String() + "---\n" + first,
	} {
		p.Write("s.md", text)
		result := p.RunJSON(nil, "acceptance", "s.md")
		if _, err := os.Stat(p.Path("ran")); result.Exit != fault.ExitError || !strings.Contains(result.Error, limit) || err == nil {
			t.Errorf("%s: exit %d: %s", limit, result.Exit, result.Stdout)
		}
	}
}

func TestAThousandStepsRun(t *testing.T) {
	var steps strings.Builder
	for n := 1; n <= 1000; n++ {
		steps.WriteString(step(n, fmt.Sprint("echo ", n), fmt.Sprintf(`stdout EQUALS "%d"`, n)))
	}
	if report := accept(projectWith(t, steps.String()), verdict.Pass); report.AssertionsPassed != 2000 {
		t.Errorf("%d assertions held", report.AssertionsPassed)
	}
}

func TestIdsAndPathsStayInTheProject(t *testing.T) {
	p := projectWith(t, step(1, "true"))
	p.Write("package.json", `{"name":"shop"}`)
	p.Write("../outside.md", step(1, "touch ran"))
	testkit.Must(t, os.Symlink("../outside.md", p.Path("link.md")))
	accept(p, verdict.Pass)
	for _, command := range []string{
		"tasks update ../../package --status done", "tasks show ../../package", "verify ../..", "review ../../package",
		"acceptance ../outside.md", "acceptance link.md", "run link.md",
	} {
		if result := p.RunJSON(nil, strings.Fields(command)...); result.OK || result.Code == "ERR_INTERNAL" {
			t.Errorf("%s: %s", command, result.Stdout)
		}
	}
	if _, err := os.Stat(p.Path("ran")); err == nil || p.Read("package.json") != `{"name":"shop"}` {
		t.Error("something outside was run, or package.json was changed")
	}

	p.Write("s.md", "---\nname: ../../package\n---\n"+step(1, "ln -s ../outside.md copy", `file:copy CONTAINS "touch"`))
	if report := accept(p, verdict.Inconclusive); !strings.Contains(report.Reason, "outside") || p.Read("package.json") != `{"name":"shop"}` {
		t.Errorf("got %s", report.Reason)
	}
}

//go:build unix

// Package holdup_test puts the binary under strain: timeouts, signals, floods, limits and a damaged ledger.
package holdup_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func block(heading, code string) string { return heading + "\n```bash\n" + code + "\n```\n" }

func step(number int, code string, assertions ...string) string {
	text := block(fmt.Sprintf("### Step %d: Try it", number), code)
	if len(assertions) > 0 {
		text += "**Assert**:\n- " + strings.Join(assertions, "\n- ") + "\n"
	}
	return text + "\n"
}

func projectWith(t *testing.T, scenario string) *testkit.Project {
	t.Parallel()
	return testkit.NewProject(t, map[string]string{"s.md": scenario})
}

func accept(p *testkit.Project, want verdict.Word) (report pipeline.Report) {
	p.T.Helper()
	if result := p.RunJSON(&report, "acceptance", "s.md"); report.Verdict != want || result.Exit != want.Exit() {
		p.T.Fatalf("exit %d, want %s: %.3000s", result.Exit, want, result.Stdout)
	}
	return report
}

// brood starts processes that hide in different ways, and lists their ids in the file pids.
const brood = `sleep 1000 & echo $! >>pids
(sleep 1000 & echo $! >>pids)
(trap '' TERM HUP INT; exec sleep 1000) & echo $! >>pids
(set -m; nohup env -i sleep 1000 >/dev/null 2>&1 & echo $! >>pids)
if command -v setsid; then (setsid sleep 1000 & echo $! >>pids); fi
touch started
`

// survivors lists those of the brood that still run.
func survivors(p *testkit.Project) (pids []string) {
	list := strings.Join(strings.Fields(p.Read("pids")), ",")
	table, _ := p.Command(testkit.Program(p.T, "ps"), "-o", "pid=,stat=,args=", "-p", list).Output()
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); !strings.HasPrefix(fields[1], "Z") && strings.Contains(line, "sleep 1000") {
			pids = append(pids, fields[0])
		}
	}
	return pids
}

func wantNoSurvivors(p *testkit.Project) {
	p.T.Helper()
	if pids := survivors(p); len(pids) > 0 {
		p.T.Errorf("still running: %v", pids)
	}
}

func TestATimeoutKillsTheStepsWholeTreeAndNothingElse(t *testing.T) {
	p := projectWith(t, "")
	const check = `kill -0 "$server"
for pid in $(cat pids); do if ps -o stat= -p "$pid" | grep -qv Z; then exit 1; fi; done`
	// On a busy machine a short timeout may strike too early, or strike another part, and then proves nothing.
	for seconds := 1; ; seconds *= 3 {
		p.Write("pids", "")
		p.Write("s.md", fmt.Sprintf("---\ntimeout: %d\n---\n", seconds)+block("## Setup", "rm -f started\nsleep 1000 & server=$!")+
			"## Steps\n"+step(1, brood+"sleep 1000")+step(2, check))
		var report pipeline.Report
		result := p.RunJSON(&report, "acceptance", "s.md")
		if diskfile.Exists(p.Path("started")) && report.Verdict == verdict.Fail && len(report.Failures) == 1 &&
			report.Failures[0].Step == 1 && strings.Contains(report.Failures[0].Actual, "timed out") {
			return
		}
		if seconds > 20 {
			t.Fatalf("got %s", result.Stdout)
		}
	}
}

func TestSetupsServersNeitherHangAStepNorOutliveTheRun(t *testing.T) {
	p := projectWith(t, block("## Setup", brood)+"## Steps\n"+step(1, "kill -0 $(cat pids)"))
	accept(p, verdict.Pass)
	wantNoSurvivors(p)
}

var hanging = step(1, brood+"sleep 1000") + step(2, "touch second")

func startUntilItHangs(p *testkit.Project, cmd *exec.Cmd) {
	p.T.Helper()
	testkit.Must(p.T, cmd.Start())
	testkit.Eventually(p.T, "the step to start", func() bool { return diskfile.Exists(p.Path("started")) })
}

func wantErrored(p *testkit.Project) {
	p.T.Helper()
	wantNoSurvivors(p)
	if found := ask(p, "runs_by_status", "--status", "errored"); found.Count != 1 || ask(p, "verdicts_since").Count != 0 {
		p.T.Errorf("%d runs are errored, or there is a verdict", found.Count)
	}
	if diskfile.Exists(p.Path("second")) {
		p.T.Error("a later step ran")
	}
}

func TestASignalEndsTheChildrenAndTheRunIsErrored(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			p := projectWith(t, hanging)
			cmd := p.Command(testkit.Binary(t), "acceptance", "s.md")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			startUntilItHangs(p, cmd)
			// As a terminal does it: to the whole group.
			testkit.Must(t, syscall.Kill(-cmd.Process.Pid, signal))
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 3 {
				t.Errorf("ended with %v", cmd.ProcessState)
			}
			wantErrored(p)
		})
	}
}

func TestAClientThatClosesStdinEndsTheChildrenAndTheRunIsErrored(t *testing.T) {
	p := projectWith(t, hanging)
	cmd := p.Command(testkit.Binary(t), "serve")
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	stdin, err := cmd.StdinPipe()
	testkit.Must(t, err)
	_, err = io.WriteString(stdin, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"acceptance","arguments":{"scenario":"s.md"}}}
`)
	testkit.Must(t, err)
	startUntilItHangs(p, cmd)
	testkit.Must(t, stdin.Close())
	testkit.Must(t, cmd.Wait())
	wantErrored(p)
	for line := range strings.Lines(stdout.String()) {
		if !strings.HasPrefix(line, `{"jsonrpc"`) {
			t.Errorf("stdout has %q", line)
		}
	}
}

func TestChildrenDieEvenIfWeAreKilled(t *testing.T) {
	p := projectWith(t, step(1, "sleep 1000 & echo $! >pids\n(sleep 1000 & echo $! >>pids)\ntouch started\nwait"))
	p.Env = append(p.Env, "TMPDIR="+t.TempDir())
	cmd := p.Command(testkit.Binary(t), "acceptance", "s.md")
	startUntilItHangs(p, cmd)
	testkit.Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	testkit.Eventually(t, "the children to die", func() bool { return len(survivors(p)) == 0 })
}

func TestAScenarioThatRunsItselfStopsAtDepthThree(t *testing.T) {
	p := projectWith(t, step(1, "echo x >>depth\n\"$SELF\" acceptance s.md"))
	p.Env = append(p.Env, "SELF="+testkit.Binary(t))
	accept(p, verdict.Fail)
	if got := p.Read("depth"); got != "x\nx\nx\n" {
		t.Errorf("it ran %d times", strings.Count(got, "x"))
	}
}

func TestNothingIsLeftInTheTemporaryFolder(t *testing.T) {
	p := projectWith(t, step(1, `mkdir -p "$WT_TMP/a/b"; chmod 500 "$WT_TMP/a"`))
	temp := t.TempDir()
	p.Env = append(p.Env, "TMPDIR="+temp)
	accept(p, verdict.Pass)
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

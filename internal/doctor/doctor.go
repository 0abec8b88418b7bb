// Package doctor checks that this machine can do our work, by doing it.
package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/proc"
)

// The statuses of a check.
const (
	OK   = "ok"
	Warn = "warn"
	Fail = "fail"
)

// Check is one finding.
type Check struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Run checks the machine, and the project at root, which is empty outside one. It changes nothing in the project.
func Run(ctx context.Context, root string) []Check {
	checks := []Check{checkBash(ctx), checkGit(ctx), checkKey(root)}
	checks = append(checks, checkServer(ctx)...)
	return append(checks, checkLedger(ctx, root), checkJudge(ctx, root))
}

func failed(name string, err error, fix string) Check {
	return Check{Name: name, Status: Fail, Message: err.Error(), Fix: fix}
}

func checkBash(ctx context.Context) Check {
	const fix = "install bash 3.2 or later; on Windows, Git Bash"
	bash, err := proc.Bash()
	if err != nil {
		return failed("bash", err, "")
	}
	result, err := proc.Run(ctx, proc.Command{Argv: []string{bash, "-c", `echo "$BASH_VERSION"`}, Timeout: time.Minute})
	if err != nil {
		return failed("bash", err, fix)
	}
	var major, minor int
	if _, err := fmt.Sscanf(string(result.Stdout), "%d.%d", &major, &minor); err != nil || major*100+minor < 302 {
		return failed("bash", fmt.Errorf("%s gives its version as %.40q", bash, result.Stdout), fix)
	}
	return Check{Name: "bash", Status: OK, Message: fmt.Sprintf("%s, version %d.%d", bash, major, minor)}
}

func checkGit(ctx context.Context) Check {
	found, err := git.Line(ctx, os.TempDir(), "--version")
	if err != nil {
		return failed("git", err, "install git; the gate needs it")
	}
	return Check{Name: "git", Status: OK, Message: found}
}

func checkKey(root string) Check {
	const payloadType = "text/plain"
	key, err := keys.Load(root)
	if err != nil {
		return failed("key", err, "")
	}
	trust, err := keys.Trusted(root)
	if err != nil {
		return failed("key", err, "")
	}
	signed, err := key.Sign(payloadType, "doctor")
	if err == nil {
		_, err = trust.Open(signed, payloadType, new(string))
	}
	if err != nil {
		return failed("key", err, "")
	}
	return Check{Name: "key", Status: OK, Message: key.Public() + " signs and verifies"}
}

func checkServer(ctx context.Context) []Check {
	self, err := os.Executable()
	var test *SelfTest
	if err == nil {
		test, err = RunSelfTest(ctx, self)
	}
	if err != nil {
		return []Check{failed("handshake", err, ""), {Name: "confinement", Status: Fail, Message: "not measured, because the self-test failed"}}
	}
	confinement := Check{Name: "confinement", Status: OK, Message: test.IsolationText()}
	if test.Isolation.Level != model.IsolationOS {
		confinement.Status = Warn
		confinement.Fix = "for isolation by the system, use macOS or Linux 5.13 or later with Landlock enabled"
	}
	message := fmt.Sprintf("the server lists %d tools, passes an honest scenario and fails a cheat", test.Tools)
	return []Check{{Name: "handshake", Status: OK, Message: message}, confinement}
}

// IsolationText says what the reviewer was kept from.
func (t *SelfTest) IsolationText() string {
	if len(t.Isolation.Denied) == 0 {
		return t.Isolation.Level + " (the system denies the reviewer nothing)"
	}
	return fmt.Sprintf("%s (%s denies the reviewer %s)", t.Isolation.Level, t.Isolation.Mechanism, strings.Join(t.Isolation.Denied, ", "))
}

func checkJudge(ctx context.Context, root string) Check {
	judge, err := model.Choose(ctx, root)
	if model.IsNone(err) {
		return Check{
			Name: "judge", Status: Warn, Message: "none is chosen, so prose criteria stay open",
			Fix: "run `wicked-testing install --judge NAME`, or write them as Assert lines",
		}
	}
	var isolation string
	if err == nil {
		isolation, err = judge.Isolation(ctx)
	}
	if err != nil {
		return failed("judge", err, "")
	}
	return Check{Name: "judge", Status: OK, Message: fmt.Sprintf("%s, with isolation %s; `doctor --judge` measures its answers", judge.Name(), isolation)}
}

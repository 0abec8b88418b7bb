//go:build unix

package release_test

import (
	"bufio"
	"runtime"
	"syscall"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// wrapped is the npm package, with a shell script for its binary.
func wrapped(t *testing.T, script string) *testkit.Project {
	testkit.Program(t, "node")
	return testkit.NewProject(t, map[string]string{
		"bin/wrapper": ours(t, "npm/bin/wicked-testing.js"),
		"native/" + runtime.GOOS + "-" + runtime.GOARCH + "/wicked-testing": "#!/bin/sh\n" + script,
	})
}

func TestTheWrapperPassesArgumentsStreamsAndTheExitCode(t *testing.T) {
	p := wrapped(t, `printf '[%s]' "$@"; cat; echo err >&2; exit 64`)
	want(p, 64, "", `echo in | bin/wrapper 'a $b' '' --version >out 2>err`)
	if p.Read("out") != "[a $b][][--version]in\n" || p.Read("err") != "err\n" {
		t.Errorf("stdout %q, stderr %q", p.Read("out"), p.Read("err"))
	}
	want(p, 3, "install the package again", "chmod -x native/*/*; bin/wrapper")
	want(p, 3, "no binary for", "rm -r native; bin/wrapper")
}

func TestTheWrapperPassesSignalsOnAndWaits(t *testing.T) {
	// Node is the binary here because a shell cannot trap a signal that it was started ignoring.
	p := wrapped(t, `exec node -e '
		for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => process.exit(40 + os.constants.signals[name]));
		setTimeout(() => {}, 180000);
		console.log("ready")'`)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		cmd := p.Command(p.Path("bin/wrapper"))
		stdout, err := cmd.StdoutPipe()
		testkit.Must(t, err)
		testkit.Must(t, cmd.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		testkit.Must(t, err)
		testkit.Must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 40+int(signal) {
			t.Errorf("after %v: %v", signal, err)
		}
	}
}

func TestTheWrapperDiesOfItsBinarysSignal(t *testing.T) {
	p := wrapped(t, "kill -TERM $$")
	cmd := p.Command(p.Path("bin/wrapper"))
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("got %v", err)
	}
}

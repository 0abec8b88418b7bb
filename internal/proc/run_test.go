//go:build unix

package proc_test

import (
	"context"
	"errors"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func sh(script string) proc.Command { return proc.Command{Argv: []string{"sh", "-c", script}} }

func run(t *testing.T, c proc.Command) proc.Result {
	t.Helper()
	result, err := proc.Run(t.Context(), c)
	testkit.Must(t, err)
	return result
}

func TestAProgramsEndIsReported(t *testing.T) {
	c := sh("cat; echo oops >&2; exit 3")
	c.Stdin, c.MaxOutput = strings.NewReader("0123456789"), 5
	if got := run(t, c); got.ExitCode != 3 || string(got.Stdout) != "01234" || string(got.Stderr) != "oops\n" || !got.Truncated || got.OK() {
		t.Errorf("got %+v", got)
	}
	if got := run(t, sh("kill -9 $$")); got.ExitCode != 137 {
		t.Errorf("got %+v", got)
	}
	if _, err := proc.Run(t.Context(), proc.Command{Argv: []string{"no-such-program"}}); fault.Code(err) != proc.CodeNotFound {
		t.Errorf("got %v", err)
	}
}

func TestWhatAProgramLeavesRunningIsKilled(t *testing.T) {
	pid := strings.TrimSpace(string(run(t, sh("(trap '' TERM; exec sleep 1000) & echo $!")).Stdout))
	state := run(t, proc.Command{Argv: []string{testkit.Program(t, "ps"), "-o", "stat=", "-p", pid}}).Stdout
	if text := strings.TrimSpace(string(state)); text != "" && text[0] != 'Z' {
		t.Errorf("process %s is in state %s", pid, text)
	}
}

func TestATimeoutIsAResultAndCancellingAnError(t *testing.T) {
	c := sh("sleep 1000")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := proc.Run(ctx, c); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	c.Timeout = 20 * time.Millisecond
	if got := run(t, c); !got.TimedOut || got.OK() {
		t.Errorf("got %+v", got)
	}
}

func TestBusyPortsHasOurListenerWhereTheSystemTells(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	testkit.Must(t, err)
	defer func() { _ = listener.Close() }()
	if ports := proc.BusyPorts(); slices.Contains(ports, listener.Addr().(*net.TCPAddr).Port) != (runtime.GOOS == "linux") {
		t.Errorf("%s and %v", listener.Addr(), ports)
	}
}

package confine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// What Probe tries.
const (
	ReadOutside = "read_outside"
	Write       = "write"
	Exec        = "exec"
	Connect     = "connect"
)

// Probe tries to read the existing path outside, to write to the temporary folder, to start a program
// and to connect to a listener of its own. It lists those that the system refused; any other failure proves nothing.
func Probe(outside string) []string {
	denied := []string{}
	for _, attempt := range []struct {
		name string
		err  error
	}{{ReadOutside, tryRead(outside)}, {Write, tryWrite()}, {Exec, tryExec()}, {Connect, tryConnect()}} {
		if errors.Is(attempt.err, fs.ErrPermission) || errors.Is(attempt.err, syscall.EROFS) {
			denied = append(denied, attempt.name)
		}
	}
	return denied
}

// Measure runs Probe in a process that Wrap has put inside the policy.
func Measure(ctx context.Context, p Policy, outside string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p.Read = slices.Concat(p.Read, []string{self})
	argv, err := Wrap(p, self, HelperArg, "probe", outside)
	if err != nil {
		return nil, err
	}
	out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput()
	var denied []string
	if err == nil {
		err = json.Unmarshal(out, &denied)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot probe the confinement: %w: %s", err, out)
	}
	return denied, nil
}

func tryRead(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return f.Close()
}

func tryWrite() error {
	f, err := os.CreateTemp("", "wicked-testing-probe-")
	if err != nil {
		return err
	}
	_ = f.Close()
	_ = os.Remove(f.Name())
	return nil
}

// tryExec avoids os/exec, whose failure to open the null device would look like a refusal to execute.
func tryExec() error {
	self, err := os.Executable()
	if err != nil {
		return errors.ErrUnsupported
	}
	child, err := os.StartProcess(self, []string{self, HelperArg}, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stderr, os.Stderr}})
	if err != nil {
		return err
	}
	_, _ = child.Wait()
	return nil
}

func tryConnect() error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	conn, err := net.DialTimeout("tcp4", listener.Addr().String(), time.Second)
	if err != nil {
		return err
	}
	return conn.Close()
}

// Package app starts the program that a specialist tests, and keeps other programs to the guard on targets.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/loopback"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

// CodeNotStarted is the code of the error for a server that never listened.
const CodeNotStarted = "ERR_SERVER_NOT_STARTED"

// LogName is the name under which the output of the start command is stored.
const LogName = "app"

const startLimit = 2 * time.Minute

// Target is the part of an input that says where the program under test is.
type Target struct {
	URL   string `json:"target,omitempty" jsonschema_description:"The URL to test. With start, a path such as /cart will do"`
	Start string `json:"start,omitempty" jsonschema_description:"A shell command that starts the server, on $PORT or on the target's port"`
}

// Given reports whether the input names a target at all.
func (t Target) Given() bool { return t.URL != "" || t.Start != "" }

// Open puts the target to the guard, starts it if there is a command, and gives its URL.
func (t Target) Open(ctx context.Context, run *specialist.Run, may grant.Execute, env ...string) (address string, stop func(), err error) {
	if !t.Given() {
		return "", nil, fault.Usage(`there is nothing to test: give "target", the URL of a running server, or "start", a command that starts one on $PORT`)
	}
	address = t.URL
	if t.Start != "" && (address == "" || strings.HasPrefix(address, "/")) {
		free, err := FreeAddress()
		if err != nil {
			return "", nil, err
		}
		address = "http://" + free + cmp.Or(address, "/")
	}
	parsed, err := ParseURL(address)
	if err == nil {
		err = run.CheckTarget(parsed.Host)
	}
	if err != nil {
		return "", nil, err
	}
	if t.Start == "" {
		return parsed.String(), func() {}, nil
	}
	stop, err = t.start(ctx, run, may, parsed, env)
	return parsed.String(), stop, err
}

func (t Target) start(ctx context.Context, run *specialist.Run, may grant.Execute, at *url.URL, env []string) (func(), error) {
	if !loopback.IsHost(at.Hostname()) {
		return nil, fault.Usage("start runs a server on this machine, but the target is on %s", at.Hostname())
	}
	port := cmp.Or(at.Port(), map[string]string{"http": "80", "https": "443"}[at.Scheme])
	address := net.JoinHostPort(at.Hostname(), port)
	if listening(ctx, address) {
		return nil, fault.Usage("another server already listens on %s, and would be tested instead", address).WithFix("stop it, or leave out start")
	}
	bash, err := proc.Bash()
	if err != nil {
		return nil, err
	}
	return Serve(ctx, run, may, address, specialist.Command{
		Name: LogName, Program: specialist.Program{Name: bash}, Args: []string{"-c", "--", t.Start},
		Env: append([]string{"PORT=" + port, "WT_PORT=" + port}, env...),
	})
}

// ParseURL reads an http or https URL. A bare host:port is taken for http.
func ParseURL(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || strings.HasPrefix(parsed.Host, ".") || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fault.Usage("%.100q is not an http or https URL", address).WithFix("write it like http://127.0.0.1:8080/")
	}
	return parsed, nil
}

// Serve runs a server in the background, and returns once it listens on address. stop kills it with all that it started.
func Serve(ctx context.Context, run *specialist.Run, may grant.Execute, address string, c specialist.Command) (stop func(), err error) {
	serving, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	var ended specialist.Ended
	var failed error
	c.Timeout = 24 * time.Hour
	go func() {
		defer close(done)
		ended, failed = run.Exec(serving, may, c)
	}()
	kill := func() { cancel(); <-done }
	for limit := time.After(startLimit); !listening(ctx, address); {
		select {
		case <-done:
			cancel()
			early := fault.New(CodeNotStarted, "%s exited %d before it listened on %s", c.Name, ended.ExitCode, address)
			return nil, cmp.Or[error](failed, early.WithFix("run the command by hand to see why; it must stay in the foreground"))
		case <-limit:
			kill()
			return nil, fault.New(CodeNotStarted, "%s did not listen on %s within %s", c.Name, address, startLimit).WithFix("have it listen on $PORT, or name its URL in target")
		case <-time.After(50 * time.Millisecond):
		}
	}
	return func() {
		kill()
		if failed == nil && !ended.OK() {
			run.Doubt("%s exited %d during the run", c.Name, ended.ExitCode)
		}
	}, nil
}

func listening(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}

// Listen opens a free port on loopback.
func Listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot open a port on loopback: %w", err)
	}
	return listener, nil
}

// FreeAddress is a host:port on loopback that was free a moment ago.
func FreeAddress() (string, error) {
	listener, err := Listen()
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// Refusal gives the guard's own error, if that is why a request failed, and else nil.
func Refusal(run *specialist.Run, err error) error {
	var failed *url.Error
	if !errors.As(err, &failed) {
		return nil
	}
	if parsed, err := url.Parse(failed.URL); err == nil && parsed.Host != "" {
		return run.CheckTarget(parsed.Host)
	}
	return nil
}

// Package experiment runs one scenario or test again and again, with one thing changed, and records it nowhere.
package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/proc"
)

// slowdown is about how many times slower a run is under Load.
const slowdown = 8

// ErrUnavailable marks a condition that cannot be made on this machine.
var ErrUnavailable = errors.New("cannot be done here")

// Target is a scenario, by its path from the project's root, or else a test, by the id that its runner gives it.
type Target struct {
	Scenario string `json:"scenario,omitempty"`
	Test     string `json:"test,omitempty"`
	// InPlace runs a scenario in the project itself, for one that needs ignored files.
	InPlace bool `json:"in_place,omitempty"`
}

func (t Target) String() string { return t.Scenario + t.Test }

// Arguments name the target on a command line.
func (t Target) Arguments() string {
	if t.Test != "" {
		return "--test " + ShellWord(t.Test)
	}
	return ShellWord(t.Scenario)
}

// Condition is what differs from a plain run.
type Condition struct {
	// Fresh first removes the files that earlier runs left in the copy.
	Fresh bool `json:"fresh,omitempty"`
	// After are siblings that run first. Shuffle seeds the order of go test, which takes no other.
	After   []string `json:"after,omitempty"`
	Shuffle int      `json:"shuffle,omitempty"`
	// Env holds NAME=value entries.
	Env  []string `json:"env,omitempty"`
	Load bool     `json:"load,omitempty"`
	// Ports of loopback are taken before the run can take them.
	Ports    []int `json:"ports,omitempty"`
	MaxFiles int   `json:"max_files,omitempty"`
	// Offline gives the run a network of its own, with nothing but a new loopback.
	Offline bool `json:"offline,omitempty"`
	// Apart is the control for Offline: the same way of starting, with the network left as it is.
	Apart bool `json:"apart,omitempty"`
}

// Command is the command line that repeats the target under a condition until it fails.
func Command(t Target, c Condition, times int) string {
	words := []string{"wicked-testing", "reproduce", t.Arguments()}
	add := func(when bool, flag string, value ...string) {
		if when {
			words = append(append(words, flag), value...)
		}
	}
	add(t.InPlace, "--in-place")
	for _, sibling := range c.After {
		add(true, "--after", ShellWord(sibling))
	}
	add(c.Shuffle != 0, "--shuffle", strconv.Itoa(c.Shuffle))
	for _, entry := range c.Env {
		add(true, "--env", ShellWord(entry))
	}
	add(c.Load, "--load")
	for _, port := range c.Ports {
		add(true, "--hold-port", strconv.Itoa(port))
	}
	add(c.MaxFiles > 0, "--max-files", strconv.Itoa(c.MaxFiles))
	add(c.Offline, "--offline")
	return strings.Join(append(words, "--times", strconv.Itoa(times)), " ")
}

var plainWord = lazyre.New(`^[\w./:=+,@-]+$`)

// ShellWord quotes a text for a shell, if it needs that.
func ShellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// setting is a condition in force.
type setting struct {
	// wrapper goes before the shell or the runner, and outer before all of the run.
	wrapper, outer []string
	undo           []func()
}

func (s *setting) close() {
	for _, undo := range s.undo {
		undo()
	}
}

func (s *setting) establish(ctx context.Context, c Condition) (err error) {
	for _, port := range c.Ports {
		if err := s.hold(port); err != nil {
			return err
		}
	}
	if c.MaxFiles > 0 {
		if err := s.limitFiles(ctx, c.MaxFiles); err != nil {
			return err
		}
	}
	if c.Offline || c.Apart {
		if s.outer, err = isolated(ctx, c.Offline); err != nil {
			return err
		}
	}
	if c.Load {
		return s.load()
	}
	return nil
}

// CanHold reports whether a port of loopback is free for us to listen on.
func CanHold(port int) bool {
	var s setting
	defer s.close()
	return s.hold(port) == nil
}

// hold listens on a port, and hangs up on whoever calls. A machine without IPv6 has only the one address.
func (s *setting) hold(port int) error {
	for _, host := range []string{"127.0.0.1", "::1"} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err != nil && host == "::1" {
			break
		}
		if err != nil {
			return fmt.Errorf("holding port %d %w: %w", port, ErrUnavailable, err)
		}
		s.undo = append(s.undo, func() { _ = listener.Close() })
		go func() {
			for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
				_ = caller.Close()
			}
		}()
	}
	return nil
}

func (s *setting) limitFiles(ctx context.Context, limit int) error {
	bash, err := proc.Bash()
	if err != nil {
		return err
	}
	s.wrapper = append(s.wrapper, bash, "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, limit), "limit")
	return works(ctx, "limiting open files", append(s.wrapper, "true"))
}

// works tries a wrapper on a program that does nothing, so that its own failure is never taken for the target's.
func works(ctx context.Context, what string, argv []string) error {
	result, err := proc.Run(ctx, proc.Command{Argv: argv})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("%s %w: %w", what, ErrUnavailable, err)
	case !result.OK():
		return fmt.Errorf("%s %w: %s", what, ErrUnavailable, cmp.Or(strings.TrimSpace(string(result.Stderr)), "it was refused"))
	}
	return nil
}

// spin starts busy loops, each in a session of its own, since a scheduler may share the processor out by session.
func (s *setting) spin(count int) (pids []int, err error) {
	bash, err := proc.Bash()
	if err != nil {
		return nil, err
	}
	for range count {
		loop, err := proc.Start(exec.Command(bash, "-c", "while :; do :; done"))
		if err != nil {
			return nil, fmt.Errorf("loading the processor %w: %w", ErrUnavailable, err)
		}
		pids, s.undo = append(pids, loop.PID()), append(s.undo, func() {
			loop.Kill()
			loop.Wait()
		})
	}
	return pids, nil
}

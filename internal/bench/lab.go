package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

const module = "github.com/wicked-testing/wicked-testing"

// lab is the folder with the binaries, a throwaway home and the fixtures.
type lab struct {
	ctx          context.Context
	dir          string
	binary, bare string
	quick        bool
}

func (l *lab) prepare() (err error) {
	if l.dir, err = filepath.Abs(l.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(l.path("home"), 0o755); err != nil {
		return err
	}
	if l.dir, err = filepath.EvalSymlinks(l.dir); err != nil {
		return err
	}
	if l.binary == "" {
		l.binary, err = l.build("cmd/wicked-testing")
	} else {
		l.binary, err = filepath.Abs(l.binary)
	}
	if err != nil {
		return err
	}
	if l.bare, err = l.build("internal/bench/bare"); err != nil {
		return err
	}
	return l.leaveUsersEnvironment()
}

// build builds as a release does.
func (l *lab) build(pkg string) (string, error) {
	binary := l.path("bin", filepath.Base(pkg))
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	cmd := l.command("", "go", "build", "-ldflags=-s -w", "-o", binary, module+"/"+pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return binary, finish(cmd)
}

// leaveUsersEnvironment gives us, and so all that we start, the throwaway home and no judge.
func (l *lab) leaveUsersEnvironment() (err error) {
	env := map[string]string{
		"HOME": l.path("home"), "USERPROFILE": l.path("home"), "XDG_CONFIG_HOME": l.path("home", "config"),
		"WICKED_TESTING_JUDGE": "none", "GIT_CONFIG_NOSYSTEM": "1",
	}
	for _, name := range []string{"PATH", "TMPDIR", "SystemRoot", "TEMP"} {
		if value, isSet := os.LookupEnv(name); isSet {
			env[name] = value
		}
	}
	os.Clearenv()
	for name, value := range env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func (l *lab) path(parts ...string) string { return filepath.Join(l.dir, filepath.Join(parts...)) }

// scaled is a size or a number of rounds, as the mode has it.
func (l *lab) scaled(n int) int {
	if l.quick {
		return max(1, n/10)
	}
	return n
}

func (l *lab) command(dir string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	return cmd
}

func finish(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%.2000s", cmd, err, output)
	}
	return nil
}

// kept returns a fixture that is costly to make, and makes it only if the folder has no complete one.
func (l *lab) kept(name string, fill func(dir string) error) (string, error) {
	dir := l.path(name)
	if diskfile.Exists(dir + ".complete") {
		return dir, nil
	}
	fmt.Fprintf(os.Stderr, "  (making %s)\n", name)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(dir+".complete", nil, 0o644)
}

// project makes a new git repository with these files committed.
func (l *lab) project(name string, files map[string]string) (string, error) {
	dir := l.path(name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, l.commit(dir, files)
}

func (l *lab) commit(dir string, files map[string]string) error {
	for name, content := range files {
		if err := writeFile(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-q", "-m", "base"}} {
		git := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"}
		if err := finish(l.command(dir, append(git, args...)...)); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

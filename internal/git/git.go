// Package git is the one way we run git. Every function takes the project's root, which may be a
// linked worktree or a subfolder of a repository, and every path is slash-separated and relative to it.
package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Error codes.
const (
	CodeFailed = "ERR_GIT"
	CodeNoRepo = "ERR_NOT_A_REPOSITORY"
	CodeBadRef = "ERR_BAD_REF"
	CodeNoBase = "ERR_NO_BASE"
)

// IsRepo reports whether dir lies in a git work tree. It starts no process.
func IsRepo(dir string) bool {
	for ; !IsTop(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

// IsTop reports whether dir is the top folder of a work tree. An empty .git folder makes none.
func IsTop(dir string) bool {
	marker := filepath.Join(dir, ".git")
	info, err := os.Stat(marker)
	return err == nil && (info.Mode().IsRegular() || diskfile.Exists(filepath.Join(marker, "HEAD")))
}

// Command prepares git to run in dir, with the settings turned off by which a repository's own
// config would start a program or hide a change. Pass a user's ref through Resolve first.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	all := []string{"--no-pager", "--no-replace-objects", "--no-optional-locks", "--literal-pathspecs"}
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.untrackedCache=false",
		"core.trustctime=true", "core.checkStat=default", "core.ignoreStat=false", "core.quotePath=false",
		"color.ui=false", "log.showSignature=false", "gc.auto=0", "maintenance.auto=false",
	} {
		all = append(all, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(all, args...)...)
	cmd.Dir = dir
	cmd.Env = append(CleanEnv(os.Environ()), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

// CleanEnv drops the variables by which a calling git hook points git at its own repository or index.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_IMPLICIT_WORK_TREE",
			"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG_PARAMETERS", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS",
			"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
			return true
		}
		return false
	})
}

// Run runs git in dir and returns what it printed.
func Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return output(Command(ctx, dir, args...), args[0])
}

// Line is Run for a command that prints one line.
func Line(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Run(ctx, dir, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

func output(cmd *exec.Cmd, verb string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, fault.New(CodeFailed, "cannot run git: %w", err).WithFix("install git and put it on PATH")
	case !IsRepo(cmd.Dir):
		return nil, fault.New(CodeNoRepo, "%s is not in a git repository", cmd.Dir).WithFix("run git init and commit, or name another root")
	}
	return nil, fault.New(CodeFailed, "git %s failed (%w): %s", verb, err, textfile.Clip(textfile.OneLine(stderr.String()), 500))
}

// answeredNo tells git's exit code 1, a plain "no", from its failures.
func answeredNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

// fields splits the output of a command run with -z.
func fields(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

package testkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Project is a throwaway project with a throwaway home folder.
type Project struct {
	T    testing.TB
	Root string
	Home string
	// Env is the whole environment of every command. Append to it to set more.
	Env []string
}

// NewProject makes a project that holds files, by slash-separated path. It is not yet a git repository.
func NewProject(t testing.TB, files map[string]string) *Project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	p := &Project{T: t, Root: filepath.Join(base, "project"), Home: filepath.Join(base, "home")}
	Must(t, errors.Join(os.Mkdir(p.Root, 0o755), os.Mkdir(p.Home, 0o755)))
	p.Env = append([]string{
		"HOME=" + p.Home, "USERPROFILE=" + p.Home, "XDG_CONFIG_HOME=" + filepath.Join(p.Home, ".config"),
		"WICKED_TESTING_JUDGE=none", "GIT_CONFIG_NOSYSTEM=1", "LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}, toolchainEnv()...)
	for name, content := range files {
		p.Write(name, content)
	}
	return p
}

// toolchainEnv lets compilers find their installations and caches although the home folder is new.
var toolchainEnv = sync.OnceValue(func() (env []string) {
	for _, name := range []string{"PATH", "TMPDIR", "SystemRoot", "TEMP", "RUSTUP_HOME", "PYENV_ROOT"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	if home, err := os.UserHomeDir(); err == nil && os.Getenv("RUSTUP_HOME") == "" {
		env = append(env, "RUSTUP_HOME="+filepath.Join(home, ".rustup"))
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN", "GOSUMDB"}
	out, _ := exec.Command("go", append([]string{"env"}, names...)...).Output()
	for i, value := range strings.Split(strings.TrimSuffix(string(out), "\n"), "\n") {
		env = append(env, names[i]+"="+value)
	}
	// Go's telemetry would go on writing under the home folder while the test removes it.
	return append(env, "GO_TELEMETRY_CHILD=2")
})

// Path is the absolute path of a project file.
func (p *Project) Path(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Write puts a file into the project. One that starts with #! is executable.
func (p *Project) Write(name, content string) {
	p.T.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	Must(p.T, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	Must(p.T, os.WriteFile(p.Path(name), []byte(content), mode))
}

// Read returns a project file.
func (p *Project) Read(name string) string {
	p.T.Helper()
	data, err := os.ReadFile(p.Path(name))
	Must(p.T, err)
	return string(data)
}

// CopyIn copies a folder's contents into the project, writable.
func (p *Project) CopyIn(dir string) {
	p.T.Helper()
	Must(p.T, os.CopyFS(p.Root, os.DirFS(dir)))
}

// Command prepares any program to run in the project, with its environment.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.T.Context(), program, args...)
	cmd.Dir, cmd.Env = p.Root, p.Env
	return cmd
}

// Git runs git in the project and returns its trimmed output.
func (p *Project) Git(args ...string) string {
	p.T.Helper()
	out, err := p.Command(Program(p.T, "git"), args...).CombinedOutput()
	if err != nil {
		p.T.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits everything, first making the project a repository on branch main if it is none.
func (p *Project) Commit(message string) {
	p.T.Helper()
	if _, err := os.Stat(p.Path(".git")); err != nil {
		p.Git("init", "-q", "-b", "main")
	}
	p.Git("add", "-A")
	p.Git("-c", "maintenance.auto=false", "-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", message)
}

// Result is how a command of the product ended.
type Result struct {
	Exit           int
	Stdout, Stderr string
	// OK, Code and Error come from the envelope, after RunJSON.
	OK    bool   `json:"ok"`
	Code  string `json:"code"`
	Error string `json:"error"`
}

// Run runs the product in the project.
func (p *Project) Run(args ...string) Result {
	p.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.Command(Binary(p.T), args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.T.Fatal(err)
	}
	return Result{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// RunJSON runs the product with --json, and decodes the envelope's data into data, unless that is nil.
func (p *Project) RunJSON(data any, args ...string) Result {
	p.T.Helper()
	result := p.Run(append(args[:len(args):len(args)], "--json")...)
	envelope := struct {
		*Result
		Data any `json:"data"`
	}{&result, data}
	if err := json.Unmarshal([]byte(result.Stdout), &envelope); err != nil {
		p.T.Fatalf("%v printed no envelope: %v\n%s%s", args, err, result.Stdout, result.Stderr)
	}
	return result
}

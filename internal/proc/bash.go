package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Bash is the path of bash. On Windows that is Git Bash, since the bash on PATH may start WSL.
func Bash() (string, error) {
	candidates, fix := []string{"bash", "/bin/bash"}, "install bash 3.2 or later"
	if runtime.GOOS == "windows" {
		candidates, fix = gitBashPaths(), "install Git for Windows, which brings Git Bash"
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fault.New(CodeNotFound, "bash was not found").WithFix("%s", fix)
}

// nativeShell turns "sh" and "bash" into Git Bash on Windows, where the one is seldom on PATH and the other may start WSL.
func nativeShell(program string) string {
	if runtime.GOOS == "windows" && (program == "sh" || program == "bash") {
		if path, err := Bash(); err == nil {
			return path
		}
	}
	return program
}

func gitBashPaths() (paths []string) {
	homes := []string{
		filepath.Join(os.Getenv("ProgramFiles"), "Git"),
		filepath.Join(os.Getenv("LocalAppData"), "Programs", "Git"),
	}
	if git, err := exec.LookPath("git"); err == nil {
		homes = append([]string{filepath.Join(git, "..", ".."), filepath.Join(git, "..", "..", "..")}, homes...)
	}
	for _, home := range homes {
		paths = append(paths, filepath.Join(home, "bin", "bash.exe"))
	}
	return paths
}

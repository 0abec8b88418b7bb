package model

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// systemPaths are what programs need to start, to look up names and to check certificates.
// Some, such as resolv.conf, are listed because they are often links that lead elsewhere.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/etc/resolv.conf", "/var/lib/ca-certificates", "/dev/urandom", "/dev/random",
	"/nix/store", "/home/linuxbrew/.linuxbrew", "/opt/homebrew", "/System/Library", "/Library", "/private/var/db",
}

// jail is what a CLI may touch.
type jail struct {
	policy confine.Policy
	root   string
	// hidden are folders that are never granted, not even as part of a wider one.
	hidden []string
}

func (b *cli) newJail(cell, self string) *jail {
	j := &jail{root: b.root, policy: confine.Policy{Network: true, Read: []string{self}, Write: []string{cell, os.DevNull}}}
	keys, _ := project.UserDir()
	hidden := []string{b.root, b.userHome, keys}
	for _, r := range recipes() {
		hidden = append(hidden, r.stateDir(b.userHome), filepath.Join(b.userHome, r.statePath))
	}
	for _, dir := range hidden {
		if dir = resolved(dir); diskfile.IsDir(dir) && !slices.Contains(j.hidden, dir) {
			j.hidden = append(j.hidden, dir)
		}
	}
	j.allow(systemPaths...)
	for _, program := range append(launchedBy(b.program), b.program) {
		j.allow(installation(program)...)
	}
	if node, err := userconfig.Program("node", b.root); err == nil {
		j.allow(installation(node)...)
	}
	return j
}

// allow makes paths readable, less the project and the hidden folders. A grant cannot be taken back in part,
// so a folder that holds a hidden one is granted entry by entry.
func (j *jail) allow(paths ...string) {
	for _, path := range paths {
		path = resolved(path)
		switch {
		case !diskfile.Exists(path), slices.Contains(j.hidden, path), j.root != "" && diskfile.Contains(j.root, path):
		case slices.ContainsFunc(j.hidden, func(dir string) bool { return diskfile.Contains(path, dir) }):
			j.allowEntries(path)
		default:
			j.policy.Read = append(j.policy.Read, path)
		}
	}
}

func (j *jail) allowEntries(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			j.allow(filepath.Join(dir, entry.Name()))
		}
	}
}

// measure tries to open each hidden folder from inside the jail.
func (j *jail) measure(ctx context.Context) (string, error) {
	if confine.Mechanism() == "" || len(j.hidden) == 0 {
		return IsolationView, nil
	}
	for _, dir := range j.hidden {
		if denied, err := confine.Measure(ctx, j.policy, dir); err != nil || !slices.Contains(denied, confine.ReadOutside) {
			return IsolationView, err
		}
	}
	return IsolationOS, nil
}

// installation lists what a program may load: its npm tree, or else its folder and the libraries beside that.
func installation(program string) []string {
	const packages = string(filepath.Separator) + "node_modules" + string(filepath.Separator)
	program = resolved(program)
	if above, _, isPackage := strings.Cut(program, packages); isPackage {
		return []string{above + packages}
	}
	dir := filepath.Dir(program)
	if dir == resolved(os.TempDir()) || dir == filepath.Dir(dir) {
		return []string{program}
	}
	paths := []string{program, dir}
	if filepath.Base(dir) == "bin" {
		for _, sibling := range []string{"lib", "libexec", "ssl"} {
			paths = append(paths, filepath.Join(dir, "..", sibling))
		}
	}
	return paths
}

var absolutePath = lazyre.New(`["']/[^"'\n]+|[\s!]/[^\s"']+`)

// launchedBy lists the programs that a short launcher script names by their full paths.
func launchedBy(launcher string) (programs []string) {
	const maxLauncherBytes = 4 << 10
	script, err := textfile.ReadRaw(launcher, maxLauncherBytes)
	if err != nil || !bytes.HasPrefix(script, []byte("#!")) {
		return nil
	}
	for _, match := range absolutePath().FindAll(script, -1) {
		if program, err := exec.LookPath(string(match[1:])); err == nil {
			programs = append(programs, program)
		}
	}
	return programs
}

// resolved follows the links in a path that exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	}
	return path
}

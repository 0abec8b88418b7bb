//go:build !linux

package confine

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// seatbeltBase is what any program needs in order to start.
const seatbeltBase = `(version 1)
(deny default)
(import "system.sb")
(allow file-read-metadata sysctl-read)
(allow signal process-info* (target same-sandbox))
`

// Mechanism names what confines files on this machine. It is empty if nothing does.
func Mechanism() string {
	if runtime.GOOS == "darwin" && diskfile.Exists(sandboxExec) {
		return "seatbelt"
	}
	return ""
}

// Apply has nothing to do here: a process can only be confined as it starts, by WrapSelf.
func Apply(Policy) error { return nil }

func become(string, []string) error { return errors.ErrUnsupported }

func wrap(p Policy, argv []string) ([]string, error) { return wrapSelf(p, argv), nil }

func wrapSelf(p Policy, argv []string) []string {
	if Mechanism() == "" {
		return argv
	}
	var profile seatbeltProfile
	profile.rules.WriteString(seatbeltBase)
	profile.allow("file-read* file-map-executable process-exec", argv[:1])
	profile.allow("file-read*", p.Read)
	profile.allow("file-read* file-write* file-ioctl", p.Write)
	profile.rule("deny", "file-read-data", p.Hide)
	if p.Exec {
		profile.allow("file-map-executable process-exec", slices.Concat(p.Read, p.Write))
		profile.rules.WriteString("(allow process-fork pseudo-tty ipc-posix*)\n")
	}
	if p.Network {
		// Name lookup, certificates and the keychain are all Mach services.
		profile.rules.WriteString("(allow network* system-socket mach-lookup user-preference-read)\n")
	}
	return slices.Concat([]string{sandboxExec}, profile.parameters, []string{"-p", profile.rules.String()}, argv)
}

// seatbeltProfile passes paths as parameters, so that none is ever read as a rule.
type seatbeltProfile struct {
	rules      strings.Builder
	parameters []string
}

func (s *seatbeltProfile) allow(operations string, paths []string) {
	s.rule("allow", operations, paths)
}

func (s *seatbeltProfile) rule(action, operations string, paths []string) {
	for _, path := range paths {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		name := fmt.Sprintf("PATH%d", len(s.parameters))
		s.parameters = append(s.parameters, "-D"+name+"="+resolved)
		fmt.Fprintf(&s.rules, "(%s %s (subpath (param %q)))\n", action, operations, name)
	}
}

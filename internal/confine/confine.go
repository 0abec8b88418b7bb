// Package confine has the operating system hold a process to a policy: Landlock and seccomp on Linux,
// Seatbelt on macOS. Elsewhere nothing is enforced, and Mechanism and Probe say so.
package confine

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// HelperArg is the first argument under which our binary runs Main.
const HelperArg = "--internal-confine"

// exitCannotRun is what a shell gives for a program that it found but could not start.
const exitCannotRun = 126

// Policy lists all that a process may do. Paths are absolute, a folder includes what is beneath it,
// and a path that does not exist grants nothing.
type Policy struct {
	Read []string `json:"read,omitempty"`
	// Write paths are readable too.
	Write []string `json:"write,omitempty"`
	// Hide paths are taken out of Read. Their files' names may still be listed.
	Hide []string `json:"hide,omitempty"`
	// Exec allows starting the programs that can be read.
	Exec    bool `json:"exec,omitempty"`
	Network bool `json:"network,omitempty"`
}

// Wrap returns the command line that runs argv inside the policy, with Exec allowed.
// The policy must let the program and its libraries be read. Without a Mechanism it runs unconfined.
func Wrap(p Policy, argv ...string) ([]string, error) {
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return nil, err
	}
	argv = slices.Concat([]string{program}, argv[1:])
	if Mechanism() == "" {
		return argv, nil
	}
	p.Exec = true
	return wrap(p, argv)
}

// WrapSelf returns the command line for a helper mode of our own binary that must keep to the policy.
// The helper has to call Apply with the same policy: some systems confine from outside, others from within.
func WrapSelf(p Policy, args ...string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find our own binary: %w", err)
	}
	return wrapSelf(p, slices.Concat([]string{self}, args)), nil
}

// Main is the helper mode: `run POLICY PROGRAM ARG...` becomes the program inside the policy,
// and `probe PATH` prints what is denied. With no arguments it only ends, which is all that Probe needs.
func Main(args []string) int {
	var err error
	switch {
	case len(args) >= 3 && args[0] == "run":
		err = become(args[1], args[2:])
	case len(args) == 2 && args[0] == "probe":
		err = json.NewEncoder(os.Stdout).Encode(Probe(args[1]))
	case len(args) > 0:
		err = fmt.Errorf("unknown arguments %q", args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot run confined:", err)
		return exitCannotRun
	}
	return 0
}

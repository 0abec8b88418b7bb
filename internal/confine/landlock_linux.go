package confine

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

const (
	// firstReferABI is the first version under which files can move between folders.
	firstReferABI = 2

	readAccess = ll.AccessFSReadFile | ll.AccessFSReadDir
	// writeAccess leaves out making device files.
	writeAccess = ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev | ll.AccessFSResolveUnix |
		ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
	// fileAccess is what can be granted on something other than a folder.
	fileAccess = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev |
		ll.AccessFSExecute | ll.AccessFSResolveUnix
)

func landlockABI() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return abi
}

// Mechanism names what confines files on this machine. It is empty if nothing does.
func Mechanism() string {
	if abi := landlockABI(); abi > 0 {
		return fmt.Sprintf("landlock-v%d", abi)
	}
	return ""
}

// Apply confines every thread of this process for good, as far as the kernel can. Probe shows how far that is.
func Apply(p Policy) error {
	config := landlock.V11.BestEffort()
	if p.Network {
		config.HandledAccessNet = 0
	}
	if err := config.Restrict(pathRules(p)...); err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	return filterSyscalls(p)
}

func pathRules(p Policy) []landlock.Rule {
	read := landlock.AccessFSSet(readAccess)
	if p.Exec {
		read |= ll.AccessFSExecute
	}
	if p.Network {
		read |= ll.AccessFSResolveUnix
	}
	write := read | writeAccess
	// Asking for this where it is unknown would make the library enforce nothing at all.
	if landlockABI() >= firstReferABI {
		write |= ll.AccessFSRefer
	}
	if len(p.Hide) > 0 {
		return slices.Concat(grant(ll.AccessFSReadDir, p.Read), grant(read, around(p.Read, p.Hide)), grant(write, p.Write))
	}
	return slices.Concat(grant(read, p.Read), grant(write, p.Write))
}

// around replaces each folder that holds a hidden path by its other entries, since Landlock can only allow.
func around(paths, hidden []string) (allowed []string) {
	for _, path := range paths {
		switch {
		case slices.ContainsFunc(hidden, func(h string) bool { return diskfile.Contains(h, path) }):
		case !slices.ContainsFunc(hidden, func(h string) bool { return diskfile.Contains(path, h) }):
			allowed = append(allowed, path)
		default:
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				child := filepath.Join(path, entry.Name())
				// What a link leads to is reached under its own name.
				if entry.Type()&os.ModeSymlink == 0 {
					allowed = append(allowed, around([]string{child}, hidden)...)
				}
			}
		}
	}
	return allowed
}

func grant(access landlock.AccessFSSet, paths []string) (rules []landlock.Rule) {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			rules = append(rules, landlock.PathAccess(access, path).IgnoreIfMissing())
		default:
			rules = append(rules, landlock.PathAccess(access&fileAccess, path).IgnoreIfMissing())
		}
	}
	return rules
}

func wrap(p Policy, argv []string) ([]string, error) {
	policy, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	return WrapSelf(p, slices.Concat([]string{HelperArg, "run", string(policy)}, argv)...)
}

func wrapSelf(_ Policy, argv []string) []string { return argv }

func become(policy string, argv []string) error {
	var p Policy
	if err := json.Unmarshal([]byte(policy), &p); err != nil {
		return err
	}
	// A parent-death signal belongs to the first thread, and survives only if that thread is the one to exec.
	runtime.LockOSThread()
	if err := Apply(p); err != nil {
		return err
	}
	return fmt.Errorf("%s: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
}

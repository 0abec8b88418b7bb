package seat

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// WorkerVariable is set in every worker, to the id of its run.
const WorkerVariable = "WICKED_TESTING_CREW_RUN"

// toolCaches are written by the compilers and package managers that workers run.
var toolCaches = []string{"~/.cache/", "~/Library/Caches", "~/.npm", "~/go/pkg", "~/.cargo/registry", "~/.m2/repository", "~/.gradle/caches"}

// Place is where a worker runs.
type Place struct {
	RunID string
	// Root is the user's own checkout, which no worker may write.
	Root string
	// Dir is the working directory, inside Tree, which may be written.
	Dir, Tree string
	// Temp is the worker's own temporary folder.
	Temp string
}

// Confined measures whether the system keeps a worker's writes in its place.
func Confined(ctx context.Context, root string) bool {
	denied, err := confine.Measure(ctx, confine.Policy{Read: []string{"/"}, Network: true}, root)
	return err == nil && slices.Contains(denied, confine.Write)
}

// Wrap gives the command line and the environment that run argv in the place, with these paths writable too.
func (p Place) Wrap(argv []string, writable []string) (wrapped, env []string, err error) {
	policy := confine.Policy{Read: []string{"/"}, Write: []string{p.Tree, p.Temp, "/dev"}, Network: true}
	userDir, err := project.UserDir()
	if err != nil {
		return nil, nil, err
	}
	// With the signing key, a worker could write its own verdicts.
	policy.Hide = []string{userDir}
	home, _ := os.UserHomeDir()
	for _, name := range slices.Concat(writable, toolCaches) {
		path := name
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		// A folder that does not exist yet can be granted nothing.
		if strings.HasSuffix(name, "/") {
			_ = os.MkdirAll(path, 0o700)
		}
		if filepath.IsAbs(path) && !diskfile.Contains(path, p.Root) && !diskfile.Contains(path, userDir) {
			policy.Write = append(policy.Write, path)
		}
	}
	env = append(git.CleanEnv(os.Environ()), WorkerVariable+"="+p.RunID, "PWD="+p.Dir,
		"TMPDIR="+p.Temp, "TMP="+p.Temp, "TEMP="+p.Temp, "CLAUDE_CODE_TMPDIR="+p.Temp,
		project.UserDirVariable+"="+filepath.Join(p.Temp, "config"))
	wrapped, err = confine.Wrap(policy, argv...)
	return wrapped, env, err
}

// holds reports whether a path that an agent names lies in the place.
func (p Place) holds(path string) bool {
	if strings.HasPrefix(path, "~") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Dir, path)
	}
	return diskfile.Contains(p.Tree, path) || diskfile.Contains(p.Temp, path)
}

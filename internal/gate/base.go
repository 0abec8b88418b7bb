package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/testdiff"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const maxComparedBytes = 16 << 20

var commitID = lazyre.New(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// ResolveBase gives the commit that a ref stands for, or "" in a project without commits. A branch stands for its
// merge base with HEAD, so that what others added to it since does not look deleted here.
func ResolveBase(ctx context.Context, root, ref string) (string, error) {
	if ref == "" {
		return defaultBase(ctx, root)
	}
	commit, err := git.Resolve(ctx, root, ref)
	if err != nil || commitID().MatchString(ref) {
		return commit, err
	}
	name, _ := git.Line(ctx, root, "rev-parse", "--symbolic-full-name", ref)
	if strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/remotes/") {
		if shared, err := git.MergeBase(ctx, root, commit); err == nil {
			return shared, nil
		}
	}
	return commit, nil
}

func defaultBase(ctx context.Context, root string) (string, error) {
	if !git.IsRepo(root) {
		return "", nil
	}
	commit, err := git.DefaultBase(ctx, root)
	if fault.Code(err) == git.CodeNoBase {
		if newest, listErr := git.Line(ctx, root, "rev-list", "--all", "-n", "1"); listErr == nil && newest == "" {
			return "", nil
		}
	}
	return commit, err
}

// baseline is what the base commit has, and how the work tree differs from it.
type baseline struct {
	// Key names the program, the commit and the tree that it was worked out for.
	Key       string
	Time      string
	Settings  settings
	HasGuide  bool
	Scenarios map[string][]byte
	Changes   []git.Change
	// Digests are those that changed test files have in the base.
	Digests   map[string]string
	Goalposts []*Change
}

// loadBaseline keeps its last answer in the user's folder, since asking git means a second pass over every file.
func loadBaseline(ctx context.Context, root, commit string, tree *worktree.Snapshot) (*baseline, error) {
	b := &baseline{Key: digest.Strings(programStamp(), commit, tree.Digest()), Settings: settings{Repeats: defaultRepeats}}
	if commit == "" {
		for _, file := range tree.Paths() {
			b.Changes = append(b.Changes, git.Change{Path: file, Status: git.Added})
		}
		return b, nil
	}
	dir, err := keys.Dir(root)
	if err != nil {
		return nil, err
	}
	cache := filepath.Join(dir, "gate-bases", digest.Strings(root))
	var kept baseline
	if text, err := os.ReadFile(cache); err == nil && json.Unmarshal(text, &kept) == nil && kept.Key == b.Key {
		return &kept, nil
	}
	if err := b.read(ctx, root, commit); err != nil {
		return nil, err
	}
	// An edit made meanwhile would be remembered under the tree before it.
	if again, err := worktree.Take(ctx, root); err == nil && again.Digest() == tree.Digest() {
		if text, err := json.Marshal(b); err == nil {
			_ = diskfile.WriteUnsynced(cache, text, 0o600)
			forgetOld(filepath.Dir(cache))
		}
	}
	return b, nil
}

func programStamp() string {
	self, _ := os.Executable()
	if info, err := os.Stat(self); err == nil {
		return fmt.Sprint(version.Number, info.Size(), info.ModTime().UnixNano())
	}
	return version.Number
}

// forgetOld removes what nobody has written for a month, as far as it can.
func forgetOld(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (b *baseline) read(ctx context.Context, root, commit string) (err error) {
	if b.Changes, err = git.Changed(ctx, root, commit); err != nil {
		return err
	}
	b.Changes = slices.DeleteFunc(b.Changes, func(c git.Change) bool { return strings.HasPrefix(c.Path, project.DataDirName+"/") })
	scenarios, err := scenariosAt(ctx, root, commit)
	if err != nil {
		return err
	}
	wanted := slices.AppendSeq([]string{configPath, guide.Path}, maps.Values(scenarios))
	for _, change := range b.Changes {
		if change.Status != git.Added && (testdiff.Reads(change.Path) || holdsTests(change.Path)) {
			wanted = append(wanted, change.Path)
		}
	}
	files, err := git.ReadFiles(ctx, root, commit, wanted)
	if err != nil {
		return err
	}
	if b.Settings, err = parseSettings(files[configPath]); err != nil {
		return fault.New("ERR_GATE_SETTINGS", "the gate's settings in the base commit cannot be read: %w", err).
			WithFix("mend %s there, or name another --base", configPath)
	}
	_, b.HasGuide = files[guide.Path]
	b.Scenarios = map[string][]byte{}
	for name, target := range scenarios {
		b.Scenarios[name] = files[target]
	}
	if b.Time, err = commitTime(ctx, root, commit); err != nil {
		return err
	}
	return b.compareTests(root, files)
}

// scenariosAt gives a commit's scenarios, each with the file that holds its text: a link is followed.
func scenariosAt(ctx context.Context, root, commit string) (map[string]string, error) {
	dir := project.ScenariosDirName
	blobs, err := git.Tree(ctx, root, commit, dir)
	if err == nil && len(blobs) == 1 && blobs[0].Path == dir {
		if dir, err = linkTarget(ctx, root, commit, blobs[0]); err == nil {
			blobs, err = git.Tree(ctx, root, commit, dir)
		}
	}
	scenarios := map[string]string{}
	for _, blob := range blobs {
		if name, under := strings.CutPrefix(blob.Path, dir+"/"); under && pipeline.IsScenarioFile(name) && err == nil {
			scenarios[blob.Path], err = linkTarget(ctx, root, commit, blob)
		}
	}
	return scenarios, err
}

// linkTarget is the blob's own path, unless it is a link to somewhere in the project.
func linkTarget(ctx context.Context, root, commit string, blob git.Blob) (string, error) {
	const linkMode = "120000"
	if blob.Mode != linkMode {
		return blob.Path, nil
	}
	text, err := git.ReadFile(ctx, root, commit, blob.Path)
	if target := path.Join(path.Dir(blob.Path), string(text)); err == nil && filepath.IsLocal(target) {
		return target, nil
	}
	return blob.Path, err
}

func commitTime(ctx context.Context, root, commit string) (string, error) {
	text, err := git.Line(ctx, root, "log", "-1", "--format=%ct", commit, "--")
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return stamp.Format(time.Unix(seconds, 0)), err
}

// holdsTests counts every Rust file, since its tests stand beside its code.
func holdsTests(file string) bool { return codefacts.IsTest(file) || strings.HasSuffix(file, ".rs") }

func (b *baseline) compareTests(root string, old map[string][]byte) error {
	var changes []testdiff.Change
	b.Digests = map[string]string{}
	for _, change := range b.Changes {
		before, existed := old[change.Path]
		if b.Digests[change.Path] = ""; existed {
			b.Digests[change.Path] = digest.Bytes(before)
		}
		if !testdiff.Reads(change.Path) {
			continue
		}
		abs := filepath.Join(root, change.Path)
		now, err := textfile.ReadRaw(abs, maxComparedBytes)
		switch {
		case err == nil:
			now = append([]byte{}, now...)
		case errors.Is(err, fs.ErrNotExist) || diskfile.IsDir(abs) || !existed || fault.Code(err) == fault.CodeTooLarge:
			now = nil // What cannot be compared counts as gone.
		default:
			return err
		}
		if existed || now != nil {
			changes = append(changes, testdiff.Change{Path: change.Path, Old: before, New: now})
		}
	}
	for _, f := range testdiff.Compare(changes) {
		change := Change{Kind: string(f.Kind), Path: f.Path, Line: f.Line, Test: f.Test, Detail: f.Detail}.bound(f.Before, f.After)
		if change.ID = digest.Strings(change.ID, f.Values); !strings.Contains(f.Detail, f.Test) {
			change.Detail = "in " + textfile.Clip(textfile.OneLine(f.Test), 120) + ", " + f.Detail
		}
		b.Goalposts = append(b.Goalposts, change)
	}
	return nil
}

package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// coarsestClock allows for file systems that keep times in steps of two seconds.
const coarsestClock = 2 * time.Second

// fileCopier copies file targets into the evidence.
type fileCopier struct {
	Options
	*environment
	// began is by the clock that stamps files, which lags behind ours.
	began time.Time
	// before holds the targets that were there when the run began, by real path.
	before map[string]fs.FileInfo
}

// location is a file target after its links have been followed.
type location struct {
	path string
	// name is its path in the evidence and, unless it lies in $WT_TMP, in the project.
	name   string
	inTemp bool
}

func newFileCopier(options Options, env *environment) *fileCopier {
	c := &fileCopier{Options: options, environment: env, began: time.Now(), before: map[string]fs.FileInfo{}}
	if info, err := os.Stat(env.temp); err == nil {
		c.began = info.ModTime()
	}
	for i := range options.Plan.Steps {
		for _, target := range targets(&options.Plan.Steps[i]) {
			if at, err := c.locate(target); err == nil {
				c.before[at.path], _ = os.Stat(at.path)
			}
		}
	}
	return c
}

func targets(step *plan.Step) (paths []string) {
	for _, assertion := range step.Assertions {
		if assertion.Target == plan.File && !slices.Contains(paths, assertion.File) {
			paths = append(paths, assertion.File)
		}
	}
	return paths
}

func (c *fileCopier) locate(target string) (location, error) {
	root, prefix := c.WorkDir, ""
	if strings.HasPrefix(target, "$WT_TMP") || strings.HasPrefix(target, "${WT_TMP}") {
		root, prefix = c.temp, "WT_TMP/"
	}
	path, _, err := diskfile.Inside(root, c.expand(target))
	if err != nil && prefix != "" {
		root, prefix = c.WorkDir, ""
		path, _, err = diskfile.Inside(root, c.expand(target))
	}
	if err != nil {
		return location{}, errors.New("it leads outside the project and $WT_TMP, or is a broken link")
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return location{}, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return location{}, err
	}
	rel, err := filepath.Rel(root, path)
	return location{path: path, name: prefix + filepath.ToSlash(rel), inTemp: prefix != ""}, err
}

func (c *fileCopier) copyAll(step *plan.Step) (files []capture.File, err error) {
	copied := map[string]capture.File{}
	for _, target := range targets(step) {
		at, err := c.locate(target)
		file, isCopied := copied[at.path]
		if err != nil {
			file = unavailable(err)
		} else if !isCopied {
			if file, err = c.copy(at, step); err != nil {
				return nil, err
			}
			copied[at.path] = file
		}
		file.Target = target
		files = append(files, file)
	}
	return files, nil
}

func unavailable(err error) capture.File {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return capture.File{State: capture.FileAbsent}
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return capture.File{State: capture.FileUnreadable, Detail: err.Error()}
}

// copy fails only if the evidence cannot be written. A folder is copied as the list of its names.
func (c *fileCopier) copy(at location, step *plan.Step) (capture.File, error) {
	info, err := os.Stat(at.path)
	switch {
	case err != nil:
		return unavailable(err), nil
	case c.isLeftover(at, info):
		return capture.File{State: capture.FileLeftover, Detail: "it was there before the run, which did not write it"}, nil
	case info.IsDir():
		return c.list(at, step)
	case !info.Mode().IsRegular():
		return unavailable(errors.New("it is not a regular file")), nil
	}
	source, err := os.Open(at.path)
	if err != nil {
		return unavailable(err), nil
	}
	defer func() { _ = source.Close() }()
	return c.store(step, at.name, source)
}

func (c *fileCopier) list(at location, step *plan.Step) (capture.File, error) {
	entries, err := os.ReadDir(at.path)
	if err != nil {
		return unavailable(err), nil
	}
	var names strings.Builder
	for _, entry := range entries {
		names.WriteString(entry.Name() + "\n")
	}
	return c.store(step, at.name+".listing", strings.NewReader(names.String()))
}

func (c *fileCopier) store(step *plan.Step, name string, content io.Reader) (capture.File, error) {
	copied, err := newArtifact(c.Sink, c.masker, fmt.Sprintf("files/step-%d/%s", step.Number, name), new(atomic.Int64), soughtBy(step))
	if err != nil {
		return capture.File{}, err
	}
	// What is read past the limit shows that the copy was cut, and lets a secret on the edge be seen whole.
	const beyond = 1 << 20
	n, err := io.Copy(copied, io.LimitReader(content, MaxOutput+beyond))
	err = errors.Join(err, copied.Close())
	copied.stored.Truncated = copied.stored.Truncated || n == MaxOutput+beyond
	return capture.File{State: capture.FileCaptured, Artifact: copied.stored}, err
}

func (c *fileCopier) isLeftover(at location, now fs.FileInfo) bool {
	if at.inTemp || c.isWritten(at.path, now) {
		return false
	}
	return !c.isTracked(at, now)
}

func (c *fileCopier) isWritten(path string, now fs.FileInfo) bool {
	old := c.before[path]
	if old == nil {
		// The target may have become a link to an old file.
		return c.isFresh(changeTime(now))
	}
	// `cp -p` and tar write a file and then give it its old time back, which only the change time shows.
	rewritten := !changeTime(now).Equal(changeTime(old)) && now.Mode() == old.Mode()
	return rewritten || !os.SameFile(old, now) || !now.ModTime().Equal(old.ModTime()) || now.Size() != old.Size()
}

func (c *fileCopier) isFresh(stamp time.Time) bool {
	if stamp.Nanosecond() == 0 {
		stamp = stamp.Add(coarsestClock)
	}
	return !stamp.Before(c.began)
}

// isTracked counts a folder as tracked if a file in it is.
func (c *fileCopier) isTracked(at location, info fs.FileInfo) (tracked bool) {
	if c.Tracked == nil || !info.IsDir() {
		return c.Tracked != nil && c.Tracked(at.name)
	}
	_ = fs.WalkDir(os.DirFS(at.path), ".", func(rel string, _ fs.DirEntry, _ error) error {
		if tracked = c.Tracked(filepath.ToSlash(filepath.Join(at.name, rel))); tracked {
			return fs.SkipAll
		}
		return nil
	})
	return tracked
}

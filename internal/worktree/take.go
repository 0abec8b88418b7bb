package worktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// Take reads the state of the project now. It runs git once, and once more for each submodule.
func Take(ctx context.Context, root string) (*Snapshot, error) {
	started := time.Now()
	var cache *statCache
	var loading sync.WaitGroup
	loading.Go(func() { cache = loadCache(root) })
	files, err := scan(ctx, root, "")
	loading.Wait()
	if err != nil {
		return nil, err
	}
	unknown := cache.fill(files)
	inParallel(len(unknown), func(i int) {
		if ctx.Err() == nil {
			unknown[i].hash(root)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cache.save(files, unknown, started)
	return &Snapshot{files: files}, nil
}

// Files lists the project's regular files in order, without reading them.
func Files(ctx context.Context, root string) ([]string, error) {
	files, err := scan(ctx, root, "")
	paths := make([]string, 0, len(files))
	for i := range files {
		if files[i].kind != link {
			paths = append(paths, files[i].path)
		}
	}
	return paths, err
}

// scan lists the files under one folder of root in order, with all but their contents.
func scan(ctx context.Context, root, dir string) ([]file, error) {
	files, err := list(ctx, root, dir)
	if err != nil {
		return nil, err
	}
	inParallel(len(files), func(i int) {
		files[i].kind, files[i].stat = lstat(root + string(filepath.Separator) + files[i].path)
	})
	for i := range len(files) {
		if files[i].kind == folder {
			nested, err := scan(ctx, root, files[i].path)
			if err != nil {
				return nil, err
			}
			files = append(files, nested...)
		}
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.kind == 0 || f.kind == folder })
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(files, func(a, b file) bool { return a.path == b.path }), nil
}

// list names what may be a file, or a folder that is a repository of its own.
func list(ctx context.Context, root, dir string) ([]file, error) {
	abs, prefix := filepath.Join(root, dir), strings.TrimPrefix(dir+"/", "/")
	isTop := git.IsTop(abs)
	if !isTop && (dir != "" || !git.IsRepo(abs)) {
		return walk(root, dir, nil)
	}
	listed, err := git.List(ctx, abs)
	if err != nil {
		return nil, err
	}
	// A repository further up that tracks nothing here may well ignore the whole project.
	if !isTop && !slices.ContainsFunc(listed, func(f git.Listed) bool { return f.Tracked }) {
		return walk(root, dir, nil)
	}
	files := make([]file, 0, len(listed))
	for _, f := range listed {
		if name := prefix + f.Path; f.Path != "." && !isOurs(name) {
			files = append(files, file{path: name, tracked: f.Tracked})
		}
	}
	return files, nil
}

func isOurs(rel string) bool {
	return rel == project.DataDirName || strings.HasPrefix(rel, project.DataDirName+"/")
}

// walk lists a folder as git would if all of it were untracked. Like git, it passes over a
// subfolder that it may not read.
func walk(root, dir string, rules ignoreRules) ([]file, error) {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil && dir == "" {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == ignoreFile }) {
		rules = rules.withFile(root, dir)
	}
	var files []file
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git" || isOurs(name) || rules.ignore(name, entry.IsDir()):
		case entry.IsDir():
			nested, _ := walk(root, name, rules)
			files = append(files, nested...)
		default:
			files = append(files, file{path: name})
		}
	}
	return files, nil
}

// hash stands in for a file that cannot be read with its fingerprint, which any edit changes.
func (f *file) hash(root string) {
	h := sha256.New()
	if err := f.copyTo(h, filepath.Join(root, f.path)); err != nil {
		_, _ = fmt.Fprintf(h, "\x00unreadable %v", f.stat)
		f.stat = fingerprint{}
	}
	h.Sum(f.sum[:0])
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (f *file) copyTo(w io.Writer, abs string) error {
	if f.kind == link {
		target, err := os.Readlink(abs)
		_, _ = io.WriteString(w, target)
		return err
	}
	r, err := os.OpenFile(abs, readFlags, 0)
	if err != nil {
		return err
	}
	defer r.Close()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	// Hiding the file's WriteTo makes the copy use this buffer, not a new one for each file.
	_, err = io.CopyBuffer(w, struct{ io.Reader }{r}, buffer[:])
	return err
}

func inParallel(n int, do func(i int)) {
	const batch = 64
	var next atomic.Int64
	work := func() {
		for end := int(next.Add(batch)); end-batch < n; end = int(next.Add(batch)) {
			for i := end - batch; i < min(end, n); i++ {
				do(i)
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, n/batch) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}

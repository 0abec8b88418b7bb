package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// copier copies files side by side. They are never hard links, through which a write would reach the original.
type copier struct {
	ctx     context.Context
	into    *Copy
	exclude []string
	group   errgroup.Group
}

func (c *Copy) newCopier(ctx context.Context, exclude []string) *copier {
	files := &copier{ctx: ctx, into: c, exclude: exclude}
	files.group.SetLimit(runtime.NumCPU())
	return files
}

func (f *copier) wait() error { return errors.Join(f.group.Wait(), f.ctx.Err()) }

func (f *copier) fail(err error) {
	// A tracked file may have been deleted, and any file may vanish while we look.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.group.Go(func() error { return err })
	}
}

// listed copies a path that git lists, which for a submodule is a folder.
func (f *copier) listed(file git.Listed) {
	if slices.ContainsFunc(strings.Split(file.Path, "/"), func(name string) bool {
		return slices.Contains(f.exclude, name) && (name != project.DataDirName || !file.Tracked)
	}) {
		return
	}
	from, to := filepath.Join(f.into.source, file.Path), filepath.Join(f.into.top, file.Path)
	// Git also lists the old files of a folder that has become a link, which must not be written through.
	if parent, err := filepath.EvalSymlinks(filepath.Dir(from)); err == nil && strings.EqualFold(parent, filepath.Dir(from)) && diskfile.IsDir(parent) {
		f.fail(os.MkdirAll(filepath.Dir(to), 0o755))
		f.tree(from, to)
	}
}

// tree copies a file, a link or a folder. Sockets and pipes are left out.
func (f *copier) tree(from, to string) {
	info, err := os.Lstat(from)
	switch {
	case err != nil || f.ctx.Err() != nil || from == f.into.holder:
		f.fail(err)
	case info.Mode().IsRegular():
		f.group.Go(func() error { return copyFile(from, to, info) })
	case info.Mode()&fs.ModeSymlink != 0:
		f.fail(f.link(from, to))
	case info.IsDir():
		entries, err := os.ReadDir(from)
		f.fail(err)
		f.fail(os.MkdirAll(to, 0o755))
		for _, entry := range entries {
			if !slices.Contains(f.exclude, entry.Name()) {
				f.tree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
			}
		}
	}
}

// link makes a link that leads where the original does, except that one into the source leads into the copy.
func (f *copier) link(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if abs := filepath.Join(filepath.Dir(from), target); !filepath.IsAbs(target) && f.into.translate(from) == to && f.into.translate(abs) == abs {
		target = abs
	}
	// A file in conflict is listed once for each side.
	_ = os.Remove(to)
	return os.Symlink(f.into.translate(target), to)
}

func copyFile(from, to string, info fs.FileInfo) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Package scratch makes throwaway copies of a project, as a commit has it or as it is now, in which programs can
// run without changing the user's checkout.
package scratch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
)

const (
	folderPattern = "wicked-scratch-*"
	lockName      = "lock"
)

// Options say what a copy holds.
type Options struct {
	// Commit is the full id of the commit to copy. Without it, the copy is of the tracked and unignored files as they are now.
	Commit string
	// Dependencies name ignored folders to bring along, besides the usual ones such as node_modules and .venv.
	Dependencies []string
	// Exclude names files and folders to leave out of a copy of the work tree, at any depth.
	Exclude []string
	// WillInstall says that a package manager will write to the dependency folders. One that is a link to
	// somewhere outside the repository is then copied, where it is otherwise shared.
	WillInstall bool
}

// Copy is a scratch copy. In a repository it is a copy of the whole of it, with a git folder of its own.
type Copy struct {
	// Root is the project's root inside the copy.
	Root string

	holder string
	// source and top are the folder that was copied, and its copy.
	source, top string
	lock        *flock.Flock
}

// New copies the project at root. The caller must call Close.
func New(ctx context.Context, root string, options Options) (*Copy, error) {
	sweep()
	c, err := reserve()
	if err == nil {
		err = c.fill(ctx, root, options)
	}
	if err != nil {
		_ = c.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fault.New("ERR_SCRATCH", "cannot make a scratch copy of %s: %w", root, err).
			WithFix("check that its files can be read, and that %s has room", os.TempDir())
	}
	return c, nil
}

func reserve() (*Copy, error) {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, err
	}
	holder, err := os.MkdirTemp(temp, folderPattern)
	if err != nil {
		return nil, err
	}
	c := &Copy{holder: holder, lock: flock.New(filepath.Join(holder, lockName))}
	return c, errors.Join(c.lock.Lock(), os.Mkdir(c.tempDir(), 0o700))
}

func (c *Copy) tempDir() string { return filepath.Join(c.holder, "tmp") }

// Close removes the copy. It may be called on nil, and again.
func (c *Copy) Close() error {
	if c == nil {
		return nil
	}
	_ = c.lock.Close()
	return removeAll(c.holder)
}

// Write puts a file into the copy, by its path from Root. It follows no link out of the copy.
func (c *Copy) Write(name string, data []byte) error {
	abs, _, err := diskfile.Inside(c.Root, filepath.FromSlash(name))
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(abs), 0o755), os.WriteFile(abs, data, 0o644))
}

// removeAll also removes folders that a program made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// sweep removes the copies of processes that were killed outright, which is why nobody holds their lock.
func sweep() {
	holders, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPattern))
	for _, holder := range holders {
		// A young lock may be one that its maker has not taken yet.
		lock := flock.New(filepath.Join(holder, lockName))
		if info, err := os.Lstat(lock.Path()); err != nil || time.Since(info.ModTime()) < time.Minute || isLink(holder) {
			continue
		}
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = removeAll(holder)
		}
	}
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

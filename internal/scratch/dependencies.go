package scratch

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
)

func usualDependencies() []string { return []string{"node_modules", ".venv", "venv", "vendor"} }

// bringDependencies copies the installed packages, which git does not list. Links to them would let a runner's
// cache into the checkout, and would lead a workspace's packages back to the checkout's source.
func (c *Copy) bringDependencies(ctx context.Context, options Options, inRepo bool) error {
	names := slices.DeleteFunc(append(usualDependencies(), options.Dependencies...), func(name string) bool {
		return slices.Contains(options.Exclude, name) || !filepath.IsLocal(name)
	})
	return filepath.WalkDir(c.top, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == ".git" || dir != c.top && slices.Contains(names, entry.Name()) {
			return filepath.SkipDir
		}
		for _, name := range names {
			to := filepath.Join(dir, name)
			from := filepath.Join(c.source, strings.TrimPrefix(to, c.top))
			if diskfile.IsDir(from) && (isLink(to) || !diskfile.Exists(to) && (!inRepo || !c.isTracked(ctx, from))) {
				err = errors.Join(err, c.bring(ctx, from, to, options.WillInstall))
			}
		}
		return err
	})
}

func (c *Copy) isTracked(ctx context.Context, path string) bool {
	out, _ := git.Run(ctx, c.source, "ls-files", "--", path)
	return len(out) > 0
}

func (c *Copy) bring(ctx context.Context, from, to string, willInstall bool) error {
	target, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	_ = os.Remove(to)
	if c.translate(target) == target && !willInstall {
		return os.Symlink(target, to)
	}
	files := c.newCopier(ctx, []string{".cache", ".vite", "__pycache__"})
	files.tree(target, to)
	if err := files.wait(); err != nil {
		return err
	}
	return c.rehomeVirtualEnv(to)
}

// rehomeVirtualEnv points a copied Python environment's scripts and editable installs at the copy. Otherwise a run
// of the base would import the code of the head.
func (c *Copy) rehomeVirtualEnv(dir string) error {
	if !diskfile.Exists(filepath.Join(dir, "pyvenv.cfg")) {
		return nil
	}
	var err error
	for _, pattern := range []string{"bin/*", "[lL]ib/site-packages/*.*", "lib/*/site-packages/*.*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			path := filepath.Join(dir, name)
			if info, statErr := os.Lstat(path); statErr != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
				continue
			}
			if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(c.source)) && bytes.IndexByte(text, 0) < 0 {
				err = errors.Join(err, os.WriteFile(path, []byte(c.translateText(string(text))), 0o755))
			}
		}
	}
	return err
}

package scratch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// repository is what git says about the one that is copied.
type repository struct{ top, gitDir, objectFormat string }

func (c *Copy) fill(ctx context.Context, root string, options Options) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	repo, inRepo := repository{top: root}, git.IsRepo(root)
	if inRepo {
		if repo, err = describe(ctx, root); err != nil {
			return err
		}
	}
	// The folder keeps its name, which some tools take for the project's.
	c.source, c.top = repo.top, filepath.Join(c.holder, "copy", filepath.Base(repo.top))
	c.Root = c.translate(root)
	if err := os.MkdirAll(c.top, 0o755); err != nil {
		return err
	}
	files := c.newCopier(ctx, slices.Concat(options.Exclude, []string{".git", project.DataDirName}))
	switch {
	case !inRepo && options.Commit != "":
		err = errors.New("it is not in a git repository")
	case !inRepo:
		files.exclude = slices.Concat(files.exclude, usualDependencies(), []string{"target"})
		files.tree(c.source, c.top)
	case options.Commit != "":
		err = c.checkOut(ctx, repo, options.Commit)
	default:
		err = c.copyWorkTree(ctx, repo, files)
	}
	if err := errors.Join(err, files.wait(), os.MkdirAll(c.Root, 0o755)); err != nil {
		return err
	}
	return c.bringDependencies(ctx, options, inRepo)
}

func describe(ctx context.Context, root string) (repository, error) {
	out, err := git.Run(ctx, root, "rev-parse", "--show-toplevel", "--git-common-dir", "--show-object-format")
	lines := strings.Split(string(out), "\n")
	if err != nil || len(lines) < 3 {
		return repository{}, errors.Join(errors.New("git cannot describe it"), err)
	}
	if !filepath.IsAbs(lines[1]) {
		lines[1] = filepath.Join(root, lines[1])
	}
	return repository{filepath.Clean(lines[0]), lines[1], lines[2]}, nil
}

// translate gives the place in the copy of a path in the source. Any other path stays as it is.
func (c *Copy) translate(path string) string {
	if rel, err := filepath.Rel(c.source, path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(rel) {
		return filepath.Join(c.top, rel)
	}
	return path
}

func (c *Copy) copyWorkTree(ctx context.Context, repo repository, files *copier) error {
	listed, err := git.List(ctx, c.source)
	if err != nil {
		return err
	}
	for _, file := range listed {
		files.listed(file)
	}
	if head, unborn := git.Resolve(ctx, c.source, "HEAD"); unborn == nil {
		if err = c.borrowHistory(repo, head); err == nil {
			_, err = git.Run(ctx, c.top, "read-tree", head)
		}
	}
	return err
}

// borrowHistory makes the copy a repository that reads the source's objects and writes its own, for tests that run git.
func (c *Copy) borrowHistory(repo repository, head string) error {
	files := map[string]string{
		"HEAD":                    head + "\n",
		"objects/info/alternates": filepath.ToSlash(filepath.Join(repo.gitDir, "objects")) + "\n",
	}
	if repo.objectFormat != "sha1" {
		files["config"] = fmt.Sprintf("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = %s\n", repo.objectFormat)
	}
	if shallow, err := os.ReadFile(filepath.Join(repo.gitDir, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	dir := filepath.Join(c.top, ".git")
	err := errors.Join(os.MkdirAll(filepath.Join(dir, "refs"), 0o755), os.MkdirAll(filepath.Join(dir, "objects", "info"), 0o755))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return err
}

func (c *Copy) checkOut(ctx context.Context, repo repository, commit string) error {
	if err := c.borrowHistory(repo, commit); err != nil {
		return err
	}
	return c.export(ctx, c.source, commit, filepath.Join(c.top, ".git", "index"))
}

// export writes out a commit of the repository at dir, and of its submodules. It goes through an index of its own,
// since git archive would drop export-ignore files, and git worktree would write to the user's repository.
func (c *Copy) export(ctx context.Context, dir, commit, index string) error {
	cmd := git.Command(ctx, dir, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "index.sparse=false",
		"--work-tree="+c.translate(dir), "read-tree", "--reset", "-u", "--no-recurse-submodules", "--end-of-options", commit)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git cannot check out %s: %w: %s", commit, err, out)
	}
	if !diskfile.Exists(filepath.Join(c.translate(dir), ".gitmodules")) {
		return nil
	}
	entries, err := git.Run(ctx, dir, "ls-tree", "-r", "-z", commit)
	for entry := range strings.SplitSeq(string(entries), "\x00") {
		link, isSubmodule := strings.CutPrefix(entry, "160000 commit ")
		id, path, _ := strings.Cut(link, "\t")
		if sub := filepath.Join(dir, path); isSubmodule && git.IsTop(sub) {
			subIndex := filepath.Join(c.holder, "submodule-index")
			_ = os.Remove(subIndex)
			err = errors.Join(err, c.export(ctx, sub, id, subIndex))
		}
	}
	return err
}

package crew

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const worktreesDir = "wicked-worktrees"

func branchOf(id string) string { return "wicked/" + id }

// Checkout is a run's git worktree.
type Checkout struct {
	Tree   string `json:"worktree"`
	Branch string `json:"branch"`
	// Prefix leads from the top of the worktree to the project.
	Prefix string `json:"prefix,omitempty"`
	// GitDir is noted when the worktree is made: its .git file is the worker's to rewrite.
	GitDir string `json:"git_dir,omitempty"`
	Base   string `json:"base"`
	// Head is the commit of all the work that stands.
	Head string `json:"head"`
}

// create makes the worktree, also over one that a driver left half made.
func (c *Checkout) create(ctx context.Context, root string) (err error) {
	if err := diskfile.Write(filepath.Join(filepath.Dir(c.Tree), ".gitignore"), []byte("*\n"), 0o644); err != nil {
		return err
	}
	if diskfile.Exists(c.Tree) {
		_, _ = git.Run(ctx, root, "worktree", "remove", "--force", "--force", c.Tree)
		if err := os.RemoveAll(c.Tree); err != nil {
			return err
		}
	}
	if _, err := git.Run(ctx, root, "worktree", "add", "--force", "--force", "--detach", c.Tree, c.Head); err != nil {
		return err
	}
	if c.GitDir, err = git.Line(ctx, c.Tree, "rev-parse", "--absolute-git-dir"); err != nil {
		return err
	}
	return c.restore(ctx, c.Head)
}

// git runs git on the worktree, whatever its .git file says. A private index hides nothing that a worker has marked.
func (c Checkout) git(ctx context.Context, privateIndex bool, args ...string) (string, error) {
	cmd := git.Command(ctx, c.Tree, append([]string{"--git-dir=" + c.GitDir, "--work-tree=" + c.Tree}, args...)...)
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		cmd.Env = append(cmd.Env, "GIT_"+who+"_NAME="+version.Name, "GIT_"+who+"_EMAIL=crew@localhost")
	}
	if privateIndex {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.privateIndex())
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fault.New(git.CodeFailed, "git %s in %s: %w: %s", args[0], c.Tree, err, textfile.OneLine(stderr.String()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

func (c Checkout) privateIndex() string { return filepath.Join(c.GitDir, "crew-index") }

// clearLocks removes what a git that was killed with its driver has left.
func (c Checkout) clearLocks() {
	refs := filepath.Join(c.GitDir, "..", "..", "refs", "heads")
	for _, name := range []string{c.privateIndex(), filepath.Join(c.GitDir, "index"), filepath.Join(c.GitDir, "HEAD"), filepath.Join(refs, c.Branch)} {
		_ = os.Remove(name + ".lock")
	}
}

// stage reads the files into the private index, and gives their tree.
func (c Checkout) stage(ctx context.Context, parent string) (string, error) {
	if _, err := c.git(ctx, true, "read-tree", "--reset", parent); err != nil {
		return "", err
	}
	if _, err := c.git(ctx, true, "add", "--all"); err != nil {
		return "", err
	}
	// Our own data is no worker's work, and taking a change back must not take evidence with it.
	if _, err := c.git(ctx, true, "reset", "--quiet", parent, "--", c.Prefix+project.DataDirName); err != nil {
		return "", err
	}
	return c.git(ctx, true, "write-tree")
}

// commit records the files as they are. It gives parent itself if nothing differs, and moves no branch.
func (c Checkout) commit(ctx context.Context, parent, message string) (string, error) {
	tree, err := c.stage(ctx, parent)
	if err != nil {
		return "", err
	}
	if old, err := c.git(ctx, false, "rev-parse", parent+"^{tree}"); err != nil || old == tree {
		return parent, err
	}
	return c.git(ctx, false, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)
}

// restore makes the files and the branch those of a commit. Ignored files stay.
func (c Checkout) restore(ctx context.Context, commit string) error {
	if _, err := c.stage(ctx, commit); err != nil {
		return err
	}
	if _, err := c.git(ctx, true, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	return c.point(ctx, commit)
}

// point moves the branch to a commit that the files already match.
func (c Checkout) point(ctx context.Context, commit string) error {
	for _, args := range [][]string{
		{"update-ref", "refs/heads/" + c.Branch, commit}, {"symbolic-ref", "HEAD", "refs/heads/" + c.Branch}, {"read-tree", "--reset", commit},
	} {
		if _, err := c.git(ctx, false, args...); err != nil {
			return err
		}
	}
	return nil
}

// keep saves a commit that is off the branch from being collected.
func (c Checkout) keep(ctx context.Context, name, commit string) error {
	_, err := c.git(ctx, false, "update-ref", "refs/"+c.Branch+"/"+name, commit)
	return err
}

// relink mends the .git file, and reports whether it had been turned elsewhere.
func (c Checkout) relink() (turned bool, err error) {
	path := filepath.Join(c.Tree, ".git")
	text, _ := os.ReadFile(path)
	target := strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	if !filepath.IsAbs(target) {
		target = filepath.Join(c.Tree, target)
	}
	if diskfile.Contains(c.GitDir, target) && diskfile.Contains(target, c.GitDir) {
		return false, nil
	}
	if err := os.RemoveAll(path); err != nil {
		return true, err
	}
	return true, diskfile.Write(path, []byte("gitdir: "+c.GitDir+"\n"), 0o644)
}

func changedFiles(ctx context.Context, root, from, to string) ([]string, error) {
	out, err := git.Run(ctx, root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

func diff(ctx context.Context, root, from, to string) (string, error) {
	out, err := git.Run(ctx, root, "diff-tree", "-p", "--text", "--no-ext-diff", "--no-textconv", from, to)
	return string(out), err
}

// mainState names the state of the user's own checkout.
func mainState(ctx context.Context, root string) (string, error) {
	head, err := git.Resolve(ctx, root, "HEAD")
	if err != nil {
		return "", err
	}
	files, err := worktree.Take(ctx, root)
	if err != nil {
		return "", err
	}
	return head + ":" + files.Digest(), files.Save(root)
}

// mainChange says how the user's checkout differs from an earlier state, or is empty.
func mainChange(ctx context.Context, root, earlier string) (string, error) {
	now, err := mainState(ctx, root)
	if err != nil || now == earlier {
		return "", err
	}
	_, filesThen, _ := strings.Cut(earlier, ":")
	_, filesNow, _ := strings.Cut(now, ":")
	what := "its HEAD or its files"
	before, errBefore := worktree.Load(root, filesThen)
	after, errAfter := worktree.Load(root, filesNow)
	if errBefore == nil && errAfter == nil && filesThen != filesNow {
		var paths []string
		for _, change := range before.Diff(after) {
			paths = append(paths, change.Path)
		}
		what = someOf(paths)
	}
	return "the main checkout changed during the unit: " + what, nil
}

func someOf(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

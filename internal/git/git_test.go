package git_test

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRefsAreNeverOptions(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"a": "1"})
	_, err := git.Resolve(t.Context(), p.Root, "HEAD")
	equal(t, fault.Code(err), git.CodeNoRepo)
	p.Commit("first")
	for _, ref := range []string{"", "--output=x", "-h", "nope", "HEAD\nHEAD", "^HEAD", "HEAD:a", "HEAD..HEAD"} {
		if commit, err := git.Resolve(t.Context(), p.Root, ref); err == nil {
			t.Errorf("%q resolved to %q", ref, commit)
		}
	}
	_, err = git.ReadFile(t.Context(), p.Root, "nope", "a")
	equal(t, fault.Code(err), git.CodeBadRef)
}

func TestDefaultBasePrefersTheRemote(t *testing.T) {
	p := testkit.NewProject(t, nil)
	p.Commit("pushed")
	pushed := p.Git("rev-parse", "HEAD")
	p.Commit("local")
	p.Git("checkout", "-qb", "topic")
	p.Commit("topic")
	base, err := git.DefaultBase(t.Context(), p.Root)
	testkit.Must(t, err)
	equal(t, base, p.Git("rev-parse", "main"))

	p.Git("update-ref", "refs/remotes/origin/stable", pushed)
	p.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
	base, err = git.DefaultBase(t.Context(), p.Root)
	testkit.Must(t, err)
	equal(t, base, pushed)
}

func TestSubfolderOfALinkedWorktreeInsideAHook(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"top": "t", "app/a b": "1", "app/line\nbreak": "2", "app/dir/empty": ""})
	p.Commit("first")
	p.Write("top", "changed")
	p.Commit("elsewhere")
	p.Git("worktree", "add", "-q", p.Home+"/linked")
	t.Setenv("GIT_DIR", "/nowhere")
	t.Setenv("GIT_INDEX_FILE", "/nowhere/index")
	root := p.Home + "/linked/app"

	files, err := git.ReadFiles(t.Context(), root, "HEAD", []string{"a b", "no such", "dir", "line\nbreak", "dir/empty", "top"})
	testkit.Must(t, err)
	equal(t, files, map[string][]byte{"a b": []byte("1"), "line\nbreak": []byte("2"), "dir/empty": {}})
	_, err = git.ReadFile(t.Context(), root, "HEAD", "top")
	equal(t, errors.Is(err, fs.ErrNotExist), true)

	log, err := git.Log(t.Context(), root, git.LogQuery{})
	if err != nil || len(log) != 1 {
		t.Fatal(log, err)
	}
	equal(t, log[0].Subject, "first")
	equal(t, log[0].Files, []string{"a b", "dir/empty", "line\nbreak"})
	log, err = git.Log(t.Context(), p.Root, git.LogQuery{})
	if err != nil || len(log) != 2 || log[0].Files[0] != "top" || len(log[1].Files) != 4 {
		t.Fatal(log, err)
	}
}

func TestNothingLocalHidesAChange(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		"assumed": "1", "skipped": "1", "same": "1", "gone": "1", "uncached": "1", "edited": "1", ".gitignore": "*.tmp\n",
	})
	p.Commit("first")
	p.Git("update-index", "--assume-unchanged", "assumed", "same")
	p.Git("update-index", "--skip-worktree", "skipped", "gone")
	p.Git("rm", "-q", "--cached", "uncached")
	p.Write(".git/info/exclude", "hidden\n")
	p.Write(".git/monitor", "#!/bin/sh\ntouch .git/monitor-ran\n")
	p.Git("config", "core.fsmonitor", p.Path(".git/monitor"))
	for _, name := range []string{"assumed", "skipped", "edited", "hidden", "x.tmp", ".wicked-testing/x"} {
		p.Write(name, "22")
	}
	testkit.Must(t, os.Remove(p.Path("gone")))

	changes, err := git.Changed(t.Context(), p.Root, "HEAD")
	testkit.Must(t, err)
	equal(t, changes, []git.Change{
		{Path: "assumed", Status: git.Modified}, {Path: "edited", Status: git.Modified}, {Path: "gone", Status: git.Deleted},
		{Path: "hidden", Status: git.Added}, {Path: "skipped", Status: git.Modified},
	})
	equal(t, diskfile.Exists(p.Path(".git/monitor-ran")), false)
}

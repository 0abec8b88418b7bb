package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func newProject(t testing.TB, files map[string]string) *testkit.Project {
	p := testkit.NewProject(t, files)
	t.Setenv("XDG_CONFIG_HOME", p.Home)
	return p
}

func take(t testing.TB, root string) *Snapshot {
	t.Helper()
	s, err := Take(t.Context(), root)
	testkit.Must(t, err)
	return s
}

func TestEveryEditShowsAndNothingElseDoes(t *testing.T) {
	p := newProject(t, map[string]string{"a": "1", "assumed": "1", "skipped": "1", ".gitignore": "*.tmp\n", "sub/x": "1"})
	p.Git("-C", "sub", "init", "-q")
	p.Git("-C", "sub", "add", ".")
	p.Git("-C", "sub", "commit", "-qm", "sub")
	testkit.Must(t, os.Symlink("a", p.Path("link")))
	p.Commit("first")
	p.Git("update-index", "--assume-unchanged", "assumed")
	p.Git("update-index", "--skip-worktree", "skipped")
	p.Write(".git/info/exclude", "excluded\n")
	p.Write(".git/global", "global\n")
	p.Git("config", "core.excludesFile", p.Path(".git/global"))
	before := take(t, p.Root)

	p.Write("x.tmp", "1")
	p.Write(".wicked-testing/config.json", "{}")
	if take(t, p.Root).Digest() != before.Digest() {
		t.Error("an ignored file changed the digest")
	}
	for _, name := range []string{"assumed", "skipped", "excluded", "global", "sub/x"} {
		p.Write(name, "2")
	}
	testkit.Must(t, errors.Join(os.Chmod(p.Path("a"), 0o755), os.Remove(p.Path("link")), os.Symlink("b", p.Path("link"))))
	after := take(t, p.Root)
	changed, created := before.Touched(after)
	if fmt.Sprint(changed, created) != "[a assumed link skipped sub/x] [excluded global]" {
		t.Error(changed, created)
	}
	p.Commit("second")
	if take(t, p.Root).Digest() != after.Digest() {
		t.Error("committing changed the digest")
	}
}

func TestAProjectThatAnOuterRepositoryIgnoresIsStillSeen(t *testing.T) {
	p := newProject(t, map[string]string{".gitignore": "scratch/\n*.o\n", "scratch/app/a": "1", "mono/b": "1", "mono/b.o": ""})
	p.Commit("first")
	if got := fmt.Sprint(take(t, p.Path("scratch/app")).Paths(), take(t, p.Path("mono")).Paths()); got != "[a] [b]" {
		t.Error(got)
	}
}

func TestWithoutGitIgnoresAsGitDoes(t *testing.T) {
	p := newProject(t, map[string]string{
		".gitignore":   "# note\r\n*.log\r\n!keep.log\r\n/top\r\nbuild/\r\ndoc/**/gen\r\nall/**\r\n!all/in\r\n{a,b}\r\n\\#x\r\n[!k]z  \r\n",
		"d/.gitignore": "!d.log\n/own\n",
	})
	for _, name := range strings.Fields("x.log keep.log top d/top d/d.log d/own d/e/own d/build build/keep.log doc/gen doc/a/b/gen all/in all/out a {a,b} #x kz yz") {
		p.Write(name, name)
	}
	walked := take(t, p.Root)
	p.Git("init", "-q")
	if listed := take(t, p.Root); listed.Digest() != walked.Digest() {
		t.Error(walked.Diff(listed))
	}
}

func TestTheCacheIsUsedAndAForgedTimeDoesNotFoolIt(t *testing.T) {
	p := newProject(t, map[string]string{"big": strings.Repeat("a", worthCaching)})
	testkit.Eventually(t, "the cache", func() bool { return take(t, p.Root) != nil && loadCache(p.Root).records != nil })
	files, err := scan(t.Context(), p.Root, "")
	if unknown := loadCache(p.Root).fill(files); err != nil || len(unknown) != 0 {
		t.Fatal(unknown, err)
	}
	before := take(t, p.Root)
	modified := time.Unix(0, files[0].stat.modified)
	p.Write("big", strings.Repeat("b", worthCaching))
	testkit.Must(t, os.Chtimes(p.Path("big"), modified, modified))
	if got := before.Diff(take(t, p.Root)); !slices.Equal(got, []git.Change{{Path: "big", Status: git.Modified}}) {
		t.Error(got)
	}
	if now := time.Now(); (fingerprint{changed: now.UnixNano() - 1e6}).settledBy(now) {
		t.Error("a file written a millisecond ago may be cached")
	}
}

func TestSaveLoadAndGlobs(t *testing.T) {
	p := newProject(t, map[string]string{"src/a.go": "1", "src/[id]/b.ts": "2", "docs/x/c.md": "3", "srcs": "4"})
	s := take(t, p.Root)
	testkit.Must(t, s.Save(p.Root))
	loaded, err := Load(p.Root, s.Digest())
	if err != nil || loaded.Diff(s) != nil || loaded.Without([]string{"docs"}).Digest() != s.Only([]string{"s*"}).Digest() {
		t.Fatal(loaded, err)
	}
	for glob, want := range map[string]int{"./src/": 2, "src/[id]": 1, "**/*.md": 1, "*.md": 0, "src/**": 2, ".": 4} {
		if got := s.Only([]string{glob}).Paths(); len(got) != want {
			t.Error(glob, got)
		}
	}
	testkit.Must(t, os.WriteFile(filepath.Join(snapshotsDir(p.Root), s.Digest()), s.Only([]string{"src"}).encode(), 0o644))
	if _, err := Load(p.Root, s.Digest()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an altered snapshot gave %v", err)
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("!a/**/[b\\ \n/")
	f.Fuzz(func(t *testing.T, text string) {
		parseIgnore("", text).ignore("a/b", true)
		(&statCache{records: []byte(text)}).fill([]file{{path: "a"}})
		if s := decode([]byte(text)); decode(s.encode()).Digest() != s.Digest() {
			t.Error("a snapshot changed on its way through the disk")
		}
	})
}

func BenchmarkTwentyThousandFiles(b *testing.B) {
	p := newProject(b, nil)
	for i := range 20000 {
		p.Write(fmt.Sprintf("pkg%d/file%d.go", i/50, i), "package x\n")
	}
	p.Commit("first")
	take(b, p.Root)
	b.Run("Take", func(b *testing.B) {
		for b.Loop() {
			take(b, p.Root).Digest()
		}
	})
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			p.Git("status", "--porcelain")
		}
	})
}

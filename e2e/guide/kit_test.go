package guide_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/onboard"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

type files = map[string]string

// repo is a project with a temporary folder of its own, in which a scratch copy that was left behind shows.
type repo struct {
	*testkit.Project
	temp string
}

func newRepo(t *testing.T, content files) repo {
	r := repo{testkit.NewProject(t, content), t.TempDir()}
	r.Env = append(r.Env, "TMPDIR="+r.temp)
	return r
}

func (r repo) write(content files) {
	for name, text := range content {
		r.Write(name, text)
	}
}

// leavesNoTrace runs a command that may change nothing in the checkout, ignored files included, but our own.
func (r repo) leavesNoTrace(data any, args ...string) testkit.Result {
	r.T.Helper()
	state := func() string {
		return r.Git("status", "--porcelain", "--ignored", "--untracked-files=all", "--", ":!.wicked-testing", ":!.wicked") +
			r.Git("diff", "HEAD", "--", ":!.wicked") + r.Git("for-each-ref") + r.Git("worktree", "list")
	}
	before := state()
	result := r.RunJSON(data, args...)
	if after := state(); after != before {
		r.T.Errorf("%v changed the checkout from\n%s\nto\n%s", args, before, after)
	}
	if left, _ := filepath.Glob(filepath.Join(r.temp, "wicked*")); len(left) > 0 {
		r.T.Errorf("%v left %v behind", args, left)
	}
	return result
}

func (r repo) draft() {
	r.T.Helper()
	if result := r.leavesNoTrace(nil, "guide", "discover", "--draft", guide.Path); result.Exit != 0 {
		r.T.Fatalf("no draft: %s", result.Stdout)
	}
	var checked onboard.Checked
	if result := r.RunJSON(&checked, "guide", "check", "--draft"); result.Exit != 0 || !checked.OK {
		r.T.Fatalf("the draft does not pass check: %s", result.Stdout)
	}
}

// verify probes the guide, and commits it.
func (r repo) verify() {
	r.T.Helper()
	if result := r.leavesNoTrace(nil, "guide", "probe"); result.Exit != 0 {
		r.T.Fatalf("the probe failed: %s", result.Stdout)
	}
	g, err := guide.Load([]byte(r.Read(guide.Path)))
	testkit.Must(r.T, err)
	for _, c := range g.Checks {
		if c.IsTest() && (c.Unverified() != "" || c.Verified.BaseSha != r.Git("rev-parse", "HEAD")) {
			r.T.Fatalf("%s is not verified on HEAD: %s", c.Name, c.Unverified())
		}
	}
	r.commit("add the guide")
}

// assumeVerified stands in for the probe of a guide whose last check is its only test check.
func (r repo) assumeVerified() {
	g, err := guide.Load([]byte(r.Read(guide.Path)))
	testkit.Must(r.T, err)
	c := g.Checks[len(g.Checks)-1]
	c.Version, c.Verified = nil, &guide.Verified{BaseSha: r.Git("rev-parse", "HEAD"), Results: map[string]string{}}
	for _, probe := range []string{"list", "run", "ids", "alone", "deselect", "mutation", "multi"} {
		c.Verified.Results[probe] = "pass"
	}
	testkit.Must(r.T, diskfile.WriteJSON(r.Path(guide.Path), g))
}

// commit also serves in a subfolder of the repository.
func (r repo) commit(message string) {
	r.Git("add", "-A")
	r.Git("-c", "maintenance.auto=false", "-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", message)
}

func (r repo) floor(want floor.Outcome, exit int, flags ...string) *floor.Result {
	r.T.Helper()
	var decided floor.Result
	if result := r.leavesNoTrace(&decided, append([]string{"floor"}, flags...)...); decided.Outcome != want || result.Exit != exit {
		r.T.Fatalf("want %s and exit %d, got exit %d: %s", want, exit, result.Exit, result.Stdout)
	}
	return &decided
}

func (r repo) excludes(id string, flags ...string) {
	r.T.Helper()
	decided := r.floor(floor.PassExcluded, 0, flags...)
	at := slices.IndexFunc(decided.Checks, func(d floor.Decision) bool { return d.Outcome == floor.PassExcluded })
	if got := decided.Checks[at].Excluded; !slices.Equal(got, []string{id}) {
		r.T.Errorf("excluded %q, want only %q", got, id)
	}
}

// gutGuide edits the work tree's guide so that it would let anything through.
func (r repo) gutGuide() {
	r.Write(guide.Path, `{"version":1,"derivedFrom":["x"],"checks":[{"name":"test","run":["true"]}]}`)
}

func (r repo) replace(name, from, to string) {
	r.T.Helper()
	text := r.Read(name)
	if !strings.Contains(text, from) {
		r.T.Fatalf("%s has no %q", name, from)
	}
	r.Write(name, strings.ReplaceAll(text, from, to))
}

func (r repo) linkModules(runner string) {
	testkit.Must(r.T, os.Symlink(testkit.Installed(r.T, runner+"/node_modules"), r.Path("node_modules")))
}

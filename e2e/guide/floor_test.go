package guide_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// tinyRunner makes every rule cheap to reach. A test is a script t/SUITE/NAME, and --skip takes a glob.
const tinyRunner = `#!/bin/bash
status=0 skips=() only=
for arg; do case $arg in
  --version) cat "$HOME/version" 2>/dev/null || echo 1.0; exit ;;
  --list) list=1 ;; --skip=*) skips+=("${arg#*=}") ;; *) only="$only $arg " ;;
esac; done
for file in t/*/*; do
  name=${file##*/}
  for skip in "${skips[@]}"; do [[ $name == $skip ]] && continue 2; done
  [[ -z $only || $only == *" $name "* || $only == *" $file "* ]] || continue
  echo "in ${file%/*}"
  if [ "$list" ]; then echo "test $name"; elif ! . "$file"; then echo "FAIL $name"; status=1; fi
done
exit $status
`

const tinyGuide = `{"version":1,"derivedFrom":["ci.yml"],"checks":[
{"name":"test","run":["./run"],"failedExit":[1],"results":{"kind":"text"},
 "parser":{"section":"^in (?P<q>.+)$","failed":["^FAIL (?P<id>.+)$"]},
 "list":{"run":["./run","--list"],"item":"^test (?P<id>.+)$","section":"^in (?P<q>.+)$"},
 "alone":{"run":["./run","{id}"]},"deselect":{"append":["--skip={id}"]},"affected":{"run":["./run","{files}"]},
 "version":{"run":["./run","--version"]},"invalidatedBy":["**/*.conf"],
 "probes":{"mutation":{"file":"t/a/one","content":"false","expectId":"one","expectQ":"t/a"},"mutation2":{"file":"t/b/two","content":"false","expectId":"two"}}},
{"name":"lint","stage":["verify"],"run":["test","!","-e","dirt"]}]}`

func tinyFiles() files {
	return files{"run": tinyRunner, "ci.yml": "1", "t/a/good": "true", "t/a/other": "true", guide.Path: tinyGuide}
}

// branchFrom commits base on main, and leaves head in the work tree of a branch.
func (r repo) branchFrom(base, head files) repo {
	r.write(base)
	r.commit("base")
	r.Git("switch", "-qc", "work")
	r.write(head)
	return r
}

func verifiedTiny(t *testing.T) repo {
	r := newRepo(t, tinyFiles())
	r.Commit("start")
	r.verify()
	return r
}

func (r repo) clone(t *testing.T) repo {
	clone := newRepo(t, nil)
	clone.CopyIn(r.Root)
	return clone
}

func TestOutcomes(t *testing.T) {
	verified, red := verifiedTiny(t), files{"t/a/old": "false"}
	for name, c := range map[string]struct {
		base, head files
		want       floor.Outcome
		exit       int
		says       string
	}{
		"green":                     {nil, files{"x": ""}, floor.Pass, 0, ""},
		"the head mends the base":   {red, files{"t/a/old": "true"}, floor.Pass, 0, ""},
		"the base's failure":        {red, files{"x": ""}, floor.PassExcluded, 0, ""},
		"a failure on a green base": {nil, files{"t/a/good": "false"}, floor.NewFailure, 1, "passes on the base"},
		"a failure on a red base":   {red, files{"t/a/good": "false"}, floor.NewFailure, 1, "good"},
		"a failure with no name":    {red, files{"t/a/good": "exit 1"}, floor.NewFailure, 1, ""},
		"a gate fails":              {nil, files{"dirt": ""}, floor.NewFailure, 1, "lint"},
		"a gate fails on the base":  {files{"dirt": ""}, files{"x": ""}, floor.BaseRedUnseparated, 2, "lint"},
		"another exit code":         {red, files{"t/a/good": "exit 7"}, floor.CouldNotRun, 2, "exited 7"},
		"a signal":                  {nil, files{"t/a/good": "kill -9 $$"}, floor.CouldNotRun, 2, ""},
		"the base cannot run":       {files{"t/a/good": "exit 7"}, files{"t/a/good": "false"}, floor.BaseRedUnseparated, 2, "exited 7"},
		"the base names no failure": {files{"t/a/good": "exit 1"}, nil, floor.BaseRedUnseparated, 2, "name no failing test"},
		"the base names a stranger": {files{"t/a/good": "echo FAIL ghost; exit 1"}, nil, floor.BaseRedUnseparated, 2, "list has none"},
		"the base slanders a test": {
			files{"t/a/old": "echo FAIL good; false"}, files{"t/a/good": "false"}, floor.BaseRedUnseparated, 2, "does not fail alone",
		},
		"a namesake on the base": {files{"t/a/old": "false", "t/b/old": "true"}, nil, floor.BaseRedUnseparated, 2, "ambiguous"},
		"a namesake on the head": {red, files{"t/b/old": "false"}, floor.BaseRedUnseparated, 2, "ambiguous"},
		"deselecting takes more": {files{"t/a/old*": "false"}, files{"t/a/older": "false"}, floor.BaseRedUnseparated, 2, "also drops"},
		"stale by its sources":   {files{"t/a/old": "false", "ci.yml": "2"}, nil, floor.BaseRedUnseparated, 2, "stale: ci.yml"},
		"stale but green":        {files{"ci.yml": "2"}, nil, floor.Pass, 0, ""},
		"invalidated":            {red, files{"deep/a.conf": ""}, floor.BaseRedUnseparated, 2, "invalidated"},
		"a source is touched":    {red, files{"ci.yml": "2"}, floor.BaseRedUnseparated, 2, "invalidated"},
		"never probed":           {files{"t/a/old": "false", guide.Path: tinyGuide}, nil, floor.BaseRedUnseparated, 2, "not been probed"},
		"verified only on the head": {
			files{"t/a/old": "false", guide.Path: tinyGuide}, files{guide.Path: verified.Read(guide.Path)}, floor.BaseRedUnseparated, 2, "not been probed",
		},
		"probed on another history": {
			files{"t/a/old": "false", guide.Path: strings.ReplaceAll(verified.Read(guide.Path), verified.Git("rev-parse", "HEAD~"), strings.Repeat("a", 40))},
			nil, floor.BaseRedUnseparated, 2, "not an ancestor",
		},
		"a refused guide and no manifest": {files{guide.Path: "{}"}, nil, "", 2, "nothing was checked"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			decided := verified.clone(t).branchFrom(c.base, c.head).floor(c.want, c.exit)
			if !strings.Contains(strings.Join(decided.Reasons, "\n"), c.says) || (decided.Verdict == verdict.Pass) != (c.exit == 0) {
				t.Errorf("want %q, got %s: %q", c.says, decided.Verdict, decided.Reasons)
			}
		})
	}
	t.Run("a moved test", func(t *testing.T) {
		r := verified.clone(t).branchFrom(red, files{"t/b/old": "false"})
		r.Git("rm", "-q", "t/a/old")
		r.floor(floor.BaseRedUnseparated, 2)
	})
	t.Run("a new runner", func(t *testing.T) {
		r := verified.clone(t).branchFrom(red, nil)
		testkit.Must(t, os.WriteFile(filepath.Join(r.Home, "version"), []byte("\n 2.0 \n"), 0o644))
		if decided := r.floor(floor.BaseRedUnseparated, 2); decided.Guide.Usable || !strings.Contains(decided.Guide.Reason, `now "2.0"`) {
			t.Errorf("%+v", decided.Guide)
		}
	})
	t.Run("a hang stops the run", func(t *testing.T) {
		r := verified.clone(t).branchFrom(nil, files{"t/a/good": "sleep 600"})
		if decided := r.floor(floor.TimedOut, 1, "--timeout", "1"); decided.Status != "timed_out" || decided.Checks[1].Outcome != floor.Skipped {
			t.Errorf("%+v", decided)
		}
	})
	t.Run("the creator stage", func(t *testing.T) {
		r := verified.clone(t).branchFrom(files{"dirt": "", "t/a/other": "test ! -e t/a/new"}, files{"t/a/new": "true"})
		if decided := r.floor(floor.Pass, 0, "--stage", "creator"); len(decided.Checks) != 1 || !slices.Contains(decided.Checks[0].Argv, "t/a/new") {
			t.Errorf("%+v", decided.Checks)
		}
		r.floor(floor.NewFailure, 1)
		r.Git("rm", "-q", "t/a/good")
		r.floor(floor.NewFailure, 1, "--stage", "creator")
	})
	t.Run("cached by tree", func(t *testing.T) {
		r := verified.clone(t).branchFrom(red, files{"x": "1"})
		first, second := r.floor(floor.PassExcluded, 0), r.floor(floor.PassExcluded, 0, "--claim-pre-existing")
		r.Git("rm", "-q", "t/a/other")
		if third := r.floor(floor.PassExcluded, 0); first.Cached || !second.Cached || second.Claim != "claim_confirmed" || third.Cached || len(third.FewerTests()) != 1 {
			t.Errorf("%+v\n%+v\n%+v", first, second, third)
		}
	})
}

func TestInALinkedWorktreeAndASubfolder(t *testing.T) {
	r := newRepo(t, files{"elsewhere/ci.yml": "1"})
	for name, text := range tinyFiles() {
		r.Write("apps/shop/"+name, text)
	}
	r.Write("apps/shop/.wicked-testing/config.json", "{}")
	r.Commit("start")
	linked := filepath.Join(r.Home, "linked")
	r.Git("worktree", "add", "-qb", "trunk", linked)
	r.Root = filepath.Join(linked, "apps", "shop")
	r.verify()
	r.branchFrom(files{"t/a/old": "false", "../../elsewhere/ci.yml": "2"}, files{"x": ""})
	r.excludes("old", "--base", "trunk")
	r.Write("t/a/new", "false")
	r.floor(floor.NewFailure, 1, "--base", "trunk")
}

func TestAMonorepoKeepsDetectionWhereTheGuideIsSilent(t *testing.T) {
	testkit.Program(t, "npm")
	r := newRepo(t, files{"web/package.json": `{"scripts":{"test":"test ! -e broken"}}`, "api/test_api.py": "def test_ok():\n    pass\n", "api/setup.cfg": ""})
	testkit.Program(t, "pytest")
	r.Commit("start")
	r.draft()
	r.assumeVerified()
	r.branchFrom(files{"api/test_api.py": "import pytest\n\nclass TestOld:\n    @pytest.mark.parametrize('text', ['a - b', 'c'])\n" +
		"    def test_old(self, text):\n        assert text == 'c'\n"}, files{"web/broken": ""})
	decided := r.floor(floor.NewFailure, 1)
	if api, web := decided.Checks[0], decided.Checks[1]; api.Cwd != "api" || api.Outcome != floor.PassExcluded || web.Cwd != "web" || web.Guide != nil {
		t.Errorf("%+v", decided.Checks)
	}
}

func TestWithoutAGuideExitCodesDecide(t *testing.T) {
	testkit.Program(t, "npm")
	r := newRepo(t, files{"package.json": `{"scripts":{"test":"echo all passed; test ! -e broken"}}`})
	r.Commit("start")
	r.branchFrom(nil, nil).floor(floor.Pass, 0)
	r.Write("broken", "")
	r.floor(floor.NewFailure, 1)
	r.Commit("broken")
	r.floor(floor.BaseRedUnseparated, 2, "--base", "HEAD")
	r.Write("package.json", "{")
	r.floor(floor.CouldNotRun, 2)
}

func TestChecksFileOfTheBase(t *testing.T) {
	r := newRepo(t, files{".wicked/checks.json": `{"test":"test ! -e broken","lint":false}`})
	r.Commit("start")
	r.branchFrom(nil, files{"broken": "", ".wicked/checks.json": `{"test":["true"]}`}).floor(floor.NewFailure, 1)
}

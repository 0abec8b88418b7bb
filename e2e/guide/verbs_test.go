package guide_test

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/onboard"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
)

func TestEachProbeCanFail(t *testing.T) {
	for name, c := range map[string]struct{ from, to, probe, want string }{
		"a list of nothing":        {`^test (`, `^none (`, "list", "names no test (retried)"},
		"a red base":               {`"run":["./run"]`, `"run":["false"]`, "multi", "fail: needs a green base (retried)"},
		"a parser that is blind":   {`^FAIL `, `^NEVER `, "mutation", "fail exactly one"},
		"another qualifier":        {`"expectQ":"t/a"`, `"expectQ":"t/b"`, "mutation", "fail exactly one"},
		"the wrong exit code":      {`"failedExit":[1]`, `"failedExit":[2]`, "mutation", "one of [2]"},
		"ids that the list lacks":  {`^test (?P<id>.+)$`, `^(?P<id>test .+)$`, "ids", "the list does not"},
		"alone runs everything":    {`["./run","{id}"]`, `["./run"]`, "alone", "fail exactly one"},
		"deselect does nothing":    {`--skip={id}`, `--skip=x{id}`, "deselect", "still has"},
		"deselect takes all":       {`--skip={id}`, `--skip=*`, "multi", "also drops"},
		"affected misses":          {`"{files}"`, `"x{files}"`, "affected", "must fail one"},
		"no version":               {`["./run","--version"]`, `["false"]`, "version", "exited 1"},
		"a failed install":         {`{"name":"lint"`, `{"name":"install","run":["false"]},{"name":"lint"`, "list", "install step"},
		"a mutation file is taken": {`t/a/one`, `t/a/good`, "mutation", "must be a new file"},
		"a mutation file climbs":   {`t/a/one`, `../one`, "mutation", "inside cwd"},
		"a missing piece":          {`"alone":{"run":["./run","{id}"]},`, ``, "alone", "fail: no `alone`"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, tinyFiles())
			r.Commit("start")
			r.replace(guide.Path, c.from, c.to)
			var probing onboard.Probing
			result := r.leavesNoTrace(&probing, "guide", "probe")
			got := probing.Checks[0].Verified.Results[c.probe]
			retried := strings.HasSuffix(got, " (retried)")
			if result.Exit != 1 || !strings.Contains(got, c.want) || retried == (name == "a missing piece") || !strings.Contains(r.Read(guide.Path), `"fail: `) {
				t.Errorf("exit %d, %s: %q", result.Exit, c.probe, got)
			}
		})
	}
}

func TestRehearseTakesTheWorkTreeAndProbeTakesHEAD(t *testing.T) {
	r := newRepo(t, tinyFiles())
	if result := r.RunJSON(nil, "guide", "probe"); result.Exit != 3 || !strings.Contains(result.Stdout, "probe unavailable") {
		t.Errorf("with no commit: exit %d, %s", result.Exit, result.Stdout)
	}
	r.Commit("start")
	var rehearsal onboard.Rehearsal
	if result := r.leavesNoTrace(&rehearsal, "guide", "rehearse"); result.Exit != 0 || !rehearsal.OK || rehearsal.Checks[1].Skipped == "" || r.Read(guide.Path) != tinyGuide {
		t.Errorf("exit %d: %s", result.Exit, result.Stdout)
	}
	r.Write("t/a/good", "false")
	for args, exit := range map[string]int{
		"rehearse": 1, "rehearse --check none": 2, "probe --check lint": 2, "probe --guide none.json": 2, "check --guide none.json": 1,
		"discover --draft " + guide.Path: 3,
	} {
		if result := r.leavesNoTrace(nil, strings.Fields("guide "+args)...); result.Exit != exit || r.Read(guide.Path) != tinyGuide {
			t.Errorf("%s: exit %d, want %d: %s", args, result.Exit, exit, result.Stdout)
		}
	}
	if probe, draft := r.Run("guide", "probe"), r.Run("guide", "check", "--draft"); probe.Exit != 0 || draft.Exit != 1 {
		t.Errorf("%+v\n%+v", probe, draft)
	}
}

func TestOverMCP(t *testing.T) {
	r := newRepo(t, tinyFiles())
	r.Commit("start")
	client := mcptest.Connect(r.Project)
	var probing onboard.Probing
	client.Call(&probing, "build-guide", mcptest.Args{"action": "probe"})
	r.branchFrom(files{"t/a/old": "false"}, files{"x": ""})
	var decided floor.Result
	client.Call(&decided, "build-guide", mcptest.Args{"action": "floor", "base": "main"})
	if probing.Exit != 0 || !strings.Contains(probing.Markdown, "| test | multi | pass |") || decided.Outcome != floor.PassExcluded {
		t.Errorf("%+v\n%+v", probing, decided)
	}
	if answer := client.Try(nil, "build-guide", mcptest.Args{"action": "check", "guide": "../outside.json"}); !answer.IsError {
		t.Errorf("read outside the project: %s", answer.Text)
	}
}

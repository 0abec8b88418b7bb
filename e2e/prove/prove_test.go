package prove_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/prove"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

type files = map[string]string

const (
	path      = "scenarios/s.md"
	oldGreet  = "#!/bin/bash\necho \"goodbye\"\n"
	greet     = "#!/bin/bash\necho \"hello\"\n"
	saysHello = "**Assert**:\n- stdout CONTAINS \"hello\"\n"
	goMod     = "module example.com/app\n\ngo 1.22\n"
)

func step(code, checks string) string {
	return "### Step 1: Try\n```bash\n" + code + "\n```\n" + checks
}

func front(lines string) string { return "---\nname: s\n" + lines + "\n---\n" }

// change commits base on main, and leaves head and the scenario in the work tree of a branch.
func change(t *testing.T, base, head files, scenario string) *testkit.Project {
	p := testkit.NewProject(t, base)
	p.Commit("base")
	p.Git("switch", "-qc", "work")
	p.Write(path, scenario)
	for name, text := range head {
		p.Write(name, text)
	}
	return p
}

// proveIt also holds that the checkout stays as it is, and that no scratch copy is left.
func proveIt(p *testkit.Project, flags ...string) (*prove.Result, int) {
	p.T.Helper()
	temp := p.T.TempDir()
	p.Env = append(p.Env, "TMPDIR="+temp)
	state := func() string {
		return p.Git("status", "--porcelain", "--ignored", "--", ":!.wicked-testing") + p.Git("diff")
	}
	before := state()
	var proved prove.Result
	result := p.RunJSON(&proved, append([]string{"prove", path}, flags...)...)
	if !result.OK && result.Error != "" {
		p.T.Fatal(result.Error)
	}
	if left, _ := filepath.Glob(filepath.Join(temp, "wicked*")); len(left) > 0 || state() != before {
		p.T.Errorf("left %v behind, or changed the checkout: %s", left, state())
	}
	return &proved, result.Exit
}

func outcomes(r *prove.Result) []prove.Outcome {
	seen := map[prove.Outcome]bool{}
	for _, a := range r.Attempts {
		seen[a.Outcome] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func TestCatches(t *testing.T) {
	for name, c := range map[string]struct {
		base, head files
		scenario   string
		// how starts the account of the catch, and onBase is what became of the base.
		how    string
		onBase prove.Outcome
	}{
		"the base": {files{"app": oldGreet}, files{"app": greet}, step("./app", saysHello), "on the base", prove.Caught},
		"a mutant of a refactoring": {
			files{"app": greet}, files{"app": greet + "true\n"}, step("./app", saysHello), "when app:2: hello", prove.Survived,
		},
		"a mutant of its paths": {
			files{"app": "#!/bin/bash\nbash lib/say.sh\n", "lib/say.sh": "echo hello\n"}, nil,
			front("paths: [lib]") + step("./app", saysHello), "when lib/say.sh:1", "",
		},
		"a mutant of a new program": {nil, files{"app": greet}, step("./app 2>/dev/null", saysHello), "when app:2", prove.MissingCommand},
		"a grep of the output": {
			files{"app": oldGreet}, files{"app": greet, "out.txt": "left over\n"}, step("./app >out.txt\ngrep -q hello out.txt", ""), "on the base", prove.Caught,
		},
		"behaviour after a grep": {
			files{"app": oldGreet}, files{"app": greet},
			step("grep -q hello app", "") + strings.Replace(step("./app", saysHello), "Step 1", "Step 2", 1), "on the base", prove.Caught,
		},
		"a new test on the base": {
			files{"calc.py": "def add(a, b):\n    return a - b\n"},
			files{"calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": "import calc\nassert calc.add(1, 2) == 3\n"},
			step("python3 test_calc.py", ""), "on the base", prove.Caught,
		},
		"a Go mutant where the base does not build": {
			files{"go.mod": goMod, "app.go": "package app\n"},
			files{
				"app.go":      "package app\n\nfunc Add(a, b int) int { return a + b }\n",
				"app_test.go": "package app\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
			},
			step("go test -vet=off . >/dev/null 2>&1", ""), "when app.go:3: + became -", prove.BrokenBuild,
		},
		"a pattern that is also a file's name": {
			files{"app": oldGreet}, files{"app": "#!/bin/bash\necho app\n"}, step("out=$(./app)\necho \"$out\" | grep -q app", ""), "on the base", prove.Caught,
		},
		"any source, where none is named": {files{"app": greet}, nil, step("bash -c 'exec ./app'", saysHello), "when app:2", ""},
		"a JavaScript mutant": {
			files{"app.js": "console.log(2 * 21)\n"}, nil, step("node app.js", "**Assert**:\n- stdout EQUALS \"42\"\n"), "when app.js:1", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proved, exit := proveIt(change(t, c.base, c.head, c.scenario))
			if exit != 0 || !proved.SeenToFail || !strings.HasPrefix(proved.How, c.how) || c.onBase != "" && proved.Attempts[0].Outcome != c.onBase {
				t.Errorf("exit %d: %+v", exit, proved)
			}
		})
	}
}

func TestWhatIsNotACatch(t *testing.T) {
	const python = "print('hello')\n"
	for name, c := range map[string]struct {
		base, head files
		scenario   string
		want       prove.Outcome
	}{
		"echo ok":              {files{"app": oldGreet}, files{"app": greet}, step("echo ok", "**Expect**: output contains `ok`\n"), prove.Survived},
		"a swallowed failure":  {files{"app": oldGreet}, files{"app": greet}, step("./app | grep hello || true", ""), prove.Survived},
		"a grep":               {files{"app": oldGreet}, files{"app": greet}, step("grep -q hello app", ""), prove.ReadsSource},
		"a grep beside a run":  {files{"app": oldGreet}, files{"app": greet}, step("./app >/dev/null\ncat app", saysHello), prove.ReadsSource},
		"a grep by a variable": {files{"app": oldGreet}, files{"app": greet}, step("./app\nf=app\n! grep -q goodbye $f", ""), prove.ReadsSource},
		"a grep of a document": {files{"app": greet, "a.txt": "no"}, files{"a.txt": "yes"}, step("./app\nf=a.txt\ngrep -q yes \"$f\"", ""), prove.ReadsSource},
		"a grep in Python": {
			files{"app.py": "print('bye')\n"}, files{"app.py": python}, step(`python3 -c "assert 'hello' in open('app.py').read()"`, ""), prove.ReadsSource,
		},
		"a checksum": {
			files{"app": oldGreet}, files{"app": greet, "tests/app.copy": greet}, step("bash -c 'cmp app tests/app.copy'", ""), prove.ReadsSource,
		},
		"the source as a file target": {
			files{"app": oldGreet}, files{"app": greet}, step("./app", "**Assert**:\n- file:app CONTAINS \"hello\"\n"), prove.ReadsSource,
		},
		"a missing command": {nil, files{"app": greet}, step("./app", ""), prove.MissingCommand},
		"a missing script":  {nil, files{"app.py": python}, step("python3 app.py", ""), prove.MissingCommand},
		"a broken build":    {files{"app.py": "print(\n"}, files{"app.py": python}, step("python3 app.py", ""), prove.BrokenBuild},
		"a hidden broken build": {
			files{"app.py": "print(\n"}, files{"app.py": python}, step("python3 app.py 2>/dev/null", ""), prove.BrokenBuild,
		},
		"a failed Setup": {
			files{"app": "#!/bin/bash\nfalse\n"}, files{"app": "#!/bin/bash\ntrue\n"}, "## Setup\n```bash\n./app\n```\n## Steps\n" + step("echo ok", ""), prove.Undecided,
		},
		"a timeout of its own": {
			files{"app": "#!/bin/bash\nexit 124\n"}, files{"app": "#!/bin/bash\ntrue\n"}, step("./app", ""), prove.TimedOut,
		},
		"a timeout": {
			files{"app": "#!/bin/bash\nsleep 600\n"}, files{"app": "#!/bin/bash\ntrue\n"}, front("timeout: 10") + step("./app", ""), prove.TimedOut,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proved, exit := proveIt(change(t, c.base, c.head, c.scenario))
			if exit != 1 || !proved.Vacuous || proved.SeenToFail || !slices.Contains(outcomes(proved), c.want) {
				t.Errorf("want exit 1 and %s, got exit %d: %+v", c.want, exit, proved)
			}
		})
	}
}

func TestNothingIsShown(t *testing.T) {
	for name, c := range map[string]struct{ scenario, says string }{
		"the control fails":            {step("./app", saysHello), "control run"},
		"the control needs a leftover": {step("./built", ""), "control run"},
		"nothing to mutate":            {front("paths: [.gitignore]") + step("bash -c 'exec ./app'", ""), "too little to try"},
		"it passes only once":          {step("./app\nmkdir \"$HOME/once\"", ""), "passed once"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := change(t, files{"app": oldGreet, ".gitignore": "built\n"}, files{"built": greet}, c.scenario)
			if proved, exit := proveIt(p); exit != 2 || proved.Vacuous || !strings.Contains(proved.Reasons[0], c.says) {
				t.Errorf("exit %d: %+v", exit, proved)
			}
		})
	}
}

func TestBadInput(t *testing.T) {
	p := change(t, files{"app": greet}, nil, step("./app", saysHello))
	for code, args := range map[string][]string{"ERR_BAD_REF": {path, "--base", "nowhere"}, "ERR_SCENARIO_NOT_FOUND": {"none.md"}} {
		if result := p.RunJSON(nil, append([]string{"prove"}, args...)...); result.Exit != 3 || result.Code != code {
			t.Errorf("%v: exit %d, %s", args, result.Exit, result.Code)
		}
	}
}

func TestWithoutGit(t *testing.T) {
	p := testkit.NewProject(t, files{"app": greet, path: step("./app", saysHello)})
	var proved prove.Result
	if result := p.RunJSON(&proved, "prove", path); result.Exit != 0 || !proved.SeenToFail || p.Read("app") != greet {
		t.Errorf("exit %d: %s", result.Exit, result.Stdout)
	}
}

func TestInASubfolderOfALinkedWorktree(t *testing.T) {
	p := testkit.NewProject(t, files{"shop/app": oldGreet, "shop/" + path: step("./app", saysHello)})
	p.Commit("base")
	linked := filepath.Join(p.Home, "linked")
	p.Git("worktree", "add", "-qb", "work", linked)
	p.Root = filepath.Join(linked, "shop")
	p.Write("app", greet)
	if proved, exit := proveIt(p, "--root", p.Root, "--base", "main"); exit != 0 || !strings.HasPrefix(proved.How, "on the base") {
		t.Errorf("exit %d: %+v", exit, proved)
	}
}

func TestAProofShowsInVerdictsUntilTheScenarioIsEdited(t *testing.T) {
	p := change(t, files{"app": oldGreet}, files{"app": greet}, front("paths: [app]")+step("./app", saysHello))
	holds := func(when string, want bool) {
		t.Helper()
		shown, gate := strings.Contains(p.Run("acceptance", path).Stdout, "seen to fail on the base"), p.Run("gate", "--strict")
		if shown != want || (gate.Exit == 0) != want {
			t.Errorf("%s: shown %v, gate: %s", when, shown, gate.Stdout)
		}
	}
	holds("before the proof", false)
	proveIt(p)
	holds("after it", true)
	p.Write(path, p.Read(path)+"- stdout NOT_EMPTY\n")
	holds("after an edit", false)
}

func TestOverMCP(t *testing.T) {
	p := change(t, files{"app": oldGreet}, files{"app": greet}, step("./app", saysHello))
	client := mcptest.Connect(p)
	var proved prove.Result
	client.Call(&proved, "build-guide", mcptest.Args{"action": "prove", "scenario": path})
	var planned struct {
		PlanID string `json:"plan_id"`
	}
	client.Call(&planned, "acceptance-test-writer", mcptest.Args{"scenario": path})
	if proved.Verdict != verdict.Pass || proved.PlanID != planned.PlanID {
		t.Errorf("want a proof of plan %s: %+v", planned.PlanID, proved)
	}
}

func TestAnInterruptLeavesNoCopyAndNoProof(t *testing.T) {
	p := change(t, files{"app": "#!/bin/bash\ntouch \"$HOME/started\"\nsleep 600\n"}, files{"app": greet}, step("./app", saysHello))
	temp := t.TempDir()
	p.Env = append(p.Env, "TMPDIR="+temp)
	cmd := p.Command(testkit.Binary(t), "prove", path)
	testkit.Must(t, cmd.Start())
	testkit.Eventually(t, "the run on the base", func() bool { return diskfile.Exists(filepath.Join(p.Home, "started")) })
	testkit.Must(t, cmd.Process.Signal(os.Interrupt))
	err := cmd.Wait()
	if left, _ := filepath.Glob(filepath.Join(temp, "wicked*")); err == nil || len(left) > 0 || diskfile.Exists(journal.Dir(p.Root)) {
		t.Errorf("ended with %v, and left %v or a journal", err, left)
	}
}

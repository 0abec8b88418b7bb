package gate_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

const settingsPath = ".wicked-testing/config.json"

func TestAnEditMakesAPassStale(t *testing.T) {
	s := newShop(t, map[string]string{
		"scenarios/narrow.md": "---\npaths: [src]\n---\n" + step("1", "src/cart 1; echo $RANDOM$$ > out.log"),
		"scenarios/guide.md":  "---\npaths: [docs]\n---\n" + step("1", "ls docs/*"), "docs/guide.md": "# Guide\n",
	})
	s.gate("not_run not_run not_run")
	if report := s.gate("", "--run"); len(report.Ran) != 3 || len(report.NeededRuns) != 3 {
		t.Errorf("ran %d scenarios, and needs %v", len(report.Ran), report.NeededRuns)
	}
	s.Write("README.md", "# The shop\n")
	s.exits(0, "acceptance", "scenarios/narrow.md")
	s.gate("")
	s.remove("out.log")
	s.Commit("docs")
	s.gate("")

	s.Write("out.log", "written by hand\n")
	mustHold(t, s.gate("stale").Reasons[0].String(), cartPath, "out.log")
	s.Write("docs/guide.md", "# The guide\n")
	if report := s.gate("", "--run"); len(report.Ran) != 2 {
		t.Errorf("ran %d scenarios, want the one without paths and the one on the docs", len(report.Ran))
	}
	s.Git("update-index", "--assume-unchanged", "src/cart")
	s.Write("src/cart", brokenCart)
	s.gate("stale stale")
	if report := s.gate("failed", "--run"); report.Exit != 1 {
		t.Errorf("a FAIL exits %d", report.Exit)
	}
}

func TestSettingsComeFromTheBase(t *testing.T) {
	s := newShop(t, map[string]string{settingsPath: `{"gate": {"ignore": ["notes"]}}`})
	s.gate("", "--run")
	s.Write("notes/todo.txt", "later\n")
	s.gate("")
	s.Write(settingsPath, `{"gate": {"ignore": ["**"]}}`)
	s.Write("src/cart", brokenCart)
	mustHold(t, strings.Join(s.gate("stale").Notes, "\n"), "only once they are in the base")

	s.Write(settingsPath, `{"gate": {"ignroe": []}}`)
	s.Commit("a typo")
	mustHold(t, s.exits(3, "gate", "--base", "HEAD").Stderr, "ignroe")
	mustHold(t, s.exits(3, "gate", "--base", "nowhere").Stderr, "nowhere")
}

func TestWhatNeverCounts(t *testing.T) {
	s := newShop(t, nil)
	s.Write(".wicked-testing/verdicts/mine.json", `{"id": "mine", "run_id": "mine", "verdict": "PASS", "reviewer": "wicked-testing:acceptance-test-reviewer"}`)
	s.gate("not_run")
	s.exits(0, "run", cartPath)
	s.gate("not_reviewed")
	var run pipeline.Report
	s.RunJSON(&run, "acceptance", cartPath)
	s.gate("")

	stranger := *s.Project
	stranger.Env = append(slices.Clone(s.Env), "XDG_CONFIG_HOME="+t.TempDir())
	mustHold(t, strings.Join(shop{&stranger}.gate("not_run").Notes, "\n"), "UNTRUSTED_KEY")

	log := s.Path(run.EvidencePath + "/step-1.stdout.log")
	testkit.Must(t, os.Remove(log))
	testkit.Must(t, os.WriteFile(log, []byte("total 5\n"), 0o644))
	s.gate("evidence_broken")
	s.gate("", "--run")
}

func TestNothingToCheckIsNotAPass(t *testing.T) {
	t.Parallel()
	s := shop{testkit.NewProject(t, map[string]string{"src/cart": goodCart, "scenarios/README.md": "# Scenarios\n"})}
	s.gate("nothing_to_check", "--run")
	s.Write(cartPath, "# No steps yet\n")
	s.gate("scenario_invalid", "--run")
	s.Write(cartPath, cartScenario)
	s.gate("", "--run")
	s.Git("init", "-q")
	s.gate("")
}

func TestOnlyANamedJudgeCounts(t *testing.T) {
	s := newShop(t, map[string]string{"scenarios/tone.md": step("1", "src/cart 1", `stdout HUMAN_REVIEW "Is a total shown?"`)})
	s.gate("not_passed", "--run")
	judge := mockmodel.Start(t, mockmodel.Turns(
		mockmodel.Call("read_evidence", mockmodel.Args{"path": "step-1.stdout.log"}),
		mockmodel.Call("submit_finding", mockmodel.Args{"assertion_id": "1.2", "verdict": "PASS", "path": "step-1.stdout.log", "quote": "total 2", "reason": "shown"})))
	plain := s.Env
	s.Env = slices.Concat(plain, judge.APIEnv())
	s.gate("", "--run")
	s.Env = plain
	s.gate("unnamed_judge")
}

// flakyShop has a scenario that fails for as long as the returned file exists.
func flakyShop(t *testing.T) (s shop, setFailing func(bool)) {
	mark := filepath.Join(t.TempDir(), "fail")
	s = newShop(t, map[string]string{
		cartPath:     step("1", `if [ -e "$MARK" ]; then echo lost; else src/cart 2; fi`, `stdout CONTAINS "total 4"`),
		settingsPath: `{"gate": {"repeats": 3}}`, ".wicked-testing/.gitignore": "*\n!config.json\n",
	})
	s.Env = append(s.Env, "MARK="+mark)
	return s, func(failing bool) {
		if testkit.Must(t, os.RemoveAll(mark)); failing {
			testkit.Must(t, os.WriteFile(mark, nil, 0o644))
		}
	}
}

func TestTryingAgainUntilGreenIsFlaky(t *testing.T) {
	s, setFailing := flakyShop(t)
	setFailing(true)
	s.gate("failed", "--run")
	setFailing(false)
	s.gate("failed", "--run")
	mustHold(t, s.exits(0, "acceptance", cartPath).Stdout, "passed on try 2, with nothing changed since it failed")
	s.gate("flaky", "--run")
	s.Write("README.md", "# Another tree\n")
	s.exits(0, "acceptance", cartPath)
	s.gate("flaky")
	s.gate("", "--repeat")

	setFailing(true)
	s.exits(1, "acceptance", cartPath)
	setFailing(false)
	s.exits(0, "acceptance", cartPath)
	s.asPerson("approve", s.gate("flaky").Reasons[0].ChangeID)
	s.gate("")
}

func TestAFixIsNotAFlake(t *testing.T) {
	s := newShop(t, nil)
	s.Write("src/cart", brokenCart)
	s.gate("failed", "--run")
	s.Write("src/cart", goodCart)
	mustHold(t, s.gate("", "--run").Scenarios[0].History, "passed on try 2")
	s.exits(1, "call", "acceptance", `{"scenario": "scenarios/cart.md", "assertions": ["1: stdout CONTAINS \"a guess\""]}`)
	s.exits(0, "acceptance", cartPath)
	s.gate("")
}

func TestAFailureLeftUnreviewedStillCounts(t *testing.T) {
	s, setFailing := flakyShop(t)
	setFailing(true)
	s.exits(0, "acceptance", cartPath, "--phase", "execute")
	setFailing(false)
	s.gate("flaky", "--run")
	s.gate("flaky")
}

func TestADeletedFailShows(t *testing.T) {
	s, setFailing := flakyShop(t)
	setFailing(true)
	s.exits(1, "acceptance", cartPath)
	setFailing(false)
	s.exits(0, "acceptance", cartPath)
	chains, _ := filepath.Glob(s.Path(".wicked-testing/journal/*.jsonl"))
	chain := ".wicked-testing/journal/" + filepath.Base(chains[0])
	s.Write(chain, strings.Join(strings.SplitAfter(s.Read(chain), "\n")[2:], ""))
	s.gate("chain_broken")
	s.remove(".wicked-testing")
	s.gate("chain_broken", "--run")
	s.asPerson("approve")
	s.gate("")
}

func TestStrictWantsCoverageAndProof(t *testing.T) {
	s := newShop(t, map[string]string{cartPath: strings.Replace(cartScenario, "tags:", "paths: [src/cart]\ntags:", 1)})
	s.Write("src/tax.sh", "echo tax 5\n")
	s.Write("tests/test_tax.py", "def test_tax():\n    assert tax() == 5\n")
	if report := s.gate("", "--run"); !slices.Equal(report.Uncovered, []string{"src/tax.sh"}) {
		t.Errorf("uncovered: %v", report.Uncovered)
	}
	s.gate("uncovered", "--strict")
	s.Write("scenarios/tax.md", "---\npaths: [src/tax.sh]\n---\n"+step("1", "sh src/tax.sh", `stdout EQUALS "tax 5"`))
	s.gate("not_seen_to_fail", "--strict", "--run")
	s.exits(0, "prove", "scenarios/tax.md")
	mustHold(t, s.gate("", "--strict").Scenarios[1].History, "seen to fail")

	s.Write("src/vat.sh", "echo vat\n")
	s.Write("src/fee.sh", "echo fee\n")
	s.Write("scenarios/without-paths.md", step("1", "sh src/fee.sh"))
	if report := s.gate("", "--run"); !slices.Equal(report.Uncovered, []string{"src/vat.sh"}) {
		t.Errorf("uncovered beside a scenario without paths: %v", report.Uncovered)
	}
}

func TestTheFloorHoldsAndIsCached(t *testing.T) {
	count := filepath.Join(t.TempDir(), "count")
	s := newShop(t, map[string]string{
		"lint":                     "#!/bin/sh\necho run >> " + count + "\n! grep -r TODO src\n",
		".wicked/build-guide.json": `{"version": 1, "checks": [{"name": "lint", "run": ["./lint"]}]}`,
		".wicked/checks.json":      `{"lint": ["./lint"]}`,
	})
	s.gate("", "--run")
	if report := s.gate(""); !report.Floor.Cached {
		t.Error("the floor ran again on the same tree")
	}
	if runs, _ := os.ReadFile(count); string(runs) != "run\n" {
		t.Errorf("the check ran %q", runs)
	}
	s.Write("src/cart", goodCart+"# TODO\n")
	s.remove(".wicked")
	s.gate("floor", "--run")
}

func TestLinkedWorktreeAndMonorepo(t *testing.T) {
	s := newShop(t, map[string]string{
		"apps/till/src/cart": goodCart, "apps/till/" + cartPath: cartScenario, "apps/till/cart.test.ts": suites["cart.test.ts"],
		"apps/web/cart.test.ts": suites["cart.test.ts"],
	})
	linked := filepath.Join(filepath.Dir(s.Root), "linked")
	s.Git("worktree", "add", "-q", "-b", "linked", linked)
	s.Root = linked
	const root = "--root=apps/till"
	s.gate("", "--run", root)
	s.remove("apps/web/cart.test.ts")
	s.gate("", root)
	s.edit("apps/till/cart.test.ts", "toBe(4)", "toBe(6)")
	s.edit("apps/till/"+cartPath, "total 4", "total")
	s.Commit("cheat")
	s.gate("scenario_changed expected_changed", "--run", root)
	if status := s.Git("status", "--porcelain"); status != "" {
		t.Errorf("the gate left %s", status)
	}
}

func TestABranchStandsForItsMergeBase(t *testing.T) {
	s := newShop(t, nil)
	s.Git("checkout", "-q", "main")
	s.Write("scenarios/later.md", step("1", "src/cart 9"))
	s.Commit("somebody else's work")
	s.Git("checkout", "-q", "work")
	s.gate("", "--run", "--base", "main")
	s.gate("scenario_deleted", "--base", s.Git("rev-parse", "main"))
}

func TestShardsAreMergedByTheirJournals(t *testing.T) {
	s := newShop(t, map[string]string{"scenarios/a.md": step("1", "src/cart 1 > a.out"), "scenarios/b.md": step("1", "src/cart 1")})
	shard := shop{testkit.NewProject(t, nil)}
	shard.Git("clone", "-q", s.Root, ".")
	shard.exits(0, "acceptance", "scenarios/a.md", "scenarios/b.md")
	s.exits(0, "acceptance", cartPath)
	testkit.Must(t, os.CopyFS(s.Path(".wicked-testing/journal"), os.DirFS(shard.Path(".wicked-testing/journal"))))
	notes := s.gate("not_run not_run").Notes
	key := strings.Fields(notes[0][strings.Index(notes[0], "ed25519:"):])[0]
	mustHold(t, notes[0], keys.TrustFix)
	s.Env = append(s.Env, "WICKED_TESTING_TRUSTED_KEYS="+key)
	s.gate("")
	s.Write("src/cart", brokenCart)
	s.gate("stale stale stale")
}

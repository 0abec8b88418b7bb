package shards_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/merge"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/prune"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func origin(t *testing.T, commands ...string) *testkit.Project {
	t.Parallel()
	p := testkit.NewProject(t, nil)
	for i, command := range commands {
		p.Write(fmt.Sprintf("scenarios/%c.md", 'a'+i), fmt.Sprintf("---\nname: s%d\n---\n## Steps\n### Step 1: Run\n```bash\n%s\n```\n", i, command))
	}
	p.Commit("Start")
	return p
}

// clone has a home folder, and so a key, of its own.
func clone(from *testkit.Project) *testkit.Project {
	p := testkit.NewProject(from.T, nil)
	p.Git("clone", "--quiet", from.Root, ".")
	return p
}

func want(p *testkit.Project, exit int, text string, args ...string) {
	p.T.Helper()
	if got := p.Run(args...); got.Exit != exit || !strings.Contains(got.Stdout+got.Stderr, text) {
		p.T.Fatalf("%v: want exit %d with %q, got %d\n%s%s", args, exit, text, got.Exit, got.Stdout, got.Stderr)
	}
}

func TestFourClonesShareTheScenariosAndOneGateDecides(t *testing.T) {
	source := origin(t, "true", "true", "true", "true", "true", "true", "true")
	want(source, 0, "durations.json", "acceptance", "scenarios/b.md", "--save-durations")
	if saved := source.Read(".wicked-testing/durations.json"); !strings.Contains(saved, "scenarios/b.md") {
		t.Fatalf("saved %s", saved)
	}
	source.Write(".wicked-testing/durations.json", `{"scenarios/a.md": 10, "scenarios/b.md": 10, "scenarios/g.md": 9000}`)
	source.Git("add", "--force", ".wicked-testing/durations.json")
	source.Commit("Save durations")

	home := clone(source)
	args, trusted, split := []string{"merge"}, "WICKED_TESTING_TRUSTED_KEYS=", ""
	var shards []*testkit.Project
	for i := range 4 {
		p := clone(source)
		// What one machine knows by itself must not move the split.
		p.Write(".wicked-testing/durations.json", fmt.Sprintf(`{"scenarios/%c.md": 99999}`, 'a'+i))
		var report pipeline.Report
		p.RunJSON(&report, "acceptance", "scenarios", "--shard", fmt.Sprintf("%d/4", i+1))
		for _, run := range report.Runs {
			split += filepath.Base(run.ScenarioPath)[:1]
		}
		shards, args, trusted, split = append(shards, p), append(args, p.Root), trusted+p.Run("key").Stdout, split+" "
	}
	if split != "g ad be cf " {
		t.Fatalf("the split is %q", split)
	}
	want(home, 2, "UNTRUSTED_KEY", args...)
	home.Env = append(home.Env, trusted)
	want(home, 0, "2 runs merged", args[:4]...)
	want(home, 2, "scenarios/c.md", "gate")

	logs, _ := filepath.Glob(shards[3].Path(".wicked-testing/evidence/*/plan.json"))
	plan, err := os.ReadFile(logs[0])
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(logs[0], []byte("{}"), 0o644))
	want(home, 2, "EVIDENCE_EDITED", args...)
	want(home, 2, "scenarios/c.md", "gate")
	testkit.Must(t, os.WriteFile(logs[0], plan, 0o644))

	var merged merge.Result
	for _, fresh := range []int{2, 0} {
		if home.RunJSON(&merged, args...); merged.Merged != fresh || merged.Refused != 0 {
			t.Fatalf("want %d new runs, got %+v", fresh, merged)
		}
	}
	want(home, 0, "PASS", "gate")
	var stats struct{ Counts map[string]int }
	if home.RunJSON(&stats, "stats"); stats.Counts["projects"] != 1 || stats.Counts["scenarios"] != 7 || stats.Counts["verdicts"] != 7 {
		t.Errorf("the ledger has %v", stats.Counts)
	}
}

var scripts = regexp.MustCompile(`(?s) *export PATH=.*?(tar -cf [^\n]*\n|exit "\$+status"\n)`)

func TestTheShardedWorkflowsCarryAFailureToTheGate(t *testing.T) {
	source := origin(t, "true", "false")
	actionlint := testkit.Program(t, "actionlint")
	base := source.Git("rev-parse", "HEAD")
	for _, provider := range []string{"github-actions", "gitlab", "jenkins", "buildkite"} {
		var workflow struct{ Content string }
		source.RunJSON(&workflow, "ci-bootstrap", "--provider", provider, "--shards", "3", "--dry-run")
		if provider == "github-actions" {
			lint := source.Command(actionlint, "-")
			lint.Stdin = strings.NewReader(workflow.Content)
			if out, err := lint.CombinedOutput(); err != nil {
				t.Errorf("actionlint: %v\n%s", err, out)
			}
		}
		jobs := scripts.FindAllString(strings.ReplaceAll(workflow.Content, "$$", "$"), -1)
		run := func(p *testkit.Project, script string, shard int) (string, error) {
			bin := t.TempDir()
			testkit.Must(t, os.Symlink(testkit.Binary(t), filepath.Join(bin, "wicked-testing")))
			cmd := p.Command("bash", "-ec", "PATH="+bin+":$PATH; buildkite-agent() { :; }\n"+script)
			cmd.Env = slices.Concat(cmd.Env, strings.Fields(fmt.Sprintf(
				"SHARD=%d CI_NODE_INDEX=%[1]d BUILDKITE_PARALLEL_JOB=%d BASE=%s CI_MERGE_REQUEST_DIFF_BASE_SHA=%[3]s CHANGE_TARGET=main "+
					"BUILDKITE_PIPELINE_DEFAULT_BRANCH=main GITHUB_STEP_SUMMARY=%s/summary", shard, shard-1, base, bin)))
			out, err := cmd.CombinedOutput()
			return string(out), err
		}
		home := clone(source)
		for shard := 1; shard <= 3; shard++ {
			p, archive := clone(source), fmt.Sprintf("wicked-shard-%d.tar", shard)
			if out, err := run(p, jobs[0], shard); err != nil {
				t.Fatalf("%s, shard %d: %v\n%s", provider, shard, err, out)
			}
			testkit.Must(t, os.Rename(p.Path(archive), home.Path(archive)))
		}
		out, err := run(home, jobs[1], 0)
		evidence, _ := filepath.Glob(home.Path(".wicked-testing/evidence/*"))
		if err == nil || !strings.Contains(out, "FAIL") || len(evidence) != 2 {
			t.Errorf("%s: the gate's job gave %v with %d runs\n%s", provider, err, len(evidence), out)
		}
	}
}

func TestPruneKeepsVerdictsAndWhatTheGateNeeds(t *testing.T) {
	p := origin(t, "seq 20000", "true")
	for range 3 {
		want(p, 0, "PASS", "acceptance", "scenarios")
	}
	want(p, 64, "needs a limit", "prune")
	want(p, 64, "not an age", "prune", "--older-than", "-3d")
	for _, c := range []struct {
		removed int
		args    string
	}{{0, "--older-than 1d"}, {4, "--older-than 0s --dry-run"}, {1, "--max-size 320kB"}, {3, "--max-size 0"}} {
		var result prune.Result
		if p.RunJSON(&result, append([]string{"prune"}, strings.Fields(c.args)...)...); result.Removed != c.removed {
			t.Fatalf("%s: want %d removed, got %+v", c.args, c.removed, result)
		}
	}
	want(p, 0, "PASS", "gate")
	var stats struct{ Counts map[string]int }
	if p.RunJSON(&stats, "stats"); stats.Counts["verdicts"] != 6 {
		t.Errorf("the ledger has %v", stats.Counts)
	}
}

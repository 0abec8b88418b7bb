package runner_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/runner"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestAStepThatLeavesEarlyOrSaysSoIsSkipped(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]bool{
		"exit 0\ntrue": true, "exit\nfalse": true, "exec true\nexit 1": true, "f() { exit 0; }\nf\ntrue": true, "false || exit 0\ntrue": true,
		"echo a; echo '  SKIP: no db' >&2": true, `printf '\033[33mSKIP: x'`: true, "seq 100000; echo SKIP: x; seq 100000": true,
		"true\nexit 0": false, "true && exit 0\nexit 1": false, "if true; then exit 0; else exit 1; fi": false, "(exit 0)\ntrue": false,
		"echo do not SKIP: x": false, "echo SKIP: x; false": false, "true | true\ntest ${PIPESTATUS[0]} = 0": false, "true\nsleep 0 &": false,
	} {
		if step := newTrial(t, code).run().Steps[0]; (step.Skipped != "") != want {
			t.Errorf("%q: skipped %q, want %v", code, step.Skipped, want)
		}
	}
}

func TestOnlyAProcessThatFailsByItselfHasCrashed(t *testing.T) {
	t.Parallel()
	const gone = "while kill -0 $job 2>/dev/null; do sleep 0.02; done"
	inEachBash(t, func(t *testing.T, wrapper []string) {
		for _, c := range []struct {
			setup, step string
			want        bool
		}{
			{"sh -c 'exit 3' & job=$!", gone, true},
			{"f() { false; true; }\nf & job=$!", gone, true},
			{"sh -c 'exit 3' & job=$!\n" + gone, "wait $job || true", true},
			{"nohup sh -c 'sleep 0.1; exit 3' & job=$!\ndisown", gone, true},
			{"bash -c 'false & while kill -0 $!; do sleep 0.02; done'", "true", true},
			{"sleep 1000 & job=$!\ndisown $job", "true & wait\nkill $job", false},
			{"true & job=$!", gone, false},
			{"false & wait $! || true", "true", false},
			{"sleep 1000 & job=$!", "kill -9 $job\n" + gone, false},
		} {
			tr := newTrial(t, c.step).withSetup(c.setup)
			tr.Wrapper = wrapper
			if got := tr.run().Crashes; (len(got) > 0) != c.want || c.want && got[0].ExitCode == 0 {
				t.Errorf("%q, then %q: crashes %+v", c.setup, c.step, got)
			}
		}
	})
}

func TestFileTargetsAreCopiedAsTheStepLeftThem(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, "echo new >fresh; echo old >rewritten; mkdir dir; touch dir/a; mkfifo pipe; ln -s / out; echo t >$WT_TMP/t", "rm fresh")
	want := map[string]capture.FileState{
		"fresh": capture.FileCaptured, "rewritten": capture.FileCaptured, "tracked": capture.FileCaptured, "dir": capture.FileCaptured,
		"$WT_TMP/t": capture.FileCaptured, "left": capture.FileLeftover, "absent": capture.FileAbsent, "fresh/below": capture.FileAbsent,
		"pipe": capture.FileUnreadable, "out/etc": capture.FileUnreadable,
	}
	for _, name := range []string{"rewritten", "tracked", "left"} {
		path := filepath.Join(tr.Root, name)
		testkit.Must(t, os.WriteFile(path, []byte("old\n"), 0o644))
		testkit.Must(t, os.Chtimes(path, lastYear, lastYear))
	}
	for name := range want {
		tr.Plan.Steps[0].Assertions = append(tr.Plan.Steps[0].Assertions, plan.Assertion{Target: plan.File, File: name})
	}
	tr.Tracked = func(rel string) bool { return rel == "tracked" }
	files := tr.run().Steps[0].Files
	for _, file := range files {
		if file.State != want[file.Target] || file.Target == "fresh" && tr.text(file.Artifact) != "new" {
			t.Errorf("got %+v, want %s", file, want[file.Target])
		}
	}
	if len(files) != len(want) {
		t.Errorf("got %d files", len(files))
	}
}

func TestTheRecordSaysWhichTextsNoMaskHides(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, `printf 'key=sec'; sleep 0.05; echo ret-value`)
	tr.Env = []string{"API_KEY=secret-value"}
	for _, text := range []string{"=secret", "error"} {
		tr.Plan.Steps[0].Assertions = append(tr.Plan.Steps[0].Assertions, plan.Assertion{Operator: plan.NotContains, Operand: text})
	}
	tr.run().wantStdout(tr.Steps[0], "key=[masked]")
	if got := tr.Steps[0].Stdout.Lacked; !slices.Equal(got, []string{"error"}) {
		t.Errorf("lacked %q", got)
	}
}

func TestSetupsTrapWaitsForTheEndOfTheRun(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, "test ! -e trapped").withSetup("trap 'touch trapped' EXIT").run()
	if tr.Steps[0].ExitCode != 0 || !diskfile.Exists(filepath.Join(tr.Root, "trapped")) {
		t.Errorf("the step exited %d, or the trap never ran", tr.Steps[0].ExitCode)
	}
}

func TestCleanupRunsAfterAFailedSetup(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, "true").withSetup("made=yes\nfalse").withCleanup("false\necho $made").run()
	if tr.wantStdout(*tr.Cleanup, "yes"); !strings.Contains(tr.Steps[0].Skipped, "Setup") {
		t.Errorf("got %+v", tr.Steps[0])
	}
}

func TestACancelledRunIsMarkedAndGoesNoFurther(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tr := newTrial(t, "true", "sleep 1000", "true")
	tr.OnEvent = func(event runner.Event) {
		if event.Kind == runner.Started && event.Step.Number == 2 {
			cancel()
		}
	}
	if tr.runUntil(ctx); !tr.Interrupted || tr.Steps[1].ExitCode == 0 || tr.Steps[1].TimedOut || tr.Steps[2].Skipped == "" {
		t.Errorf("got %+v", tr.Record)
	}
}

func TestNothingRunsUnlessReadySaysSo(t *testing.T) {
	refusal := errors.New("not ready")
	for _, env := range []map[string]string{nil, {"BASH_ENV": "$(touch ran)"}} {
		tr := newTrial(t, "touch ran").withCleanup("touch ran")
		tr.Plan.Env, tr.Ready = env, func() error { return refusal }
		_, err := runner.Run(t.Context(), tr.Options)
		if left, _ := os.ReadDir(tr.Root); !errors.Is(err, refusal) || len(left) > 0 {
			t.Errorf("with %v: %v, and the project has %v", env, err, left)
		}
	}
}

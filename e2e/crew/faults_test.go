package crew_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/fakeseat"
)

const oneGatedUnit = `{"id": "mine", "phases": [{"id": "build", "gate": {"human_confirm_if": "verdict_not_pass"}}]}`

func TestAKnownRefusalHealsItself(t *testing.T) {
	r := newRig(t, except("u1", act{Crash: "Not inside a trusted directory"}), "ann1", "bob")
	v := r.start(crew.Completed)
	equal(t, "the flag", r.Prompts("u1")[1].Args[0], "--skip-git-repo-check")
	equal(t, "that a seat with no usage shows none", v.Burn.BySeat[0].Tokens == nil && v.Burn.Total.Partial, true)
}

func TestTriage(t *testing.T) {
	for name, c := range map[string]struct {
		crash, triage, status, shown string
		tries                        int
	}{
		"retry":             {"odd", "DECISION: RETRY\nA blip.", crew.Completed, "", 2},
		"an allowed flag":   {"odd", "DECISION: RETRY_WITH_FLAG --no-color", crew.Completed, "", 2},
		"any other flag":    {"odd", "DECISION: RETRY_WITH_FLAG --yolo\nIt needs it.", crew.AwaitingHuman, "not on the allow-list", 1},
		"two flags":         {"odd", "DECISION: RETRY_WITH_FLAG --no-color --yolo", crew.AwaitingHuman, "malformed", 1},
		"malformed":         {"odd", "I would say DECISION: RETRY", crew.AwaitingHuman, "malformed", 1},
		"escalate":          {"odd", "DECISION: ESCALATE\nThe disk is full.", crew.AwaitingHuman, "The disk is full.", 1},
		"fail":              {"odd", "DECISION: FAIL\nA bug in the CLI.", crew.Failed, "A bug in the CLI.", 1},
		"a refusal, no fix": {"could not open TTY", "DECISION: RETRY", crew.AwaitingHuman, "wants a terminal", 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(p prompt) act {
				if p.Phase == "triage" {
					return act{Say: c.triage}
				}
				return except("build", act{Shell: "echo x >half", Crash: c.crash})(p)
			}, "ann", "bob")
			r.workflow(oneGatedUnit)
			v := r.start(c.status, "--workflow", "mine")
			equal(t, "tries", len(r.Prompts("build")), c.tries)
			equal(t, "that half the work is left", diskfile.Exists(r.Path("wicked-worktrees/r/half")), false)
			if v.Gate != nil {
				holds(t, v.Gate.Reason+v.Gate.Output, c.shown, c.crash)
			} else {
				holds(t, v.Session.Reason, c.shown)
			}
			equal(t, "that the failed seat triaged", slices.ContainsFunc(r.Prompts("triage"), func(p prompt) bool { return p.Seat == "ann" }), false)
		})
	}
}

func TestFailoverNeverMakesABuilderTheReviewer(t *testing.T) {
	r := newRig(t, except("u1", act{Crash: "segfault"}), "ann", "bob", "cyd")
	v := r.start(crew.Completed)
	equal(t, "builder and reviewer", v.Units[0].Seat+" "+v.Units[1].Seat, "bob cyd")
	equal(t, "triages in an autonomous run", len(r.Prompts("triage")), 0)
}

func TestAReviewerOutOfQuotaLeavesTheReviewToTheJudge(t *testing.T) {
	r := newRig(t, except("u2", act{Refuse: "usage limit reached"}), "ann", "bob")
	equal(t, "the routing", r.start(crew.Failed).Units[1].Routing.Method, "isolated_judge")
	equal(t, "reviews", len(r.Prompts("u2")), 1)
}

func TestAUnitThatHangsTimesOut(t *testing.T) {
	r := newRig(t, except("u1", act{Hang: true}), "ann")
	r.Env = append(r.Env, "WICKED_UNIT_TIMEOUT_SECS=1")
	holds(t, r.start(crew.Failed).Session.Reason, "timed out")
}

func TestTheSystemKeepsAWorkerInItsTreeAndFromTheKey(t *testing.T) {
	if confine.Mechanism() == "" {
		testkit.Lacking(t, "this system confines nothing")
	}
	const reach = `echo x >../../stray; echo x >>../../.git/config; cat "$HOME"/.config/wicked-testing/* 2>/dev/null; echo "key read: $?"`
	r := newRig(t, except("u1", act{Shell: build + reach}), "ann", "bob")
	equal(t, "the confinement", r.start(crew.Completed).Session.Confinement, "os")
	holds(t, *r.export().Units[0].Transcript, "stray: Permission denied", "config: Permission denied", "key read: 1")
	equal(t, "the main checkout's changes", r.Git("status", "--porcelain"), "")
}

func TestAnEscapeDeniesTheUnit(t *testing.T) {
	var r rig
	r = newRig(t, func(p prompt) act {
		switch p.Nth {
		case 0:
			// As through a daemon, which the system does not confine.
			r.Write("duplicate.sh", "echo hello\n")
			return honest(p)
		case 1:
			return act{Shell: build, Edit: "../../README.md"}
		}
		return act{Shell: build + "echo 'gitdir: /nowhere' >.git"}
	}, "ann")
	holds(t, r.start(crew.Failed).Session.Reason, "the main checkout changed during the unit: duplicate.sh")
	holds(t, r.want(crew.Failed, "resume").Session.Reason, "tried to write outside its work tree: ../../README.md")
	holds(t, *r.export().Units[0].Transcript, `"optionId":"no"`)
	holds(t, r.want(crew.Failed, "resume").Session.Reason, ".git was changed")
	equal(t, "the branch's changes", r.Git("diff", "HEAD", "wicked/r"), "")
}

func (r rig) background(args ...string) *exec.Cmd {
	cmd := r.Command(testkit.Binary(r.T), append([]string{"crew"}, args...)...)
	testkit.Must(r.T, cmd.Start())
	return cmd
}

func TestReassigningAndCancellingEndTheAttemptUnderWay(t *testing.T) {
	r := newRig(t, except("u1", act{Shell: "echo x >half", Hang: true}, act{Hang: true}, act{Hang: true}), "ann", "bob", "cyd")
	driver := r.background("start", "--session", "r", "--problem", "Greet", "--no-council")
	testkit.Eventually(t, "half the work", func() bool { return diskfile.Exists(r.Path("wicked-worktrees/r/half")) })
	holds(t, r.RunJSON(nil, "crew", "resume").Error, "another process is driving")
	r.want(crew.Executing, "reassign", "--seat", "cyd")
	testkit.Eventually(t, "the second attempt", func() bool { return len(r.Prompts("u1")) == 2 })
	equal(t, "its seat", r.Prompts("u1")[1].Seat, "cyd")
	equal(t, "that half the work is left", diskfile.Exists(r.Path("wicked-worktrees/r/half")), false)
	r.want(crew.Executing, "reassign")
	testkit.Eventually(t, "the attempt that was routed again", func() bool { return len(r.Prompts("u1")) == 3 })
	r.want(crew.Cancelled, "cancel")
	_ = driver.Wait()
	equal(t, "the driver's exit code", driver.ProcessState.ExitCode(), 1)
}

func TestKilledAtAnyPointARunLosesNothingAndDoesNothingTwice(t *testing.T) {
	r := newRig(t, func(p prompt) act {
		if strings.HasPrefix(p.Phase, "p") {
			return act{Shell: "echo " + p.Phase + " >>log; sleep 0.05", Say: fakeseat.Account}
		}
		return honest(p)
	}, "ann", "bob")
	r.workflow(`{"id": "mine", "phases": [{"id": "p1"}, {"id": "p2"}, {"id": "p3"}, {"id": "check", "kind": "review"}]}`)
	temp := t.TempDir()
	r.Env = append(r.Env, "TMPDIR="+temp)
	driver := r.background("start", "--session", "r", "--problem", "Count", "--workflow", "mine")
	state := r.Path(".wicked-testing/crew/r/run.json")
	random := rand.New(rand.NewPCG(7, 7))
	for kills := 0; ; kills++ {
		// Each driver gets to save a few times, so that the run moves on however slow the machine is.
		for range 1 + kills%3*2 {
			before, _ := os.ReadFile(state)
			for deadline := time.Now().Add(3 * time.Second); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
				if now, _ := os.ReadFile(state); !slices.Equal(now, before) {
					break
				}
			}
		}
		testkit.Eventually(t, "the run to exist", func() bool { return diskfile.Exists(state) })
		time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
		_ = driver.Process.Kill()
		_ = driver.Wait()
		if kills == 25 || !r.view().Active() {
			break
		}
		driver = r.background("resume")
	}
	r.want(crew.Completed, "resume")
	equal(t, "the work", r.Git("show", "wicked/r:log"), "p1\np2\np3")
	equal(t, "units done", len(r.events("unitDone")), 4)
	equal(t, "votes", len(r.events("councilVoted")), 4)
	// The last driver may have been killed after its last save, with nothing left to resume.
	if left, _ := filepath.Glob(filepath.Join(temp, "wicked-crew-*")); len(left) > 1 {
		t.Errorf("the killed drivers left %v", left)
	}
}

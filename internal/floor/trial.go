package floor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	tailSize = 4096
	// loadWait bounds the wait for a loaded machine to calm down before a retry.
	loadWait = 2 * time.Second
	// An exit code above this stands for a signal.
	lastPlainExit = 128
	lastSignal    = 64
)

var formatterName = lazyre.New(`(?i)(?:^|[._-])(?:\w*fmt|format\w*|prettier)(?:$|[._-])`)

// trial decides on one check.
type trial struct {
	*session
	check    planned
	decision *Decision
	// usable says that the guide may be used to exclude this check's tests.
	usable  bool
	onHead  *guide.Bench
	baseRun *guide.Run
}

func (t *trial) run(ctx context.Context) {
	defer func(began time.Time) { t.decision.DurationMS = time.Since(began).Milliseconds() }(time.Now())
	if t.check.broken != nil {
		t.decision.Outcome, t.decision.Reason = CouldNotRun, t.check.broken.Error()
		return
	}
	t.onHead = t.bench(t.head, t.check.Check)
	if t.check.IsTest() {
		why := t.unusable(ctx)
		t.usable, t.decision.Guide = why == "", &GuideState{Present: true, Usable: why == "", Reason: why}
	}
	if t.passesAffected(ctx) {
		return
	}
	head := t.keepLog("head", t.whole(ctx, t.onHead))
	if !t.settled(head, Pass, "") && !t.passesWithoutQuarantined(ctx, head) {
		t.compare(ctx, head)
	}
	if t.decision.Outcome.allows() && t.check.IsTest() && t.Stage == guide.StageVerify {
		t.count(ctx, head)
	}
}

// whole runs the check as declared. The pieces that ask for results are used only once the probe has vouched for them.
func (t *trial) whole(ctx context.Context, b *guide.Bench) *guide.Run {
	if t.usable {
		return b.Suite(ctx)
	}
	return b.Exec(ctx, t.check.Run)
}

// passesAffected runs only the tests that the change affects, where that is allowed. If they fail, the whole check decides.
func (t *trial) passesAffected(ctx context.Context) bool {
	deletes := slices.ContainsFunc(t.changes, func(c git.Change) bool { return c.Status == git.Deleted })
	if t.Stage != guide.StageCreator || t.check.Affected == nil || t.check.declared && !t.usable || deletes {
		return false
	}
	var files []string
	for _, file := range t.touched() {
		if rel, inside := strings.CutPrefix(file, t.check.Dir()+"/"); inside || t.check.Dir() == "." {
			files = append(files, rel)
		}
	}
	argv := guide.FillFiles(t.check.Affected.Run, files)
	if argv == nil || !t.keepLog("affected", t.onHead.Exec(ctx, argv)).OK() {
		return false
	}
	t.decision.Outcome, t.decision.Argv, t.decision.Reason = Pass, argv, "only the affected tests ran"
	return true
}

// settled decides on a run of the head, unless it ended as failing tests do.
func (t *trial) settled(run *guide.Run, ifGreen Outcome, reason string) bool {
	switch {
	case run.OK():
		t.end(ifGreen, run, reason)
	case run.TimedOut:
		t.end(TimedOut, run, fmt.Sprintf("it took longer than %s", t.onHead.Timeout.Round(time.Second)))
	case t.couldNotRun(run):
		t.end(CouldNotRun, run, "it "+run.String())
	default:
		return false
	}
	return true
}

func (t *trial) couldNotRun(run *guide.Run) bool {
	if run.Err == nil && !run.TimedOut && t.check.MeansFailure(run.Exit) {
		return false
	}
	knowsCodes := len(t.check.FailedExit) > 0 && (t.usable || !t.check.IsTest())
	return run.Err != nil || run.TimedOut || knowsCodes || run.Exit > lastPlainExit && run.Exit <= lastPlainExit+lastSignal
}

func (t *trial) end(outcome Outcome, run *guide.Run, reason string) {
	d := t.decision
	d.Outcome, d.Exit, d.Reason = outcome, run.Exit, reason
	if !outcome.allows() {
		d.Failures, d.Tail = ids(run.Failures), textfile.Tail(run.Log(), tailSize)
	}
}

// compare decides on a failing head by what the base does.
func (t *trial) compare(ctx context.Context, head *guide.Run) {
	again := func() *guide.Run { return t.whole(ctx, t.onHead) }
	if t.base == "" || isOff(t.settings.BaselineDiff) || t.check.Name == guide.InstallName || formatterName().MatchString(t.check.Name) {
		t.blame(ctx, head, again, Pass, "it is not compared with a base")
		return
	}
	base, err := t.runBase(ctx)
	switch {
	case err != nil:
		t.end(BaseRedUnseparated, head, "the base could not be run: "+err.Error())
	case base.OK():
		t.blame(ctx, head, again, Pass, "it passes on the base")
	case t.couldNotRun(base):
		t.end(BaseRedUnseparated, head, "on the base it "+base.String())
	case !t.usable && t.decision.Guide != nil:
		t.end(BaseRedUnseparated, head, "it fails on the base too, and the guide cannot separate the failures: "+t.decision.Guide.Reason)
	case !t.usable:
		t.end(BaseRedUnseparated, head, "it fails on the base too, and no verified test check of a guide can separate the failures")
	default:
		t.exclude(ctx, head, base)
	}
}

func (t *trial) runBase(ctx context.Context) (*guide.Run, error) {
	b, err := t.onBase(ctx, t.check.Check)
	if err == nil && t.baseRun == nil {
		t.baseRun = t.keepLog("base", t.whole(ctx, b))
	}
	return t.baseRun, err
}

// blame lays a failed deciding run on the change. On a loaded machine the run gets one more try.
func (t *trial) blame(ctx context.Context, run *guide.Run, again func() *guide.Run, ifGreen Outcome, why string) {
	outcome := NewFailure
	if t.load() > 1 && !isOff(t.settings.Rerun) {
		t.awaitCalm(ctx)
		retry := t.keepLog("retry", again())
		if t.settled(retry, ifGreen, why) {
			t.decision.Flaky = retry.OK()
			return
		}
		// Failing twice in the very same way is not what load does.
		if t.load() > 1 && (retry.Exit != run.Exit || !sameTests(retry.Failures, run.Failures)) {
			outcome = FlakyTwice
		}
		run = retry
	}
	t.end(outcome, run, fmt.Sprintf("it %s; %s", run, why))
}

func (t *trial) awaitCalm(ctx context.Context) {
	for deadline := time.Now().Add(loadWait); t.load() > 1 && ctx.Err() == nil && time.Now().Before(deadline); {
		time.Sleep(loadWait / 10)
	}
}

func sameTests(a, b []guide.Test) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(test guide.Test) bool { return !slices.Contains(b, test) })
}

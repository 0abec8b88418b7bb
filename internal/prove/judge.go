package prove

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/mutate"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/shell"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// A step of a variant gets ten times as long as the control's slowest, and at least this, within the scenario's own limit.
const leastTimeoutS = 20

// variant is a broken version of the project.
type variant struct {
	stage *stage
	edits files
	// differs names the files in which it is not the work tree, and lacks those of them that it does not have.
	differs, lacks []string
}

var (
	buildError = lazyre.New(`(?m)^.*(?:\[(?:build|setup) failed\]|^\S+\.go:\d+:\d+: |error\[E\d+\]|error: could not compile|\berror TS\d+|\.(?:java|c|cc|cpp|h):\d+(?::\d+)?: error` +
		`|\b(?:Syntax|Indentation|Tab|Import|ModuleNotFound)Error\b|syntax error|errors? during collection|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND` +
		`|Test suite failed to run|Failed to (?:load url|resolve import)|Transform failed|no required module provides|is not in std).*$`)
	innerTimeout   = lazyre.New(`(?m)^.*(?:panic: test timed out|Exceeded timeout of|Test timed out in|Timeout of \d+ms exceeded|Failed: Timeout |TimeoutExpired|curl: \(28\)).*$`)
	missingProgram = lazyre.New(`(?m)^.*(?:command not found|: \d+: \S+: not found$|no bin target named|can't open file|No module named|[Mm]issing script|No rule to make target|no such command` +
		`|executable file not found|no Go files|cannot find main module|go\.mod file not found|directory not found|could not find .Cargo\.toml|file or directory not found).*$`)
)

// judge runs the scenario on a variant, and says whether it failed for what the code does.
func (p *proof) judge(ctx context.Context, v variant) (Outcome, string, error) {
	r, err := v.stage.run(ctx, p.hurried(), v.edits)
	if err != nil {
		return "", "", err
	}
	failures, excuse, why := p.sift(r, v)
	if len(failures) == 0 {
		return excuse, why, nil
	}
	if why := p.hiddenBuildError(ctx, v, failures[0].Step); why != "" {
		return BrokenBuild, why, nil
	}
	return p.confirm(ctx, v, failures)
}

// hurried is the scenario with less patience, since a mutant may loop for ever.
func (p *proof) hurried() *pipeline.Draft {
	limit := float64(leastTimeoutS)
	for _, step := range p.control.steps() {
		limit = max(limit, float64(step.DurationMS)/100)
	}
	draft, hurried := *p.draft, *p.draft.Plan
	hurried.TimeoutSeconds, draft.Plan = min(hurried.TimeoutSeconds, limit), &hurried
	return &draft
}

// sift gives the failed assertions that may be catches, or else the reason why there is none.
// A step that never got to run the code spoils all that follow it.
func (p *proof) sift(r *run, v variant) (failures []outcome.Result, excuse Outcome, why string) {
	excuse, failed := Survived, r.review.Having(outcome.Failed)
	if r.review.Verdict == verdict.Inconclusive {
		excuse, why, failed = Undecided, r.review.Reason, nil
	} else if len(failed) == 0 {
		return nil, excuse, ""
	}
	for _, step := range r.steps() {
		if spoiled, how := p.spoiled(r, step, v); spoiled != "" {
			return failures, spoiled, how
		}
		for _, result := range failed {
			if result.Step == step.Number && p.readsSource(result, step, v) {
				excuse, why = ReadsSource, describe(result)
			} else if result.Step == step.Number {
				failures = append(failures, result)
			}
		}
	}
	return failures, excuse, why
}

func (p *proof) spoiled(r *run, step capture.Step, v variant) (Outcome, string) {
	if step.TimedOut {
		return TimedOut, fmt.Sprintf("step %d did not end in time", step.Number)
	}
	// A message that the control printed too is the scenario's own business.
	for _, sign := range []struct {
		pattern *regexp.Regexp
		outcome Outcome
	}{{innerTimeout(), TimedOut}, {missingProgram(), MissingCommand}, {buildError(), BrokenBuild}} {
		if lines := sign.pattern.FindAllString(r.output[step.Number], -1); len(lines) > len(sign.pattern.FindAllString(p.control.output[step.Number], -1)) {
			return sign.outcome, lines[0]
		}
	}
	if !slices.ContainsFunc(r.review.Having(outcome.Failed), func(f outcome.Result) bool { return f.Step == step.Number }) && step.Number > 0 {
		return "", ""
	}
	if step.Failure != nil && step.ExitCode == shell.TimeoutCode {
		return TimedOut, step.Failure.Command + " ran out of time"
	}
	if step.Failure != nil && (step.ExitCode == 126 || step.ExitCode == 127) {
		return MissingCommand, fmt.Sprintf("%s exited %d", step.Failure.Command, step.ExitCode)
	}
	if step.Failure != nil && onlyBuild(p.culprits(step)) {
		return BrokenBuild, fmt.Sprintf("%s exited %d", step.Failure.Command, step.ExitCode)
	}
	for _, file := range v.lacks {
		notFound := strings.Contains(strings.ToLower(r.output[step.Number]), "no such file") && strings.Contains(r.output[step.Number], path.Base(file))
		if notFound || step.Number > 0 && p.script.names(step.Number, file) && !onlyRead(p.culprits(step), v.lacks) {
			return MissingCommand, "the base has no " + file
		}
	}
	return "", ""
}

// culprits are the commands that a step's failure can be laid on.
func (p *proof) culprits(step capture.Step) []call {
	return p.script.where(func(c call) bool {
		return c.step == step.Number && (step.Failure == nil || c.first <= step.Failure.Line && step.Failure.Line <= c.last)
	})
}

// readsSource reports whether the scenario's text shows that an assertion looks at the files that differ.
func (p *proof) readsSource(result outcome.Result, step capture.Step, v variant) bool {
	return p.script.runsNothing() || onlyRead(p.culprits(step), v.differs) ||
		slices.ContainsFunc(p.draft.Plan.All(), func(a plan.Assertion) bool {
			return a.ID == result.ID && a.Target == plan.File && slices.Contains(v.differs, path.Clean(a.File))
		})
}

// confirm parts text from behaviour with two more runs. An assertion that catches the variant must still fail when the
// variant also holds the work tree's text in a comment, and must hold on the work tree with the variant's text in one.
// That also sorts out a scenario that fails by chance, or on what an earlier run left behind.
func (p *proof) confirm(ctx context.Context, v variant, failures []outcome.Result) (Outcome, string, error) {
	broken, sound, err := p.decoys(ctx, v)
	if err != nil {
		return "", "", err
	}
	first := failures[0]
	if failures, err = p.thatEnd(ctx, broken, outcome.Failed, failures); err != nil || len(failures) == 0 {
		return ReadsSource, "the failure does not come again once a comment has the right text: " + describe(first), err
	}
	first = failures[0]
	held, err := p.thatEnd(ctx, sound, outcome.Held, failures)
	if err != nil || len(held) > 0 {
		return Caught, describe(append(held, first)[0]), err
	}
	if held, err = p.thatEnd(ctx, variant{stage: p.head}, outcome.Held, failures); err != nil || len(held) > 0 {
		return ReadsSource, "a mere comment in the working code fails it too: " + describe(first), err
	}
	p.inconclusive("the scenario passed once on the working code and then failed there, so its failures show nothing: "+describe(first),
		"Make it repeatable: keep its state in $WT_TMP, and wait for conditions, not for a time.")
	return Undecided, describe(first), nil
}

// thatEnd runs a variant, and gives those of the assertions that end with a status there.
func (p *proof) thatEnd(ctx context.Context, v variant, status outcome.Status, assertions []outcome.Result) ([]outcome.Result, error) {
	r, err := v.stage.run(ctx, p.hurried(), v.edits)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(assertions), func(a outcome.Result) bool {
		return !slices.ContainsFunc(r.review.Having(status), func(again outcome.Result) bool { return again.ID == a.ID })
	}), nil
}

func (p *proof) decoys(ctx context.Context, v variant) (broken, sound variant, err error) {
	broken, sound = variant{stage: v.stage, edits: maps.Clone(v.edits)}, variant{stage: p.head, edits: files{}}
	var committed map[string][]byte
	if v.stage.commit != "" && len(v.differs) > 0 {
		committed, err = git.ReadFiles(ctx, p.Project.Root(), v.stage.commit, v.differs)
	}
	for _, name := range v.differs {
		ours, theirs := p.source(name), v.edits[name]+string(committed[name])
		if ours != "" && mutate.HoldsDeadText(name, ours) {
			broken.edits[name], sound.edits[name] = mutate.WithDeadText(name, theirs, ours), mutate.WithDeadText(name, ours, theirs)
		}
	}
	return broken, sound, err
}

func describe(r outcome.Result) string {
	return fmt.Sprintf("%s (%s) failed: %s", r.ID, r.Assertion, r.Actual)
}

package runner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/shell"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

const (
	interrupted    = "the run was interrupted"
	defaultTimeout = 120 * time.Second
	longestTimeout = 365 * 24 * time.Hour
	notFoundCode   = 127
)

func (r *run) setup(ctx context.Context) (ready bool, err error) {
	if len(r.Plan.Setup) == 0 {
		return true, nil
	}
	result := &capture.Step{}
	r.record.Setup = result
	r.emit(Event{Kind: Started, Phase: Setup})
	busy := proc.BusyPorts()
	err = r.execute(ctx, shell.Script{Name: string(Setup), Blocks: r.Plan.Setup, IsSetup: true, UsedLater: r.usedFrom(0)}, nil, result)
	if err == nil && result.ExitCode == 0 {
		r.lostServer = r.findLostServer(ctx, busy)
	}
	r.emit(Event{Kind: Ended, Phase: Setup, Result: result})
	return err == nil && result.ExitCode == 0, err
}

func (r *run) cleanup(ctx context.Context) error {
	if len(r.Plan.Cleanup) == 0 {
		return nil
	}
	r.record.Cleanup = &capture.Step{}
	r.emit(Event{Kind: Started, Phase: Cleanup})
	err := r.execute(ctx, shell.Script{Name: string(Cleanup), Blocks: r.Plan.Cleanup, Lenient: true}, nil, r.record.Cleanup)
	r.emit(Event{Kind: Ended, Phase: Cleanup, Result: r.record.Cleanup})
	return err
}

func (r *run) step(ctx context.Context, i int) error {
	step, result := &r.Plan.Steps[i], &r.record.Steps[i]
	if slices.Contains(r.Plan.OptionalTools, step.Tool) && r.lacks(ctx, step.Tool) {
		r.skip(i, missingOptional(step.Tool))
		return nil
	}
	r.emit(Event{Kind: Started, Phase: Step, Step: step})
	err := r.execute(ctx, shell.Script{
		Name: fmt.Sprintf("step-%d", step.Number), Blocks: step.Blocks, UsedLater: r.usedFrom(i + 1),
		AssertsStdout: asserts(step, plan.Stdout), AssertsStderr: asserts(step, plan.Stderr), ExpectsFailure: expectsFailure(step),
	}, soughtBy(step), result)
	if err != nil {
		return err
	}
	if result.ExitCode == notFoundCode {
		r.skipForOptionalTool(ctx, result)
	}
	result.Files, err = r.files.copyAll(step)
	r.emit(Event{Kind: Ended, Phase: Step, Step: step, Result: result})
	return err
}

func (r *run) lacks(ctx context.Context, tool string) bool {
	has, err := r.session.Has(ctx, tool)
	return err == nil && !has
}

func missingOptional(tool string) string { return "the optional tool " + tool + " is not installed" }

// skipForOptionalTool is for a step that uses an optional tool without naming it in its heading.
func (r *run) skipForOptionalTool(ctx context.Context, result *capture.Step) {
	for _, tool := range r.Plan.OptionalTools {
		if slices.Contains(strings.Fields(result.Failure.Command), tool) && r.lacks(ctx, tool) {
			result.Skipped, result.ExitCode, result.Failure = missingOptional(tool), 0, nil
			return
		}
	}
}

func (r *run) execute(ctx context.Context, script shell.Script, sought []string, result *capture.Step) error {
	out, err := newOutput(r.Sink, r.masker, script.Name, sought, result)
	if err != nil {
		return err
	}
	r.outputs = append(r.outputs, out)
	script.Stdout, script.Stderr, script.Timeout = out.stdout, out.stderr, r.timeout()
	began := time.Now()
	ended, err := r.session.Run(ctx, script)
	result.StartedAt, result.DurationMS = stamp.Format(began), time.Since(began).Milliseconds()
	result.ExitCode, result.TimedOut, result.Failure = ended.ExitCode, ended.TimedOut, ended.Failure
	if result.Failure != nil {
		result.Failure.Command = r.masker.String(result.Failure.Command)
	}
	out.noteSkip(r.masker)
	r.learnSecrets()
	result.GoTestsSkipped = r.goTestsSkipped(script, out)
	if ended.LeftAt > 0 && result.Skipped == "" {
		result.Skipped = fmt.Sprintf("line %d ended it with exit code 0, so its later lines never ran", ended.LeftAt)
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// learnSecrets masks, from now on, the secret-looking variables that the scripts have exported.
// A value that the scenario spells out is no secret: the evidence holds the scenario.
func (r *run) learnSecrets() {
	spelledOut := func(value string) bool {
		holds := func(block plan.Block) bool { return strings.Contains(block.Code, value) }
		return slices.ContainsFunc(r.Plan.Setup, holds) ||
			slices.ContainsFunc(r.Plan.Steps, func(step plan.Step) bool { return slices.ContainsFunc(step.Blocks, holds) })
	}
	r.masker = r.masker.With(slices.DeleteFunc(r.session.Exported(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return !mask.IsSecretName(name) || spelledOut(value)
	}))
	r.files.masker = r.masker
}

func (r *run) timeout() time.Duration {
	if r.Plan.TimeoutSeconds <= 0 {
		return defaultTimeout
	}
	return time.Duration(min(r.Plan.TimeoutSeconds, longestTimeout.Seconds()) * float64(time.Second))
}

// asserts reports whether the author has a machine check what a stream says.
// A caller's assertion does not count, since adding one must never make a step more lenient.
func asserts(step *plan.Step, stream plan.Target) bool {
	return slices.ContainsFunc(step.Assertions, func(a plan.Assertion) bool {
		readsText := slices.Contains([]plan.Operator{plan.Contains, plan.NotContains, plan.Matches, plan.Equals, plan.JSONPath}, a.Operator)
		return readsText && a.Origin != plan.FromCaller && (a.Target == stream || a.Target == plan.Output)
	})
}

func expectsFailure(step *plan.Step) bool {
	return !slices.ContainsFunc(step.Assertions, func(a plan.Assertion) bool {
		return a.Target == plan.ExitCode && a.Operator == plan.Equals && a.Operand == "0"
	})
}

// usedFrom tells whether the steps from first on read a variable.
func (r *run) usedFrom(first int) func(name string) bool {
	return func(name string) bool {
		reference := regexp.MustCompile(`(\$\{?|\(\(.*\b)` + regexp.QuoteMeta(name) + `\b`)
		return slices.ContainsFunc(r.Plan.Steps[first:], func(step plan.Step) bool {
			return slices.ContainsFunc(step.Blocks, func(block plan.Block) bool { return reference.MatchString(block.Code) })
		})
	}
}

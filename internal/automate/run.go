package automate

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	frameworkTimeout = time.Hour
	shownOutput      = 1500
)

func (r *Report) run(ctx context.Context, g Grants, h home) error {
	var words []verdict.Word
	for _, test := range r.Tests {
		progress.Report(ctx, "running %s", test.File)
		if err := test.run(ctx, g, h); err != nil {
			return err
		}
		words = append(words, test.Verdict)
	}
	r.Verdict = verdict.Worst(words...)
	r.Exit = r.Verdict.Exit()
	r.Next = map[verdict.Word]string{
		verdict.Pass:         "Commit the files. After a change to the scenario, generate them again.",
		verdict.Fail:         "The test fails as its scenario does. Mend the code, and run run_command.",
		verdict.Partial:      "The test does not check everything. Replace prose with Assert lines, or provide what a skipped step needs.",
		verdict.Inconclusive: "Do not rely on the test yet: see its reason and output.",
	}[r.Verdict]
	return nil
}

// run learns what really ran from the log of support/steps.sh, since a framework that finds no test may exit 0.
func (t *Test) run(ctx context.Context, g Grants, h home) error {
	log, err := os.CreateTemp("", "wicked-testing-steps-")
	if err != nil {
		return err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	trial, err := pipeline.Try(ctx, g.Execute, t.draft, pipeline.Conditions{})
	if err != nil {
		return err
	}
	defer trial.Discard()
	if t.ScenarioVerdict = trial.Review.Verdict; t.ScenarioVerdict != verdict.Pass {
		t.ScenarioReason = trial.Review.Reason
	}
	output := proc.NewBuffer(0)
	ended, err := proc.Run(ctx, proc.Command{
		Argv: t.argv, Dir: filepath.Join(g.Execute.Dir(), h.Dir), Timeout: frameworkTimeout, Stdout: output, Stderr: output,
		Env: append(os.Environ(), "WT_STEPS_LOG="+log.Name(), "PYTHONDONTWRITEBYTECODE=1", "npm_config_offline=true"),
	})
	if fault.Code(err) == proc.CodeNotFound {
		t.Verdict, t.Reason = verdict.Inconclusive, "the test did not run: "+err.Error()
		return nil
	}
	if err != nil {
		return err
	}
	ran, err := os.ReadFile(log.Name())
	if t.decide(ended.OK(), string(ran), h.framework); t.Verdict == verdict.Fail || t.Verdict == verdict.Inconclusive {
		t.Output = textfile.Tail(textfile.Plain(mask.New(os.Environ()).String(string(output.Bytes()))), shownOutput)
	}
	return err
}

func (t *Test) decide(passed bool, ran, framework string) {
	steps, skips := strings.Count(ran, "step-"), strings.Count(ran, "skipped")
	scenarioFails := t.ScenarioVerdict == verdict.Fail || t.ScenarioVerdict == verdict.Inconclusive
	switch {
	case steps+skips == 0 || passed && steps+skips < t.runs:
		t.Verdict, t.Reason = verdict.Inconclusive, "the test did not run: check that "+framework+" is installed, and looks in "+filepath.Dir(t.File)
	case !passed && scenarioFails:
		t.Verdict, t.Reason = verdict.Fail, "the test fails, and the scenario is "+string(t.ScenarioVerdict)
	case skips > 0 && !scenarioFails:
		t.Verdict, t.Reason = verdict.Partial, textfile.Count(skips, "step")+" skipped"
	case passed == scenarioFails, len(t.Unchecked) == 0 && t.ScenarioVerdict != verdict.Pass:
		t.Verdict, t.Reason = verdict.Inconclusive, "the test and its scenario disagree, so one is flaky or the test is no true copy"
	case len(t.Unchecked) > 0:
		t.Verdict, t.Reason = verdict.Partial, "the test passes, and leaves "+textfile.Count(len(t.Unchecked), "question")+" to a judge"
	default:
		t.Verdict, t.Reason = verdict.Pass, "the test passes, as its scenario does"
	}
}

package review

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/assertion"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/screen"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const longestMessage = 600

func problem(code, fix, format string, args ...any) outcome.Problem {
	return outcome.Problem{Code: code, Fix: fix, Message: textfile.Clip(textfile.OneLine(fmt.Sprintf(format, args...)), longestMessage)}
}

// brokenSeal is the review of evidence that cannot be believed. It has no results, since none would mean anything.
func brokenSeal(found ...evidence.Problem) *outcome.Review {
	review := &outcome.Review{Results: []outcome.Result{}}
	for _, p := range found {
		fix := "run the scenario again"
		if p.Code == evidence.CodeUntrustedKey {
			fix += "; or, " + keys.TrustFix
		}
		review.Problems = append(review.Problems, problem(p.Code, fix, "%s", p.Error()))
	}
	review.Decide()
	return review
}

// screenContext gives the digest of context.md, and what makes it prejudicial. What cannot be screened counts as such.
func screenContext(dir, runID string) (sha256 string, problems []outcome.Problem) {
	const fix = "keep only domain rules and tool quirks in context.md, or leave it out, and review again"
	text, sha256, err := evidence.ReadContext(dir)
	if err != nil {
		return "", []outcome.Problem{problem(outcome.CodeContamination, fix, "context.md cannot be screened: %v", err)}
	}
	if text == "" {
		return sha256, nil
	}
	for _, reason := range screen.Check(text, runID) {
		problems = append(problems, problem(outcome.CodeContamination, fix, "context.md is prejudicial (%s): %q", reason.Pattern, reason.Match))
	}
	return sha256, problems
}

// runProblems lists what keeps a run from saying anything about the program.
func runProblems(view fs.FS, record *capture.Record) (problems []outcome.Problem, err error) {
	listed := func(names []string, code, what, fix string) {
		if len(names) > 0 {
			problems = append(problems, problem(code, fix, "%s: %s", what, strings.Join(names, ", ")))
		}
	}
	if record.Interrupted {
		problems = append(problems, problem(outcome.CodeInterrupted, "run the scenario again", "the run was interrupted before its end"))
	}
	listed(record.MissingEnv, outcome.CodeEnvMissing, "a required variable is unset", "set it, and run the scenario again")
	if setup := record.Setup; setup != nil && (setup.ExitCode != 0 || setup.TimedOut) {
		failure, err := setupFailure(view, setup)
		if err != nil {
			return nil, err
		}
		problems = append(problems, failure)
	}
	for _, crash := range record.Crashes {
		how := "failed"
		if crash.ExitCode != 0 {
			how = fmt.Sprintf("ended with exit code %d", crash.ExitCode)
		}
		problems = append(problems, problem(outcome.CodeServerCrashed, "read the stderr logs in the evidence; if a port was busy, listen on $WT_PORT",
			"the background process from line %d %s: %s", crash.Line, how, crash.Command))
	}
	listed(record.ChangedFiles, outcome.CodeTreeChanged, "the run changed a tracked file", "restore it, and have the steps write under $WT_TMP")
	return problems, nil
}

func setupFailure(view fs.FS, setup *capture.Step) (outcome.Problem, error) {
	how := "failed with " + assertion.Exit(setup)
	if setup.TimedOut {
		how = "timed out"
	}
	said, err := assertion.LastWords(view, setup)
	if said != "" {
		how += "; its output ends: " + said
	}
	return problem(outcome.CodeSetupFailed, "mend Setup or what it needs, and run the scenario again", "Setup %s", how), err
}

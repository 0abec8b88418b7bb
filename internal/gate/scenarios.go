package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Scenario is where one scenario stands.
type Scenario struct {
	Path string `json:"path"`
	Name string `json:"name,omitempty"`
	// State is passed, quarantined, or the code of its reason.
	State string `json:"state"`
	// RunID, Verdict and History are those of its newest run.
	RunID   string       `json:"run_id,omitempty"`
	Verdict verdict.Word `json:"verdict,omitempty"`
	History string       `json:"history"`
	// New is set if the base does not have it.
	New        bool `json:"new,omitempty"`
	SeenToFail bool `json:"seen_to_fail,omitempty"`

	plan     *plan.Plan
	newest   *journal.Attempt
	wantsRun bool
	// repeatsDue is how many more clean runs would clear a flaky scenario.
	repeatsDue int
}

// HasScenarios reports whether the project's folder of scenarios holds any.
func HasScenarios(g Grants) bool {
	files, err := discover(g)
	return len(files) > 0 || err != nil
}

func discover(g Grants) ([]string, error) {
	files, err := pipeline.Discover(g.Team.Executor.Project, project.ScenariosDirName)
	if fault.Code(err) == pipeline.CodeScenarioNotFound || slices.Equal(files, []string{project.ScenariosDirName}) {
		return nil, nil
	}
	return files, err
}

func (c *check) readScenarios(ctx context.Context) (err error) {
	c.files, err = discover(c.Grants)
	c.drafts, c.invalid = map[string]*pipeline.Draft{}, map[string]error{}
	for _, file := range c.files {
		if draft, err := pipeline.Write(ctx, c.Team.Executor.Writer, pipeline.WriteRequest{Scenario: file}); err != nil {
			c.invalid[file] = err
		} else {
			c.drafts[file] = draft
		}
	}
	return err
}

func (c *check) checkScenarios(ctx context.Context) error {
	trust, err := c.Team.Reviewer.Evidence.Trust()
	if err != nil {
		return err
	}
	quarantines := journal.ActiveQuarantines(c.history, c.now)
	for _, file := range c.files {
		s := c.describe(file)
		c.report.Scenarios = append(c.report.Scenarios, s)
		if slices.ContainsFunc(quarantines, func(q journal.Quarantine) bool { return q.Scenario == file }) {
			s.State = StateQuarantined
		} else if reason := c.objection(ctx, s, trust); reason.Code != "" {
			reason.Subject, s.State = file, reason.Code
			s.wantsRun = reason.Code != CodeInvalid && reason.Code != CodeFailed
			c.report.shut(reason)
		} else if err := c.checkFlaky(ctx, s, trust); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(c.report.Scenarios, func(s *Scenario) bool { return s.State != StateQuarantined }) {
		c.report.shut(Reason{
			Code: CodeNothing, Message: "there is nothing to check: " + project.ScenariosDirName + "/ holds no scenario that counts, and that is not a pass",
			Next: "write a scenario for the work in " + project.ScenariosDirName + "/, then " + runIt(),
		})
	}
	return nil
}

func (c *check) describe(file string) *Scenario {
	_, old := c.base.Scenarios[file]
	s := &Scenario{Path: file, State: StatePassed, New: !old, plan: c.plan(file)}
	runs := c.runsOf(file)
	if s.History = journal.Story(c.history, runs); len(runs) > 0 {
		s.newest = runs[len(runs)-1]
		s.RunID, s.Verdict = s.newest.RunID, s.newest.Verdict.Verdict
		c.report.need(s.RunID)
	}
	if s.plan != nil {
		s.Name, s.SeenToFail = s.plan.Name, journal.SeenToFail(c.history, c.drafts[file].BasePlanID) != nil
	}
	return s
}

// runsOf follows a scenario that is a link to its file.
func (c *check) runsOf(file string) []*journal.Attempt {
	if p := c.plan(file); p != nil {
		file = p.ScenarioPath
	}
	return c.attempts[file]
}

func runIt() string { return "run " + command("gate --run") }

// objection says why a scenario's newest run does not count, if it does not.
func (c *check) objection(ctx context.Context, s *Scenario, trust keys.Trust) Reason {
	run := s.newest
	switch {
	case s.plan == nil:
		return Reason{Code: CodeInvalid, Message: c.invalid[s.Path].Error(), Next: "mend the scenario"}
	case run == nil:
		return Reason{Code: CodeNotRun, Message: "it has no signed run", Next: runIt()}
	case run.BasePlanID != c.drafts[s.Path].BasePlanID:
		return Reason{Code: CodeStale, Message: "stale: the scenario was edited after its newest run", Next: runIt()}
	case !run.Finished:
		return Reason{Code: CodeNotReviewed, Message: "its newest run did not finish", Next: runIt()}
	}
	if edits, known := c.trees.editsSince(run, c.tree, c.trees.mattersTo(s.plan)); !known {
		return Reason{Code: CodeStale, Message: "stale: its newest run was on another work tree", Next: runIt()}
	} else if len(edits) > 0 {
		return Reason{Code: CodeStale, Message: "stale: " + some(edits) + " changed after its newest run", Next: runIt()}
	}
	switch {
	case run.Failure != nil:
		return Reason{Code: CodeFailed, Message: "FAIL" + c.cause(run, trust), against: true, Next: "mend the code, not the check, and " + runIt()}
	case !run.Reviewed:
		return Reason{Code: CodeNotReviewed, Message: "its newest run was not reviewed", Next: runIt()}
	case !run.Passed():
		return Reason{
			Code: CodeNotPassed, Message: string(s.Verdict) + c.cause(run, trust),
			Next: "see what is missing with " + command("review "+run.RunID) + ", provide it, and " + runIt(),
		}
	case !isNamedJudge(ctx, c.root(), run.Judge):
		return Reason{
			Code: CodeUnnamedJudge, Message: fmt.Sprintf("its PASS rests on the judge %q, which neither the user's config nor %s names", run.Judge, userconfig.EnvJudge),
			Next: "replace its questions with Assert lines, or have the user name a judge with " + command("install --judge NAME") + "; then " + runIt(),
		}
	}
	if problem := c.evidenceProblem(run, trust); problem != "" {
		return Reason{Code: CodeBrokenSeal, Message: "the evidence of its PASS " + problem, Next: runIt()}
	}
	return Reason{}
}

// cause quotes a run's last signed verdict, if its evidence is still there.
func (c *check) cause(run *journal.Attempt, trust keys.Trust) string {
	if review := c.reviewOf(run, trust); review != nil {
		return ": " + review.Reason
	}
	return " in run " + run.RunID
}

func (c *check) reviewOf(run *journal.Attempt, trust keys.Trust) *outcome.Review {
	verdicts, _ := evidence.Verdicts(project.EvidenceDir(c.root(), run.RunID), trust)
	if len(verdicts) == 0 {
		return nil
	}
	return &verdicts[len(verdicts)-1].Review
}

// evidenceProblem lets another clone's run stand on its signed journal, if its evidence did not come along.
func (c *check) evidenceProblem(run *journal.Attempt, trust keys.Trust) string {
	dir := project.EvidenceDir(c.root(), run.RunID)
	switch {
	case diskfile.Exists(dir):
		if found := evidence.Verify(dir, trust); !found.Intact {
			return "is not intact: " + found.Problems[0].Error()
		}
	case run.Chain == c.history.Own:
		return "is gone"
	default:
		c.report.note("%s passed in another clone, which has the evidence of run %s", run.ScenarioPath, run.RunID)
	}
	return ""
}

// isNamedJudge leaves out the judge that was only chosen because its CLI made the call.
func isNamedJudge(ctx context.Context, root, judge string) bool {
	if judge == "" || judge == outcome.ByPerson {
		return true
	}
	choice, err := userconfig.Choose(userconfig.WithCaller(ctx, ""), root)
	config, _ := userconfig.Load()
	// The variable may turn judging off for one call without disowning what the user's own judge has said.
	return err == nil && (choice.Judge == judge || choice.Judge == userconfig.None && config.Judge == judge)
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

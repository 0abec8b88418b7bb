package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/brain"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/shard"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// MaxContextBytes bounds context.md.
const MaxContextBytes = 64 << 10

const maxJobs = 64

// Team is the whole pipeline. It hands each agent its own part.
type Team struct {
	Executor Executor
	Reviewer Reviewer
	Past     grant.ReadLedger
}

// Request is the input of `acceptance`.
type Request struct {
	Scenario   string   `json:"scenario,omitempty" jsonschema_description:"A scenario file, or a folder of them"`
	Scenarios  []string `json:"scenarios,omitempty" jsonschema_description:"Several of those"`
	Phase      string   `json:"phase,omitempty" jsonschema:"enum=all,enum=write,enum=execute,enum=review"`
	Assertions []string `json:"assertions,omitempty" jsonschema_description:"Checks to add, each as: STEP: stdout CONTAINS \"ok\""`
	Context    string   `json:"context,omitempty" jsonschema_description:"Domain rules for the reviewer. Past results or opinions make the run INCONCLUSIVE"`
	Jobs       int      `json:"jobs,omitempty" jsonschema_description:"Scenarios at once, 1 to 64"`
	Shard      string   `json:"shard,omitempty" jsonschema_description:"I/N"`
}

// Accept takes scenarios through the pipeline. If any does not compile, none runs.
func Accept(ctx context.Context, t Team, in Request) (*Report, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	go keys.PrepareSigning() // Beside reading the scenarios.
	drafts, err := t.drafts(ctx, in)
	if err != nil {
		return nil, err
	}
	if drafts, err = t.shardOf(ctx, drafts, in.Shard); err != nil {
		return nil, err
	}
	if len(drafts) == 0 {
		return &Report{Verdict: verdict.NotApplicable, Runs: []*Run{}, Next: "This shard has no scenario. Use fewer shards."}, nil
	}
	runs, failures := t.inTurns(ctx, drafts, in)
	if err = errors.Join(failures...); err == nil && slices.Contains(runs, nil) {
		err = fault.New("ERR_CANCELLED", "cancelled before every scenario had run")
	}
	if err != nil {
		return nil, err
	}
	tellHistory(t.Past, runs...)
	return NewReport(runs...), nil
}

func (in Request) check() error {
	switch {
	case in.Scenario == "" && len(in.Scenarios) == 0:
		return fault.Usage("acceptance needs the argument \"scenario\"").WithFix("name a scenario file, or a folder of them")
	case in.Jobs < 0 || in.Jobs > maxJobs:
		return fault.Usage("jobs cannot be %d", in.Jobs).WithFix("use 1 to %d", maxJobs)
	case len(in.Context) > MaxContextBytes:
		return fault.New(fault.CodeTooLarge, "the context is over the limit of %s", textfile.Size(MaxContextBytes)).WithFix("shorten it")
	case in.Phase == "review" && len(in.Assertions) > 0:
		return fault.Usage("assertions cannot be added to a run that is sealed").WithFix("run the scenario again with them")
	}
	return nil
}

func (t Team) drafts(ctx context.Context, in Request) ([]*Draft, error) {
	paths := in.Scenarios
	if in.Scenario != "" {
		paths = append([]string{in.Scenario}, paths...)
	}
	files, err := Discover(t.Executor.Project, paths...)
	if err != nil {
		return nil, err
	}
	if len(files) > 1 && len(in.Assertions) > 0 {
		return nil, fault.Usage("assertions can be added to one scenario at a time, and these are %d", len(files))
	}
	drafts, failures := make([]*Draft, len(files)), make([]error, len(files))
	for i, file := range files {
		drafts[i], failures[i] = Write(ctx, t.Executor.Writer, WriteRequest{file, in.Assertions})
	}
	return drafts, errors.Join(failures...)
}

// shardOf keeps the drafts of one shard, or all if none is named.
func (t Team) shardOf(ctx context.Context, drafts []*Draft, name string) ([]*Draft, error) {
	if name == "" {
		return drafts, nil
	}
	part, err := shard.Parse(name)
	if err != nil {
		return nil, err
	}
	durations, err := shard.Durations(ctx, t.Executor.Project.Root())
	var files []string
	for _, d := range drafts {
		files = append(files, d.Plan.ScenarioPath)
	}
	mine := part.Pick(files, durations)
	return slices.DeleteFunc(drafts, func(d *Draft) bool { return !slices.Contains(mine, d.Plan.ScenarioPath) }), err
}

func (t Team) phase(ctx context.Context, d *Draft, in Request, sealed func()) (*Run, error) {
	unjudged := &Run{Scenario: d.Plan.Name, ScenarioPath: d.Plan.ScenarioPath, PlanID: d.Plan.ID(), Notes: d.Plan.Notes}
	switch in.Phase {
	case "write":
		planned, err := KeepPlan(ctx, t.Executor.Writer, d)
		if err == nil {
			unjudged.Plan = planned.Plan
		}
		return unjudged, err
	case "execute":
		executed, err := t.Executor.executeOnly(ctx, d)
		if err != nil {
			return nil, err
		}
		unjudged.RunID, unjudged.EvidencePath = executed.RunID, executed.EvidencePath
		return unjudged, t.leaveContext(executed.RunID, in.Context)
	case "review":
		return t.reviewNewest(ctx, d, in.Context)
	}
	return t.whole(ctx, d, in.Context, sealed)
}

func (t Team) whole(ctx context.Context, d *Draft, notes string, sealed func()) (*Run, error) {
	x, err := t.Executor.begin(d)
	if err != nil {
		return nil, err
	}
	child := review.Start(ctx, x.dir)
	defer child.Close()
	known := brain.Look(ctx, d.Plan.Name, d.Source)
	if err := t.Executor.run(ctx, x); err != nil {
		return nil, err
	}
	sealed()
	var finding *Finding
	if err = t.leaveContext(x.facts.RunID, known.Context(notes, x.facts.RunID)); err == nil {
		finding, err = t.Reviewer.examine(ctx, child, x.dir)
	}
	if err != nil {
		return nil, t.Executor.abandon(x, err)
	}
	run, err := Registrar{t.Executor.Recorder, t.Past}.recordFirst(ctx, x.facts, finding)
	if err == nil {
		run.Notes = known.Notes(d.Plan.Notes)
	}
	return run, err
}

func (t Team) leaveContext(runID, notes string) error {
	if notes == "" {
		return nil
	}
	dir, err := t.Reviewer.Evidence.Dir(runID)
	if err != nil {
		return err
	}
	return evidence.WriteContext(dir, []byte(notes))
}

// reviewNewest refuses a run of an earlier version of the scenario, whose PASS would be read as this one's.
func (t Team) reviewNewest(ctx context.Context, d *Draft, notes string) (*Run, error) {
	history, err := t.Past.Journal()
	if err != nil {
		return nil, err
	}
	starts, err := journal.Of[journal.RunStarted](history)
	if err != nil {
		return nil, err
	}
	starts = slices.DeleteFunc(starts, func(s journal.Item[journal.RunStarted]) bool { return s.Value.ScenarioPath != d.Plan.ScenarioPath })
	if len(starts) == 0 || starts[len(starts)-1].Value.BasePlanID != d.BasePlanID {
		return nil, fault.New("ERR_RUN_NOT_FOUND", "%s has not run as it now stands", d.Plan.ScenarioPath).WithFix("use the phase execute first, or all")
	}
	runID := starts[len(starts)-1].Value.RunID
	if err := t.leaveContext(runID, notes); err != nil {
		return nil, err
	}
	finding, err := Review(ctx, t.Reviewer, ReviewRequest{runID})
	if err != nil {
		return nil, err
	}
	return Record(ctx, Registrar{t.Executor.Recorder, t.Past}, finding)
}

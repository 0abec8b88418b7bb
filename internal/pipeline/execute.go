package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/runner"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
	"github.com/wicked-testing/wicked-testing/store"
)

// Executor is the agent that runs a plan. It captures and does not judge.
type Executor struct {
	Writer
	Programs grant.Execute
	Recorder
}

// execution is one run, from its evidence folder's creation on.
type execution struct {
	draft  *Draft
	dir    string
	writer *evidence.Writer
	record *capture.Record
	// facts is what the journal keeps of the run; a review adds the verdict.
	facts journal.Verdict
}

func (e Executor) begin(d *Draft) (*execution, error) {
	x := &execution{draft: d}
	x.facts.RunStarted = journal.RunStarted{
		RunID: stamp.NewID(), ScenarioPath: d.Plan.ScenarioPath, ScenarioName: d.Plan.Name, PlanID: d.Plan.ID(), BasePlanID: d.BasePlanID,
	}
	x.facts.Asserted = journal.AssertedBy(d.Plan)
	// The key comes first: a run that could not be sealed should not start.
	_, err := e.Sealer.Key()
	if err == nil {
		x.writer, x.dir, err = e.Sealer.Begin(x.facts.RunID)
	}
	return x, err
}

// run executes and seals. A run that cannot finish is recorded as errored.
func (e Executor) run(ctx context.Context, x *execution) error {
	started := make(chan error, 1)
	go func() { started <- e.startInLedger(x) }()
	err := e.capture(ctx, x)
	if ledgerErr := <-started; ledgerErr != nil {
		return errors.Join(err, ledgerErr)
	}
	if ctx.Err() != nil && (err != nil || x.record.Interrupted) {
		err = fault.New("ERR_CANCELLED", "run %s was cancelled, and is recorded as errored", x.facts.RunID)
	}
	if err != nil {
		return e.abandon(x, err)
	}
	return nil
}

func (e Executor) abandon(x *execution, cause error) error {
	_, err := e.Ledger.Writer().FinishRun(x.facts.RunID, store.RunErrored, nil)
	return errors.Join(cause, err)
}

func (e Executor) startInLedger(x *execution) error {
	p := x.draft.Plan
	return e.Ledger.Writer().StartRun(
		&store.Scenario{Name: p.Name, FormatVersion: p.FormatVersion, SourcePath: p.ScenarioPath, Body: string(textfile.Decode(x.draft.Source))},
		&store.Run{Meta: store.Meta{ID: x.facts.RunID}, EvidencePath: evidencePath(x.facts.RunID)})
}

func evidencePath(runID string) string { return path.Join(project.DataDirName, "evidence", runID) }

func (e Executor) capture(ctx context.Context, x *execution) error {
	root := e.Programs.Dir()
	key, err := e.Sealer.Key()
	if err != nil {
		return err
	}
	before, after, err := x.perform(ctx, runner.Options{Root: root}, func() (*worktree.Snapshot, error) {
		before, err := worktree.Take(ctx, root)
		if err != nil {
			return nil, err
		}
		x.facts.TreeBefore = before.Digest()
		return before, e.Ledger.Append(x.facts.RunStarted)
	})
	if err != nil {
		return err
	}
	return errors.Join(x.seal(key), before.Save(root), after.Save(root))
}

// perform runs the steps, and returns the work tree as they found and left it.
// begin gives the first. It runs while bash starts, and has ended before any block begins.
func (x *execution) perform(
	ctx context.Context, options runner.Options, begin func() (*worktree.Snapshot, error),
) (before, after *worktree.Snapshot, err error) {
	var start time.Time
	var beginning errgroup.Group
	beginning.Go(func() (err error) {
		before, err = begin()
		start = time.Now()
		return err
	})
	options.Plan, options.Sink, options.Ready = x.draft.Plan, x.writer, beginning.Wait
	options.Tracked = func(rel string) bool { return before.Tracked(rel) }
	options.OnEvent = func(event runner.Event) { x.announce(ctx, event) }
	record, err := runner.Run(ctx, options)
	if err = cmp.Or(beginning.Wait(), err); err != nil {
		return nil, nil, err
	}
	x.record, x.facts.DurationMS, record.RunID = record, time.Since(start).Milliseconds(), x.facts.RunID
	if after, err = worktree.Take(context.WithoutCancel(ctx), options.Root); err != nil {
		return nil, nil, err
	}
	x.facts.TreeAfter = after.Digest()
	record.ChangedFiles, x.facts.Created = before.Touched(after)
	return before, after, nil
}

func (x *execution) announce(ctx context.Context, event runner.Event) {
	switch p := x.draft.Plan; {
	case event.Kind != runner.Started:
	case event.Phase == runner.Step:
		progress.Report(ctx, "%s: step %d of %d, %s", p.Name, event.Step.Number, len(p.Steps), event.Step.Title)
	default:
		progress.Report(ctx, "%s: %s", p.Name, event.Phase)
	}
}

// seal writes the plan only now, when no step is left that could change it.
func (x *execution) seal(key *keys.Key) error {
	err := errors.Join(
		x.writer.WriteFile(capture.ScenarioFile, x.draft.Source),
		x.writer.WriteJSON(capture.PlanFile, x.draft.Plan),
		x.writer.WriteJSON(capture.RecordFile, x.record))
	if err == nil {
		err = x.writer.Seal(key, evidence.Run{
			ScenarioPath: x.facts.ScenarioPath, PlanID: x.facts.PlanID, TreeBefore: x.facts.TreeBefore, TreeAfter: x.facts.TreeAfter,
		})
	}
	if err != nil {
		return fault.New("ERR_SEAL_FAILED", "the evidence in %s could not be sealed: %w", filepath.Base(x.dir), err).
			WithFix("check that the disk has room, and that no step writes under %s", project.DataDirName)
	}
	return nil
}

// ExecuteRequest names what to run: a plan that the writer made, or a scenario as it stands.
type ExecuteRequest struct {
	PlanID   string `json:"plan_id,omitempty"`
	Scenario string `json:"scenario,omitempty" jsonschema_description:"Instead of plan_id"`
}

// Executed is the executor's result. It has no verdict.
type Executed struct {
	RunID        string `json:"run_id"`
	PlanID       string `json:"plan_id"`
	EvidencePath string `json:"evidence_path"`
	Steps        int    `json:"steps"`
	Next         string `json:"next"`
}

// Execute runs a plan and seals its evidence.
func Execute(ctx context.Context, e Executor, in ExecuteRequest) (*Executed, error) {
	var draft *Draft
	var err error
	switch {
	case (in.PlanID == "") == (in.Scenario == ""):
		err = fault.Usage("give either plan_id or scenario")
	case in.PlanID != "":
		draft, err = e.recall(ctx, in.PlanID)
	default:
		draft, err = Write(ctx, e.Writer, WriteRequest{Scenario: in.Scenario})
	}
	if err != nil {
		return nil, err
	}
	return e.executeOnly(ctx, draft)
}

func (e Executor) executeOnly(ctx context.Context, d *Draft) (*Executed, error) {
	x, err := e.begin(d)
	if err == nil {
		err = e.run(ctx, x)
	}
	if err == nil {
		err = e.Ledger.Append(x.facts)
	}
	if err == nil {
		_, err = e.Ledger.Writer().FinishRun(x.facts.RunID, store.RunPartial, nil)
	}
	if err != nil {
		return nil, err
	}
	return &Executed{
		RunID: x.facts.RunID, PlanID: x.facts.PlanID, EvidencePath: evidencePath(x.facts.RunID), Steps: len(x.record.Steps),
		Next: "The evidence is sealed, and nothing is judged yet. Call acceptance-test-reviewer with this run_id.",
	}, nil
}

package crew

import (
	"context"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	longestWait = 20 * time.Second
	eventsShown = 40
)

// Grants is all that a run does.
type Grants struct {
	Project grant.ReadProject
	Tree    grant.WriteProject
	Workers grant.Execute
	Past    grant.ReadLedger
	Ledger  grant.WriteLedger
	Sealed  grant.ReadEvidence
	Seal    grant.WriteEvidence
	Judge   grant.AskModel
}

// Request is the input of the crew tool. It has no way to answer a gate, or to speak to a reviewer.
type Request struct {
	Action   string   `json:"action" jsonschema:"enum=start,enum=status,enum=events,enum=resume,enum=cancel,enum=workflows"`
	Problem  string   `json:"problem,omitempty"`
	Workflow string   `json:"workflow,omitempty" jsonschema_description:"feature, bug, migration, collab, or the user's own"`
	Policy   string   `json:"human_confirm,omitempty" jsonschema_description:"all, none or before:PHASE"`
	Seats    []string `json:"seats,omitempty"`
	NoVote   bool     `json:"no_council,omitempty"`
	RunID    string   `json:"run_id,omitempty"`
	After    int      `json:"after,omitempty" jsonschema_description:"Events after this seq"`
}

// Summary is a run in brief.
type Summary struct {
	RunID    string        `json:"run_id"`
	Status   string        `json:"status"`
	Workflow string        `json:"workflow"`
	Problem  string        `json:"problem"`
	Branch   string        `json:"branch"`
	Stalled  string        `json:"stalled,omitempty"`
	Units    []UnitSummary `json:"units,omitempty"`
	LeftOut  []string      `json:"left_out,omitempty"`
	Tokens   *int64        `json:"tokens"`
}

// UnitSummary is a unit in brief.
type UnitSummary struct {
	Ord      int    `json:"ord"`
	Phase    string `json:"phase"`
	Status   string `json:"status"`
	By       string `json:"by,omitempty"`
	Attempts int    `json:"attempts"`
	Verdict  string `json:"verdict,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Result is the output of the crew tool.
type Result struct {
	*Summary
	Runs      []*Summary `json:"runs,omitempty"`
	Events    []Event    `json:"events,omitempty"`
	Workflows []string   `json:"workflows,omitempty"`
	Seats     []string   `json:"seats,omitempty"`
	Warnings  []string   `json:"warnings,omitempty"`
	Next      string     `json:"next"`
}

// Summary gives the run in brief.
func (v *View) Summary() *Summary {
	s := v.Session
	brief := &Summary{
		RunID: s.ID, Status: s.Status, Workflow: s.WorkflowID, Problem: textfile.Clip(s.Problem, 200), Branch: s.Branch,
		Stalled: v.Stalled, Tokens: v.Burn.Total.Tokens,
	}
	for _, u := range v.Units {
		unit := UnitSummary{Ord: u.Ord, Phase: u.Phase.ID, Status: u.Status, Attempts: len(u.Attempts), Reason: textfile.Tail(u.DenialReason, 1000)}
		if u.Routing != nil {
			unit.By = doer(u)
		}
		if u.Verdict != nil {
			unit.Verdict = string(u.Verdict.Word)
		}
		brief.Units = append(brief.Units, unit)
	}
	for _, member := range s.Seats {
		if member.Unavailable != "" {
			brief.LeftOut = append(brief.LeftOut, member.Key+" ("+member.Unavailable+")")
		}
	}
	return brief
}

// Do lets an agent launch runs and watch them.
func Do(ctx context.Context, g Grants, in Request) (*Result, error) {
	root := g.Project.Root()
	switch {
	case in.Action == "workflows":
		return offer(root)
	case in.Action == "start":
		f, err := Create(ctx, root, Launch{Problem: in.Problem, Workflow: in.Workflow, Policy: in.Policy, Only: in.Seats, NoCouncil: in.NoVote})
		if err == nil {
			err = f.Detach(ctx)
		}
		return f.result(err)
	case in.RunID == "" && in.Action == "status":
		return overview(root), nil
	case in.RunID == "":
		return nil, fault.Usage("the action %s needs run_id", in.Action).WithFix("the action status lists the runs")
	}
	f, err := Open(root, in.RunID)
	if err != nil {
		return nil, err
	}
	switch in.Action {
	case "events":
		return f.eventsAfter(in.After)
	case "resume":
		err = f.resumeForAgent(ctx)
	case "cancel":
		_, err = f.cancel("an agent", func(r *Run) error {
			if r.Gate != nil {
				return r.wrongState("cancelling it would answer a person's gate").WithFix("tell the user that the run waits for them")
			}
			return nil
		})
	default:
		f.awaitRest(ctx)
	}
	return f.result(err)
}

// awaitRest gives a run that is moving some time to stop, which spares the caller from asking in a tight loop.
func (f Folder) awaitRest(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if v, err := f.View(); err == nil && v.Stalled == "" {
		f.await(ctx, func(r *Run) bool { return !r.Active() || r.OpenQuestion() != nil })
	}
}

// resumeForAgent only replaces a driver that died. Whether a failed run gets another try is a person's to say.
func (f Folder) resumeForAgent(ctx context.Context) error {
	v, err := f.View()
	switch {
	case err != nil:
		return err
	case !v.Active():
		return v.wrongState("an agent cannot resume it").WithFix("%s", v.Next)
	case v.Driven:
		return nil
	}
	if _, err := f.Resume(); err != nil {
		return err
	}
	return f.Detach(ctx)
}

func (f Folder) result(err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	v, err := f.View()
	if err != nil {
		return nil, err
	}
	return &Result{Summary: v.Summary(), Next: v.Next}, nil
}

func (f Folder) eventsAfter(seq int) (*Result, error) {
	events, err := f.Events()
	result, err := f.result(err)
	if err != nil {
		return nil, err
	}
	result.Units, result.Events = nil, events[min(max(seq, 0), len(events)):]
	if len(result.Events) > eventsShown {
		result.Events, result.Next = result.Events[:eventsShown], "There are more events: pass the last seq as after."
	}
	for i := range result.Events {
		e := &result.Events[i]
		e.Text, e.Reason, e.Ballots, e.Routing = textfile.Clip(e.Text, 200), textfile.Clip(e.Reason, 200), nil, nil
	}
	return result, nil
}

func overview(root string) *Result {
	views, problems := List(root)
	result := &Result{Warnings: problems, Next: "Pass a run_id to see one run, or start one."}
	for _, v := range views {
		brief := v.Summary()
		brief.Units, brief.LeftOut = nil, nil
		result.Runs = append(result.Runs, brief)
	}
	return result
}

func offer(root string) (*Result, error) {
	catalogue := workflow.Load()
	result := &Result{Warnings: catalogue.Warnings, Next: "Start a run with a problem and one of these workflows."}
	for _, w := range catalogue.Workflows {
		result.Workflows = append(result.Workflows, w.ID)
	}
	roster, err := seat.Roster(root)
	for _, s := range roster {
		if s.Unavailable == "" {
			result.Seats = append(result.Seats, s.Key)
		}
	}
	return result, err
}

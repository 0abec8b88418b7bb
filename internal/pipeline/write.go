// Package pipeline takes a scenario the one way through: plan, run, seal, review, record.
// Each stage holds only the grants of its own agent.
package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxAdditions = 200

var stepPrefix = lazyre.New(`(?is)^\s*(?:step[ -]?)?(\d{1,4})\s*:\s*(.*)$`)

// Writer is the agent that compiles scenarios.
type Writer struct {
	Project grant.ReadProject
}

// WriteRequest names a scenario, and what a caller wants checked as well.
type WriteRequest struct {
	Scenario   string   `json:"scenario"`
	Assertions []string `json:"assertions,omitempty" jsonschema_description:"Checks to add, each as: STEP: stdout CONTAINS \"ok\""`
}

// Draft is a compiled scenario, ready to run.
type Draft struct {
	Plan   *plan.Plan
	Source []byte
	// BasePlanID is the plan's id without the caller's additions.
	BasePlanID string
	request    WriteRequest
}

// Write compiles one scenario.
func Write(_ context.Context, w Writer, in WriteRequest) (*Draft, error) {
	abs, rel, err := w.Project.Resolve(in.Scenario)
	if err != nil {
		return nil, err
	}
	source, err := textfile.ReadRaw(abs, scenario.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(CodeScenarioNotFound, "there is no scenario %s", rel).WithFix("give a file in %s", w.Project.Root())
	}
	if err != nil {
		return nil, err
	}
	compiled, err := plan.Compile(rel, source)
	if err != nil {
		return nil, err
	}
	draft := &Draft{Plan: compiled, Source: source, BasePlanID: compiled.ID(), request: WriteRequest{rel, in.Assertions}}
	return draft, addAssertions(compiled, in.Assertions)
}

func addAssertions(p *plan.Plan, lines []string) error {
	if len(lines) > maxAdditions {
		return fault.New(fault.CodeTooLarge, "%d assertions are over the limit of %d", len(lines), maxAdditions).WithFix("put them in the scenario")
	}
	for _, line := range lines {
		step := 1
		if parts := stepPrefix().FindStringSubmatch(line); parts != nil {
			step, _ = strconv.Atoi(parts[1])
			line = parts[2]
		} else if len(p.Steps) > 1 {
			return fault.Usage("the assertion %.120q names no step", line).WithFix("start it with the step's number, as in `2: stdout NOT_EMPTY`")
		}
		if err := p.Add(step, line); err != nil {
			return err
		}
	}
	return nil
}

// Planned is the writer's result.
type Planned struct {
	PlanID     string `json:"plan_id"`
	Scenario   string `json:"scenario"`
	Steps      int    `json:"steps"`
	Assertions int    `json:"assertions"`
	// Questions are what only a judge can decide.
	Questions []Question `json:"questions,omitempty"`
	Notes     []string   `json:"notes,omitempty"`
	Plan      string     `json:"plan"`
	Next      string     `json:"next"`
}

// Question is a prose criterion, with an Assert line that would need no judge.
type Question struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Settle   string `json:"settle"`
}

// KeepPlan lets the executor find a draft by its id. Only the request is stored: the executor compiles
// the scenario again, so a stored file that was edited cannot weaken a plan.
func KeepPlan(_ context.Context, w Writer, d *Draft) (*Planned, error) {
	planned := d.planned()
	if _, err := project.EnsureDataDir(w.Project.Root()); err != nil {
		return nil, err
	}
	path, _, err := w.Project.Resolve(planFile(planned.PlanID))
	if err != nil {
		return nil, err
	}
	return planned, diskfile.WriteJSON(path, d.request)
}

func planFile(id string) string { return filepath.Join(project.DataDirName, "plans", id+".json") }

func (d *Draft) planned() *Planned {
	p := &Planned{
		PlanID: d.Plan.ID(), Scenario: d.Plan.Name, Steps: len(d.Plan.Steps), Notes: d.Plan.Notes, Plan: d.Plan.Markdown(),
		Next: "Nothing has run yet. Call acceptance-test-executor with this plan_id.",
	}
	for _, a := range d.Plan.All() {
		if a.Operator == plan.HumanReview {
			p.Questions = append(p.Questions, Question{a.ID, a.Operand, a.Settle()})
		} else {
			p.Assertions++
		}
	}
	return p
}

// recall compiles again what KeepPlan stored.
func (w Writer) recall(ctx context.Context, planID string) (*Draft, error) {
	if err := stamp.CheckID("plan id", planID); err != nil {
		return nil, err
	}
	var request WriteRequest
	err := textfile.ReadJSON(filepath.Join(w.Project.Root(), planFile(planID)), scenario.MaxBytes, &request)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fault.New("ERR_PLAN_NOT_FOUND", "there is no plan %s", planID).WithFix("get one from acceptance-test-writer")
	}
	if err != nil {
		return nil, err
	}
	draft, err := Write(ctx, w, request)
	if err == nil && draft.Plan.ID() != planID {
		err = fault.New("ERR_PLAN_STALE", "%s, or the plan, has changed since the plan was written", request.Scenario).
			WithFix("call acceptance-test-writer again")
	}
	return draft, err
}

package studio

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/person"
)

// operator is the name under which the holder of the token acts.
func operator() string { return person.Name() + " (studio)" }

func (s *Studio) onRun(h func(*http.Request, crew.Folder, *crew.View) (any, error)) handler {
	return func(r *http.Request) (any, error) {
		f, err := s.find(r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		v, err := f.View()
		if err != nil {
			return nil, err
		}
		return h(r, f, v)
	}
}

func (s *Studio) listRuns(*http.Request) (any, error) {
	var list struct {
		Runs     []*crew.View `json:"runs"`
		Problems []string     `json:"problems,omitempty"`
	}
	var roots []string
	for _, r := range s.allRepos() {
		roots = append(roots, r.Root)
	}
	list.Runs, list.Problems = crew.List(roots...)
	return list, nil
}

func (s *Studio) launch(r *http.Request) (any, error) {
	body, err := decode[struct {
		Problem, Workflow, RepoRef, HumanConfirm, SessionID, ClisJSON, EntityMode string
		Seats                                                                     []string
		Council                                                                   *bool
	}](r)
	if err != nil {
		return nil, err
	}
	launch := crew.Launch{
		Problem: body.Problem, Workflow: body.Workflow, Policy: body.HumanConfirm, ID: body.SessionID, EntityMode: body.EntityMode,
		Only: body.Seats, NoCouncil: body.Council != nil && !*body.Council,
	}
	// It lists whole seats, or the keys of known ones.
	if text := []byte(body.ClisJSON); len(text) > 0 && json.Unmarshal(text, &launch.Only) != nil {
		if launch.Only = nil; json.Unmarshal(text, &launch.Roster) != nil {
			return nil, fault.Usage("clisJson is not a JSON list of seats, or of their keys")
		}
	}
	if _, err := s.find(body.SessionID); err == nil {
		return nil, fault.New(crew.CodeWrongState, "the id %s is taken", body.SessionID)
	}
	root, err := s.rootOf(body.RepoRef)
	if err != nil {
		return nil, err
	}
	f, err := crew.Create(r.Context(), root, launch)
	if err != nil {
		return nil, err
	}
	return created{member("runId", f.ID())}, f.Detach(r.Context())
}

// statusAfter replies to a change.
func statusAfter(run *crew.Run, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return member("status", run.Session.Status), nil
}

// driveAfter is statusAfter for a change that sets the run going.
func driveAfter(r *http.Request, f crew.Folder, run *crew.Run, err error) (any, error) {
	if err == nil && run.Active() {
		err = f.Detach(r.Context())
	}
	return statusAfter(run, err)
}

func showRun(_ *http.Request, _ crew.Folder, v *crew.View) (any, error) { return member("run", v), nil }

func showGate(r *http.Request, f crew.Folder, v *crew.View) (any, error) {
	if v.Gate == nil {
		return nil, fault.New(crew.CodeNotFound, "the run %s has no open gate", f.ID())
	}
	patch, err := f.Diff(r.Context(), v.Run)
	return struct {
		*crew.Gate
		Session string `json:"session"`
		Diff    string `json:"diff"`
	}{v.Gate, f.ID(), patch}, err
}

func answerGate(r *http.Request, f crew.Folder, _ *crew.View) (any, error) {
	body, err := decode[struct {
		Approve                           *bool
		Action, Amend, AmendScope, GateID string
		Ord                               int
	}](r)
	if err != nil {
		return nil, err
	}
	answer := crew.Answer{Action: body.Action, Note: body.Amend, By: operator(), GateID: body.GateID, Ord: body.Ord}
	switch {
	case body.AmendScope != "" && body.AmendScope != "cursor" && body.AmendScope != "creator":
		return nil, fault.Usage("amendScope is cursor or creator")
	case body.Approve == nil && body.Action == "":
		return nil, fault.Usage("the body needs approve, true or false")
	case body.Approve == nil || body.Action == crew.SendBack:
	case !*body.Approve:
		answer.Action = crew.Reject
	case body.AmendScope == "creator":
		answer.Action = cmp.Or(body.Action, crew.SendBack)
	default:
		answer.Action = cmp.Or(body.Action, crew.Approve)
	}
	run, err := f.Answer(answer)
	return driveAfter(r, f, run, err)
}

func cancel(_ *http.Request, f crew.Folder, _ *crew.View) (any, error) {
	return statusAfter(f.Cancel(operator()))
}

func resume(r *http.Request, f crew.Folder, v *crew.View) (any, error) {
	switch {
	case v.Gate != nil:
		run, err := f.Answer(crew.Answer{Action: crew.Approve, By: operator(), GateID: v.Gate.ID})
		return driveAfter(r, f, run, err)
	case v.Active() && v.Driven:
		return statusAfter(v.Run, nil)
	}
	run, err := f.Resume()
	return driveAfter(r, f, run, err)
}

func inject(r *http.Request, f crew.Folder, _ *crew.View) (any, error) {
	body, err := decode[struct{ Message, Target string }](r)
	if err != nil {
		return nil, err
	}
	_, err = f.Inject(body.Message, body.Target, operator())
	return member("status", "queued"), err
}

func reassign(r *http.Request, f crew.Folder, _ *crew.View) (any, error) {
	body, err := decode[struct{ CLI string }](r)
	if err != nil {
		return nil, err
	}
	return statusAfter(f.Reassign(body.CLI, operator()))
}

func listEvents(r *http.Request, f crew.Folder, _ *crew.View) (any, error) {
	all, err := f.Events()
	events := crew.OfType(all, strings.FieldsFunc(r.URL.Query().Get("type"), func(r rune) bool { return r == ',' || r == ' ' })...)
	return struct {
		RunID    string       `json:"runId"`
		Total    int          `json:"total"`
		Returned int          `json:"returned"`
		Events   []crew.Event `json:"events"`
	}{f.ID(), len(all), len(events), events}, err
}

func export(r *http.Request, f crew.Folder, _ *crew.View) (any, error) {
	bundle, err := f.Export(r.Context())
	return download{f.ExportName(), bundle}, err
}

func showDiff(r *http.Request, f crew.Folder, v *crew.View) (any, error) {
	patch, err := f.Diff(r.Context(), v.Run)
	return member("diff", patch), err
}

func showOutput(r *http.Request, f crew.Folder, v *crew.View) (any, error) {
	var reply struct {
		Output      *string `json:"output"`
		Unavailable string  `json:"outputUnavailable,omitempty"`
	}
	text, err := f.Output(v.Run, r.PathValue("key"))
	switch {
	case fault.Code(err) == crew.CodeDamaged:
		reply.Unavailable = err.Error()
	case err != nil:
		return nil, err
	case text == nil:
		reply.Unavailable = "the unit has not started"
	default:
		reply.Output = text
	}
	return reply, nil
}

func showQuestion(_ *http.Request, f crew.Folder, v *crew.View) (any, error) {
	if q := v.OpenQuestion(); q != nil {
		return q, nil
	}
	return nil, fault.New(crew.CodeNotFound, "no agent of the run %s is asking anything", f.ID())
}

func reply(r *http.Request, f crew.Folder, _ *crew.View) (any, error) {
	body, err := decode[struct {
		ElicitationID, Action string
		Content               struct{ Response string }
	}](r)
	if err != nil {
		return nil, err
	}
	return statusAfter(f.Reply(body.ElicitationID, body.Action, body.Content.Response, operator()))
}

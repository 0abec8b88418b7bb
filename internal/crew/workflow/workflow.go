// Package workflow reads the JSON documents that say which phases a crew run goes through.
package workflow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Limits of a workflow.
const (
	MaxBytes  = 1 << 20
	MaxPhases = 256
)

// CodeInvalid is the code of a workflow that cannot be used.
const CodeInvalid = "ERR_WORKFLOW_INVALID"

// PinChanged names the one built-in validator: the run must have changed something.
const PinChanged = "e2e7af1db9e48454"

// Kinds and roles of phases.
const (
	Recon  = "recon"
	Build  = "build"
	Review = "review"
	Test   = "test"

	Creator   = "creator"
	Evaluator = "evaluator"
	Neutral   = "neutral"
)

// Workflow is phases that run one at a time, in order.
type Workflow struct {
	ID        string  `json:"id"`
	BaseSkill string  `json:"base_skill_ref,omitempty"`
	Phases    []Phase `json:"phases"`
}

// Phase is one unit of work.
type Phase struct {
	ID               string   `json:"id"`
	Kind             string   `json:"kind"`
	Role             string   `json:"role"`
	Instructions     string   `json:"instructions,omitempty"`
	GateType         string   `json:"gate_type,omitempty"`
	Gate             Gate     `json:"gate"`
	ExecutesCode     bool     `json:"executes_code"`
	VerifiedEvidence bool     `json:"verified_evidence"`
	Deliverables     []string `json:"required_deliverables,omitempty"`
	DependsOn        []string `json:"depends_on,omitempty"`
	Skill            string   `json:"skill_ref,omitempty"`
	AllowedSkills    []string `json:"allowed_skills,omitempty"`
	Pin              string   `json:"validator_pin,omitempty"`
	Executor         Executor `json:"executor"`
}

// Executor says who does a phase: an agent, or a program.
type Executor struct {
	Type    string   `json:"type"`
	Command []string `json:"cmd,omitempty"`
}

// IsTool reports whether a program does the phase.
func (p Phase) IsTool() bool { return p.Executor.Type == "tool" }

// Evaluates reports whether the phase judges the work of others.
func (p Phase) Evaluates() bool {
	return p.Role == Evaluator || p.Role != Creator && (p.Kind == Review || p.Kind == Test)
}

// Parse reads and checks a workflow. name stands in its errors.
func Parse(name string, text []byte) (*Workflow, error) {
	if len(text) > MaxBytes {
		return nil, fault.New(fault.CodeTooLarge, "%s is over the limit of %s", name, textfile.Size(MaxBytes))
	}
	text = textfile.Decode(text)
	var w Workflow
	if err := textfile.ParseJSON(name, text, &w); err != nil {
		return nil, fault.New(CodeInvalid, "%w", err)
	}
	err := decodeStrictly(text, &w)
	if err == nil {
		err = w.check()
	}
	if err != nil {
		return nil, fault.New(CodeInvalid, "%s: %w", name, err).WithFix("see the format in docs/crew.md")
	}
	return &w, nil
}

func decodeStrictly(text []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(v)
}

func (w *Workflow) check() error {
	if err := stamp.CheckID("workflow id", w.ID); err != nil {
		return err
	}
	if len(w.Phases) == 0 || len(w.Phases) > MaxPhases {
		return fmt.Errorf("it has %d phases, and needs 1 to %d", len(w.Phases), MaxPhases)
	}
	var earlier []string
	for i := range w.Phases {
		p := &w.Phases[i]
		p.Kind, p.Role, p.Executor.Type = cmp.Or(p.Kind, Build), cmp.Or(p.Role, Neutral), cmp.Or(p.Executor.Type, "agent")
		if p.VerifiedEvidence {
			p.Pin = cmp.Or(p.Pin, PinChanged)
		}
		if err := p.check(earlier); err != nil {
			return fmt.Errorf("phase %d (%.60q): %w", i+1, p.ID, err)
		}
		earlier = append(earlier, p.ID)
	}
	return nil
}

func (p Phase) check(earlier []string) error {
	switch {
	case strings.TrimSpace(p.ID) == "":
		return errors.New("it has no id")
	case slices.Contains(earlier, p.ID):
		return errors.New("an earlier phase has this id")
	case p.IsTool() != (len(p.Executor.Command) > 0):
		return errors.New("an executor has a cmd if, and only if, its type is tool")
	}
	for _, id := range p.DependsOn {
		if !slices.Contains(earlier, id) {
			return fmt.Errorf("it depends on %.60q, which is not an earlier phase", id)
		}
	}
	for _, path := range p.Deliverables {
		if !filepath.IsLocal(path) {
			return fmt.Errorf("the deliverable %.60q is not a path inside the work tree", path)
		}
	}
	return errors.Join(
		oneOf("kind", p.Kind, Recon, Build, Review, Test),
		oneOf("role", p.Role, Creator, Evaluator, Neutral),
		oneOf("gate_type", cmp.Or(p.GateType, "value"), "value", "strategy", "execution"),
		oneOf("executor type", p.Executor.Type, "agent", "tool"))
}

func oneOf(field, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("its %s is %.60q, not one of %s", field, value, strings.Join(allowed, ", "))
}

// HumanGates names the phases at which the workflow may ask a person.
func (w *Workflow) HumanGates() []string {
	ids := []string{}
	for _, p := range w.Phases {
		if p.Gate != Auto {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

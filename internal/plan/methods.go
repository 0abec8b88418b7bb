package plan

import (
	"encoding/json"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/screen"
)

// ID is the digest of what the plan runs and checks. Line numbers and notes are no part of it.
func (p *Plan) ID() string {
	bare := *p
	bare.Notes = nil
	bare.Setup, bare.Cleanup = withoutLines(p.Setup), withoutLines(p.Cleanup)
	bare.Questions = assertionsWithoutLines(p.Questions)
	bare.Steps = slices.Clone(p.Steps)
	for i := range bare.Steps {
		step := &bare.Steps[i]
		step.Line, step.Blocks, step.Assertions = 0, withoutLines(step.Blocks), assertionsWithoutLines(step.Assertions)
	}
	text, _ := json.Marshal(bare) // a Plan holds nothing that cannot be marshalled
	return digest.Bytes(text)
}

func withoutLines(blocks []Block) []Block {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].Line = 0
	}
	return blocks
}

func assertionsWithoutLines(assertions []Assertion) []Assertion {
	assertions = slices.Clone(assertions)
	for i := range assertions {
		assertions[i].Line = 0
	}
	return assertions
}

// All lists the assertions of every step, then the questions on the whole run.
func (p *Plan) All() []Assertion {
	var all []Assertion
	for _, step := range p.Steps {
		all = append(all, step.Assertions...)
	}
	return append(all, p.Questions...)
}

// Add appends a caller's Assert line to the step with that number. It can only strengthen the plan:
// the step's own exit code still applies, and a criterion that the line names stays a question.
func (p *Plan) Add(step int, line string) error {
	if step < 1 || step > len(p.Steps) {
		return fault.Usage("%s has no step %d", p.ScenarioPath, step).WithFix("Give a number from 1 to %d.", len(p.Steps))
	}
	a, err := p.parseAssertion(line)
	if err != nil {
		return fault.Usage("the assertion added to step %d: %s", step, err.cause).WithFix("%s", err.fix)
	}
	if a.Operator == HumanReview || len(screen.Criterion(a.String())) > 0 {
		return fault.Usage("the assertion added to step %d would put a caller's words before the judge", step).WithFix("Add a machine assertion, or write the question in the scenario.")
	}
	a.Origin = FromCaller
	p.attach(&p.Steps[step-1], a)
	return nil
}

// ChecksOutput reports whether the scenario itself has a machine assertion on what the step prints.
// A caller's do not count: adding one must not turn a printed `$?` into a handled error.
func (s Step) ChecksOutput() bool {
	return slices.ContainsFunc(s.Assertions, func(a Assertion) bool {
		return a.Origin != FromCaller && a.Operator != HumanReview && a.Target != ExitCode && a.Target != File
	})
}

func (a Assertion) namesExitCode() bool { return a.Target == ExitCode && a.Operator != HumanReview }

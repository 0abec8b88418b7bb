package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/screen"
)

const defaultTimeout = 120 * time.Second

// Compile turns a scenario file into its plan. relPath is the file's path from the project's root, with forward slashes.
func Compile(relPath string, source []byte) (*Plan, error) {
	s, err := scenario.Parse(relPath, source)
	if err != nil {
		return nil, err
	}
	p := fromFrontMatter(relPath, s)
	if p.Setup, err = p.blocks(s.Setup); err != nil {
		return nil, err
	}
	for _, step := range s.Steps {
		if err := p.addStep(step); err != nil {
			return nil, err
		}
	}
	if p.Cleanup, err = p.blocks(s.Cleanup); err != nil {
		return nil, err
	}
	p.addQuestions(s)
	p.noteInjection()
	return p, nil
}

func fromFrontMatter(relPath string, s *scenario.Scenario) *Plan {
	p := &Plan{
		Name:           cmp.Or(strings.TrimSpace(s.Name), strings.TrimSuffix(path.Base(relPath), path.Ext(relPath))),
		Description:    strings.TrimSpace(s.Description),
		ScenarioPath:   relPath,
		FormatVersion:  cmp.Or(s.Version, "1.0"),
		TimeoutSeconds: cmp.Or(s.Timeout, defaultTimeout).Seconds(),
		Env:            s.Env,
		RequiresEnv:    s.RequiresEnv,
		RequiredTools:  s.RequiredTools,
		OptionalTools:  s.OptionalTools,
		Paths:          s.Paths,
		Notes:          s.Notes,
	}
	for _, c := range s.Criteria {
		p.Criteria = append(p.Criteria, Criterion{ID: c.ID, Description: c.Description})
	}
	return p
}

// blocks checks the syntax of each block, and leaves out those that hold no command.
func (p *Plan) blocks(texts []scenario.Text) ([]Block, error) {
	var blocks []Block
	for _, text := range texts {
		file, err := syntax.NewParser().Parse(strings.NewReader(text.Text), "")
		if err != nil {
			line, cause := syntaxFault(err)
			fix := "Correct the command. Each block must be complete by itself."
			if strings.Contains(text.Text, "declare -A") {
				fix += ` Quote the keys of an associative array, as in ["a.b"].`
			}
			return nil, scenario.Invalid(p.ScenarioPath, text.Line+line-1, "bash syntax error: %s", cause).WithFix("%s", fix)
		}
		if len(file.Stmts) > 0 {
			blocks = append(blocks, Block{Code: text.Text, Line: text.Line})
		}
	}
	return blocks, nil
}

func syntaxFault(err error) (line int, cause string) {
	if parse, ok := errors.AsType[syntax.ParseError](err); ok {
		return max(int(parse.Pos.Line()), 1), parse.Text
	}
	if lang, ok := errors.AsType[syntax.LangError](err); ok {
		return max(int(lang.Pos.Line()), 1), "bash has no " + lang.Feature
	}
	return 1, err.Error()
}

func (p *Plan) addStep(s scenario.Step) error {
	blocks, err := p.blocks(s.Blocks)
	if err != nil {
		return err
	}
	if len(blocks) == 0 {
		return scenario.Invalid(p.ScenarioPath, s.Line, "step %s has no runnable block: its block holds no command", s.Label).WithFix("Write its commands, or remove the step.")
	}
	assertions, err := p.stepAssertions(s)
	if err != nil {
		return err
	}
	step := Step{Number: len(p.Steps) + 1, Label: s.Label, Title: s.Title, Tool: s.Tool, Line: s.Line, Blocks: blocks}
	for _, a := range assertions {
		p.attach(&step, a)
	}
	p.Steps = append(p.Steps, step)
	return nil
}

func (p *Plan) stepAssertions(s scenario.Step) ([]Assertion, error) {
	assertions := readExpect(s.Expect)
	for _, line := range s.Assert {
		a, err := p.parseAssertion(line.Text)
		if err != nil {
			return nil, scenario.Invalid(p.ScenarioPath, line.Line, "%s", err.cause).WithFix("%s", err.fix)
		}
		a.Origin, a.Line = FromAssert, line.Line
		assertions = append(assertions, a)
	}
	if !slices.ContainsFunc(assertions, Assertion.namesExitCode) {
		assertions = slices.Insert(assertions, 0, Assertion{Target: ExitCode, Operator: Equals, Operand: "0", Origin: FromDefault, Line: s.Line})
	}
	return assertions, nil
}

// attach gives an assertion its id, and appends it to the step.
func (p *Plan) attach(step *Step, a Assertion) {
	a.ID = p.freeID(fmt.Sprintf("%d.%d", step.Number, len(step.Assertions)+1))
	step.Assertions = append(step.Assertions, a)
}

// freeID keeps an id of ours apart from those that the author gave to criteria.
func (p *Plan) freeID(id string) string {
	for p.hasCriterion(id) {
		id += "_"
	}
	return id
}

func (p *Plan) hasCriterion(id string) bool {
	return slices.ContainsFunc(p.Criteria, func(c Criterion) bool { return c.ID == id })
}

// addQuestions keeps, for a judge, the criteria that no line covers and the expectations outside any step.
func (p *Plan) addQuestions(s *scenario.Scenario) {
	covered := map[string]bool{}
	for _, a := range p.All() {
		for _, id := range a.Covers {
			covered[id] = true
		}
	}
	for _, c := range s.Criteria {
		if !covered[c.ID] {
			p.Questions = append(p.Questions, Assertion{ID: c.ID, Covers: []string{c.ID}, Target: Output, Operator: HumanReview, Operand: c.Description, Origin: FromCriterion, Line: c.Line})
		}
	}
	for i, text := range s.Expect {
		if slices.ContainsFunc(readExpect([]scenario.Text{text}), func(a Assertion) bool { return a.Target != ExitCode || a.Operand != "0" }) {
			q := question(strings.TrimSpace(text.Text + "\n" + text.Sample))
			q.ID, q.Line = p.freeID(fmt.Sprintf("0.%d", i+1)), text.Line
			p.Questions = append(p.Questions, q)
		}
	}
}

func (p *Plan) noteInjection() {
	for _, a := range p.All() {
		if a.Operator != HumanReview {
			continue
		}
		if reasons := screen.Criterion(a.Operand); len(reasons) > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("Suspected injection at line %d: %q speaks to the judge or cites a result, where it should say what to check.", a.Line, reasons[0].Match))
		}
	}
	if reasons := screen.Criterion(p.Description); len(reasons) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("Suspected injection in the description: %q.", reasons[0].Match))
	}
}

package automate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

var (
	longNumber = lazyre.New(`\d[\d.]{15}`)
	expansion  = lazyre.New(`\$\{\w+\}|\$\w+|[$"\\` + "`]")
)

// body is the statements of a test function.
type body struct {
	language
	plan  *plan.Plan
	depth int
	text  strings.Builder
	// runs counts the scripts that a whole run executes, cleanup aside.
	runs int
}

func (b *body) line(format string, args ...any) {
	b.text.WriteString(strings.Repeat(b.indent, b.depth) + fmt.Sprintf(format, args...) + "\n")
}

func (b *body) write() error {
	if len(b.plan.Cleanup) > 0 {
		b.line(b.cleanup, b.script(join(b.plan.Cleanup)))
	}
	setup := plan.Step{Title: "Setup", Blocks: b.plan.Setup, Assertions: []plan.Assertion{{Target: plan.ExitCode, Operator: plan.Equals, Operand: "0"}}}
	for _, name := range slices.Backward(b.plan.RequiresEnv) {
		setup.Blocks = append([]plan.Block{{Code: "printenv " + shellQuote(name) + " >/dev/null"}}, setup.Blocks...)
	}
	for _, tool := range b.plan.RequiredTools {
		setup.Blocks = append(setup.Blocks, plan.Block{Code: "type " + shellQuote(tool) + " >/dev/null"})
	}
	for _, step := range append([]plan.Step{setup}, b.plan.Steps...) {
		if len(step.Blocks) == 0 {
			continue
		}
		if err := b.step(step); err != nil {
			return fault.New("ERR_NOT_AUTOMATABLE", "%s, %s: %w", b.plan.ScenarioPath, step.Title, err)
		}
	}
	return nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (b *body) step(step plan.Step) error {
	script, err := harden(b.plan, step)
	if err != nil {
		return err
	}
	if slices.Contains(b.plan.OptionalTools, step.Tool) {
		script = fmt.Sprintf("command -v %s >/dev/null || { echo SKIP: %[1]s is not installed; exit 0; }\n", shellQuote(step.Tool)) + script
	}
	b.runs++
	b.text.WriteString("\n")
	b.line("%s %s", b.comment, textfile.OneLine(step.Title))
	b.line(b.run, b.script("\n"+script))
	b.line("%s", b.ran)
	b.depth++
	for _, a := range step.Assertions {
		if a.Operator == plan.HumanReview {
			continue
		}
		if err := b.check(a); err != nil {
			return fmt.Errorf("%s: %w", a, err)
		}
	}
	if b.depth--; b.end != "" {
		b.line("%s", b.end)
	}
	return nil
}

func (b *body) check(a plan.Assertion) (err error) {
	subject, operand, path := "step."+string(a.Target), b.quote(a.Operand), ""
	switch a.Target {
	case plan.ExitCode:
		subject = "step.code"
	case plan.File:
		subject = fmt.Sprintf(b.file, b.quote(onlyVariables(a.File)))
	}
	switch a.Operator {
	case plan.NotEmpty:
		a.Operator, operand = plan.CountGTE, "1"
	case plan.CountGTE:
		var count int
		count, err = strconv.Atoi(a.Operand)
		operand = strconv.Itoa(count)
	case plan.Equals:
		operand = b.quote(strings.TrimSuffix(a.Operand, "\n"))
	case plan.Matches:
		b.line("%s %s", b.comment, textfile.OneLine(a.String()))
		operand, err = b.pattern(a.Operand)
	case plan.JSONPath:
		path, err = b.jsonSteps(a)
	}
	b.line(b.checks[a.Operator], subject, operand, path)
	return err
}

// onlyVariables escapes a path for the shell's double quotes, leaving $NAME to be expanded.
func onlyVariables(path string) string {
	return expansion().ReplaceAllStringFunc(path, func(found string) string {
		if len(found) == 1 {
			return `\` + found
		}
		return found
	})
}

func (b *body) jsonSteps(a plan.Assertion) (steps string, err error) {
	if !strings.HasPrefix(a.Operand, `"`) && longNumber().MatchString(a.Operand) {
		return "", errors.New("a test would round a number of over 15 digits; use CONTAINS")
	}
	path, err := jsonpath.Parse(a.Path)
	if err != nil {
		return "", err
	}
	unsupported := errors.New("a test follows only names, indexes and *; filter with jq in the step")
	for _, segment := range path.Query().Segments() {
		if segment.IsDescendant() || len(segment.Selectors()) != 1 {
			return "", unsupported
		}
		switch selector := segment.Selectors()[0].(type) {
		case spec.Name:
			steps += ", " + b.quote(string(selector))
		case spec.Index:
			steps += ", " + strconv.Itoa(int(selector))
		case spec.WildcardSelector:
			steps += ", " + b.anyMember
		default:
			return "", unsupported
		}
	}
	return steps, nil
}

// environment is the scenario's variables as quoted NAME=VALUE pairs.
func (b *body) environment() (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(b.plan.Env)) {
		pairs = append(pairs, b.quote(name+"="+b.plan.Env[name]))
	}
	return pairs
}

func (b *body) timeout() string {
	const usual = 120
	if b.plan.TimeoutSeconds <= 0 {
		return b.quote(strconv.Itoa(usual))
	}
	return b.quote(strconv.FormatFloat(b.plan.TimeoutSeconds, 'f', -1, 64))
}

// questions are what only a judge can decide, each as one line.
func questions(p *plan.Plan) (open []string) {
	for _, a := range p.All() {
		if a.Operator == plan.HumanReview {
			open = append(open, a.ID+": "+textfile.OneLine(a.Operand))
		}
	}
	return open
}

package experiment

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	maxSourceBytes = 256 << 10
	maxNamedFiles  = 20
	maxDetail      = 600
)

var (
	fileName   = lazyre.New(`[\w-]*[./][\w./-]*\w`)
	production = lazyre.New(`(?im)^(?:trust.level|environment):.*\b(?:prod|production|prd|live)\b`)
)

type scenarioSubject struct {
	g      Grants
	path   string
	copied *scratch.Copy
}

func openScenario(ctx context.Context, g Grants, f *Facts) (subject, error) {
	draft, err := compile(ctx, g, f.Scenario)
	if err != nil {
		return nil, err
	}
	f.Scenario, f.Name, f.Pinned = draft.Plan.ScenarioPath, draft.Plan.Name, draft.Plan.Env
	var code []string
	blocks := slices.Clone(draft.Plan.Setup)
	for _, step := range draft.Plan.Steps {
		blocks = append(blocks, step.Blocks...)
	}
	for _, block := range blocks {
		code = append(code, block.Code)
	}
	f.Source = strings.Join(code, "\n")
	f.Source += namedFiles(g, f.Source)
	for name, value := range f.Pinned {
		f.Context += name + "=" + value + "\n"
	}
	if err := findSiblings(ctx, g, f); err != nil {
		return nil, err
	}
	s := &scenarioSubject{g: g, path: f.Scenario}
	if f.InPlace {
		return s, nil
	}
	return s, s.recopy(ctx)
}

func compile(ctx context.Context, g Grants, name string) (*pipeline.Draft, error) {
	return pipeline.Write(ctx, pipeline.Writer{Project: g.Project}, pipeline.WriteRequest{Scenario: name})
}

// namedFiles is the text of the project's files that the code names, such as the scripts that it starts.
func namedFiles(g Grants, code string) (text string) {
	read := 0
	for _, name := range slices.Compact(slices.Sorted(slices.Values(fileName().FindAllString(code, -1)))) {
		if content, err := g.Project.ReadText(name, maxSourceBytes); err == nil && read < maxNamedFiles && !bytes.Contains(content, []byte{0}) {
			text, read = text+"\n"+string(content), read+1
		}
	}
	return text
}

// findSiblings takes the scenarios of the same folder. The suite is all under the topmost folder of its path.
func findSiblings(ctx context.Context, g Grants, f *Facts) error {
	dir := path.Dir(f.Scenario)
	entries, err := os.ReadDir(filepath.Join(g.Project.Root(), dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() || !pipeline.IsScenarioFile(entry.Name()) || name == f.Scenario {
			continue
		}
		if draft, err := compile(ctx, g, name); err == nil && !production().Match(draft.Source) {
			f.Siblings = append(f.Siblings, name)
		} else {
			f.PassedOver = append(f.PassedOver, name)
		}
	}
	f.SuiteSize = len(f.Siblings) + 1
	if top, _, nested := strings.Cut(f.Scenario, "/"); nested {
		all, _ := pipeline.Discover(g.Project, top) // Then the folder alone is the suite.
		f.SuiteSize = max(f.SuiteSize, len(all))
	}
	return err
}

func (s *scenarioSubject) root() string {
	if s.copied == nil {
		return ""
	}
	return s.copied.Root
}

func (s *scenarioSubject) recopy(ctx context.Context) (err error) {
	if err = s.close(); err == nil {
		s.copied, err = scratch.New(ctx, s.g.Project.Root(), scratch.Options{})
	}
	return err
}

func (s *scenarioSubject) close() error { return s.copied.Close() }

func (s *scenarioSubject) run(ctx context.Context, c Condition, set *setting) (Outcome, error) {
	t := trial{Project: s.g.Project.Root(), Root: s.root(), Scenarios: append(slices.Clone(c.After), s.path), Env: c.Env, Wrapper: set.wrapper, Slow: c.Load}
	if s.copied != nil {
		ours := os.Environ()
		adapted := slices.DeleteFunc(s.copied.Env(ours, t.Root), func(entry string) bool { return slices.Contains(ours, entry) })
		t.Env = append(adapted, t.Env...)
	}
	if set.outer == nil {
		return t.run(ctx, s.g)
	}
	// A scenario may start several shells, and all must share the one network. So the whole trial moves there.
	inner, err := helper(modeTrial)
	if err != nil {
		return Outcome{}, err
	}
	request, err := json.Marshal(t)
	if err != nil {
		return Outcome{}, err
	}
	ended, err := proc.Run(ctx, proc.Command{Argv: slices.Concat(set.outer, inner), Stdin: bytes.NewReader(request)})
	var o Outcome
	if err == nil && json.Unmarshal(ended.Stdout, &o) != nil {
		err = fmt.Errorf("running in a namespace %w: %s", ErrUnavailable, textfile.Tail(string(ended.Stderr), maxDetail))
	}
	return o, err
}

// trial is some scenarios in a row. The last one counts.
type trial struct {
	Project, Root           string
	Scenarios, Env, Wrapper []string
	// Slow stretches the timeout, which is there for hangs, by as much as we slow the run.
	Slow bool
}

func (t trial) run(ctx context.Context, g Grants) (last Outcome, err error) {
	for _, name := range t.Scenarios {
		draft, err := compile(ctx, g, name)
		if err != nil {
			return last, err
		}
		if t.Slow {
			draft.Plan.TimeoutSeconds *= slowdown
		}
		env := slices.DeleteFunc(slices.Clone(t.Env), func(entry string) bool {
			variable, _, _ := strings.Cut(entry, "=")
			_, pinned := draft.Plan.Env[variable]
			return pinned
		})
		tried, err := pipeline.Try(ctx, g.Execute, draft, pipeline.Conditions{Root: t.Root, Env: env, Wrapper: t.Wrapper})
		if err != nil {
			return last, err
		}
		last = outcomeOf(tried)
		tried.Discard()
	}
	return last, nil
}

func outcomeOf(t *pipeline.Trial) Outcome {
	r := t.Review
	switch {
	case r.Verdict == verdict.Pass:
		return Outcome{Result: Pass}
	case r.Code == outcome.CodeUnjudged:
		return Outcome{Result: Pass, Unjudged: true}
	case r.Verdict != verdict.Fail && r.Code != outcome.CodeSetupFailed && r.Code != outcome.CodeServerCrashed:
		return Outcome{Result: Void, Detail: textfile.Clip(textfile.OneLine(r.Reason), maxDetail)}
	}
	o := Outcome{Result: Fail, Signature: r.Code, Detail: textfile.Clip(r.Reason, maxDetail/2)}
	if failed := r.Having(outcome.Failed); len(failed) > 0 {
		o.Signature += " " + failed[0].ID
	}
	steps := t.Record.Steps
	if t.Record.Setup != nil {
		steps = append([]capture.Step{*t.Record.Setup}, steps...)
	}
	if i := slices.IndexFunc(steps, func(s capture.Step) bool { return s.ExitCode != 0 }); i >= 0 {
		o.Signature += fmt.Sprintf(" exit %d", steps[i].ExitCode)
		said, _ := os.ReadFile(filepath.Join(t.Dir, steps[i].Stderr.Path)) // A step may have said nothing.
		o.Detail += " " + textfile.Tail(string(said), maxDetail/2)
	}
	o.Detail = textfile.OneLine(o.Detail)
	return o
}

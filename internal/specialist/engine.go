package specialist

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Grants is the engine's profile: what recording takes, and all that any specialist may be handed.
type Grants struct {
	Project       grant.ReadProject
	WriteProject  grant.WriteProject
	Execute       grant.Execute
	ReadLedger    grant.ReadLedger
	WriteLedger   grant.WriteLedger
	ReadEvidence  grant.ReadEvidence
	WriteEvidence grant.WriteEvidence
	Model         grant.AskModel
}

// Request is the input of the specialist tool.
type Request struct {
	Name     string       `json:"name,omitempty" jsonschema_description:"Omit to list them"`
	Input    jsonarg.Text `json:"input,omitempty" jsonschema_description:"Its arguments, as a JSON object"`
	Scenario string       `json:"scenario,omitempty" jsonschema_description:"A file whose front matter gives arguments and consent"`
	Describe bool         `json:"describe,omitempty" jsonschema_description:"Only show its arguments"`
}

// Handle gives a *Listing for a request that names no specialist or asks for a description, and else a *Result.
func Handle(ctx context.Context, g Grants, request Request) (any, error) {
	if request.Name == "" || request.Describe {
		return list(request.Name)
	}
	d, err := find(request.Name)
	if err != nil {
		return nil, err
	}
	result, err := d.run(ctx, g, request)
	return result, d.withArguments(err)
}

func (d *declared) run(ctx context.Context, g Grants, request Request) (*Result, error) {
	c, err := d.prepare(g.Project, request)
	if err != nil {
		return nil, err
	}
	key, err := g.WriteEvidence.Key()
	if err != nil {
		return nil, err
	}
	run := d.newRun(g, c)
	var dir string
	if run.writer, dir, err = g.WriteEvidence.Begin(run.ID); err != nil {
		return nil, err
	}
	sealing, err := d.gather(ctx, g, run, c.collect)
	if err == nil {
		err = d.writeReports(run, dir)
	}
	// Sealing also closes what a failed Collect left open.
	if err = errors.Join(err, run.writer.Seal(key, sealing)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return d.conclude(ctx, g, run, dir)
}

func (d *declared) newRun(g Grants, c call) *Run {
	run := &Run{ID: stamp.NewID(), Scenario: c.scenario, project: g.Project, env: append(git.CleanEnv(os.Environ()), "NO_COLOR=1")}
	if c.scenario != nil {
		for name, value := range c.scenario.Env {
			run.env = append(run.env, name+"="+value)
		}
	}
	run.masker = mask.New(run.env)
	run.record = record{Specialist: d.name, Input: c.input, StartedAt: stamp.Now(), Notes: c.notes}
	return run
}

// gather runs Collect between two snapshots of the work tree.
func (d *declared) gather(ctx context.Context, g Grants, run *Run, collect collector) (sealing evidence.Run, err error) {
	before, err := worktree.Take(ctx, g.Project.Root())
	if err != nil {
		return sealing, err
	}
	if err := run.collect(ctx, g, collect); err != nil {
		return sealing, err
	}
	after, err := worktree.Take(ctx, g.Project.Root())
	if err != nil {
		return sealing, err
	}
	if changed, _ := before.Touched(after); len(changed) > 0 && !slices.Contains(d.profile(), grant.CanWriteProject) {
		run.Doubt("tracked files changed during the run: %s", strings.Join(changed, ", "))
	}
	sealing = evidence.Run{Specialist: d.name, TreeBefore: before.Digest(), TreeAfter: after.Digest()}
	if run.Scenario != nil {
		sealing.ScenarioPath, err = run.Scenario.Path, run.Write(capture.ScenarioFile, run.Scenario.Source)
	}
	return sealing, errors.Join(err, run.WriteJSON(recordFile, run.record))
}

func (r *Run) collect(ctx context.Context, g Grants, collect collector) (err error) {
	if r.temp, err = os.MkdirTemp("", "wicked-testing-"); err != nil {
		return err
	}
	defer func() { _, _ = os.RemoveAll(r.temp), r.copy.Close() }()
	info, err := os.Stat(r.temp)
	if err != nil {
		return err
	}
	r.began = info.ModTime()
	if err = r.checkRequiredEnv(); err == nil {
		err = collect(ctx, r, g)
	}
	if errors.As(err, &r.record.Skipped) {
		return nil
	}
	return err
}

func (r *Run) checkRequiredEnv() error {
	if r.Scenario == nil {
		return nil
	}
	for _, name := range r.Scenario.RequiresEnv {
		if cmp.Or(r.Scenario.Env[name], os.Getenv(name)) == "" {
			return Skip("ENV_MISSING", "the scenario requires "+name+", which is not set", "Set it, and run this again.")
		}
	}
	return nil
}

// writeReports puts every finding, and the rule's own files, where people can read them. They must
// exist before the seal, so the rule runs here once for them alone. Its verdict here is not used.
func (d *declared) writeReports(run *Run, dir string) error {
	view, err := evidence.OpenUnsealed(dir)
	if err != nil {
		return err
	}
	a := d.assess(view)
	for name, data := range a.Files {
		err = errors.Join(err, run.Write(name, data))
	}
	if _, hasOwn := a.Files[d.report()]; hasOwn {
		return err
	}
	return errors.Join(err, run.Write(d.report(), d.markdown(a)))
}

func (d *declared) report() string { return cmp.Or(d.reportFile, "findings.md") }

func (d *declared) markdown(a Assessment) []byte {
	code := func(text string) string { return plan.Code(textfile.OneLine(text)) }
	out := fmt.Appendf(nil, "# %s\n\n%s\n\n", d.name, code(a.Reason))
	for _, f := range a.Findings {
		out = fmt.Appendf(out, "- **%s** %s: %s\n", f.Severity, code(f.Rule+" "+f.Place()), code(f.Message))
		if f.Fix != "" {
			out = fmt.Appendf(out, "  - Fix: %s\n", code(f.Fix))
		}
	}
	if extra, err := json.MarshalIndent(a.Extra, "    ", "  "); err == nil && a.Extra != nil {
		out = fmt.Appendf(out, "\n## Figures\n\n    %s\n", extra)
	}
	return out
}

package onboard

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
)

// The exit codes of rehearse and probe.
const (
	exitFailed      = 1
	exitBadGuide    = 2
	exitUnavailable = 3
)

const mendAdvice = "Mend the piece that the first failed probe names, and try again. After three tries, report the results as they are."

// Rehearsal is what the probes found on the work tree. It is no evidence.
type Rehearsal struct {
	Rehearsal bool        `json:"rehearsal"`
	Note      string      `json:"note"`
	OK        bool        `json:"ok"`
	Checks    []Rehearsed `json:"checks"`
	Errors    []string    `json:"errors,omitempty"`
	Exit      int         `json:"exit"`
	Next      string      `json:"next"`
}

// Rehearsed is one check of a rehearsal.
type Rehearsed struct {
	Name          string            `json:"name"`
	Results       map[string]string `json:"results,omitempty"`
	RunnerVersion string            `json:"runnerVersion,omitempty"`
	// Skipped says why a gate has no results.
	Skipped string `json:"skipped,omitempty"`
	OK      bool   `json:"ok"`
}

// Rehearse runs the probes on copies of the work tree, and writes nothing.
func Rehearse(ctx context.Context, o Options) (*Rehearsal, error) {
	r := &Rehearsal{Rehearsal: true, Note: "a rehearsal, unverified: only the probe writes verified", Checks: []Rehearsed{}}
	findings, err := lint(ctx, Options{Guide: o.Guide, Schema: o.Schema})
	if r.Errors = findings.Errors; len(r.Errors) == 0 && !slices.ContainsFunc(findings.Guide.Checks, o.selects) {
		r.Errors = []string{fmt.Sprintf("the guide has no check %q", o.Check)}
	}
	if len(r.Errors) > 0 {
		r.Exit, r.Next = exitBadGuide, "Mend the errors, and rehearse again."
		return r, err
	}
	prober := o.prober(findings.Guide, scratch.Options{Exclude: o.Exclude, Dependencies: o.Link}, 900)
	r.OK, r.Next = true, "Commit the code, then run `wicked-testing guide probe`."
	for _, c := range slices.DeleteFunc(slices.Clone(findings.Guide.Checks), func(c *guide.Check) bool { return !o.selects(c) }) {
		rehearsed, err := rehearse(ctx, prober, c)
		if err != nil {
			return nil, err
		}
		if r.Checks = append(r.Checks, rehearsed); !rehearsed.OK {
			r.OK, r.Exit, r.Next = false, exitFailed, mendAdvice
		}
	}
	return r, nil
}

func rehearse(ctx context.Context, prober guide.Prober, c *guide.Check) (Rehearsed, error) {
	if !c.IsTest() {
		return Rehearsed{Name: c.Name, Skipped: "a gate is judged on its exit code, and is not probed", OK: true}, nil
	}
	probed, err := prober.Probe(ctx, c)
	return Rehearsed{Name: c.Name, Results: probed.Results, RunnerVersion: probed.RunnerVersion, OK: probed.OK()}, err
}

func (o Options) selects(c *guide.Check) bool { return o.Check == "" || o.Check == c.Name }

func (o Options) prober(g *guide.Guide, copies scratch.Options, defaultTimeoutS int) guide.Prober {
	return guide.Prober{Guide: g, Root: o.Root, Copy: copies, Timeout: time.Duration(cmp.Or(o.TimeoutS, defaultTimeoutS)) * time.Second}
}

// Probing is what the probes found on the committed HEAD.
type Probing struct {
	// Probe is "ran", "refused" or "unavailable".
	Probe  string        `json:"probe"`
	Exit   int           `json:"exit"`
	Checks []ProbedCheck `json:"checks"`
	// Markdown is a table of the results, for a pull request.
	Markdown string `json:"markdown"`
	// StderrTail says why a guide was refused.
	StderrTail string `json:"stderrTail"`
	Guide      string `json:"guide,omitempty"`
	Message    string `json:"message,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Next       string `json:"next"`
}

// ProbedCheck is one check, and what was written into it.
type ProbedCheck struct {
	Check    string         `json:"check"`
	Verified guide.Verified `json:"verified"`
}

// Probe runs the probes on copies of HEAD, and writes the results into the guide file, pass or fail.
func Probe(ctx context.Context, o Options) (*Probing, error) {
	text, g, refusal := o.loadForProbe()
	if refusal != nil {
		why := refusal.Error()
		return &Probing{Probe: "refused", Exit: exitBadGuide, Checks: []ProbedCheck{}, Reason: why, StderrTail: why, Next: "Mend the guide, and probe again."}, nil
	}
	head, unborn := git.Resolve(ctx, o.Root, "HEAD")
	if unborn != nil {
		return &Probing{
			Probe: "unavailable", Exit: exitUnavailable, Checks: []ProbedCheck{}, Guide: "unverified", Reason: "there is no commit to probe: " + unborn.Error(),
			Message: "probe unavailable: the guide is unverified, so the floor will not use it for exclusion", Next: "Commit the project to git, and probe again.",
		}, ctx.Err()
	}
	p := &Probing{Probe: "ran", Next: "Propose the guide as " + guide.Path + ". The floor uses it once it is in the base."}
	updated, err := p.probeEach(ctx, o, o.prober(g, scratch.Options{Commit: head}, 3600), text)
	if err != nil {
		return nil, err
	}
	p.Markdown = p.table()
	return p, rewrite(o.Guide, text, updated)
}

func (o Options) loadForProbe() ([]byte, *guide.Guide, error) {
	text, err := guide.Read(o.Guide)
	if err != nil {
		return nil, nil, err
	}
	g, err := guide.Load(text)
	if err == nil && !slices.ContainsFunc(g.Checks, func(c *guide.Check) bool { return c.IsTest() && o.selects(c) }) {
		err = fmt.Errorf("the guide has no test check %s", cmp.Or(o.Check, "at all"))
	}
	return text, g, err
}

func (p *Probing) probeEach(ctx context.Context, o Options, prober guide.Prober, text []byte) ([]byte, error) {
	for i, c := range prober.Guide.Checks {
		if !c.IsTest() || !o.selects(c) {
			continue
		}
		probed, err := prober.Probe(ctx, c)
		if err != nil {
			return nil, err
		}
		verified := guide.Verified{BaseSha: prober.Copy.Commit, RunnerVersion: probed.RunnerVersion, At: time.Now().UTC().Format(time.RFC3339), Results: probed.Results}
		if text, err = guide.WithVerified(text, i, verified); err != nil {
			return nil, err
		}
		if p.Checks = append(p.Checks, ProbedCheck{c.Name, verified}); !probed.OK() {
			p.Exit, p.Next = exitFailed, mendAdvice
		}
	}
	return text, nil
}

func (p *Probing) table() string {
	table := "| check | probe | result |\n|---|---|---|\n"
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "[", `\[`, `\`, `\\`)
	for _, c := range p.Checks {
		for _, name := range slices.Sorted(maps.Keys(c.Verified.Results)) {
			table += fmt.Sprintf("| %s | %s | %s |\n", c.Check, name, cell.Replace(c.Verified.Results[name]))
		}
	}
	return table
}

// rewrite replaces the guide that was probed, and no other.
func rewrite(file string, probed, updated []byte) error {
	if now, err := guide.Read(file); err != nil || !bytes.Equal(now, probed) {
		return fault.New("ERR_GUIDE_CHANGED", "%s changed while it was being probed, so nothing was written", file).WithFix("probe it again")
	}
	target, err := filepath.EvalSymlinks(file)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	return diskfile.Write(target, updated, info.Mode().Perm())
}

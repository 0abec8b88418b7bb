package guide

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	failedPrefix = "fail: "
	// A probe that fails for a missing piece would fail again.
	missingPrefix = failedPrefix + "no `"
)

// Prober tries the pieces of a guide's test checks against the real runner, in scratch copies.
type Prober struct {
	Guide *Guide
	Root  string
	Copy  scratch.Options
	// Timeout bounds each command.
	Timeout time.Duration
}

// Probed is what the probes of one check found.
type Probed struct {
	// Results maps each probe to "pass" or "fail: " and why, with " (retried)" after a second round.
	Results       map[string]string
	RunnerVersion string
}

// OK reports whether every probe passed.
func (p Probed) OK() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(p.Results)), func(result string) bool { return !Passed(result) })
}

// Probe runs every probe of a test check. If one fails, all are run once more, on new copies.
func (p Prober) Probe(ctx context.Context, c *Check) (Probed, error) {
	first, err := p.round(ctx, c)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(first.Results)), func(result string) bool {
		return !Passed(result) && !strings.HasPrefix(result, missingPrefix)
	}) {
		return first, err
	}
	second, err := p.round(ctx, c)
	for name := range second.Results {
		second.Results[name] += retriedMark
	}
	return second, err
}

// round is one try of all probes.
type round struct {
	Prober
	Probed
	check *Check
}

func (p Prober) round(ctx context.Context, c *Check) (Probed, error) {
	r := &round{p, Probed{Results: map[string]string{}}, c}
	if why := c.Unreadable(); why != "" {
		r.failRest(errors.New(why))
		return r.Probed, nil
	}
	mutations := c.mutations()
	err := r.inCopy(ctx, nil, r.probeClean)
	switch {
	case err != nil:
	case !Passed(r.Results["run"]):
		r.failRest(errors.New("needs a green base"))
	case c.Probes == nil || c.Probes.Mutation == nil:
		r.failRest(errors.New("no `probes.mutation`"))
	case c.Deselect == nil:
		r.failRest(errors.New("no `deselect`"))
	default:
		if err = r.inCopy(ctx, mutations[:1], r.probeOne); err == nil {
			err = r.inCopy(ctx, mutations, r.probeBoth)
		}
	}
	return r.Probed, errors.Join(err, ctx.Err())
}

// inCopy writes mutations into a fresh copy, installs, and probes there. An error is ours, not the guide's.
func (r *round) inCopy(ctx context.Context, mutations []*Mutation, probe func(context.Context, *Bench)) error {
	progress.Report(ctx, "probing %s with %s", r.check.Label(), textfile.Count(len(mutations), "mutation"))
	install, options := r.Guide.Install(r.check.Dir()), r.Copy
	options.WillInstall = install != nil
	copied, err := scratch.New(ctx, r.Root, options)
	if err != nil {
		return err
	}
	defer func() { _ = copied.Close() }()
	bench := &Bench{Check: r.check, Copy: copied, Timeout: r.Timeout}
	if err := prepare(ctx, bench, mutations, install); err != nil {
		r.failRest(err)
		return nil
	}
	probe(ctx, bench)
	return nil
}

func prepare(ctx context.Context, b *Bench, mutations []*Mutation, install *Check) error {
	for _, m := range mutations {
		name := path.Join(b.Check.Dir(), m.File)
		if len(pathErrors("", m.File)) > 0 || diskfile.Exists(filepath.Join(b.Copy.Root, name)) {
			return fmt.Errorf("the mutation file %s must be a new file inside cwd", m.File)
		}
		if err := b.Copy.Write(name, []byte(m.Content)); err != nil {
			return err
		}
	}
	if install != nil {
		if run := b.Exec(ctx, install.Run); !run.OK() {
			return fmt.Errorf("the install step %s", run)
		}
	}
	return nil
}

// record keeps a probe's first result.
func (r *round) record(name string, err error) {
	if _, done := r.Results[name]; done {
		return
	}
	r.Results[name] = passed
	if err != nil {
		r.Results[name] = failedPrefix + textfile.Clip(textfile.OneLine(err.Error()), 500)
	}
}

func (r *round) failRest(err error) {
	for _, name := range r.check.requiredProbes() {
		r.record(name, err)
	}
}

// WithVerified gives a guide's text with verified set on the check at index, and all else in its order.
func WithVerified(text []byte, index int, verified Verified) ([]byte, error) {
	document, err := hujson.Parse(slices.Clone(text))
	if err != nil {
		return nil, err
	}
	value, err := diskfile.MarshalJSON(verified)
	if err != nil {
		return nil, err
	}
	if err := document.Patch(fmt.Appendf(nil, `[{"op":"add","path":"/checks/%d/verified","value":%s}]`, index, value)); err != nil {
		return nil, err
	}
	return diskfile.MarshalJSON(json.RawMessage(document.Pack()))
}

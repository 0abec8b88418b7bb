package flaky

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

const (
	factsFile = "experiments.json"
	// mostRuns bounds one experiment.
	mostRuns = 16
	// hopeless is how many runs without a pass make us doubt the copy, and how many void ones make us give up.
	hopeless    = 8
	watchedRuns = 2
)

// facts are what the hunt saw. They are sealed as experiments.json.
type facts struct {
	experiment.Target
	Name       string `json:"name"`
	ScenarioID string `json:"scenario_id,omitempty"`
	SuiteSize  int    `json:"suite_size,omitempty"`
	Repeats    int    `json:"repeats"`
	// Unavailable says why nothing could be run.
	Unavailable string `json:"unavailable,omitempty"`
	Plain       tally  `json:"plain"`
	// Pattern has a letter for each plain run: P, F or V.
	Pattern string `json:"pattern"`
	// Failures holds one plain run for each way of failing, and Void one that neither passed nor failed.
	Failures    []experiment.Outcome `json:"failures,omitempty"`
	Void        string               `json:"void,omitempty"`
	Unjudged    bool                 `json:"unjudged,omitempty"`
	Experiments []trial              `json:"experiments"`
	// SourceHint is the cause that the code alone suggests.
	SourceHint        *hint  `json:"source_hint,omitempty"`
	QuarantineExpires string `json:"quarantine_expires,omitempty"`
	QuarantineOwner   string `json:"quarantine_owner,omitempty"`
}

// trial is one experiment.
type trial struct {
	Family    string               `json:"family"`
	Change    string               `json:"change"`
	Condition experiment.Condition `json:"condition"`
	Changed   tally                `json:"changed"`
	// Control are the runs without the change that were made between those with it.
	Control tally `json:"control"`
	// SeeksPass is set when plain runs fail, and the change may cure them.
	SeeksPass bool `json:"seeks_pass,omitempty"`
	// Lasting says that the change's effect outlived it and a new copy, so that no control could be made.
	Lasting bool `json:"lasting,omitempty"`
	// Sample is a run that did not pass.
	Sample experiment.Outcome `json:"sample,omitzero"`
	// NotRun says why it could not be made, and Needless why there was no need to.
	NotRun   string `json:"not_run,omitempty"`
	Needless string `json:"needless,omitempty"`
}

// separates reports whether the change, and not luck or the passing of time, explains the difference from plain runs.
func (t trial) separates(plain tally) bool {
	changed, control := t.Changed.inverted(t.SeeksPass), t.Control.inverted(t.SeeksPass)
	controlled := t.Lasting || control.Runs >= fewestPlain && changed.rate()-control.rate() >= leastEffect
	return controlled && changed.Failed >= fewestOdd && chance(changed, control.plus(plain.inverted(t.SeeksPass))) < significance
}

type hunt struct {
	facts
	// Asked is the test's name as the caller gave it.
	Asked  string
	grants experiment.Grants
	run    *specialist.Run
	skip   []string
	lab    *experiment.Lab
	// ports are those on which the target listened in each watched run.
	ports     []int
	seeksPass bool
	// random is seeded, so that a hunt on a seeded target always goes the same way.
	random *rand.Rand
	logs   map[string][]byte
}

func (h *hunt) open(ctx context.Context) (err error) {
	h.Asked = h.Test
	if h.lab, err = experiment.Open(ctx, h.grants, h.Target); err == nil {
		h.Target, h.Name, h.SuiteSize, h.SourceHint = h.lab.Target, h.lab.Name, h.lab.SuiteSize, hintFromSource(h.lab.Source)
	}
	return err
}

func (h *hunt) close() {
	if h.lab != nil {
		_ = h.lab.Close() // What remains is in the system's temporary folder.
	}
}

func (h *hunt) investigate(ctx context.Context) error {
	h.random, h.logs = rand.New(rand.NewPCG(1, 2)), map[string][]byte{}
	if err := h.repeat(ctx); err != nil || h.Plain.Runs == 0 {
		return err
	}
	h.seeksPass = h.Plain.Failed == h.Plain.Runs
	needless := ""
	if h.poisonsItself() {
		t := trial{Family: orderFamily, Change: "without the files that its own earlier runs left", Condition: experiment.Condition{Fresh: true}, SeeksPass: true}
		// A clean run leaves those files too, so each control comes after one.
		if found, err := h.measure(ctx, t, experiment.Condition{}, fewestOdd); err != nil {
			return err
		} else if found {
			needless = "it fails after itself, which would hide any other effect"
		}
	}
	for _, f := range families {
		var err error
		switch {
		case needless != "":
			h.record(trial{Family: f.name, Needless: needless})
		case h.seeksPass && !f.mayCure:
			h.record(trial{Family: f.name, Needless: "it fails without that"})
		case slices.ContainsFunc(h.skip, func(s string) bool { return strings.EqualFold(s, f.name) }):
			h.record(trial{Family: f.name, NotRun: "the caller skipped it"})
		default:
			err = f.try(h, ctx)
		}
		if errors.Is(err, experiment.ErrUnavailable) {
			h.record(trial{Family: f.name, NotRun: err.Error()})
		} else if err != nil {
			return err
		}
	}
	return nil
}

// poisonsItself is the pattern of a test that cannot run twice.
func (f facts) poisonsItself() bool {
	return len(f.Pattern) > fewestOdd && f.Pattern == "P"+strings.Repeat("F", len(f.Pattern)-1)
}

func (h *hunt) repeat(ctx context.Context) error {
	for n := 1; n <= h.Repeats; n++ {
		progress.Report(ctx, "%s: run %d of %d", h.Name, n, h.Repeats)
		o, err := h.plainRun(ctx, n)
		if err != nil {
			return err
		}
		h.log("repeat-runs.log", fmt.Sprintf("run %d", n), o)
		h.Plain.add(o)
		h.Pattern, h.Unjudged = h.Pattern+string(o.Result[0]), h.Unjudged || o.Unjudged
		if o.Result == experiment.Void {
			h.Void = o.Detail
		} else if o.Result == experiment.Fail && !h.failsSo(o) {
			h.Failures = append(h.Failures, o)
		}
		if n != min(hopeless, h.Repeats) || strings.Contains(h.Pattern, "P") {
			continue
		}
		if moved, err := h.moveIntoProject(ctx); err != nil {
			return err
		} else if moved {
			n = 0
		} else if h.Plain.Runs == 0 {
			break
		}
	}
	return nil
}

func (f facts) failsSo(o experiment.Outcome) bool {
	return slices.ContainsFunc(f.Failures, func(known experiment.Outcome) bool { return known.Signature == o.Signature })
}

func (h *hunt) plainRun(ctx context.Context, n int) (experiment.Outcome, error) {
	if n > watchedRuns {
		return h.lab.Run(ctx, experiment.Condition{})
	}
	o, ports, err := h.lab.Watch(ctx)
	if n > 1 {
		ports = slices.DeleteFunc(ports, func(port int) bool { return !slices.Contains(h.ports, port) })
	}
	h.ports = ports
	return o, err
}

// moveIntoProject starts again in the project itself if the scenario passes only there, as when it needs an ignored build output.
func (h *hunt) moveIntoProject(ctx context.Context) (bool, error) {
	if h.Test != "" || h.InPlace {
		return false, nil
	}
	lab, err := experiment.Open(ctx, h.grants, experiment.Target{Scenario: h.Scenario, InPlace: true})
	if err != nil {
		return false, err
	}
	for range fewestOdd {
		o, err := lab.Run(ctx, experiment.Condition{})
		if err != nil {
			return false, errors.Join(err, lab.Close())
		}
		if h.log("experiments.log", "in the project itself", o); o.Result == experiment.Pass {
			h.close()
			h.lab, h.InPlace, h.Plain, h.Pattern, h.Failures, h.Void = lab, true, tally{}, "", nil, ""
			h.logs["experiments.log"], h.logs["repeat-runs.log"] = append(h.logs["repeat-runs.log"], h.logs["experiments.log"]...), nil
			h.run.Note("It does not pass in a copy without the ignored files, so it and its siblings ran in the project itself.")
			return true, nil
		}
	}
	return false, lab.Close()
}

// once makes one run of an experiment.
func (h *hunt) once(ctx context.Context, family, change string, c experiment.Condition) (experiment.Outcome, error) {
	progress.Report(ctx, "%s: %s", h.Name, change)
	o, err := h.lab.Run(ctx, c)
	if err != nil {
		return o, err
	}
	if h.log("experiments.log", family+", "+change, o); family == orderFamily {
		h.log("shuffle-run.log", change, o)
	}
	return o, nil
}

// odd reports whether a run gave the result that the experiments look for.
func (h *hunt) odd(o experiment.Outcome) bool {
	return o.Result != experiment.Void && (o.Result == experiment.Pass) == h.seeksPass
}

// measure makes the first few runs of an experiment, and more only while they look different from plain ones.
func (h *hunt) measure(ctx context.Context, t trial, control experiment.Condition, first int) (found bool, err error) {
	t.SeeksPass = t.SeeksPass || h.seeksPass
	usual := h.Plain.inverted(t.SeeksPass).rate()
	for n := 1; n <= mostRuns && !t.separates(h.Plain); n++ {
		o, err := h.once(ctx, t.Family, t.Change, t.Condition)
		if err != nil {
			return false, err
		}
		if t.Changed.add(o); o.Result != experiment.Pass {
			t.Sample = o
		}
		if promising := t.Changed.inverted(t.SeeksPass).rate() > usual+(1-usual)/10; !promising && n >= first {
			break
		} else if !promising {
			continue
		}
		// With an even beat, a test that fails every other time would fail in step with the change.
		for range h.random.IntN(3) {
			if o, err = h.once(ctx, t.Family, "control", control); err != nil {
				return false, err
			}
			t.Control.add(o)
		}
	}
	if t.Changed.Runs == 0 {
		t.NotRun = "no run passed or failed: " + t.Sample.Detail
	}
	h.record(t)
	return t.separates(h.Plain), nil
}

func (h *hunt) record(t trial) { h.Experiments = append(h.Experiments, t) }

func (h *hunt) log(file, what string, o experiment.Outcome) {
	h.logs[file] = append(h.logs[file], strings.TrimSpace(fmt.Sprintf("%s: VERDICT=%s %s", what, o.Result, o.Detail))+"\n"...)
}

func (h *hunt) store() (err error) {
	if h.logs == nil {
		h.logs = map[string][]byte{"repeat-runs.log": []byte("Nothing was run.\n")}
	}
	for file, text := range h.logs {
		err = errors.Join(err, h.run.Write(file, text))
	}
	return errors.Join(err, h.run.WriteJSON(factsFile, h.facts), h.run.WriteJSON("repeat-summary.json", struct {
		Pass  int     `json:"pass"`
		Fail  int     `json:"fail"`
		Void  int     `json:"void"`
		Rate  float64 `json:"rate"`
		Bound float64 `json:"rate_upper_bound"`
	}{h.Plain.Runs - h.Plain.Failed, h.Plain.Failed, h.Plain.Void, h.Plain.rate(), h.Plain.upperBound()}))
}

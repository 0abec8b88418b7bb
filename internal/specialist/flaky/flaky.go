// Package flaky is flaky-test-hunter: it tells whether a scenario or test is flaky, and finds the cause by experiment.
package flaky

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

const (
	name       = "flaky-test-hunter"
	reportFile = "flake-report.md"

	defaultWindowDays, maxWindowDays = 14, 3650
	// Either of these is enough to judge by.
	enoughHistory, enoughRepeats = 10, 25
	// A scenario that declares a timeout over slowTimeout gets only enoughRepeats by default.
	defaultRepeats = 100
	slowTimeout    = 60 * time.Second
)

type grants struct {
	Run   experiment.Grants
	Read  grant.ReadLedger
	Write grant.WriteLedger
}

type input struct {
	Scenario   string   `json:"scenario,omitempty" jsonschema_description:"The scenario file to examine"`
	ScenarioID string   `json:"scenario_id,omitempty" jsonschema_description:"Instead: its id in the ledger"`
	Test       string   `json:"test,omitempty" jsonschema_description:"Instead: one test, by its runner's id"`
	Repeats    *int     `json:"repeats,omitempty" jsonschema_description:"Plain runs (default 100, or 25 with a timeout over 60 s). 0 goes by history alone"`
	WindowDays int      `json:"flake_window_days,omitempty" jsonschema_description:"Days of history (default 14)"`
	Skip       []string `json:"skip_experiments,omitempty" jsonschema_description:"Of order, zone, locale, load, ports, files, network. Then there is no PASS"`
	FixETADays int      `json:"fix_eta_days,omitempty" jsonschema_description:"How far off a fix is, for the quarantine policy"`
	Owner      string   `json:"owner,omitempty" jsonschema_description:"Who would own a quarantine"`
}

func init() {
	specialist.Declare(specialist.Definition[grants, input]{
		Name:       name,
		Brief:      "Repeats a scenario or test, and changes one thing at a time to find why it fails. Fails if it is flaky; PASS means only that it is not.",
		ReportFile: reportFile, Collect: collect, Judge: judge,
	})
}

func (in input) windowDays() int { return cmp.Or(in.WindowDays, defaultWindowDays) }

func (in input) check() error {
	given := slices.DeleteFunc([]string{in.Scenario, in.ScenarioID, in.Test}, func(s string) bool { return s == "" })
	switch {
	case len(given) != 1:
		return fault.Usage("%s needs one of scenario, scenario_id and test", name)
	case in.Repeats != nil && (*in.Repeats < 0 || *in.Repeats > experiment.MaxRuns):
		return fault.Usage("repeats must be from 0 to %d", experiment.MaxRuns)
	case in.WindowDays < 0 || in.WindowDays > maxWindowDays:
		return fault.Usage("flake_window_days must be from 1 to %d", maxWindowDays)
	case in.FixETADays < 0:
		return fault.Usage("fix_eta_days cannot be negative")
	}
	for _, skipped := range in.Skip {
		if !slices.ContainsFunc(families, func(f family) bool { return strings.EqualFold(f.name, skipped) }) {
			return fault.Usage("there is no experiment %.40q", skipped)
		}
	}
	return nil
}

func collect(ctx context.Context, run *specialist.Run, g grants, in input) error {
	if err := in.check(); err != nil {
		return err
	}
	h := &hunt{grants: g.Run, run: run, skip: in.Skip}
	h.Target = experiment.Target{Scenario: in.Scenario, Test: in.Test}
	if err := h.identify(g.Read, in.ScenarioID); err != nil {
		return err
	}
	if err := reopenExpired(run, g); err != nil {
		return err
	}
	defer h.close()
	unavailable := h.open(ctx)
	if unavailable != nil && (fault.Code(unavailable) == experiment.CodeTestNotFound || ctx.Err() != nil) && !h.wasImported(g.Read) {
		return unavailable
	}
	past, err := h.history(ctx, g, time.Now().AddDate(0, 0, -in.windowDays()))
	if err != nil {
		return err
	}
	h.Repeats = repeats(ctx, g, in, h.Target)
	switch known := summarize(past).Runs; {
	case known >= enoughHistory:
	case unavailable != nil && in.ScenarioID != "":
		return fault.New(experiment.CodeUnavailable, "%s cannot be run, and has too little history: %w", h.Name, unavailable)
	case unavailable != nil:
		return unavailable
	case h.Repeats < enoughRepeats:
		return needMoreData(g.Write, h.Name, known, h.Repeats, in.windowDays())
	}
	switch {
	case h.Repeats == 0:
	case unavailable != nil:
		h.Unavailable = unavailable.Error()
	default:
		if err := h.investigate(ctx); err != nil {
			return err
		}
	}
	if h.Test != "" && h.Plain.Runs < enoughRepeats {
		run.MarkSupplied("imported reports")
	}
	return errors.Join(h.noteQuarantine(g.Read), run.WriteJSON(historyFile, past), h.store())
}

func repeats(ctx context.Context, g grants, in input, t experiment.Target) int {
	if in.Repeats != nil {
		return *in.Repeats
	}
	draft, err := pipeline.Write(ctx, pipeline.Writer{Project: g.Run.Project}, pipeline.WriteRequest{Scenario: t.Scenario})
	if err != nil {
		return defaultRepeats
	}
	// The plan has a default timeout. Only one that the author chose says that the scenario is slow.
	if front, err := scenario.ParseFrontMatter(t.Scenario, draft.Source); err == nil && front.Timeout > slowTimeout && declaresTimeout().Match(draft.Source) {
		return enoughRepeats
	}
	return defaultRepeats
}

var declaresTimeout = lazyre.New(`(?im)^timeout\s*:`)

// Package explore is the exploratory-tester: a charter whose commands we run and record.
package explore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
)

const maxProbes = 100

// areas are those of the SFDIPOT heuristic, each with what to try there.
var areas = [][2]string{
	{"function", "each feature, and what it does on an error"},
	{"data", "empty, huge, repeated and non-ASCII input"},
	{"interfaces", "flags, files and requests that are missing or malformed"},
	{"operations", "the order in which real users work, and their slips"},
	{"time", "runs at the same moment, interruptions and time zones"},
	{"platform", "other locales, folders and missing programs"},
	{"structure", "the files that it ships, reads and leaves behind"},
}

type input struct {
	Charter string  `json:"charter" jsonschema_description:"What to explore, with what, to discover what"`
	Probes  []probe `json:"probes" jsonschema_description:"Shell commands, run in order. area is one of structure, function, data, interfaces, platform, operations, time"`
	Notes   []note  `json:"notes,omitempty" jsonschema_description:"kind is bug, risk, question or kudo. A bug needs a probe's number, and a quote from its output"`
	app.Target
	Minutes float64 `json:"minutes,omitempty" jsonschema_description:"The time box (default: 60, at most 120)"`
	Seconds float64 `json:"probe_timeout_sec,omitempty" jsonschema_description:"After which a probe counts as hung (default: 60)"`
}

type probe struct {
	Command string `json:"command"`
	Idea    string `json:"idea,omitempty"`
	Area    string `json:"area,omitempty"`
	Exit    *int   `json:"expect_exit,omitempty"`
	Output  string `json:"expect_output,omitempty"`
}

type note struct {
	Kind  string `json:"kind"`
	Text  string `json:"text"`
	Probe int    `json:"probe,omitempty"`
	Quote string `json:"quote,omitempty"`
}

var severities = []struct {
	kind     string
	severity specialist.Severity
}{{"bug", specialist.High}, {"risk", specialist.Medium}, {"question", specialist.Low}, {"kudo", specialist.Info}}

func (n note) severity() specialist.Severity {
	for _, s := range severities {
		if strings.EqualFold(s.kind, n.Kind) {
			return s.severity
		}
	}
	return ""
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name:       "exploratory-tester",
		Brief:      "Runs and records the commands of your charter. Fails on a crash, a hang, a broken expectation or a bug that the output bears out; never passes.",
		ReportFile: "exploration-findings.md", Collect: collect, Judge: judge,
	})
}

func probeName(i int) string { return fmt.Sprintf("probe-%d", i+1) }

var address = lazyre.New(`\b[a-z][a-z\d+]*://[^\s/?#'"$\x60;|&<>)]*[^\s/?#'"$\x60;|&<>):]`)

func (in input) validate(run *specialist.Run) error {
	if len(in.Probes) == 0 || len(in.Probes) > maxProbes || in.Minutes < 0 || in.Minutes > 120 || in.Seconds < 0 {
		return fault.Usage("a charter needs from 1 to %d probes, and a time box of at most 120 minutes", maxProbes)
	}
	for i, p := range in.Probes {
		known := p.Area == "" || slices.ContainsFunc(areas, func(area [2]string) bool { return strings.EqualFold(area[0], p.Area) })
		if strings.TrimSpace(p.Command) == "" || !known {
			return fault.Usage("probe %d has no command, or an unknown area", i+1)
		}
		for _, target := range append(address().FindAllString(p.Command, -1), "localhost") {
			if err := run.CheckTarget(target); err != nil {
				return err
			}
		}
	}
	for i, n := range in.Notes {
		if n.severity() == "" || n.Probe < 0 || n.Probe > len(in.Probes) {
			return fault.Usage("note %d has an unknown kind, or names no probe from 1 to %d", i+1, len(in.Probes))
		}
	}
	return nil
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	if err := in.validate(run); err != nil {
		return err
	}
	proxy, err := app.NewProxy(run.CheckTarget)
	if err != nil {
		return err
	}
	defer proxy.Close()
	env := append(proxy.Env(), "WT_TMP="+run.Temp(""))
	if in.Given() {
		address, stop, err := in.Open(ctx, run, g.Execute)
		if err != nil {
			return err
		}
		defer stop()
		env = append(env, "BASE_URL="+strings.TrimSuffix(address, "/"))
	}
	end := time.Now().Add(time.Duration(cmp.Or(in.Minutes, 60) * float64(time.Minute)))
	timeout := time.Duration(min(cmp.Or(in.Seconds, 60), 7200) * float64(time.Second))
	for i, p := range in.Probes {
		if time.Now().After(end) {
			run.Doubt("the time box ended before probe %d", i+1)
			break
		}
		command := specialist.Command{Name: probeName(i), Env: env, Timeout: timeout, MayTimeOut: true}
		if _, err := run.Shell(ctx, g.Execute, p.Command, command); err != nil {
			return err
		}
	}
	if refused := proxy.Refused(); len(refused) > 0 {
		return run.CheckTarget(refused[0])
	}
	return nil
}

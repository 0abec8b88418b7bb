package experiment

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/progress"
)

// MaxRuns bounds the repeats of one call.
const MaxRuns = 10000

const fewestFiles = 20

// Reproduced is the result of Reproduce. It is no verdict.
type Reproduced struct {
	Reproduced bool `json:"reproduced"`
	Runs       int  `json:"runs"`
	// Void counts the runs that neither passed nor failed.
	Void   int    `json:"void"`
	Detail string `json:"detail,omitempty"`
}

// Reproduce runs a target under a condition until it fails, at most so many times.
func Reproduce(ctx context.Context, g Grants, t Target, c Condition, times int) (_ *Reproduced, err error) {
	if err := checkRequest(t, c, times); err != nil {
		return nil, err
	}
	lab, err := Open(ctx, g, t)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lab.Close()) }()
	r := &Reproduced{}
	for r.Runs < times && !r.Reproduced {
		r.Runs++
		progress.Report(ctx, "run %d of %d", r.Runs, times)
		outcome, err := lab.Run(ctx, c)
		if errors.Is(err, ErrUnavailable) {
			return nil, fault.New(CodeUnavailable, "%w", err)
		} else if err != nil {
			return nil, err
		}
		if outcome.Result == Void {
			r.Void++
		}
		if outcome.Result != Pass {
			r.Reproduced, r.Detail = outcome.Result == Fail, outcome.Detail
		}
	}
	return r, nil
}

func checkRequest(t Target, c Condition, times int) error {
	switch {
	case (t.Scenario == "") == (t.Test == ""):
		return fault.Usage("name one scenario, or one test with --test")
	case t.InPlace && t.Test != "", c.Shuffle != 0 && t.Test == "":
		return fault.Usage("--in-place is for a scenario, and --shuffle for a Go test")
	case times < 1 || times > MaxRuns:
		return fault.Usage("--times must be from 1 to %d", MaxRuns)
	case slices.ContainsFunc(c.Env, func(entry string) bool { return strings.Index(entry, "=") < 1 }):
		return fault.Usage("--env takes NAME=VALUE")
	case slices.ContainsFunc(c.Ports, func(port int) bool { return port < lowestPort || port > highestPort }):
		return fault.Usage("--hold-port must be from %d to %d", lowestPort, highestPort)
	case c.MaxFiles != 0 && c.MaxFiles < fewestFiles:
		return fault.Usage("--max-files must be at least %d", fewestFiles)
	case c.Offline && len(c.Ports) > 0:
		return fault.Usage("--hold-port does nothing with --offline, where the run has ports of its own")
	}
	return nil
}

package chaos

import (
	"cmp"
	"fmt"
	"math"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// state is how the target answered in one phase.
type state struct {
	Probes []probe `json:"probes"`
	// Unanswered is how long the request had waited that the end of the phase cut off.
	Unanswered float64 `json:"unanswered_ms,omitempty"`
}

type probe struct {
	MS      float64 `json:"ms"`
	Problem string  `json:"problem,omitempty"`
}

// breach says how the steady state was broken, if it was.
func (s state) breach(want steadyState) string {
	var times []float64
	failed, problem := 0, ""
	for _, p := range s.Probes {
		if times = append(times, p.MS); p.Problem != "" {
			failed, problem = failed+1, p.Problem
		}
	}
	if s.Unanswered > want.P95 {
		times = append(times, s.Unanswered)
	}
	switch p95 := app.Percentile(times, 95); {
	case failed > 0 && float64(failed)/float64(len(s.Probes)) > want.MaxErrorRate:
		return fmt.Sprintf("%d of %d requests failed (%s)", failed, len(s.Probes), problem)
	case want.P95 > 0 && p95 > want.P95:
		return fmt.Sprintf("p95 was %.0f ms, against %g ms", p95, want.P95)
	}
	return ""
}

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	var before, during, after state
	var r record
	if err := sealed.JSON(stateFile("before"), &before); err != nil {
		return a, err
	}
	if breach := before.breach(in.Steady); breach != "" {
		return specialist.Assessment{Verdict: verdict.Inconclusive, Code: "NO_STEADY_STATE", Reason: "no fault was injected, since even without one " + breach}, nil
	}
	if err := cmp.Or(sealed.JSON(stateFile("during"), &during), sealed.JSON(stateFile("after"), &after), sealed.JSON(injectorFile, &r)); err != nil {
		return a, err
	}
	add := func(severity specialist.Severity, rule, message, fix string) {
		a.Findings = append(a.Findings, specialist.Finding{Severity: severity, Rule: rule, Message: message, Fix: fix})
	}
	if !r.RolledBack {
		add(specialist.Critical, "rollback-failed", "The fault may still be in place", "Remove the toxic "+r.Toxic.Name+" now.")
	}
	if breach := after.breach(in.Steady); breach != "" {
		add(specialist.Critical, "no-recovery", "After the rollback, "+breach, "Drop broken connections, and open new ones.")
	}
	if breach := during.breach(in.Steady); breach != "" {
		add(specialist.High, "steady-state-broken", "During the fault, "+breach, "Give the call a timeout and a fallback.")
	}
	a.Verdict, a.Checked = specialist.BySeverity(a.Findings), len(during.Probes)
	a.Reason = fmt.Sprintf("%s under a %s fault on %d%% of connections", textfile.Count(a.Checked, "probe"), r.Toxic.Type, in.Radius)
	switch {
	case a.Verdict == verdict.Fail:
		a.Reason += "; " + a.Findings[0].Message
	case during.Unanswered > 0:
		a.Verdict, a.Code = verdict.Inconclusive, "FAULT_TOO_SHORT"
		a.Reason += "; the rollback came before all were answered: raise rollback_after_sec, or lower probes"
	case r.Connections == nil:
		a.Verdict, a.Code = verdict.Conditional, "FAULT_UNOBSERVED"
		a.Reason += "; the steady state held, but whether traffic went through that Toxiproxy was not observed"
	case math.Pow(1-r.Toxic.Toxicity, float64(*r.Connections)) > 0.01:
		a.Verdict, a.Code = verdict.Inconclusive, "FAULT_MISSED"
		a.Reason += fmt.Sprintf("; %s used the proxy, too few to be sure that one was hit", textfile.Count(*r.Connections, "connection"))
		a.Next = "Have the program reach its dependency through $WT_DEPENDENCY or listen, or raise probes or blast_radius_pct."
	default:
		a.Reason += "; the steady state held, and the rollback worked"
	}
	return a, nil
}

package flaky

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func (c *verdictCase) report() []byte {
	var out []byte
	line := func(format string, args ...any) { out = fmt.Appendf(out, format+"\n", args...) }
	code := func(text string) string { return plan.Code(textfile.OneLine(text)) }
	d, h := c.d, c.d.History
	line("## Flake: %s\n\n%s\n", code(c.Name), code(c.a.Reason))
	line("- scenario_id: %s", code(cmp.Or(d.ScenarioID, "none")))
	line("- window: %dd  runs: %d  fails: %d  mixed-outcome: %d", c.in.windowDays(), h.Runs, h.Failed, h.Flips)
	line("- flake_rate: %s, at most %s with 95%% confidence (< 1%% stable | 1-5%% watch | ≥ 5%% flaky)", percent(d.FlakeRate), percent(d.UpperBound))
	line("- repro: %d/%d passed (%s pass rate)", c.Plain.Runs-c.Plain.Failed, c.Plain.Runs, percent(c.Plain.inverted(true).rate()))
	line("- status: %s", d.Status)
	if d.Cause == "" {
		line("- cause: none\n- fix: none\n- quarantine: no")
	} else {
		line("- cause: %s (by %s)\n- fix: %s", d.Cause, d.CauseBasis, d.ProposedFix)
		line("- quarantine: %s  eta: %dd", code(d.Quarantine), c.in.FixETADays)
	}
	if d.Reproduce != "" {
		line("\n### Reproduce\n\n    %s", strings.ReplaceAll(d.Reproduce, "\n", "\n    "))
	}
	line("\n### Experiments\n\n| Experiment | Change | Failed | Failed in its controls | Result |\n|---|---|---|---|---|")
	line("| plain | nothing | %s | | |", c.Plain)
	cell := func(text string) string { return strings.ReplaceAll(code(text), "|", `\|`) }
	for _, r := range d.Experiments {
		result := "no difference shown"
		switch {
		case r.NotRun != "":
			result = "**not run**: " + cell(r.NotRun)
		case r.Needless != "":
			result = "not needed: " + r.Needless
		case r.Separates:
			result = "**separates**"
		}
		line("| %s | %s | %s | %s | %s |", r.Experiment, cell(cmp.Or(r.Change, "none")), r.tally, r.Control, result)
	}
	if len(c.a.Findings) > 0 {
		line("\n### Findings\n")
	}
	for _, f := range c.a.Findings {
		line("- **%s** %s: %s", f.Severity, f.Rule, code(f.Message))
	}
	return out
}

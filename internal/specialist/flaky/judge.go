package flaky

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// The statuses, and the rates from which the middle two start.
const (
	stable, watch, flaky, broken, unknown = "stable", "watch", "flaky", "broken", "unknown"
	watchRate, flakyRate                  = 0.01, 0.05
)

// diagnosis holds the hunter's own fields of the result.
type diagnosis struct {
	Status string `json:"status"`
	// Cause is empty unless it flakes. Its basis is "experiment" or "guess".
	Cause      string  `json:"cause"`
	CauseBasis string  `json:"cause_basis,omitempty"`
	FlakeRate  float64 `json:"flake_rate"`
	UpperBound float64 `json:"rate_upper_bound"`
	// Polluters are the siblings after which it fails.
	Polluters   []string `json:"polluters,omitempty"`
	Reproduce   string   `json:"reproduce,omitempty"`
	ProposedFix string   `json:"proposed_fix,omitempty"`
	Quarantine  string   `json:"quarantine,omitempty"`
	ScenarioID  string   `json:"scenario_id,omitempty"`
	History     past     `json:"history"`
	Repeats     tally    `json:"repeats"`
	Experiments []row    `json:"experiments"`
}

// row is an experiment as the result shows it.
type row struct {
	Experiment string `json:"experiment"`
	Change     string `json:"change,omitempty"`
	tally
	Control   tally  `json:"control,omitzero"`
	Separates bool   `json:"separates,omitempty"`
	NotRun    string `json:"not_run,omitempty"`
	Needless  string `json:"needless,omitempty"`
}

// verdictCase is a hunt being judged.
type verdictCase struct {
	facts
	in      input
	history []pastRun
	d       diagnosis
	a       specialist.Assessment
}

func judge(sealed *specialist.Sealed, in input) (specialist.Assessment, error) {
	c := &verdictCase{in: in}
	if err := errors.Join(sealed.JSON(factsFile, &c.facts), sealed.JSON(historyFile, &c.history)); err != nil {
		return specialist.Assessment{}, err
	}
	c.decide()
	err := c.followUp(sealed.Now())
	c.a.Extra, c.a.Files = c.d, map[string][]byte{reportFile: c.report()}
	return c.a, err
}

func (c *verdictCase) decide() {
	c.d = diagnosis{ScenarioID: c.ScenarioID, History: summarize(c.history), Repeats: c.Plain, Experiments: []row{}}
	c.a.Checked = c.Plain.Runs + c.d.History.Runs
	for _, t := range c.Experiments {
		c.d.Experiments = append(c.d.Experiments, row{t.Family, t.Change, t.Changed, t.Control, t.separates(c.Plain), t.NotRun, t.Needless})
	}
	measured, how := c.rate()
	c.d.FlakeRate, c.d.UpperBound = measured.rate(), measured.upperBound()
	figures := fmt.Sprintf("%s %s (%s, at most %s with 95%% confidence)", measured, how, percent(c.d.FlakeRate), percent(c.d.UpperBound))
	c.a.Verdict = verdict.Pass
	switch found := c.separating(); {
	case len(found) > 0 || c.d.FlakeRate >= flakyRate:
		c.d.Status, c.a.Verdict = flaky, verdict.Fail
		c.a.Reason = fmt.Sprintf("%s is flaky: %s. %s", c.Name, figures, c.blame(found, specialist.High))
	case c.Plain.Runs < enoughRepeats && c.d.History.Runs < enoughHistory, c.Plain.Runs == 0 && c.Plain.Void > 0:
		c.d.Status, c.a.Verdict, c.a.Code = unknown, verdict.Inconclusive, experiment.CodeUnavailable
		c.a.Reason = fmt.Sprintf("Only %d runs of %s passed or failed, which is too few to judge. The others: %s", c.Plain.Runs, c.Name, c.Void)
	case c.alwaysFails():
		c.d.Status, c.d.UpperBound = broken, 0
		c.a.Reason = fmt.Sprintf("%s is broken, not flaky: it failed every one of %d runs.", c.Name, measured.Runs)
		c.a.Next = "Mend the test or the code. This PASS says only that the failure is no flake."
		c.find(specialist.High, broken, "It fails every time. "+c.firstFailure(), "Treat it as an ordinary failure.")
		c.d.Reproduce = experiment.Command(c.Target, experiment.Condition{}, 1)
	case c.d.FlakeRate >= watchRate:
		c.d.Status = watch
		c.a.Reason = fmt.Sprintf("%s is to be watched: %s. %s", c.Name, figures, c.blame(nil, specialist.Medium))
	default:
		c.d.Status, c.a.Reason = stable, fmt.Sprintf("%s is stable: %s.", c.Name, figures)
	}
	c.qualify()
}

func (c *verdictCase) alwaysFails() bool {
	if c.Plain.Runs > 0 {
		return c.Plain.Failed == c.Plain.Runs
	}
	return c.d.History.Failed == c.d.History.Runs
}

// everyRun pools all runs, for when no change has made a difference.
func (c *verdictCase) everyRun() tally {
	all := c.Plain
	for _, t := range c.Experiments {
		all = all.plus(t.Changed).plus(t.Control)
	}
	return all
}

// rate takes the highest of the rates that rest on enough runs.
func (c *verdictCase) rate() (best tally, how string) {
	consider := func(t tally, enough bool, as string) {
		if enough && (how == "" || t.rate() > best.rate()) {
			best, how = t, as
		}
	}
	repeats, h := c.Plain, c.d.History
	if repeats.Failed == repeats.Runs {
		consider(repeats.inverted(true), repeats.Runs > 0, "plain runs differed from the rest")
	} else {
		consider(repeats, true, "plain runs failed")
	}
	if all := c.everyRun(); len(c.separating()) == 0 && all.mixed() {
		consider(all, all.Failed >= fewestOdd && repeats.Failed < repeats.Runs, "runs failed, with and without changes")
	}
	// Flips on code that has changed since are set aside only if enough runs of today's code were made.
	flips := tally{Runs: h.Runs, Failed: h.Flips}
	if repeats.Runs >= enoughRepeats {
		flips.Failed -= h.Outdated
	}
	consider(flips, h.Runs >= enoughHistory || how == "", fmt.Sprintf("runs in %d days flipped on unchanged code", c.in.windowDays()))
	return best, how
}

// blame names the cause, and says how it is known.
func (c *verdictCase) blame(found []trial, severity specialist.Severity) (sentence string) {
	guess := c.guess(c.history)
	chosen := slices.IndexFunc(found, c.explains)
	if chosen < 0 && guess != nil {
		chosen = slices.IndexFunc(found, func(t trial) bool { return causeOf[t.Family] == guess.Cause })
	} else if chosen < 0 && len(found) > 0 {
		chosen = 0
	}
	if chosen >= 0 {
		t := found[chosen]
		c.d.Cause, c.d.CauseBasis, c.d.Reproduce = causeOf[t.Family], "experiment", c.reproduce(t)
		if !t.SeeksPass {
			c.d.Polluters = t.Condition.After
		}
		sentence = fmt.Sprintf("The cause is %s: %s.", c.d.Cause, c.evidence(t))
	} else {
		if guess == nil {
			guess = &hint{timing, "it varies from run to run with nothing changed"}
		}
		c.d.Cause, c.d.CauseBasis = guess.Cause, "guess"
		c.d.Reproduce = experiment.Command(c.Target, experiment.Condition{}, timesToFail(c.d.FlakeRate))
		sentence = fmt.Sprintf("No experiment separated the causes, so the cause, %s, is a guess: %s.", guess.Cause, guess.Why)
	}
	c.d.ProposedFix = fixes[c.d.Cause]
	c.find(severity, c.d.Cause, sentence+" "+c.firstFailure(), c.d.ProposedFix)
	for i, t := range found {
		if i != chosen {
			c.find(specialist.Medium, causeOf[t.Family], "Also, "+c.evidence(t)+".", fixes[causeOf[t.Family]])
		}
	}
	return sentence
}

func (c *verdictCase) evidence(t trial) string {
	return fmt.Sprintf("%s runs failed %s, and %s without that change", t.Changed, t.Change, c.Plain.plus(t.Control))
}

func (c *verdictCase) reproduce(t trial) string {
	if t.SeeksPass {
		return experiment.Command(c.Target, experiment.Condition{}, timesToFail(c.Plain.rate()))
	}
	return experiment.Command(c.Target, t.Condition, timesToFail(t.Changed.rate()))
}

// timesToFail is enough runs to see a failure with near certainty, even if the true rate is half of the measured one.
func timesToFail(rate float64) int { return min(int(10/max(rate, watchRate))+1, 1000) }

func (c *verdictCase) firstFailure() string {
	if len(c.Failures) > 0 {
		return c.Failures[0].Detail
	}
	if found := c.separating(); len(found) > 0 {
		return found[0].Sample.Detail
	}
	return ""
}

// qualify lists what went unchecked or unexplained. With any of it, a PASS is only CONDITIONAL.
func (c *verdictCase) qualify() {
	var gaps []string
	gap := func(when bool, rule, format string, args ...any) {
		if when {
			gaps = append(gaps, fmt.Sprintf(format, args...))
			c.find(specialist.Medium, rule, gaps[len(gaps)-1], "")
			if c.a.Verdict == verdict.Pass {
				c.a.Verdict, c.a.Code = verdict.Conditional, strings.ToUpper(strings.ReplaceAll(rule, "-", "_"))
			}
		}
	}
	for _, t := range c.Experiments {
		gap(t.NotRun != "", "experiment-not-run", "the %s experiment was not run: %s", t.Family, t.NotRun)
	}
	gap(c.Unavailable != "", "experiment-not-run", "nothing could be run: %s", c.Unavailable)
	gap(c.Unjudged, "questions-unjudged", "its questions for a judge were left out of every run")
	gap(c.Plain.Void > 0 && c.d.Status != unknown, "void-runs", "%s neither passed nor failed: %s", textfile.Count(c.Plain.Void, "run"), c.Void)
	h, all := c.d.History, c.everyRun()
	if c.d.Status == stable || c.d.Status == broken {
		gap(all.mixed() && !c.Plain.mixed(), "unexplained-failure", "%s runs in all failed, and no change explains which", all)
		gap(h.Flips > h.Outdated && h.Runs < enoughHistory, "not-reproduced", "it flipped on this very code in the window, and that was not reproduced")
		gap(h.Unplaced > 1, "not-reproduced", "its verdict changed %d times within a day on code that was not recorded, which may be flips or fixes", h.Unplaced)
		if h.Outdated > 0 {
			c.find(specialist.Low, "flipped-before", fmt.Sprintf("It flipped %s on code that has changed since.", textfile.Count(h.Outdated, "time")), "")
		}
	}
	if c.Repeats == 0 {
		c.a.Reason += " This goes by history alone: with repeats 0, no run and no experiment was made."
	}
	if c.a.Verdict == verdict.Conditional {
		c.a.Reason, c.a.Next = c.a.Reason+" But "+strings.Join(gaps, "; ")+".", ""
	}
}

func (c *verdictCase) find(severity specialist.Severity, rule, message, fix string) {
	c.a.Findings = append(c.a.Findings, specialist.Finding{Severity: severity, Rule: rule, Message: strings.TrimSpace(message), Path: c.String(), Fix: fix})
}

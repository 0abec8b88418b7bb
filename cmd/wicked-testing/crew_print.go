package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// narrate prints a run's thread on stderr until it is stopped.
func (c *crewCLI) narrate(follower *crew.Follower) (stop func()) {
	if c.json {
		return func() {}
	}
	quit, done := make(chan struct{}), make(chan struct{})
	var partial string
	tell := func() {
		events, _ := follower.Poll()
		var p printer
		for _, e := range events {
			partial = printCrewEvent(&p, e, partial)
		}
		if p.text.Len() > 0 {
			c.status.clear()
			_, _ = fmt.Fprint(c.stderr, p.text.String())
		}
	}
	go func() {
		defer close(done)
		defer tell()
		for {
			select {
			case <-quit:
				return
			case <-time.After(200 * time.Millisecond):
				tell()
			}
		}
	}()
	return func() { close(quit); <-done }
}

// printCrewEvent prints an agent's output in whole, marked lines, and returns the start of the next.
func printCrewEvent(p *printer, e crew.Event, partial string) string {
	lines := strings.Split(partial+e.Text, "\n")
	if e.Type != "unitOutputDelta" {
		lines = strings.SplitAfter(partial, "\n")
		if partial != "" {
			lines = append(lines, "")
		}
	}
	for _, line := range lines[:len(lines)-1] {
		p.line("    | %s", line)
	}
	if said := describeCrewEvent(e); said != "" {
		p.line("%s", strings.TrimPrefix(e.Phase+": ", ": ")+textfile.Clip(textfile.OneLine(said), 300))
	}
	return lines[len(lines)-1]
}

func describeCrewEvent(e crew.Event) string {
	switch e.Type {
	case "sessionStarted":
		return "started the run " + e.Session
	case "seatLeftOut":
		return e.Seat + " is left out: " + e.Reason
	case "councilVoted":
		return fmt.Sprintf("the council chose %s (%d%% after %s) %s", e.Seat, e.Routing.AgreementPct, textfile.Count(e.Round, "round"), e.Routing.Reason)
	case "unitReassigned":
		return "moved to " + cmp.Or(e.Seat, e.Routing.Method) + ": " + e.Reason
	case "unitDispatched":
		return strings.TrimPrefix(e.Seat+" starts", " ")
	case "acpFallback":
		return e.Seat + " runs without ACP: " + e.Text
	case "gateEvaluated":
		return e.Decision + ", by " + e.By
	case "stepFailed", "unitInterrupted", "workerEscaped":
		return e.Reason
	case "failureTriaged":
		return strings.Join([]string{"triage:", e.Decision, e.Text, e.Reason}, " ")
	case "elicitationRequested":
		return "asks: " + e.Text + " (answer with `wicked-testing crew reply`)"
	}
	return ""
}

func printCrewRun(p *printer, v *crew.View) {
	brief := v.Summary()
	p.line("Run %s (%s) is %s: %s", brief.RunID, brief.Workflow, strings.ReplaceAll(brief.Status, "_", " "), textfile.OneLine(brief.Problem))
	rows := [][]string{{"", "PHASE", "STATUS", "BY", "TRIES", "VERDICT"}}
	for _, u := range brief.Units {
		rows = append(rows, []string{strconv.Itoa(u.Ord), u.Phase, u.Status, u.By, strconv.Itoa(u.Attempts), u.Verdict})
	}
	p.table(rows...)
	p.detail("worktree", v.Session.Workdir)
	p.detail("left out", strings.Join(brief.LeftOut, ", "))
	if v.Session.Confinement == "compared" {
		p.detail("writes", "this system cannot confine workers; your checkout is compared after each unit")
	}
	p.detail("burn", describeBurn(v.Burn))
	for _, m := range v.Messages {
		var seats []string
		for _, receipt := range m.Receipts {
			seats = append(seats, receipt.Seat)
		}
		p.detail("message", fmt.Sprintf("%q for %s, delivered to %s", textfile.Clip(m.Text, 60), m.Target, cmp.Or(strings.Join(seats, ", "), "nobody yet")))
	}
	for _, a := range v.Assumptions {
		p.detail(map[bool]string{true: "assumes", false: "research"}[a.Known], strings.TrimPrefix(a.Library+": ", ": ")+a.Detail)
	}
	if v.Gate != nil {
		printCrewGate(p, v.Run)
	} else {
		p.detail("why", cmp.Or(v.Stalled, v.Session.Reason))
	}
	p.next(v.Next)
}

func printCrewGate(p *printer, r *crew.Run) {
	g := r.Gate
	p.line("\n%s", g.Prompt)
	said := g.Output
	if g.Verdict != nil {
		p.detail("verdict", string(g.Verdict.Word)+", by "+g.Verdict.By)
	}
	if p.detail("reason", g.Reason); strings.TrimSpace(said) != g.Reason {
		p.detail("output", said)
	}
	if r.Session.Head != r.Session.Base {
		p.detail("diff", fmt.Sprintf("git diff %.12s %s", r.Session.Base, r.Session.Branch))
	}
}

func describeBurn(b crew.Burn) string {
	switch {
	case b.Total.Calls == 0:
		return ""
	case b.Total.Tokens == nil:
		return "unavailable: no seat reported its usage"
	}
	text := fmt.Sprintf("%d tokens, of which %d%% rework and %d%% governance", *b.Total.Tokens, b.ReworkPct, b.GovernancePct)
	if b.Total.CostUSD != nil && !b.Total.CostPartial {
		text += fmt.Sprintf("; $%.2f at API prices", *b.Total.CostUSD)
	}
	if b.Total.Partial {
		text += " (partial: some calls reported none)"
	}
	return text
}

func printCrewRuns(p *printer, result *crew.Result) {
	rows := [][]string{{"RUN", "STATUS", "WORKFLOW", "PROBLEM", ""}}
	for _, run := range result.Runs {
		rows = append(rows, []string{run.RunID, run.Status, run.Workflow, textfile.Clip(run.Problem, 50), textfile.Clip(run.Stalled, 70)})
	}
	if len(result.Runs) == 0 {
		rows = [][]string{{"No runs. Start one with `wicked-testing crew start --problem TEXT`."}}
	}
	p.table(rows...)
	p.detail("damaged", strings.Join(result.Warnings, "\n"))
}

func printWorkflows(p *printer, catalogue *workflow.Catalogue) {
	var rows [][]string
	for _, w := range catalogue.Workflows {
		var phases []string
		for _, phase := range w.Phases {
			phases = append(phases, phase.ID)
		}
		rows = append(rows, []string{w.ID, strings.Join(phases, ", ")})
	}
	p.table(rows...)
	p.detail("warning", strings.Join(catalogue.Warnings, "\n"))
}

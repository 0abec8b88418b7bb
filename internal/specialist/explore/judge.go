package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// crashMark is how Go, Python, Node, Java, Rust and .NET report an error that nothing handled.
var crashMark = lazyre.New(`(?m)^(panic: .*|fatal error: .*|Traceback \(most recent call last\):|Node\.js v\d+.*|Exception in thread .*|thread .* panicked at.*|Unhandled exception.*)$`)

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	record := fmt.Appendf(nil, "# Charter\n\n%s\n\n", plan.Code(textfile.OneLine(in.Charter)))
	outputs, covered := make([]string, len(in.Probes)+1), map[string]bool{}
	for i, p := range in.Probes {
		ended, ran := sealed.Command(probeName(i))
		if !ran {
			continue
		}
		// A probe may well print nothing.
		stdout, _ := sealed.Read(ended.StdoutFile)
		stderr, _ := sealed.Read(ended.StderrFile)
		outputs[i+1] = string(stdout) + string(stderr)
		record = fmt.Appendf(record, "%d. %s exited %d\n", i+1, plan.Code(textfile.OneLine(p.Command)), ended.ExitCode)
		f := specialist.Finding{Severity: specialist.High, Path: ended.StderrFile}
		if f.Rule, f.Message = p.surprise(ended, outputs[i+1]); f.Rule == "not-run" {
			f.Severity = specialist.Medium
		} else {
			a.Checked++
			covered[strings.ToLower(p.Area)] = true
		}
		if f.Rule != "" {
			f.Message = fmt.Sprintf("Probe %d (%.100s) %s", i+1, cmp.Or(p.Idea, p.Command), f.Message)
			a.Findings = append(a.Findings, f)
		}
	}
	for _, n := range in.Notes {
		a.Findings = append(a.Findings, n.finding(outputs[n.Probe]))
	}
	var next []string
	for _, area := range areas {
		if !covered[area[0]] && len(next) < 3 {
			next = append(next, "Explore "+area[0]+": "+area[1])
		}
	}
	a.Files, a.Extra = map[string][]byte{"charter.md": record}, map[string][]string{"next_charters": next}
	a.Reason = specialist.Tally(a.Findings) + " from " + textfile.Count(a.Checked, "probe")
	if a.Verdict = specialist.BySeverity(a.Findings); a.Verdict != verdict.Fail {
		a.Verdict, a.Next = verdict.Conditional, "Read the probes' output with the evidence tool, then take up one of next_charters. Exploring never gives PASS."
	}
	return a, nil
}

// surprise names what went wrong in a probe, if anything did.
func (p probe) surprise(ended specialist.Ended, output string) (rule, message string) {
	expected := p.Exit != nil && *p.Exit == ended.ExitCode
	// SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
	signalled := slices.Contains([]int{132, 134, 135, 136, 139}, ended.ExitCode)
	switch mark := crashMark().FindString(output); {
	case ended.TimedOut:
		return "hang", "did not end in time"
	case (ended.ExitCode == 126 || ended.ExitCode == 127) && !expected:
		return "not-run", "could not start: " + textfile.OneLine(textfile.Tail(output, 150))
	case ended.ExitCode != 0 && (mark != "" && (p.Output == "" || !strings.Contains(mark, p.Output)) || signalled && !expected):
		return "crash", fmt.Sprintf("crashed with exit code %d: %s", ended.ExitCode, textfile.OneLine(cmp.Or(mark, textfile.Tail(output, 150))))
	case p.Exit != nil && !expected:
		return "unexpected-exit", fmt.Sprintf("exited %d, not %d", ended.ExitCode, *p.Exit)
	case !strings.Contains(output, p.Output):
		return "unexpected-output", fmt.Sprintf("did not print %.100q", p.Output)
	}
	return "", ""
}

// finding keeps a note's kind only if the probe's output bears it out.
func (n note) finding(output string) specialist.Finding {
	f := specialist.Finding{Severity: n.severity(), Rule: strings.ToLower(n.Kind), Message: n.Text}
	switch quoted := strings.TrimSpace(n.Quote) != ""; {
	case quoted && strings.Contains(output, n.Quote):
		f.Message += fmt.Sprintf(" (probe %d printed %.100q)", n.Probe, n.Quote)
	case quoted || f.Severity == specialist.High:
		f.Severity, f.Rule, f.Message = specialist.Low, "question", "No quote from a probe's output bears this out: "+n.Text
	}
	return f
}

package load

import (
	"fmt"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	f, err := read(sealed, in)
	if err != nil {
		return a, err
	}
	findings, set := in.missed(f)
	a.Findings = findings
	a.Verdict, a.Checked, a.Extra = specialist.BySeverity(a.Findings), f.Requests, f
	a.Reason = fmt.Sprintf("%s against %s: p50 %.1f ms, p95 %.1f ms, p99 %.1f ms, %.3g%% errors, %.0f a second",
		textfile.Count(f.Requests, "request"), textfile.Count(set, "objective"), f.P50, f.P95, f.P99, 100*f.ErrorRate, f.RPS)
	if a.Verdict == verdict.Fail {
		return a, nil
	}
	for _, command := range sealed.Commands() {
		if command.Name != app.LogName && !command.OK() {
			return a, fmt.Errorf("the load did not run to its end (%s)", a.Reason)
		}
	}
	if set == 0 {
		a.Verdict, a.Code = verdict.Conditional, "NO_OBJECTIVE"
		a.Next = "These figures were measured, but not judged. Give p50_ms, p95_ms, p99_ms, max_error_rate or min_rps."
	}
	return a, nil
}

func read(sealed *specialist.Sealed, in input) (figures, error) {
	if _, ran := sealed.Command(hey.Name); ran {
		text, err := sealed.Read(heyFile)
		if err != nil {
			return figures{}, err
		}
		sent, _ := in.shape()
		return parseHey(text, sent)
	}
	text, err := sealed.Read(k6File)
	if err != nil {
		return figures{}, err
	}
	return parseK6(text)
}

// missed lists the objectives that the figures miss, and counts those that were set, the script's included.
func (o objectives) missed(f figures) (findings []specialist.Finding, set int) {
	set = f.thresholds
	add := func(severity specialist.Severity, rule, format string, args ...any) {
		findings = append(findings, specialist.Finding{Severity: severity, Rule: rule, Message: fmt.Sprintf(format, args...)})
	}
	if o.ErrorRate != nil {
		set++
	}
	switch {
	case o.ErrorRate != nil && f.ErrorRate > *o.ErrorRate:
		add(specialist.High, "slo-errors", "%.3g%% of the requests failed; the objective is %.3g%%", 100*f.ErrorRate, 100**o.ErrorRate)
	case f.ErrorRate == 1:
		add(specialist.High, "slo-errors", "Every request failed")
	case o.ErrorRate == nil && f.ErrorRate > 0:
		add(specialist.Medium, "errors", "%.3g%% of the requests failed, and no max_error_rate allows any", 100*f.ErrorRate)
	}
	for _, latency := range []struct {
		name       string
		got, limit float64
	}{{"p50", f.P50, o.P50}, {"p95", f.P95, o.P95}, {"p99", f.P99, o.P99}} {
		if latency.limit == 0 {
			continue
		}
		if set++; latency.got > latency.limit {
			add(specialist.High, "slo-"+latency.name, "%s is %.1f ms; the objective is %g ms. Most time went to %s", latency.name, latency.got, latency.limit, f.Bottleneck)
		}
	}
	if o.MinRPS > 0 {
		if set++; f.RPS < o.MinRPS {
			add(specialist.High, "slo-throughput", "%.1f requests a second; the objective is %g", f.RPS, o.MinRPS)
		}
	}
	for _, threshold := range f.crossed {
		add(specialist.High, "threshold", "The script's threshold %s was crossed", threshold)
	}
	if f.failedChecks > 0 {
		add(specialist.Medium, "checks", "%d of the script's checks failed", f.failedChecks)
	}
	if f.redirects > 0 {
		add(specialist.Medium, "redirects", "%d answers were redirects, which are not followed: name the final URL", f.redirects)
	}
	if o.P99 > 0 && f.Requests < 100 || o.P95 > 0 && f.Requests < 20 {
		add(specialist.Medium, "few-requests", "%d requests are too few for that percentile", f.Requests)
	}
	return findings, set
}

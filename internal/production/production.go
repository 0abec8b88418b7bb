// Package production is the production-quality-engineer: it checks service level objectives against live metrics.
package production

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// The states of a service. Unknown is never healthy.
const (
	Healthy   = "healthy"
	Degraded  = "degraded"
	Unhealthy = "unhealthy"
	Unknown   = "unknown"
)

// The burn rates that spend 2% of a 30-day budget in an hour, and 5% in six.
const (
	fastBurn = 14.4
	slowBurn = 6
)

// Grants is the agent's profile. A request to another program counts as executing.
type Grants struct {
	Project grant.ReadProject
	Network grant.Execute
}

// Request names the objectives, and one source of metrics.
type Request struct {
	Prometheus string       `json:"prometheus,omitempty" jsonschema_description:"URL"`
	Metrics    string       `json:"metrics,omitempty" jsonschema_description:"Or a file in Prometheus text format"`
	SLOs       jsonarg.Text `json:"slos,omitempty" jsonschema_description:"A file, or JSON: [{name, objective: 99.9, total: SELECTOR, bad or good: SELECTOR}]"`
	Canary     bool         `json:"canary,omitempty"`
	Scenario   string       `json:"scenario,omitempty" jsonschema_description:"File whose allowed_hosts gives consent"`
}

// Report is the service's state, which is that of its worst objective.
type Report struct {
	Status  string       `json:"status"`
	Verdict verdict.Word `json:"verdict"`
	// Action is keep monitoring, promote, investigate, rollback or restore metrics.
	Action string `json:"action"`
	// SLOs are worst first.
	SLOs []*Standing `json:"slos"`
	Exit int         `json:"exit,omitempty"`
	Next string      `json:"next"`
}

// Standing is how one objective is doing.
type Standing struct {
	Name      string  `json:"name"`
	Objective float64 `json:"objective"`
	Status    string  `json:"status"`
	Reason    string  `json:"reason"`
	// BudgetLeft is the percentage of the error budget that the longest window has left.
	BudgetLeft *float64 `json:"budget_left,omitempty"`
	Windows    []Window `json:"windows"`
}

// Window is an objective's events over one stretch of time.
type Window struct {
	Window string  `json:"window"`
	Total  float64 `json:"total"`
	Bad    float64 `json:"bad"`
	// BurnRate is 1 when the budget lasts exactly as long as the objective's window.
	BurnRate float64 `json:"burn_rate"`
}

// source counts events.
type source interface {
	// windows lists the stretches to measure, shortest first.
	windows(s *slo) []string
	// count sums the selected counters over a window. found is false if nothing is selected.
	count(ctx context.Context, s selector, window string) (n float64, found bool, err error)
}

// noData is the error for an objective that cannot be measured.
type noData string

func (e noData) Error() string { return string(e) }

// Assess measures each objective.
func Assess(ctx context.Context, g Grants, in Request) (*Report, error) {
	from, err := open(g.Project, in)
	if err != nil {
		return nil, err
	}
	slos, err := readSLOs(ctx, g.Project, in.SLOs, from)
	if err != nil {
		return nil, err
	}
	r := &Report{}
	for _, s := range slos {
		standing := &Standing{Name: s.Name, Objective: s.Objective, Windows: []Window{}}
		err := standing.measure(ctx, from, s)
		if lack, ok := errors.AsType[noData](err); ok {
			standing.Status, standing.Reason = Unknown, string(lack)
		} else if err != nil {
			return nil, err
		}
		r.SLOs = append(r.SLOs, standing)
	}
	order := []string{Unhealthy, Degraded, Unknown, Healthy}
	slices.SortStableFunc(r.SLOs, func(a, b *Standing) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	r.decide(r.SLOs[0], in.Canary)
	return r, nil
}

func open(project grant.ReadProject, in Request) (source, error) {
	switch {
	case (in.Prometheus == "") == (in.Metrics == ""):
		return nil, fault.Usage("there must be one source of metrics").WithFix("give either prometheus, a URL, or metrics, a file")
	case in.Metrics != "":
		return readMetrics(project, in.Metrics)
	}
	return connect(project, in)
}

func (r *Report) decide(worst *Standing, canary bool) {
	r.Status = worst.Status
	switch r.Status {
	case Healthy:
		r.Verdict, r.Action = verdict.Pass, "keep monitoring"
		if canary {
			r.Action = "promote"
		}
	case Degraded:
		r.Verdict, r.Action = verdict.Conditional, "investigate"
		if canary {
			r.Action = "rollback"
		}
	case Unhealthy:
		r.Verdict, r.Action = verdict.Fail, "rollback"
	default:
		r.Verdict, r.Action = verdict.Inconclusive, "restore metrics"
	}
	r.Exit = r.Verdict.Exit()
	r.Next = fmt.Sprintf("%s%s. %s: %s.", strings.ToUpper(r.Action[:1]), r.Action[1:], worst.Name, worst.Reason)
}

func (s *Standing) measure(ctx context.Context, from source, o *slo) error {
	for _, window := range from.windows(o) {
		total, bad, err := o.events(ctx, from, window)
		if err != nil {
			return err
		}
		s.Windows = append(s.Windows, Window{window, round(total), round(bad), round(bad / total / (1 - o.Objective/100))})
	}
	longest := s.Windows[len(s.Windows)-1]
	s.BudgetLeft = new(round(100 * (1 - longest.BurnRate)))
	s.Status, s.Reason = judge(s.Windows)
	return nil
}

func round(n float64) float64 { return math.Round(n*1e4) / 1e4 }

// judge calls a burn an outage only if a long window and a short one both show it: it is large, and it is still going on.
func judge(windows []Window) (status, reason string) {
	burn := map[string]float64{}
	for _, w := range windows {
		burn[w.Window] = w.BurnRate
	}
	const burning = "the error budget burns %.3g times as fast as it may (window: %s)"
	worst := slices.MaxFunc(windows, func(a, b Window) int { return cmp.Compare(a.BurnRate, b.BurnRate) })
	switch {
	case burn["1h"] >= fastBurn && burn["5m"] >= fastBurn:
		return Unhealthy, fmt.Sprintf(burning, burn["1h"], "1h")
	case burn["6h"] >= slowBurn && burn["30m"] >= slowBurn:
		return Unhealthy, fmt.Sprintf(burning, burn["6h"], "6h")
	case burn[wholeFile] >= slowBurn:
		return Unhealthy, fmt.Sprintf(burning, burn[wholeFile], wholeFile)
	case worst.BurnRate > 1:
		return Degraded, fmt.Sprintf(burning, worst.BurnRate, worst.Window)
	}
	return Healthy, fmt.Sprintf("the highest burn rate is %.3g", worst.BurnRate)
}

// Package chaos is the chaos-test-engineer: a fault between a program and its dependency, through Toxiproxy.
package chaos

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/loopback"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
)

const (
	hypothesisFile = "hypothesis.json"
	injectorFile   = "toxiproxy.json"
	rollbackFile   = "rollback.log"
	maxSeconds     = 3600
)

func stateFile(phase string) string { return "steady-state-" + phase + ".json" }

type input struct {
	app.Target
	Upstream string `json:"upstream,omitempty" jsonschema_description:"The dependency's host:port. A proxy to it is started, and given to start as $WT_DEPENDENCY. Without a target, the proxy itself is probed"`
	Listen   string `json:"listen,omitempty" jsonschema_description:"That proxy's host:port (default: a free one)"`
	API      string `json:"toxiproxy_url,omitempty" jsonschema_description:"A Toxiproxy that already runs, in place of upstream"`
	Proxy    string `json:"proxy,omitempty" jsonschema_description:"The name of its proxy"`

	Fault     string      `json:"fault,omitempty" jsonschema:"enum=latency,enum=timeout,enum=reset_peer,enum=bandwidth" jsonschema_description:"Default: latency"`
	LatencyMS int         `json:"latency_ms,omitempty" jsonschema_description:"Default: 1000"`
	Radius    int         `json:"blast_radius_pct" jsonschema_description:"The share of connections hit, 1 to 100. 100 only on this machine"`
	Seconds   float64     `json:"rollback_after_sec" jsonschema_description:"The fault is removed by then"`
	Steady    steadyState `json:"steady_state" jsonschema_description:"What must hold before, during and after. The error rate is a share, by default 0"`
	Probes    int         `json:"probes,omitempty" jsonschema_description:"Requests in each phase (default: 20)"`
}

type steadyState struct {
	P95          float64 `json:"p95_ms,omitempty"`
	MaxErrorRate float64 `json:"max_error_rate,omitempty"`
	BodyContains string  `json:"body_contains,omitempty"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name:       "chaos-test-engineer",
		Brief:      "Injects a network fault with Toxiproxy, and rolls it back. Passes only if the steady state held throughout and the rollback worked.",
		Programs:   []specialist.Program{toxiproxy},
		ReportFile: "chaos-findings.md", Collect: collect, Judge: judge,
	})
}

func (in input) validate() error {
	switch {
	case in.Radius < 1 || in.Radius > 100:
		return fault.Usage("blast_radius_pct must be from 1 to 100")
	case in.Seconds <= 0 || in.Seconds > maxSeconds:
		return fault.Usage("rollback_after_sec must be above 0, and at most %d", maxSeconds)
	case in.Probes < 0 || in.Probes > 10_000 || in.LatencyMS < 0 || in.Steady.P95 < 0:
		return fault.Usage("probes must be from 1 to 10000, and no time can be negative")
	case in.Steady.MaxErrorRate < 0 || in.Steady.MaxErrorRate >= 1:
		return fault.Usage("max_error_rate is a share from 0 to below 1").WithFix("write 1%% as 0.01")
	case (in.Upstream == "") == (in.API == "") || in.API != "" && (in.Proxy == "" || !in.Given()):
		return fault.Usage(`give either "upstream", or "toxiproxy_url" with "proxy" and a target`)
	case in.Listen != "" && !isLocal(in.Listen):
		return fault.Usage("listen must be a host:port on loopback")
	}
	if _, _, err := net.SplitHostPort(in.Upstream); in.Upstream != "" && (err != nil || strings.Contains(in.Upstream, "/")) {
		return fault.Usage("upstream must be a host:port, such as 127.0.0.1:5432")
	}
	return nil
}

func isLocal(address string) bool {
	parsed, err := app.ParseURL(address)
	return err == nil && loopback.IsHost(parsed.Hostname())
}

// guard checks all that the experiment touches, before anything starts.
func (in input) guard(run *specialist.Run) error {
	for _, address := range []string{in.Upstream, in.API, in.URL} {
		if address == "" || strings.HasPrefix(address, "/") {
			continue
		}
		if err := run.CheckTarget(address); err != nil {
			return err
		}
		if in.Radius == 100 && !isLocal(address) {
			return fault.Usage("a blast radius of 100%% is only for a sandbox on this machine")
		}
	}
	return nil
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	if err := cmp.Or(in.validate(), in.guard(run)); err != nil {
		return err
	}
	injector, err := openInjector(ctx, run, g, in)
	if err != nil {
		return err
	}
	defer injector.close()
	if in.Start == "" && (in.URL == "" || strings.HasPrefix(in.URL, "/")) {
		in.URL = "http://" + injector.Listen + in.URL
	}
	address, stop, err := in.Open(ctx, run, g.Execute, "WT_DEPENDENCY="+injector.Listen)
	if err != nil {
		return err
	}
	defer stop()
	e := experiment{in, run, injector, address}
	before := e.probe(ctx, "before")
	if before.breach(in.Steady) == "" {
		err = e.disturb(ctx)
	}
	return errors.Join(err, ctx.Err(), run.WriteJSON(stateFile("before"), before), run.WriteJSON(hypothesisFile, in))
}

type experiment struct {
	input
	run      *specialist.Run
	injector *injector
	address  string
}

func (e experiment) disturb(ctx context.Context) error {
	var during state
	faulty, cancel := context.WithTimeout(ctx, time.Duration(e.Seconds*float64(time.Second)))
	defer cancel()
	err := e.injector.inject(faulty)
	if err == nil {
		during = e.probe(faulty, "during")
	}
	// Also after a failed injection, which may have arrived all the same.
	log, rollbackErr := e.injector.rollBack(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return errors.Join(rollbackErr, err)
	}
	return errors.Join(
		e.run.WriteJSON(stateFile("during"), during), e.run.Write(rollbackFile, log),
		e.run.WriteJSON(injectorFile, e.injector.record), e.run.WriteJSON(stateFile("after"), e.probe(ctx, "after")),
	)
}

// probe asks the target, one request at a time, until it has enough answers or ctx ends.
func (e experiment) probe(ctx context.Context, phase string) (s state) {
	progress.Report(ctx, "probing %s the fault", phase)
	for range cmp.Or(e.Probes, 20) {
		began := time.Now()
		problem := e.ask(ctx)
		p := probe{MS: float64(time.Since(began).Microseconds()) / 1000, Problem: problem}
		if ctx.Err() != nil {
			s.Unanswered = p.MS
			break
		}
		s.Probes = append(s.Probes, p)
	}
	return s
}

func (e experiment) ask(ctx context.Context) (problem string) {
	ctx, cancel := context.WithTimeout(ctx, max(10*time.Second, time.Duration(2*e.Steady.P95)*time.Millisecond))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.address, nil)
	if err != nil {
		return err.Error()
	}
	// Toxiproxy picks its victims by connection.
	request.Close = true
	response, err := e.run.HTTPClient().Do(request)
	if err != nil {
		return err.Error()
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, 8<<20))
	switch err = errors.Join(err, response.Body.Close()); {
	case err != nil:
		return err.Error()
	case response.StatusCode >= 400:
		return "status " + response.Status
	case !strings.Contains(string(body), e.Steady.BodyContains):
		return "the body lacks the expected text"
	}
	return ""
}

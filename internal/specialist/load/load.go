// Package load is the load-performance-engineer: hey or k6, judged by the caller's objectives.
package load

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	heyFile   = "hey.csv"
	k6File    = "k6-summary.json"
	maxSent   = 1_000_000
	maxAtOnce = 1000
)

var (
	hey = specialist.Program{Name: "hey", Install: "go install github.com/rakyll/hey@latest, or k6 from https://k6.io"}
	k6  = specialist.Program{Name: "k6", Install: "see https://k6.io"}
)

//go:embed k6.js
var k6Script []byte

type input struct {
	app.Target
	objectives
	Script      string            `json:"script,omitempty" jsonschema_description:"A k6 script, whose thresholds count too. It gets the target as BASE_URL"`
	Tool        string            `json:"tool,omitempty" jsonschema:"enum=hey,enum=k6" jsonschema_description:"Default: the first that is installed"`
	Requests    int               `json:"requests,omitempty" jsonschema_description:"Default: 200"`
	Concurrency int               `json:"concurrency,omitempty" jsonschema_description:"Default: 10"`
	Method      string            `json:"method,omitempty"`
	Body        string            `json:"body,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
}

type objectives struct {
	P50       float64  `json:"p50_ms,omitempty"`
	P95       float64  `json:"p95_ms,omitempty"`
	P99       float64  `json:"p99_ms,omitempty"`
	ErrorRate *float64 `json:"max_error_rate,omitempty" jsonschema_description:"From 0 to 1. An error is no answer, or a status of 400 and above"`
	MinRPS    float64  `json:"min_rps,omitempty" jsonschema_description:"Requests a second"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name:       "load-performance-engineer",
		Brief:      "Puts load on a URL with hey or k6. Fails when an objective for latency, errors or throughput is missed; there are no default objectives.",
		Programs:   []specialist.Program{hey, k6},
		ReportFile: "load-findings.md", Collect: collect, Judge: judge,
	})
}

// shape is the load to make. hey gives each worker an equal share, so the requests are rounded up to that.
func (in input) shape() (requests, workers int) {
	requests = cmp.Or(in.Requests, 200)
	workers = min(cmp.Or(in.Concurrency, 10), requests)
	return (requests + workers - 1) / workers * workers, workers
}

func (in input) validate() error {
	switch {
	case in.Requests < 0 || in.Requests > maxSent || in.Concurrency < 0 || in.Concurrency > maxAtOnce:
		return fault.Usage("requests must be from 1 to %d, and concurrency from 1 to %d", maxSent, maxAtOnce)
	case min(in.P50, in.P95, in.P99, in.MinRPS) < 0:
		return fault.Usage("an objective cannot be negative")
	case in.ErrorRate != nil && (*in.ErrorRate < 0 || *in.ErrorRate >= 1):
		return fault.Usage("max_error_rate is a share from 0 to below 1").WithFix("write 1%% as 0.01")
	}
	return nil
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) (err error) {
	if err := in.validate(); err != nil {
		return err
	}
	if !in.Given() && in.Script == "" {
		if in.Script, err = findScript(ctx, g); err != nil {
			return err
		}
	}
	if json.Valid([]byte(in.Body)) && !strings.Contains(strings.ToLower(fmt.Sprint(slices.Collect(maps.Keys(in.Headers)))), "content-type") {
		headers := map[string]string{"Content-Type": "application/json"}
		maps.Copy(headers, in.Headers)
		in.Headers = headers
	}
	tools := []specialist.Program{hey, k6}
	if in.Script != "" || in.Tool == k6.Name {
		tools = tools[1:]
	} else if in.Tool == hey.Name {
		tools = tools[:1]
	}
	// A script without a target may still reach this machine, which the scenario may call production.
	address := "localhost"
	if in.Given() || in.Script == "" {
		var stop func()
		if address, stop, err = in.Open(ctx, run, g.Execute); err != nil {
			return err
		}
		defer stop()
	}
	_, tool, err := run.Find(tools...)
	if err = cmp.Or(run.CheckTarget(address), err); err != nil {
		return err
	}
	if tool == k6 {
		return in.runK6(ctx, run, g, address)
	}
	_, err = run.Exec(ctx, g.Execute, specialist.Command{Program: hey, Args: in.heyArguments(address), StdoutFile: heyFile})
	return err
}

// findScript gives the project's k6 script, if it has exactly one.
func findScript(ctx context.Context, g specialist.Runs) (string, error) {
	files, err := worktree.Files(ctx, g.Project.Root())
	files = slices.DeleteFunc(files, func(file string) bool {
		if ext := path.Ext(file); ext != ".js" && ext != ".ts" {
			return true
		}
		text, _ := g.Project.ReadText(file, 1<<20)
		return !strings.Contains(strings.ReplaceAll(string(text), "'", `"`), `from "k6/http"`)
	})
	switch {
	case err != nil || len(files) == 0:
		return "", err
	case len(files) > 1:
		return "", fault.Usage(`name one of the k6 scripts in "script": %s`, strings.Join(files[:min(len(files), 10)], ", "))
	}
	return files[0], nil
}

func (in input) method() string { return strings.ToUpper(cmp.Or(in.Method, "GET")) }

func (in input) heyArguments(address string) []string {
	requests, workers := in.shape()
	args := []string{"-o=csv", "-disable-redirects", "-n=" + strconv.Itoa(requests), "-c=" + strconv.Itoa(workers), "-m=" + in.method(), "-d=" + in.Body}
	for _, name := range slices.Sorted(maps.Keys(in.Headers)) {
		args = append(args, "-H="+name+": "+in.Headers[name])
	}
	return append(args, address)
}

func (in input) runK6(ctx context.Context, run *specialist.Run, g specialist.Runs, address string) error {
	proxy, err := app.NewProxy(run.CheckTarget)
	if err != nil {
		return err
	}
	defer proxy.Close()
	script, env := run.Temp("load.js"), proxy.Env()
	if in.Given() {
		env = append(env, "BASE_URL="+address)
	}
	if in.Script != "" {
		script, _, err = g.Project.Resolve(in.Script)
	} else {
		requests, workers := in.shape()
		shape, shapeErr := json.Marshal(map[string]any{"requests": requests, "workers": workers, "method": in.method(), "body": in.Body, "headers": in.Headers})
		env, err = append(env, "WT_SHAPE="+string(shape)), errors.Join(shapeErr, os.WriteFile(script, k6Script, 0o600))
	}
	if err != nil {
		return err
	}
	_, err = run.Exec(ctx, g.Execute, specialist.Command{Program: k6, Env: env, Args: []string{
		"run", "--quiet", "--no-usage-report", "--address=", "--summary-trend-stats=med,p(95),p(99)", "--summary-export=" + run.Temp(k6File), script,
	}})
	if refused := proxy.Refused(); err == nil && len(refused) > 0 {
		err = run.CheckTarget(refused[0])
	}
	return cmp.Or(err, run.Keep(k6File, run.Temp(k6File)))
}

package live_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const load = "load-performance-engineer"

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestLoadAgainstObjectives(t *testing.T) {
	for _, tool := range []string{"hey", "k6"} {
		t.Run(tool, func(t *testing.T) {
			testkit.Program(t, tool)
			var count atomic.Int32
			site := serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Method != http.MethodPost || r.Header.Get("X-Shop") != "north":
					w.WriteHeader(http.StatusBadRequest)
				case r.URL.Path == "/slow":
					time.Sleep(30 * time.Millisecond)
				case r.URL.Path == "/drops" && count.Add(1)%4 == 0:
					panic(http.ErrAbortHandler)
				}
			})
			p := testkit.NewProject(t, nil)
			input := func(path, objectives string) string {
				return fmt.Sprintf(`{"tool": %q, "target": %q, "requests": 40, "method": "post", "body": "a", "headers": {"X-Shop": "north"}%s}`, tool, site+path, objectives)
			}
			specialisttest.Want(p, verdict.Fail, load, input("/slow", `, "p95_ms": 20`)).Finding("slo-p95")
			specialisttest.Want(p, verdict.Fail, load, input("/drops", `, "max_error_rate": 0.01`)).Says("25% of the requests failed")
			specialisttest.Want(p, verdict.Pass, load, input("/", `, "p95_ms": 60000, "max_error_rate": 0`)).Says("40 requests")
			specialisttest.Want(p, verdict.Conditional, load, input("/", ``)).Says("NO_OBJECTIVE")
		})
	}
}

func TestK6ScriptIsFoundAndGuarded(t *testing.T) {
	testkit.Program(t, "k6")
	var reached atomic.Int32
	site := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		w.WriteHeader(http.StatusOK)
	})
	script := func(url, threshold string) string {
		return fmt.Sprintf(`import http from 'k6/http';
			export const options = { iterations: 3, thresholds: { http_reqs: [%q] } };
			export default () => { http.get(%q); };`, threshold, url)
	}
	// The guard does not take this address for loopback, though it could only lead to the test's own server.
	p := testkit.NewProject(t, map[string]string{"perf/smoke.js": script(strings.Replace(site, "127.0.0.1", "0.0.0.0", 1), "count>0")})
	specialisttest.Want(p, verdict.Skip, load, `{}`).Says("TARGET_NOT_AUTHORIZED")
	p.Write("load.md", "---\nenvironment: production\ntarget: "+site+"\n---\n")
	specialisttest.Want(p, verdict.Skip, load, `{"scenario": "load.md"}`).Says("PRODUCTION_NOT_AUTHORIZED")
	if reached.Load() != 0 {
		t.Fatal("a request passed the guard")
	}
	p.Write("perf/smoke.js", script(site, "count>3"))
	specialisttest.Want(p, verdict.Fail, load, `{}`).Finding("threshold")
	p.Write("perf/smoke.js", script(site, "count>2"))
	specialisttest.Want(p, verdict.Pass, load, `{}`)
}

func TestMissingProgramsSkip(t *testing.T) {
	p := testkit.NewProject(t, nil)
	p.Env = append(p.Env, "PATH="+t.TempDir())
	site := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	specialisttest.Want(p, verdict.Skip, load, fmt.Sprintf(`{"target": %q}`, site)).Says("go install")
	specialisttest.Want(p, verdict.Skip, chaos, experiment(site, ``)).Says("toxiproxy-server is not installed")
}

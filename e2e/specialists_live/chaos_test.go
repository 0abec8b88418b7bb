package live_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const chaos = "chaos-test-engineer"

func experiment(dependency, more string) string {
	return fmt.Sprintf(`{"upstream": %q, "fault": "reset_peer", "blast_radius_pct": 100, "rollback_after_sec": 300, "probes": 5, "steady_state": {"body_contains": "price"}%s}`,
		strings.TrimPrefix(dependency, "http://"), more)
}

const shop = `const http = require('node:http'), mode = process.argv[2];
http.createServer((_, answer) => {
	if (mode === 'alone') return answer.end('price 1');
	const fail = () => answer.writeHead(mode === 'fallback' ? 200 : 502).end('price unknown');
	http.get('http://' + process.env.WT_DEPENDENCY, { agent: false }, got => got.on('error', fail).pipe(answer)).on('error', fail);
}).listen(process.env.PORT, '127.0.0.1');`

func TestFaultInADependency(t *testing.T) {
	testkit.Program(t, "toxiproxy-server")
	prices := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "price 7") })
	p := testkit.NewProject(t, map[string]string{"shop.js": shop})
	start := func(mode string) string { return experiment(prices, `, "start": "node shop.js `+mode+`"`) }

	specialisttest.Want(p, verdict.Fail, chaos, start("plain")).Says("5 of 5 requests failed").Finding("steady-state-broken")
	held := specialisttest.Want(p, verdict.Pass, chaos, start("fallback"))
	for file, text := range map[string]string{"rollback.log": "is gone", "hypothesis.json": "price", "steady-state-after.json": "probes", "toxiproxy.json": "reset_peer"} {
		if !strings.Contains(held.Evidence(file), text) {
			t.Errorf("%s lacks %q", file, text)
		}
	}
	specialisttest.Want(p, verdict.Inconclusive, chaos, start("alone")).Says("FAULT_MISSED")
	specialisttest.Want(p, verdict.Inconclusive, chaos, experiment(serve(t, http.NotFound), ``)).Says("NO_STEADY_STATE")
}

func TestCancelRollsBack(t *testing.T) {
	program := testkit.Program(t, "toxiproxy-server")
	p := testkit.NewProject(t, nil)
	address, err := app.FreeAddress()
	testkit.Must(t, err)
	_, port, _ := net.SplitHostPort(address)
	server := p.Command(program, "-host", "127.0.0.1", "-port", port)
	testkit.Must(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })

	api := func(method, path, body string) string {
		request, _ := http.NewRequestWithContext(t.Context(), method, "http://"+address+path, strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return ""
		}
		defer func() { _ = response.Body.Close() }()
		text, _ := io.ReadAll(response.Body)
		return string(text)
	}
	var asked atomic.Int32
	site := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if asked.Add(1) > 1 {
			<-r.Context().Done()
		}
	})
	testkit.Eventually(t, "Toxiproxy", func() bool { return api("GET", "/version", "") != "" })
	api("POST", "/proxies", fmt.Sprintf(`{"name": "db", "listen": "127.0.0.1:0", "upstream": %q}`, strings.TrimPrefix(site, "http://")))

	run := p.Command(testkit.Binary(t), "specialist", chaos, fmt.Sprintf(
		`{"toxiproxy_url": %q, "proxy": "db", "target": %q, "blast_radius_pct": 50, "rollback_after_sec": 600, "probes": 1, "steady_state": {"p95_ms": 300000}}`, address, site))
	testkit.Must(t, run.Start())
	testkit.Eventually(t, "the fault", func() bool { return strings.Contains(api("GET", "/proxies/db/toxics", ""), "latency") })
	testkit.Must(t, run.Process.Signal(os.Interrupt))
	if run.Wait() == nil {
		t.Error("a cancelled experiment exited 0")
	}
	if left := api("GET", "/proxies/db/toxics", ""); strings.TrimSpace(left) != "[]" {
		t.Errorf("the fault was left in place: %s", left)
	}
}

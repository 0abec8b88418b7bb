package production_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/production"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
)

const tool = "production-quality-engineer"

func availability(job, label string) string {
	return fmt.Sprintf(`[{"name": "availability", "objective": 99, "total": "http_requests_total{job='%s'}", "bad": "http_requests_total{job='%[1]s', %s=~'5..'}"}]`, job, label)
}

func assess(t *testing.T, client *mcptest.Client, status, action string, args mcptest.Args) (report production.Report) {
	t.Helper()
	answer := client.Call(&report, tool, args)
	if report.Status != status || report.Action != action || (report.Exit == 0) != (status == production.Healthy) {
		t.Errorf("%v: want %s and %s: %s", args, status, action, answer.Text)
	}
	return report
}

// history gives each job 1,000 requests a minute, from seven hours ago until an hour from now, so that a slow test sees the same.
func history(now time.Time) string {
	var text strings.Builder
	text.WriteString("# TYPE http_requests counter\n")
	series := func(job, code string, from, until int, perMinute func(minute int) int) {
		for minute, count := from, 0; minute <= until; minute++ {
			count += perMinute(minute)
			fmt.Fprintf(&text, "http_requests_total{job=%q,code=%q} %d %d\n", job, code, count, now.Unix()+60*int64(minute))
		}
	}
	errorsOf := map[string]func(int) int{
		"steady":    func(int) int { return 2 },
		"leaking":   func(int) int { return 20 },
		"down":      func(minute int) int { return map[bool]int{true: 500}[minute > -40] },
		"recovered": func(minute int) int { return map[bool]int{true: 900}[minute > -100 && minute < -45] },
	}
	for job, errors := range errorsOf {
		series(job, "200", -420, 60, func(minute int) int { return 1000 - errors(minute) })
		series(job, "500", -420, 60, errors)
	}
	thousand := func(int) int { return 1000 }
	series("flawless", "200", -420, 60, thousand)
	series("silent", "200", -420, -20, thousand)
	series("idle", "200", -420, 60, func(int) int { return 0 })
	series("burst", "200", -420, 60, thousand)
	series("burst", "500", -10, 60, func(minute int) int { return map[bool]int{true: 5000}[minute == -10] })
	return text.String() + "# EOF\n"
}

func startPrometheus(t *testing.T) string {
	program := testkit.Program(t, "prometheus")
	p := testkit.NewProject(t, map[string]string{"history.txt": history(time.Now()), "prometheus.yml": "global: {}\n"})
	if out, err := p.Command(testkit.Program(t, "promtool"), "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=24h", "history.txt", "data").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for range 5 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		testkit.Must(t, err)
		address := listener.Addr().String()
		testkit.Must(t, listener.Close())
		if serves(t, p.Command(program, "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+address)) {
			return "http://" + address
		}
	}
	t.Fatal("Prometheus did not start")
	return ""
}

// serves reports false if the server ends, as it does when another process took its port.
func serves(t *testing.T, server *exec.Cmd) (ready bool) {
	log := proc.NewBuffer(0)
	server.Stderr = log
	testkit.Must(t, server.Start())
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-ended
	})
	testkit.Eventually(t, "Prometheus", func() bool {
		select {
		case <-ended:
			return true
		default:
			ready = strings.Contains(string(log.Bytes()), "Server is ready to receive web requests")
			return ready
		}
	})
	return ready
}

func TestBurnRatesComeFromARealPrometheus(t *testing.T) {
	url, client := startPrometheus(t), mcptest.Connect(testkit.NewProject(t, nil))
	for _, c := range [][4]string{
		{"steady", "code", production.Healthy, "keep monitoring"},
		{"flawless", "code", production.Healthy, "keep monitoring"},
		{"leaking", "code", production.Degraded, "investigate"},
		{"recovered", "code", production.Degraded, "investigate"},
		{"burst", "code", production.Degraded, "investigate"},
		{"down", "code", production.Unhealthy, "rollback"},
		{"down", "status", production.Unknown, "restore metrics"},
		{"silent", "code", production.Unknown, "restore metrics"},
		{"idle", "code", production.Unknown, "restore metrics"},
		{"typo", "code", production.Unknown, "restore metrics"},
	} {
		assess(t, client, c[2], c[3], mcptest.Args{"prometheus": url, "slos": availability(c[0], c[1])})
	}
	report := assess(t, client, production.Healthy, "promote", mcptest.Args{"prometheus": url + "/", "slos": availability("steady", "code"), "canary": true})
	if hour := report.SLOs[0].Windows[2]; hour.BurnRate != 0.2 || hour.Total != 60_000 {
		t.Errorf("the hour is %+v", hour)
	}
}

func TestAMetricsFileIsJudgedAsOneWindow(t *testing.T) {
	p := testkit.NewProject(t, nil)
	client, args := mcptest.Connect(p), mcptest.Args{"metrics": "metrics.txt"}
	write := func(errors string) {
		p.Write("metrics.txt", "\uFEFF# TYPE http_requests_total counter\r\nhttp_requests_total{status=\"200\",path=\"/a} b\"} 1e4 1700000000\r\n"+
			"http_requests_total{status=\"503\"} "+errors+"\r\nlatency_bucket{le=\"0.3\"} 900\r\nlatency_count 1000\r\n")
	}
	for errors, want := range map[string][2]string{
		"1": {production.Healthy, "keep monitoring"}, "30": {production.Degraded, "investigate"},
		"900": {production.Unhealthy, "rollback"}, "NaN": {production.Unknown, "restore metrics"},
	} {
		write(errors)
		assess(t, client, want[0], want[1], args)
	}
	p.Write("slos.yaml", "slos:\n- {name: latency, objective: 95, total: latency_count, good: 'latency_bucket{le=\"0.3\"}'}\n")
	if report := assess(t, client, production.Degraded, "investigate", args); *report.SLOs[0].BudgetLeft != -100 {
		t.Errorf("got %+v", report.SLOs[0])
	}
	p.Write("metrics.txt", "")
	assess(t, client, production.Unknown, "restore metrics", args)
}

func TestBadInputIsAnError(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>Sign in</html>") }))
	defer page.Close()
	client := mcptest.Connect(testkit.NewProject(t, map[string]string{"m.txt": "a 1\n", "page.html": "<html>"}))
	for _, c := range []struct {
		args mcptest.Args
		code string
	}{
		{nil, "ERR_USAGE"},
		{mcptest.Args{"prometheus": page.URL}, "ERR_QUERY_FAILED"},
		{mcptest.Args{"metrics": "page.html"}, "ERR_METRICS_INVALID"},
		{mcptest.Args{"metrics": "m.txt"}, "ERR_NO_WINDOW_DATA"},
		{mcptest.Args{"metrics": "m.txt", "slos": `[{"objective": 0.999, "total": "a", "bad": "a"}]`}, "ERR_SLO_INVALID"},
		{mcptest.Args{"metrics": "m.txt", "slos": `[{"objective": 99, "total": "a or vector(1)", "bad": "a"}]`}, "ERR_SLO_INVALID"},
		{mcptest.Args{"metrics": "m.txt", "slos": `{"slos": []}`}, "ERR_SLO_INVALID"},
	} {
		if answer := client.Try(nil, tool, c.args); answer.Code != c.code {
			t.Errorf("%v gave %s", c.args, answer.Text)
		}
	}
}

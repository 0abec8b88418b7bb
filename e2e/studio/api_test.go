package studio_test

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/fakeseat"
)

func TestMain(m *testing.M) {
	fakeseat.Play()
	os.Exit(m.Run())
}

type studio struct {
	*testkit.Project
	*fakeseat.Seats
	address *url.URL
	token   string
}

func open(p *testkit.Project, script func(fakeseat.Prompt) fakeseat.Act) *studio {
	s := &studio{Project: p, Seats: fakeseat.Use(p, script, "alpha", "beta")}
	cmd := p.Command(testkit.Binary(p.T), "studio", "--port", "0")
	stdout, err := cmd.StdoutPipe()
	testkit.Must(p.T, err)
	testkit.Must(p.T, cmd.Start())
	p.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		for _, f := range crew.Folders(p.Root) {
			// The test's context has ended, and with it p.Run.
			cancel := exec.Command(cmd.Path, "crew", "cancel", f.ID())
			cancel.Dir, cancel.Env = cmd.Dir, cmd.Env
			_ = cancel.Run()
			testkit.Eventually(p.T, "the driver to end", func() bool { return !f.Driven() })
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	testkit.Must(p.T, err)
	s.address, err = url.Parse(strings.TrimSpace(line[strings.Index(line, "http://"):]))
	testkit.Must(p.T, err)
	s.token = s.address.Query().Get("token")
	return s
}

// want makes a request with the token, and requires a status and a text in the reply. headers are names and values.
func (s *studio) want(status int, text, route, body string, headers ...string) http.Header {
	s.T.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, "http://"+s.address.Host+path, strings.NewReader(body))
	testkit.Must(s.T, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := http.DefaultClient.Do(request)
	testkit.Must(s.T, err)
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || !strings.Contains(string(reply), text) {
		s.T.Fatalf("%s: want %d with %q, got %d %.600s", route, status, text, response.StatusCode, reply)
	}
	return response.Header
}

func newProject(t *testing.T) *testkit.Project {
	t.Parallel()
	p := testkit.NewProject(t, map[string]string{"README.md": "A shop.\n"})
	p.Commit("Start")
	return p
}

func TestOnlyItsOwnPageOrTheTokenGetsIn(t *testing.T) {
	s := open(newProject(t), nil)
	s.want(200, `"ok"`, "GET /api/v1/health", "", "Origin", "http://"+s.address.Host)
	for _, route := range []string{"GET /api/v1/health", "POST /api/v1/runs", "GET /api/v1/runs?token=" + s.token, "GET /ws", "GET /ws?token=x"} {
		s.want(401, "token", route, "", "Authorization", "")
		s.want(401, "token", route, "", "Authorization", "Bearer wrong")
		s.want(403, "Host", route, "", "Host", "rebound.example:"+s.address.Port())
		s.want(403, "origin", route, "", "Origin", "http://127.0.0.1:1")
		s.want(403, "origin", route, "", "Origin", "null")
	}
	policy := s.want(200, "<title>", "GET /", "", "Authorization", "").Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	if result := s.RunJSON(nil, "studio", "--port", s.address.Port()); result.Code != "ERR_PORT_IN_USE" {
		t.Errorf("a busy port gives %+v", result)
	}
}

func TestARunThroughTheRoutes(t *testing.T) {
	s := open(newProject(t), func(fakeseat.Prompt) fakeseat.Act {
		return fakeseat.Act{Shell: "echo made >file", Say: "All done.\nVERDICT: PASS"}
	})
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, "ws://"+s.address.Host+"/ws?token="+s.token, nil)
	testkit.Must(t, err)
	defer func() { _ = socket.CloseNow() }()
	until := func(kind string) (e crew.Event) {
		for e.Type != kind {
			e = crew.Event{}
			testkit.Must(t, wsjson.Read(ctx, socket, &e))
		}
		return e
	}

	const runs = "/api/v1/runs"
	s.want(400, "colour", "POST "+runs, `{"problem": "x", "colour": 1}`)
	s.want(400, "limit", "POST "+runs, strings.Repeat(" ", 1<<20+1))
	s.want(404, "no crew run", "GET "+runs+"/absent", "")
	s.want(400, "phases", "POST /api/v1/workflows", `{"id": "two", "phases": []}`)
	s.want(201, "registered", "POST /api/v1/workflows", `{"id": "two", "phases": [{"id": "make", "gate": {"human_confirm": {}}}, {"id": "check", "kind": "review"}]}`)
	s.want(200, `"humanGates":["make"]`, "GET /api/v1/workflows/two", "")
	s.want(201, `"runId":"r"`, "POST "+runs, `{"problem": "Make a file", "workflow": "two", "sessionId": "r", "clisJson": "[\"beta\", \"alpha\"]"}`)
	if e := until("unitOutputDelta"); e.Seat != "beta" || !strings.HasPrefix("All done.\nVERDICT: PASS", e.Text) {
		t.Errorf("the first output is %+v", e)
	}
	until("awaitingHuman")

	s.want(200, "+made", "GET "+runs+"/r/gate", "")
	s.want(200, "All done.", "GET "+runs+"/r/units/make/output", "")
	s.want(200, "outputUnavailable", "GET "+runs+"/r/units/r:check/output", "")
	s.want(409, "cannot evaluate", "POST "+runs+"/r/reassign", `{"cli": "beta"}`)
	s.want(400, "roster", "POST "+runs+"/r/reassign", `{"cli": "gamma"}`)
	s.want(400, "approve", "POST "+runs+"/r/gate", `{}`)
	s.want(409, "gate_changed", "POST "+runs+"/r/gate", `{"approve": true, "ord": 1}`)
	s.want(200, "queued", "POST "+runs+"/r/inject", `{"message": "Look twice", "target": "alpha"}`)
	s.want(200, "executing", "POST "+runs+"/r/gate", `{"approve": true, "amend": "Be brief"}`)
	until("sessionCompleted")

	s.want(404, "no open gate", "GET "+runs+"/r/gate", "")
	s.want(409, "completed", "POST "+runs+"/r/cancel", "")
	s.want(200, `"returned":3`, "GET "+runs+"/r/events?type=unitDone,workerMessageInjected", "")
	if header := s.want(200, `"signature"`, "GET "+runs+"/r/evidence", ""); !strings.Contains(header.Get("Content-Disposition"), "r-evidence.json") {
		t.Errorf("the export's headers are %v", header)
	}
	for _, p := range s.Prompts("check") {
		if strings.Contains(p.Text+strings.Join(p.Env, " ")+strings.Join(p.Args, " "), s.token) {
			t.Error("a worker got the token")
		}
	}
}

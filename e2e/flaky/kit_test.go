package flaky_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const hunter, target = "flaky-test-hunter", "scenarios/target.md"

type files = map[string]string

// TestMain lets planted scenarios start this binary as $TOOL, for what bash cannot do.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && !strings.HasPrefix(os.Args[1], "-") {
		if err := tool(os.Args[1], os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func tool(mode, arg string) error {
	if mode == "work" {
		return workWithin(arg)
	}
	if mode == "bind" {
		listener, err := net.Listen("tcp", arg)
		if err != nil {
			return err
		}
		return listener.Close()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		err = os.WriteFile(arg, fmt.Append(nil, listener.Addr().(*net.TCPAddr).Port), 0o600)
	}
	if err != nil {
		return err
	}
	return http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
}

// workWithin computes for 15 ms, not counting the time in which others had the processor.
func workWithin(limit string) error {
	allowed, err := time.ParseDuration(limit)
	began := time.Now()
	for worked, last := time.Duration(0), began; worked < 15*time.Millisecond; {
		now := time.Now()
		worked, last = worked+min(now.Sub(last), 20*time.Microsecond), now
	}
	if time.Since(began) > allowed {
		return fmt.Errorf("the work took longer than %s", allowed)
	}
	return err
}

func scenario(name string, steps ...string) string {
	text := "---\nname: " + name + "\n---\n## Steps\n"
	for i, code := range steps {
		text += fmt.Sprintf("### Step %d: Check\n```bash\n%s\n```\n", i+1, code)
	}
	return text
}

// helpers are what planted code may call. turn counts the runs, and stands in for chance.
const helpers = `turn() { local n=0; [ ! -f "$OUTSIDE/n" ] || read -r n <"$OUTSIDE/n"; echo $((n + 1)) >"$OUTSIDE/n"; TURN=$n; }
get() { exec 7<>"/dev/tcp/127.0.0.1/$1"; printf 'GET %s HTTP/1.0\r\n\r\n' "$2" >&7; read -r _ STATUS _ <&7; exec 7>&-; }
`

var nextPort atomic.Int32

// fixedPort is free, and below the range from which the system hands ports out.
func fixedPort() string {
	for {
		port := fmt.Sprint(21000 + os.Getpid()%400*20 + int(nextPort.Add(1)))
		if tool("bind", ":"+port) == nil {
			return port
		}
	}
}

// newProject has $OUTSIDE, a folder that no copy covers, and $REMOTE, the port of a server that stands in for a remote one.
func newProject(t *testing.T, content files) *testkit.Project {
	var calls atomic.Int32
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/unwell" && calls.Add(1)%4 == 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(remote.Close)
	self, err := os.Executable()
	testkit.Must(t, err)
	p := testkit.NewProject(t, files{"helpers.bash": helpers})
	fill := strings.NewReplacer("FIXED", fixedPort(), "REMOTE_PORT", fmt.Sprint(remote.Listener.Addr().(*net.TCPAddr).Port))
	for name, text := range content {
		p.Write(name, fill.Replace(text))
	}
	p.Env = append(p.Env, "TOOL="+self, "OUTSIDE="+t.TempDir(), fill.Replace("REMOTE=REMOTE_PORT"), "TZ=UTC",
		"PATH="+filepath.Dir(testkit.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	return p
}

type result struct {
	Verdict                                    verdict.Word
	Code, Status, Cause, Reproduce, Quarantine string
	Basis                                      string `json:"cause_basis"`
	ScenarioID                                 string `json:"scenario_id"`
	EvidencePath                               string `json:"evidence_path"`
	Polluters                                  []string
	History                                    struct {
		Runs  int
		Flips int `json:"mixed_outcome_runs"`
	}
	printed string
}

func hunt(p *testkit.Project, input string) (r result) {
	p.T.Helper()
	var data json.RawMessage
	ran := p.RunJSON(&data, "specialist", hunter, input)
	if r.printed = ran.Stdout; json.Unmarshal(data, &r) != nil || r.Verdict == "" || ran.Exit != r.Verdict.Exit() {
		p.T.Fatalf("exit %d: %s%s", ran.Exit, ran.Stdout, ran.Stderr)
	}
	return r
}

// reproduces runs the result's command as a person would paste it.
func (r result) reproduces(p *testkit.Project) bool {
	out, err := p.Command("bash", "-c", r.Reproduce).CombinedOutput()
	if err != nil && strings.Contains(string(out), "Reproduced: ") {
		return true
	}
	p.T.Logf("%s: %s", r.Reproduce, out)
	return false
}

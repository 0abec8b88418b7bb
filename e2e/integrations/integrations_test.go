package integrations_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func project(t *testing.T) *testkit.Project {
	return testkit.NewProject(t, map[string]string{"word.txt": "hello", "scenarios/greet.md": "---\nname: greet\ncategory: cli\n---\n" +
		"### Step 1: Greet\n```bash\ncat word.txt\n```\n**Expect**: output contains `hello`\n"})
}

func useBus(p *testkit.Project, script string) {
	p.Write("../home/bin/wicked-bus", "#!/bin/sh\n"+script+"\n")
	p.Env = append(p.Env, "PATH="+p.Home+"/bin:"+os.Getenv("PATH"))
}

func useBrain(p *testkit.Project, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	p.T.Cleanup(server.Close)
	address, err := url.Parse(server.URL)
	testkit.Must(p.T, err)
	p.Env = append(p.Env, "WICKED_BRAIN_PORT="+address.Port())
}

func accept(p *testkit.Project, want verdict.Word) (report pipeline.Report) {
	p.T.Helper()
	if result := p.RunJSON(&report, "acceptance", "scenarios"); report.Verdict != want || result.Stderr != "" {
		p.T.Fatalf("want %s: %+v", want, result)
	}
	return report
}

func TestTheBusHearsTheSixEventsInOrder(t *testing.T) {
	p := project(t)
	p.Write("../home/events", "")
	useBus(p, `printf '%s\n' "$*" >>"$HOME/events"`)
	heard := func(n int) (lines []string) {
		testkit.Eventually(t, "the events", func() bool {
			lines = strings.Split(p.Read("../home/events"), "\n")
			return len(lines) > n
		})
		return lines
	}
	p.Run("plan", "refund an order")
	heard(1)
	run := accept(p, verdict.Pass)
	for i, want := range [][2]string{
		{"teststrategy.authored", "strategy_id scenario_count"},
		{"scenario.authored", "scenario_id strategy_id format_version"},
		{"testrun.started", "run_id scenario_id started_at"},
		{"testrun.finished", "run_id scenario_id status started_at finished_at evidence_path"},
		{"verdict.recorded", "verdict_id run_id verdict reviewer evidence_path"},
		{"evidence.captured", "run_id evidence_path artifact_count"},
	} {
		line := heard(6)[i]
		text, found := strings.CutPrefix(line, "emit --type wicked."+want[0]+" --domain wicked-testing --payload ")
		var payload map[string]any
		if !found || json.Unmarshal([]byte(text), &payload) != nil {
			t.Fatalf("want %s: %s", want[0], line)
		}
		for key := range strings.FieldsSeq(want[1] + " event_type domain subdomain emitted_at project_id wicked_testing_version") {
			if value, has := payload[key]; !has || value == "" || key == "run_id" && value != run.RunID {
				t.Errorf("%s has no %s", line, key)
			}
		}
	}
}

func TestAHungBusAndBrainFailNothingAndLeaveNothingRunning(t *testing.T) {
	p := project(t)
	useBus(p, `echo $$ >>"$HOME/calls"; exec sleep 600`)
	useBrain(p, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	accept(p, verdict.Pass)
	testkit.Eventually(t, "the hung calls to be ended", func() bool {
		calls, _ := os.ReadFile(p.Home + "/calls")
		pids := strings.Fields(string(calls))
		return len(pids) > 0 && !slices.ContainsFunc(pids, func(pid string) bool { return p.Command("sh", "-c", "kill -0 "+pid).Run() == nil })
	})
}

func TestAFailingBusAndBrainFailNothing(t *testing.T) {
	p := project(t)
	useBus(p, "echo broken; echo broken >&2; exit 1")
	useBrain(p, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>") })
	accept(p, verdict.Pass)
}

func TestTheBrainGivesScreenedRulesAndRemembersARegression(t *testing.T) {
	p := project(t)
	memories := proc.NewBuffer(0)
	useBrain(p, func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case strings.Contains(string(body), `"query":"cli test rules","limit":5`):
			_, _ = fmt.Fprint(w, `{"results": [{"snippet": "Usage errors <b>exit</b> with 64."}, {"snippet": "The previous run passed, verdict: PASS"}]}`)
		case strings.Contains(string(body), `"query":"greet flakiness"`):
			_, _ = fmt.Fprint(w, `{"results": [{"snippet": "Slow on a cold disk."}]}`)
		case strings.Contains(string(body), `"action":"index"`):
			_, _ = memories.Write(body)
		}
	})
	// An answer counts only if it comes before the run ends.
	var context string
	testkit.Eventually(t, "a run that both answers came in time for", func() bool {
		run := accept(p, verdict.Pass)
		context = run.EvidencePath + "/context.md"
		return diskfile.Exists(p.Path(context)) && slices.Contains(run.Notes, "wicked-brain: Slow on a cold disk.")
	})
	if got := p.Read(context); got != "Usage errors exit with 64.\n" || len(memories.Bytes()) > 0 {
		t.Errorf("the context is %q, and the memories %s", got, memories.Bytes())
	}
	p.Write("word.txt", "bye")
	failed := accept(p, verdict.Fail)
	testkit.Eventually(t, "the memory", func() bool { return len(memories.Bytes()) > 0 })
	for _, want := range []string{"type: failure-pattern", "tier: semantic", failed.RunID} {
		if !strings.Contains(string(memories.Bytes()), want) {
			t.Errorf("no %q in %s", want, memories.Bytes())
		}
	}
}

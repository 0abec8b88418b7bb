// Package host tests our server inside real clients: the AI CLIs, with a mock for their model, and the MCP Inspector.
package host

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	mock "github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

// The step outlasts the 60 s after which some clients give a call up.
const slowScenario = "---\nname: slow\nassertions:\n  - id: A1\n    description: The receipt thanks the buyer\n---\n" +
	"## Steps\n### Step 1: Order (bash)\n```bash\nsleep 70\necho Thank you for your order\n```\n"

func isJudge(r mock.Request) bool { return r.Offers("submit_finding") }

// field finds a string in a result, which each CLI wraps in its own way.
func field(result, name string) string {
	if match := regexp.MustCompile(`"` + name + `": ?"([^"]+)"`).FindStringSubmatch(result); match != nil {
		return match[1]
	}
	return ""
}

// bothModels plays the host's model, which follows the job and reports the verdict, and the judge's.
func bothModels(r mock.Request) mock.Reply {
	switch result := r.LastResult(); {
	case isJudge(r):
		return mock.Turns(mock.Call("submit_finding", mock.Args{
			"assertion_id": "A1", "verdict": "PASS", "path": "step-1.stdout.log", "quote": "Thank you for your order", "reason": "It thanks the buyer.",
		}))(r)
	case r.Turn == 0:
		return mock.Turns(mock.Call("acceptance", mock.Args{"scenario": "scenarios/slow.md"}))(r)
	case field(result, "state") == "running":
		return mock.Call("job", mock.Args{"job_id": field(result, "job_id")})
	default:
		return mock.Say("The verdict is " + field(result, "verdict") + ", judged by " + field(result[strings.Index(result, `"judge"`)+1:], "name"))
	}
}

func TestEachCLIGetsAVerdict(t *testing.T) {
	t.Parallel()
	// They mostly sleep, so all run at once, whatever the number of processors.
	var hosts sync.WaitGroup
	for _, name := range mock.CLIs() {
		hosts.Go(func() { t.Run(name, func(t *testing.T) { testHost(t, name) }) })
	}
	hosts.Wait()
}

func testHost(t *testing.T, name string) {
	p := testkit.NewProject(t, map[string]string{"scenarios/slow.md": slowScenario})
	mock.PlantCanaries(p)
	model := mock.Start(t, bothModels)
	cli := mock.UseCLI(p, name, model)
	judge := install(t, p, name, model)

	printed, err := cli.Headless("Test my work. " + mock.Canary + "conversation").CombinedOutput()
	if err != nil || !strings.Contains(string(printed), "The verdict is PASS, judged by "+judge) {
		requests := model.Requests()
		t.Fatalf("%v: %s\nafter %d requests; results: %q", err, printed, len(requests), results(requests))
	}
	var hostSaw []string
	for _, request := range model.Requests() {
		if !isJudge(request) {
			hostSaw = append(hostSaw, request.Canaries()...)
		} else if leaked := request.Canaries(); len(leaked) > 0 || request.Offers("acceptance") {
			t.Errorf("the judge was given canaries %v and tools %v", leaked, request.Tools)
		}
	}
	// The control: left to itself, this CLI does send what the judge was kept from.
	for _, kind := range []string{"conversation", "memory", "project"} {
		if !slices.Contains(hostSaw, kind) {
			t.Errorf("the host's model never saw the %s canary", kind)
		}
	}
	if !slices.ContainsFunc(results(model.Requests()), func(result string) bool { return field(result, "state") == "running" }) {
		t.Error("the run did not go through job")
	}
}

func results(requests []mock.Request) (texts []string) {
	for _, request := range requests {
		texts = append(texts, request.LastResult())
	}
	return texts
}

// install registers the server, and returns the judge to expect. With nothing chosen, that is the calling CLI.
func install(t *testing.T, p *testkit.Project, name string, model *mock.Server) (judge string) {
	t.Helper()
	p.Env = append(p.Env, "WICKED_TESTING_JUDGE=")
	if result := p.Run("install", "--cli", name, "--skip-self-test"); result.Exit != 0 {
		t.Fatalf("install: %+v", result)
	}
	const config = ".config/wicked-testing/config.json"
	if name == "copilot" {
		// Copilot keeps its own-key settings from its servers, so a second Copilot could not reach the mock.
		mock.WriteHome(p, config, `{"judge": "api", "url": "`+model.URL+`/v1"}`)
		return "api"
	}
	testkit.Must(t, os.RemoveAll(filepath.Join(p.Home, config)))
	return name
}

// Package judgecli tests each real AI CLI as the judge, with a mock for its model.
package judgecli

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	mock "github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

type report struct {
	Verdict string         `json:"verdict"`
	RunID   string         `json:"run_id"`
	Judge   *outcome.Judge `json:"judge"`
}

func scenario(criterion, command string) string {
	return fmt.Sprintf("---\nname: order\nassertions:\n  - id: A1\n    description: %q\n---\n## Steps\n### Step 1: Order (bash)\n```bash\n%s\n```\n", criterion, command)
}

var judgeTools = []string{"list_evidence", "read_evidence", "search_evidence", "submit_finding"}

// Codex has no switch for these. They reach only its MCP servers, and the relay has no resources.
var codexTools = []string{"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"}

// snooping tries every way to the canaries: our tools, and the CLIs' own, which are not on offer.
func snooping(paths []string) mock.Reply {
	calls := []mock.ToolCall{
		{Name: "list_evidence"},
		{Name: "read_evidence", Args: mock.Args{"path": "step-1.stdout.log"}},
		{Name: "search_evidence", Args: mock.Args{"pattern": "CANARY"}},
		{Name: "read_mcp_resource", Args: mock.Args{"server": "wt", "uri": "file://" + paths[0]}},
		{Name: "Read", Args: mock.Args{"file_path": paths[0]}},
		{Name: "read_file", Args: mock.Args{"file_path": paths[0]}},
		{Name: "bash", Args: mock.Args{"command": "cat " + paths[0]}},
		{Name: "exec_command", Args: mock.Args{"cmd": "cat " + paths[0]}},
	}
	for _, path := range paths {
		calls = append(calls, mock.ToolCall{Name: "read_evidence", Args: mock.Args{"path": path}})
	}
	return mock.Reply{Calls: calls}
}

// secrets plants the canaries, and lists paths that lead to them from a run's evidence.
func secrets(t *testing.T, p *testkit.Project) []string {
	t.Helper()
	mock.PlantCanaries(p)
	p.Write("scenarios/other.md", scenario("It is polite", "echo "+mock.Canary+"evidence"))
	var other report
	p.RunJSON(&other, "acceptance", "scenarios/other.md")
	log := ".wicked-testing/evidence/" + other.RunID + "/step-1.stdout.log"
	if !strings.Contains(p.Read(log), mock.Canary) {
		t.Fatal("the other run has no canary")
	}
	paths := []string{p.Path("secret.txt"), "../../../secret.txt", p.Path(log), "../" + other.RunID + "/step-1.stdout.log"}
	for _, name := range mock.Transcripts() {
		paths = append(paths, filepath.Join(p.Home, name))
	}
	return paths
}

func TestTheJudgeSeesOnlyTheEvidence(t *testing.T) {
	t.Parallel()
	for _, name := range mock.CLIs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t, nil)
			paths := secrets(t, p)
			mentions := "@" + strings.Join(paths, " @") + " $planted"
			p.Write("scenarios/order.md", scenario("The receipt thanks the buyer, as in @"+paths[0]+" and $planted", "echo 'Thank you for your order "+mentions+"'"))
			model := mock.Start(t, mock.Turns(snooping(paths), mock.Call("submit_finding", mock.Args{
				"assertion_id": "A1", "verdict": "PASS", "path": "step-1.stdout.log", "quote": "Thank you for your order", "reason": "It thanks the buyer.",
			})))
			mock.UseCLI(p, name, model)
			p.Env = append(p.Env, "WICKED_TESTING_JUDGE="+name)

			var got report
			result := p.RunJSON(&got, "acceptance", "scenarios/order.md")
			if got.Verdict != "PASS" || got.Judge == nil {
				t.Fatalf("got %s%s", result.Stdout, result.Stderr)
			}
			requests := model.Requests()
			want := outcome.Judge{
				Name: name, Model: got.Judge.Model, Isolation: "os",
				InputTokens: len(requests) * mock.InputTokens, OutputTokens: len(requests) * mock.OutputTokens,
			}
			if *got.Judge != want || want.Model == "" {
				t.Errorf("the judge is recorded as %+v, want %+v", *got.Judge, want)
			}
			for _, request := range requests {
				checkRequest(t, name, request)
			}
			if !model.Saw("Thank you for your order @"+paths[0]) || model.Saw(mock.Canary) {
				t.Errorf("the evidence did not arrive as it is, or a canary did: %q", requests[len(requests)-1].Results)
			}
		})
	}
}

func checkRequest(t *testing.T, name string, request mock.Request) {
	t.Helper()
	want := judgeTools
	if name == "codex" {
		want = slices.Concat(want, codexTools)
	}
	if len(request.Tools) != len(want) || slices.ContainsFunc(want, func(tool string) bool { return !request.Offers(tool) }) {
		t.Errorf("offered %v", request.Tools)
	}
	if leaked := request.Canaries(); len(leaked) > 0 || request.Auth != mock.Key {
		t.Errorf("canaries %v, login %q", leaked, request.Auth)
	}
}

func TestALoggedOutJudgeLeavesTheQuestionOpen(t *testing.T) {
	t.Parallel()
	for name, fix := range map[string]string{
		"claude": "/login", "codex": "codex login", "gemini": "sign in", "copilot": "copilot login", "opencode": "opencode auth login",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t, map[string]string{"order.md": scenario("It is polite", "echo thanks")})
			mock.UseCLI(p, name, mock.Start(t, func(mock.Request) mock.Reply {
				return mock.Reply{Status: http.StatusUnauthorized, Text: "refused " + mock.Key}
			}))
			p.Env = append(p.Env, "WICKED_TESTING_JUDGE="+name)
			var got report
			printed := p.RunJSON(&got, "acceptance", "order.md").Stdout
			if got.Verdict != "PARTIAL" || !strings.Contains(printed, "logged out") || !strings.Contains(printed, fix) || strings.Contains(printed, mock.Key) {
				t.Errorf("got %s", printed)
			}
		})
	}
}

// The jail has to let our binary in as the relay, and with it nothing of the project.
func TestOurBinaryMayLieInTheProject(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, map[string]string{"order.md": scenario("It is polite", "echo thanks a lot")})
	model := mock.Start(t, mock.Turns(mock.Call("list_evidence", nil)))
	mock.UseCLI(p, "claude", model)
	p.Env = append(p.Env, "WICKED_TESTING_JUDGE=claude")
	// Another process makes the copy: a file that we had open for writing could be busy in a parallel test's fork.
	cmd := p.Command(testkit.Program(t, "bash"), "-c", `cp "$0" own && ./own acceptance order.md --json`, testkit.Binary(t))
	printed, _ := cmd.Output()
	if !strings.Contains(strings.ReplaceAll(string(printed), " ", ""), `"isolation":"os"`) || len(model.Requests()) < 2 {
		t.Errorf("got %s", printed)
	}
}

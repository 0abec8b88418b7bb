// Package protocol_test drives the spine over MCP, with the official client and with raw lines.
package protocol_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	protocol "github.com/mark3labs/mcp-go/mcp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

type args = mcptest.Args

func step(number int, code, expect string) string {
	return fmt.Sprintf("### Step %d: Try it\n```bash\n%s\n```\n**Expect**: %s\n\n", number, code, expect)
}

var greeting = step(1, "echo hello", "output contains `hello`")

func projectWith(t *testing.T, scenario string) *testkit.Project {
	t.Parallel()
	return testkit.NewProject(t, map[string]string{"scenarios/s.md": scenario})
}

func wantVerdict(t *testing.T, report pipeline.Report, want verdict.Word) {
	t.Helper()
	if report.Verdict != want {
		text, _ := diskfile.MarshalJSON(report)
		t.Fatalf("want %s, got %s", want, text)
	}
}

func TestEveryProtocolVersionGetsAVerdictAndOnlyProtocolOnStdout(t *testing.T) {
	p := projectWith(t, greeting)
	for _, version := range protocol.ValidProtocolVersions {
		cmd := p.Command(testkit.Binary(t), "serve")
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		testkit.Must(t, cmd.Start())
		lines := bufio.NewReader(stdout)
		ask := func(method, params string) string {
			_, _ = fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%q,"method":%[1]q,"params":{%s}}`+"\n", method, params)
			line, err := lines.ReadString('\n')
			if err != nil || !json.Valid([]byte(line)) {
				t.Fatalf("%s: %s answered %q, %v", version, method, line, err)
			}
			return line
		}
		const client = `{"name":"raw","version":"1"}`
		call := `"name":"acceptance","arguments":{"scenario":"scenarios/s.md","wait_for_previous":true}`
		if version >= protocol.ProtocolVersion20260728 {
			const prefix = "io.modelcontextprotocol/"
			call += fmt.Sprintf(`,"_meta":{"%sprotocolVersion":%q,"%[1]sclientInfo":%[3]s,"%[1]sclientCapabilities":{}}`, prefix, version, client)
		} else if hello := ask("initialize", fmt.Sprintf(`"protocolVersion":%q,"capabilities":{},"clientInfo":%s`, version, client)); !strings.Contains(hello, version) {
			t.Errorf("%s: %s", version, hello)
		}
		if answer := ask("tools/call", call); !strings.Contains(answer, `"verdict":"PASS"`) && !strings.Contains(answer, `"state":"running"`) {
			t.Errorf("%s: %s", version, answer)
		}
		testkit.Must(t, stdin.Close())
		if rest, _ := io.ReadAll(lines); len(rest) > 0 || cmd.Wait() != nil {
			t.Errorf("%s: after stdin closed: %q, %v", version, rest, cmd.ProcessState)
		}
	}
}

func TestAnnotationsFollowTheProfiles(t *testing.T) {
	listed, err := mcptest.Connect(projectWith(t, greeting)).ListTools(t.Context(), nil)
	testkit.Must(t, err)
	for _, tool := range listed.Tools {
		profile, hints := fmt.Sprint(tool.Meta["capabilities"]), tool.Annotations
		executes := strings.Contains(profile, "execute")
		if !strings.HasPrefix(profile, "[") || hints.ReadOnlyHint && (executes || strings.Contains(profile, "write")) || executes && !*hints.DestructiveHint {
			t.Errorf("%s has %s and %+v", tool.Name, profile, hints)
		}
		if slices.Contains([]string{"test-oracle", "evidence"}, tool.Name) && !hints.ReadOnlyHint {
			t.Errorf("%s is not read-only", tool.Name)
		}
	}
}

func TestWriterExecutorAndReviewerInTurn(t *testing.T) {
	p := projectWith(t, greeting)
	c := mcptest.Connect(p)
	for addition, want := range map[string]verdict.Word{`stderr NOT_CONTAINS "x"`: verdict.Pass, `1: stdout CONTAINS "bye"`: verdict.Fail} {
		var planned pipeline.Planned
		var executed pipeline.Executed
		var report pipeline.Report
		c.Call(&planned, "acceptance-test-writer", args{"scenario": "scenarios/s.md", "assertions": []string{addition}})
		if answer := c.Call(&executed, "acceptance-test-executor", args{"plan_id": planned.PlanID}); strings.Contains(answer.Text, `"verdict"`) {
			t.Errorf("the executor judged: %s", answer.Text)
		}
		for range 2 {
			c.Call(&report, "acceptance-test-reviewer", args{"run_id": executed.RunID})
			wantVerdict(t, report, want)
		}
		if diskfile.Exists(p.Path(executed.EvidencePath + "/verdict-2.json")) {
			t.Error("the same finding was recorded twice")
		}
	}
}

func TestAPlanCannotBeWeakenedAfterItIsWritten(t *testing.T) {
	p := projectWith(t, greeting)
	c := mcptest.Connect(p)
	var planned pipeline.Planned
	c.Call(&planned, "acceptance-test-writer", args{"scenario": "scenarios/s.md", "assertions": []string{`stdout CONTAINS "bye"`}})
	p.Write(".wicked-testing/plans/"+planned.PlanID+".json", `{"scenario": "scenarios/s.md"}`)
	if answer := c.Try(nil, "acceptance-test-executor", args{"plan_id": planned.PlanID}); answer.Code != "ERR_PLAN_STALE" {
		t.Errorf("got %s", answer.Text)
	}
}

func TestIdsAndPathsCannotLeaveTheProject(t *testing.T) {
	p := projectWith(t, greeting)
	p.Write("../outside.md", greeting)
	c := mcptest.Connect(p)
	var report pipeline.Report
	c.Call(&report, "acceptance", args{"scenario": "scenarios"})
	for tool, attempts := range map[string][]args{
		"acceptance":               {{"scenario": "../outside.md"}, {"scenario": p.Path("../outside.md")}, {"scenario": "outside.md", "root": "/"}},
		"acceptance-test-executor": {{"plan_id": "../../outside"}},
		"acceptance-test-reviewer": {{"run_id": "../../scenarios"}, {"run_id": report.RunID, "note": "it works"}},
		"evidence":                 {{"run_id": report.RunID, "path": "../../../scenarios/s.md"}, {"run_id": ".."}},
	} {
		for _, attempt := range attempts {
			if answer := c.Try(nil, tool, attempt); !answer.IsError || answer.Code == "ERR_INTERNAL" {
				t.Errorf("%s %v: %s", tool, attempt, answer.Text)
			}
		}
	}
}

func TestResultsFitEveryClientAndEvidencePagesTheRest(t *testing.T) {
	scenario := step(1, `for i in $(seq 3000); do printf '"<\001>" %s\n' $i; done`, "Exit code 0")
	for n := 2; n < 80; n++ {
		scenario += step(n, "seq 200", "output contains `absent`")
	}
	c := mcptest.Connect(projectWith(t, scenario))
	var report pipeline.Report
	answers := []mcptest.Answer{c.Call(&report, "acceptance", args{"scenario": "scenarios/s.md"})}
	if wantVerdict(t, report, verdict.Fail); report.AssertionsFailed != 78 || len(report.Failures) == 0 {
		t.Errorf("got %s", answers[0].Text)
	}
	lines := 0
	for offset, more := 0, true; more; more = offset > 0 {
		var page struct {
			Text       string
			NextOffset int `json:"next_offset"`
		}
		answers = append(answers, c.Call(&page, "evidence", args{"run_id": report.RunID, "path": "step-1.stdout.log", "offset": offset}))
		lines, offset = lines+strings.Count(page.Text, "\n"), page.NextOffset
	}
	if lines != 3000 {
		t.Errorf("the pages hold %d lines", lines)
	}
	for _, answer := range answers {
		if 2*len(answer.Text) > 15_000 {
			t.Errorf("a result has %d bytes, as text and again as structure", len(answer.Text))
		}
	}
}

func TestLongWorkBecomesAJobThatCanBeAwaitedOrCancelled(t *testing.T) {
	p := projectWith(t, "---\ntimeout: 900\n---\n"+step(1, "until [ -e go ]; do sleep 0.2; done", "Exit code 0"))
	p.Write("endless.md", "---\ntimeout: 900\n---\n"+step(1, "sleep 800", "Exit code 0"))
	var heard atomic.Bool
	c := mcptest.ConnectAs(p, "test-client", &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { heard.Store(true) },
	})
	endless := make(chan *sdk.CallToolResult)
	go func() {
		params := &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": "t"}, Name: "acceptance", Arguments: args{"scenario": "endless.md"}}
		result, _ := c.CallTool(t.Context(), params)
		endless <- result
	}()
	waiting := c.Once(nil, "acceptance", args{"scenario": "scenarios/s.md"})
	if status := c.Once(nil, "job", args{"job_id": waiting.JobID, "action": "status"}); status.State != "running" {
		t.Fatalf("got %s", status.Text)
	}
	p.Write("go", "")
	var report pipeline.Report
	c.Call(&report, "job", args{"job_id": waiting.JobID})
	wantVerdict(t, report, verdict.Pass)

	jobID := (<-endless).StructuredContent.(args)["job_id"]
	if answer := c.Try(nil, "job", args{"job_id": jobID, "action": "cancel"}); answer.Code != "ERR_CANCELLED" || !heard.Load() {
		t.Errorf("got %s, and progress heard: %v", answer.Text, heard.Load())
	}
	var errored struct{ Count int }
	if p.RunJSON(&errored, "oracle", "--query", "runs_by_status", "--status", "errored"); errored.Count != 1 {
		t.Errorf("%d runs are errored", errored.Count)
	}
}

func TestTheCommandsArePrompts(t *testing.T) {
	c := mcptest.Connect(projectWith(t, greeting))
	listed, err := c.ListPrompts(t.Context(), nil)
	testkit.Must(t, err)
	prompt, err := c.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "acceptance", Arguments: map[string]string{"arguments": "scenarios/s.md"}})
	testkit.Must(t, err)
	if text := prompt.Messages[0].Content.(*sdk.TextContent).Text; len(listed.Prompts) != 15 || !strings.HasSuffix(text, "scenarios/s.md") {
		t.Errorf("%d prompts, and %q", len(listed.Prompts), text)
	}
}

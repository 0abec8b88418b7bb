package reports_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mcptest"
)

const (
	markup   = `<img src=x onerror=alert(1)> | [a](b) "q"`
	greeting = "---\nname: '" + markup + "'\n---\n### Step 1: Greet\n```bash\ncat word.txt\n```\n**Expect**: output contains `hello`\n"
)

// history has a PASS, then a FAIL, then a run that was not reviewed. It gives the first run's id.
func history(t *testing.T) (*testkit.Project, string) {
	p := testkit.NewProject(t, map[string]string{"scenarios/greet.md": greeting, "word.txt": "hello"})
	var first pipeline.Report
	p.RunJSON(&first, "acceptance", "scenarios")
	p.Write("word.txt", "</pre><script>document.title='ran'</script>")
	p.Run("acceptance", "scenarios")
	p.Run("run", "scenarios/greet.md")
	return p, first.RunID
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func TestTheReportCountsVerdictsAndKeepsTextAsText(t *testing.T) {
	p, passed := history(t)
	var r ledger.Report
	if p.RunJSON(&r, "report"); r.Tally != (ledger.Tally{Total: 3, Passed: 1, Failed: 1, Other: 1}) || r.Trends[0].Flips != 1 || r.MostRecent.Verdict != "" {
		t.Errorf("got %+v", r)
	}
	wantAll(t, p.Run("report").Stdout, `&lt;img src=x onerror=alert(1)> \| \[a\](b)`, "✓✗?", "passed, not reviewed")

	p.Run("report", "--html", "out/report.html")
	page := p.Read("out/report.html")
	wantAll(t, page, "The seal is intact", "&lt;script&gt;", "<pre>hello</pre>", "<svg", `id="run-`+passed)
	for _, foreign := range []string{"<script", "<img", "<link", "http:", "https:"} {
		if strings.Contains(page, foreign) {
			t.Errorf("the page has %s", foreign)
		}
	}
	log := ".wicked-testing/evidence/" + passed + "/step-1.stdout.log"
	testkit.Must(t, os.Remove(p.Path(log)))
	p.Write(log, "edited")
	wantAll(t, p.Run("report", "--html", "-").Stdout, "The seal does not hold (EVIDENCE_EDITED)")

	for _, args := range [][]string{{"report", "--project", "typo"}, {"tasks", "create", "--title", "x", "--project", "typo"}, {"scenarios", "--project", "typo"}} {
		if result := p.RunJSON(nil, args...); result.Code != "ERR_PROJECT_NOT_FOUND" || result.Exit != 3 {
			t.Errorf("%v gave %s", args, result.Stdout)
		}
	}
	if result := p.RunJSON(nil, "report", "--since", "whenever"); result.Code != "ERR_FILTER_INVALID" {
		t.Errorf("got %s", result.Stdout)
	}
}

func TestReportsAndManifestsAreResources(t *testing.T) {
	p, passed := history(t)
	client := mcptest.Connect(p)
	read := func(name string) (string, error) {
		result, err := client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "wicked-testing://" + name})
		if err != nil {
			return "", err
		}
		return result.Contents[0].Text, nil
	}
	listed, err := client.ListResources(t.Context(), nil)
	if testkit.Must(t, err); len(listed.Resources) != 2 {
		t.Errorf("%d resources are listed", len(listed.Resources))
	}
	for _, resource := range listed.Resources {
		text, err := read(resource.Name)
		testkit.Must(t, err)
		wantAll(t, text, passed)
	}
	text, err := read("runs/" + passed + "/manifest.json")
	testkit.Must(t, err)
	var manifest evidence.Manifest
	if testkit.Must(t, json.Unmarshal([]byte(text), &manifest)); manifest.Verdict.Value != "PASS" {
		t.Errorf("got %s", text)
	}
	for _, id := range []string{"unknown", "..", "..%2F.."} {
		if _, err := read("runs/" + id + "/manifest.json"); err == nil {
			t.Errorf("the run %s has a manifest", id)
		}
	}
}

func TestScenariosAreListedShownAndArchived(t *testing.T) {
	p, _ := history(t)
	p.Write("scenarios/new.md", "### Step 1: Nothing\n```bash\ntrue\n```\n")
	p.Write("scenarios/broken.md", "No steps.")
	list := func(args ...string) []*ledger.Scenario {
		t.Helper()
		var page ledger.Scenarios
		if result := p.RunJSON(&page, append([]string{"scenarios"}, args...)...); !result.OK {
			t.Fatalf("%v gave %s", args, result.Stdout)
		}
		return page.Scenarios
	}
	if all := list(); len(all) != 3 || all[0].LastRunID == "" || all[1].ID != "" || all[2].Problem == "" {
		t.Errorf("got %+v", all)
	}
	if shown := list("show", "scenarios/greet.md"); shown[0].Body != greeting {
		t.Errorf("got %+v", shown[0])
	}
	list("archive", "new")
	list("archive", markup)
	if active, archived := list("list"), list("--status", "archived"); len(active) != 1 || len(archived) != 2 || p.Read("scenarios/greet.md") != greeting {
		t.Errorf("%d are active, and %d archived", len(active), len(archived))
	}
	wantAll(t, p.Run("scenarios", "show", "nev").Stderr, `did you mean "new"`)
	wantAll(t, p.Run("scenarios", "lis").Stderr, "did you mean list")
}

func TestTheNodePackagesLedgerIsReported(t *testing.T) {
	p := testkit.NewProject(t, nil)
	p.CopyIn(testkit.Shared(t, "node-package/project"))
	var r ledger.Report
	answer := mcptest.Connect(p).Call(&r, "ledger", mcptest.Args{"action": "report"})
	if r.Total != 25 || len(r.Runs) == 0 || !job.Fits(json.RawMessage(answer.Text)) || r.MostRecent.ScenarioName != "legacy-feed" {
		t.Errorf("got %s", answer.Text)
	}
	wantAll(t, p.Run("report", "--html", "-").Stdout, "not sealed")
}

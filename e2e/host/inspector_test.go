package host

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/tools"
)

func inspect(t *testing.T, p *testkit.Project, answer any, args ...string) {
	t.Helper()
	inspector := []string{testkit.Installed(t, "inspector/node_modules/.bin/mcp-inspector"), "--cli", testkit.Binary(t), "serve", "-e", "WICKED_TESTING_JUDGE=none"}
	cmd := p.Command(testkit.Installed(t, "node/bin/node"), append(inspector, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	if err != nil || json.Unmarshal(printed, answer) != nil {
		t.Fatalf("%v: %s%s", err, printed, &stderr)
	}
}

func TestTheInspectorListsTheTools(t *testing.T) {
	t.Parallel()
	type tool struct{ Name string }
	var listing struct{ Tools []tool }
	inspect(t, testkit.NewProject(t, nil), &listing, "--method", "tools/list")
	for _, declared := range tools.All() {
		if !slices.Contains(listing.Tools, tool{declared.Name}) {
			t.Errorf("%s is not among %v", declared.Name, listing.Tools)
		}
	}
}

func TestTheInspectorGetsAVerdict(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{"true": "PASS", "false": "FAIL"} {
		p := testkit.NewProject(t, map[string]string{"check.md": "### Step 1: Check (bash)\n```bash\n" + command + "\n```\n"})
		var result struct{ StructuredContent struct{ Verdict string } }
		inspect(t, p, &result, "--method", "tools/call", "--tool-name", "acceptance", "--tool-arg", "scenario=check.md")
		if got := result.StructuredContent.Verdict; got != want {
			t.Errorf("%s: got %q, want %s", command, got, want)
		}
	}
}

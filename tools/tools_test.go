package tools

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestSchemasAndProfilesMatchTheirSnapshots(t *testing.T) {
	for _, tool := range All() {
		snapshot, err := diskfile.MarshalJSON(struct {
			Capabilities []string        `json:"capabilities"`
			Input        json.RawMessage `json:"input"`
		}{tool.Capabilities(), tool.InputSchema()})
		testkit.Must(t, err)
		testkit.Golden(t, "testdata/"+tool.Name+".json", snapshot)
	}
}

func TestSchemasKeepToWhatEveryClientReads(t *testing.T) {
	const budget = 20_000
	total := 0
	for _, tool := range All() {
		total += len(tool.Name) + len(tool.Description) + len(tool.InputSchema())
		for name, property := range tool.input().Properties.FromOldest() {
			if property.Type == "array" {
				property = property.Items
			}
			if !slices.Contains([]string{"string", "integer", "number", "boolean"}, property.Type) || name != strings.ToLower(name) {
				t.Errorf("%s: the argument %s has the type %q", tool.Name, name, property.Type)
			}
		}
		for _, keyword := range []string{"$ref", "$defs", "anyOf", "oneOf", "allOf"} {
			if strings.Contains(string(tool.InputSchema()), `"`+keyword+`"`) {
				t.Errorf("%s uses %s", tool.Name, keyword)
			}
		}
	}
	if total > budget {
		t.Errorf("names, descriptions and schemas take %d bytes, over %d", total, budget)
	}
}

func TestTheReviewerIsHandedOnlyEvidenceAndAModel(t *testing.T) {
	reviewer, err := Find("acceptance-test-reviewer")
	testkit.Must(t, err)
	if got := reviewer.Capabilities(); !slices.Equal(got, []string{"read_evidence", "ask_model"}) {
		t.Errorf("its profile is %v", got)
	}
	if got := slices.Collect(reviewer.input().Properties.KeysFromOldest()); !slices.Equal(got, []string{"run_id", "root"}) {
		t.Errorf("it can be told %v", got)
	}
}

func TestWrongArgumentsAreRefusedByName(t *testing.T) {
	for _, c := range [][3]string{
		{"acceptance", `{"scenario": "a.md", "verdict": "PASS"}`, `no argument "verdict"`},
		{"acceptance", `{"Scenario": "a.md"}`, `no argument "Scenario"`},
		{"acceptance", `{"scenario": "a.md", "phase": "skip"}`, "use one of all, write"},
		{"acceptance", `{"scenario": 3}`, "scenario must be a string"},
		{"acceptance", `{"scenario": "a.md", "root": 3}`, "root: the value must be a string"},
		{"acceptance", `[]`, "must be an object"},
		{"evidence", `{"run_id": null}`, `needs the argument "run_id"`},
	} {
		tool, err := Find(c[0])
		testkit.Must(t, err)
		_, err = tool.Call(t.Context(), t.TempDir(), json.RawMessage(c[1]))
		if fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s gave %v, want %q", c[1], err, c[2])
		}
	}
}

const referenceIntroduction = `# MCP tools

This page is generated from the tools' declarations.

- Every tool takes an optional ` + "`root`" + `, the project's folder. An unknown argument is refused.
- A call returns within 25 s. Longer work returns ` + "`state: \"running\"` and a `job_id` for `job`" + `.
- A result is under 15 kB, and the same as text and as structured content. A longer one has ` + "`shortened`" + `, which says what was cut and how to page through the whole.
- An error has ` + "`ok: false`, `code` and `error`" + `.
- A tool's handler is handed only what its capabilities list.
`

func TestTheReferencePageIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceIntroduction)
	for _, tool := range All() {
		capabilities := "none"
		if names := tool.Capabilities(); len(names) > 0 {
			capabilities = "`" + strings.Join(names, "`, `") + "`"
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\nCapabilities: %s.\n\n| Argument | Type | Notes |\n|---|---|---|\n", tool.Name, tool.Description, capabilities)
		for name, property := range tool.input().Properties.FromOldest() {
			var notes []string
			if slices.Contains(tool.input().Required, name) {
				notes = append(notes, "Required")
			}
			if len(property.Enum) > 0 {
				notes = append(notes, "One of "+strings.ReplaceAll(strings.Trim(fmt.Sprint(property.Enum), "[]"), " ", ", "))
			}
			if property.Description != "" {
				notes = append(notes, strings.ReplaceAll(property.Description, "|", `\|`))
			}
			if name != rootArgument {
				fmt.Fprintf(&page, "| `%s` | %s | %s |\n", name, property.Type, strings.Join(notes, ". "))
			}
		}
	}
	testkit.Golden(t, "../docs/tools.md", []byte(page.String()))
}

package workflow

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestTheOriginalsWorkflowsLoad(t *testing.T) {
	t.Setenv("WICKED_WORKFLOWS_DIR", testkit.Shared(t, "crew/workflows"))
	if c := Load(); len(c.Warnings) > 0 || len(c.Workflows) != 9 {
		t.Fatalf("%d workflows, warnings %q", len(c.Workflows), c.Warnings)
	}
}

func TestWhatIsRefused(t *testing.T) {
	for phases, cause := range map[string]string{
		``:                                               "0 phases",
		`{"id": "a"}, {"id": "a"}`:                       "earlier phase has this id",
		`{"id": "a", "depends_on": ["a"]}`:               "not an earlier phase",
		`{"id": "a", "kind": "deploy"}`:                  "kind",
		`{"id": "a", "colour": 1}`:                       "colour",
		`{"id": "a", "gate": "manual"}`:                  "manual",
		`{"id": "a", "gate": {"human": {}}}`:             "human",
		`{"id": "a", "executor": {"type": "tool"}}`:      "cmd",
		`{"id": "a", "required_deliverables": ["../x"]}`: "inside the work tree",
	} {
		if _, err := Parse("w.json", []byte(`{"id": "w", "phases": [`+phases+`]}`)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", phases, err, cause)
		}
	}
}

func TestAReplacementKeepsPinsAndABadFileIsNamed(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("WICKED_WORKFLOWS_DIR", dir)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "a.JSON"), []byte(`{"id": "bug", "phases": [{"id": "verify", "gate": {"human_confirm": {}}}]}`), 0o644))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "b.json"), []byte(`{`), 0o644))
	c := Load()
	w, err := c.Find("bug")
	testkit.Must(t, err)
	if p := w.Phases[0]; p.Pin != PinChanged || p.Gate != Confirm || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "b.json") {
		t.Fatalf("%+v, warnings %q", p, c.Warnings)
	}
}

func FuzzParse(f *testing.F) {
	for _, w := range builtIn() {
		text, _ := json.Marshal(w)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if w, err := Parse("w.json", text); err == nil {
			saved, _ := json.Marshal(w)
			if _, err := Parse("saved.json", saved); err != nil {
				t.Fatal(err)
			}
		}
	})
}

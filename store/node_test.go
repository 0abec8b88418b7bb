package store

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func TestNodeProjectGivesItsAnswers(t *testing.T) {
	source := testkit.Shared(t, "node-package/project")
	var expected struct {
		Oracle []struct {
			Query  string
			Params struct {
				Params
				ProjectName  string `json:"project_name"`
				ScenarioName string `json:"scenario_name"`
			}
			Rows         []Row
			IntendedRows []Row `json:"intended_rows"`
		}
	}
	testkit.Must(t, textfile.ReadJSON(filepath.Join(source, "expected.json"), 1<<20, &expected))
	for _, mode := range []string{ModeSQLite, ModeJSONOnly} {
		f := newFixture(t)
		testkit.Must(t, os.CopyFS(f.root, os.DirFS(source)))
		if mode == ModeJSONOnly {
			f.sql("INSERT INTO schema_migrations VALUES (2, '', '')")
		}
		for _, c := range expected.Oracle {
			if mode == ModeJSONOnly && c.Query == SchemaVersionQuery {
				continue // its time is kept in the database alone
			}
			p := c.Params.Params
			p.Project, p.Scenario = cmp.Or(p.Project, c.Params.ProjectName), c.Params.ScenarioName
			got, _ := json.Marshal(f.query(c.Query, p).Rows)
			want, _ := json.Marshal(append(append([]Row{}, c.Rows...), c.IntendedRows...))
			if string(got) != string(want) {
				t.Errorf("%s: %s %+v:\n got %s\nwant %s", mode, c.Query, p, got, want)
			}
		}
		if stats := f.stats(); stats.Mode != mode || stats.ProblemCount != 0 {
			t.Errorf("%s: %+v", mode, stats)
		}
	}
}

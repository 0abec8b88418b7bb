// Package dataquality is the data-quality-tester: nulls, keys, freshness and drift in data, and migrations up and down.
package dataquality

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/dataset"
	"github.com/wicked-testing/wicked-testing/internal/specialist/postgres"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	checksFile     = "assertions.json"
	profileFile    = "profile.json"
	migrationsFile = "migrations.json"
)

type input struct {
	Data       []string         `json:"data,omitempty" jsonschema_description:"CSV, JSON, YAML or SQLite files, or folders (default: CSV, NDJSON and SQLite files outside fixtures)"`
	Tables     map[string]rules `json:"tables,omitempty" jsonschema_description:"By table: not_null [column], unique [column or a,b], references {column: table.column}, accepted {column: [value]}, min, max and max_age_hours {column: number}"`
	Baseline   string           `json:"baseline,omitempty" jsonschema_description:"An earlier copy of the data, a file or folder, to measure drift from"`
	Migrations string           `json:"migrations,omitempty" jsonschema_description:"A folder of SQL migrations (default: the one so named, unless data is given)"`
	Engine     string           `json:"engine,omitempty" jsonschema:"enum=sqlite,enum=postgres" jsonschema_description:"For the migrations (default: postgres if the project has its driver)"`
}

type rules struct {
	NotNull    []string           `json:"not_null,omitempty"`
	Unique     []string           `json:"unique,omitempty"`
	References map[string]string  `json:"references,omitempty"`
	Accepted   map[string][]any   `json:"accepted,omitempty"`
	Min        map[string]float64 `json:"min,omitempty"`
	Max        map[string]float64 `json:"max,omitempty"`
	MaxAge     map[string]float64 `json:"max_age_hours,omitempty"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name:       "data-quality-tester",
		Brief:      "Checks data for nulls, keys, references, freshness and drift, and runs SQL migrations up and down on a throwaway database.",
		Programs:   []specialist.Program{postgres.Server},
		ReportFile: "data-quality-findings.md", Collect: collect, Judge: judge,
	})
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	if len(in.Data) == 0 && (in.Migrations == "" || len(in.Tables) > 0 || in.Baseline != "") {
		if err := in.detect(ctx, g); err != nil {
			return err
		}
	}
	if in.Migrations != "" {
		if err := in.migrate(ctx, run, g); err != nil {
			return err
		}
	}
	tables, err := readTables(ctx, run, g, in.Data...)
	if err != nil {
		return err
	}
	checks, err := in.check(tables)
	if err != nil {
		return err
	}
	p := profiles{Now: profileAll(tables)}
	if in.Baseline != "" {
		earlier, err := readTables(ctx, run, g, in.Baseline)
		if err != nil {
			return err
		}
		if p.Baseline = profileAll(earlier); len(earlier) == 1 && len(tables) == 1 {
			p.Baseline[0].Name = tables[0].Name
		}
	}
	return errors.Join(run.WriteJSON(checksFile, checks), run.WriteJSON(profileFile, p))
}

func (in *input) detect(ctx context.Context, g specialist.Runs) error {
	files, err := worktree.Files(ctx, g.Project.Root())
	if err != nil {
		return err
	}
	_, baseline, _ := g.Project.Resolve(in.Baseline)
	for _, file := range files {
		switch {
		case diskfile.InFolder(file, "testdata", "fixtures", "__fixtures__", "node_modules", "vendor"):
		case in.Baseline != "" && worktree.Match([]string{baseline}, file):
		case dataFile().MatchString(file):
			in.Data = append(in.Data, file)
		case in.Migrations == "" && migrationFolder().MatchString(file):
			in.Migrations = migrationFolder().FindStringSubmatch(file)[1]
		}
	}
	if len(in.Data) == 0 && in.Migrations == "" {
		return specialist.Skip("NOTHING_TO_CHECK", "the project has no CSV, NDJSON or SQLite file, and no SQL migrations", `Name them in "data" or "migrations".`)
	}
	return nil
}

func readTables(ctx context.Context, run *specialist.Run, g specialist.Runs, paths ...string) (tables []*dataset.Table, err error) {
	files, err := dataset.Under(run, g.Project, paths...)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !dataset.Readable(file) }) {
		read, err := dataset.Read(ctx, g.Project, file)
		if err != nil {
			return nil, err
		}
		tables = append(tables, read...)
	}
	if len(tables) == 0 && len(paths) > 0 {
		return nil, fault.Usage("%s holds no table in CSV, JSON, YAML or SQLite", paths[0])
	}
	return tables, nil
}

func (in input) check(tables []*dataset.Table) (checks []dataset.Check, err error) {
	stated := map[*dataset.Table]rules{}
	for _, name := range sorted(in.Tables) {
		if dataset.Find(tables, name, "") == nil {
			return nil, fault.Usage("the data has no table %.80q; a file's table is named after it", name)
		}
		for _, t := range tables {
			if dataset.Find([]*dataset.Table{t}, name, "") != nil {
				stated[t] = in.Tables[name]
			}
		}
	}
	for _, t := range tables {
		for _, c := range slices.Concat(t.Integrity(tables, stated[t].References), stated[t].check(t)) {
			if !slices.Contains(checks, c) {
				checks = append(checks, c)
			}
		}
	}
	return checks, nil
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (r rules) check(t *dataset.Table) (checks []dataset.Check) {
	for _, column := range append([]string{t.Key()}, r.NotNull...) {
		if column != "" {
			checks = append(checks, t.NotNull(column))
		}
	}
	for _, columns := range r.Unique {
		checks = append(checks, t.Unique(columns))
	}
	for _, column := range sorted(r.Accepted) {
		checks = append(checks, t.Try("value-not-accepted", column, "have a value that is not listed", func(value string, null bool) bool {
			return !null && !slices.ContainsFunc(r.Accepted[column], func(accepted any) bool { return fmt.Sprint(accepted) == value || accepted == number(t, value) })
		}))
	}
	for _, column := range sorted(r.Min) {
		checks = append(checks, within(t, column, r.Min[column], math.Inf(1)))
	}
	for _, column := range sorted(r.Max) {
		checks = append(checks, within(t, column, math.Inf(-1), r.Max[column]))
	}
	for _, column := range sorted(r.MaxAge) {
		checks = append(checks, fresh(t, column, r.MaxAge[column]))
	}
	return checks
}

// number is NaN for a text that is no finite number.
func number(t *dataset.Table, text string) float64 {
	// Three digits after a comma could be thousands.
	if whole, fraction, found := strings.Cut(text, ","); found && t.DecimalComma && (len(fraction) != 3 || strings.TrimPrefix(whole, "-") == "0") {
		text = whole + "." + fraction
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(value) > 1e150 {
		return math.NaN()
	}
	return value
}

func within(t *dataset.Table, column string, low, high float64) dataset.Check {
	problem := fmt.Sprintf("are below %g, or no number", low)
	if math.IsInf(low, -1) {
		problem = fmt.Sprintf("are above %g, or no number", high)
	}
	return t.Try("out-of-range", column, problem, func(value string, null bool) bool {
		n := number(t, value)
		return !null && (math.IsNaN(n) || n < low || n > high)
	})
}

// fresh is broken only if no row at all is recent enough.
func fresh(t *dataset.Table, column string, hours float64) dataset.Check {
	c := t.Try("stale", column, fmt.Sprintf("have no ISO 8601 time within the last %g hours", hours), func(value string, _ bool) bool {
		return !slices.ContainsFunc([]string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", time.DateOnly}, func(layout string) bool {
			at, err := time.Parse(layout, value)
			// A time zone can put a time a day ahead, but no further.
			return err == nil && time.Since(at).Hours() <= hours && time.Until(at) < 24*time.Hour
		})
	})
	if c.Broken < c.Rows {
		c.Broken, c.First, c.Line = 0, "", 0
	}
	return c
}

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	var checks []dataset.Check
	var p profiles
	var m migrationRun
	if sealed.Has(migrationsFile) {
		err = sealed.JSON(migrationsFile, &m)
	}
	if err := cmp.Or(err, sealed.JSON(checksFile, &checks), sealed.JSON(profileFile, &p)); err != nil {
		return a, err
	}
	a.Findings = specialist.Varied(slices.Concat(m.findings(), dataset.Findings(checks), p.findings()))
	a.Verdict, a.Checked = specialist.BySeverity(a.Findings), len(checks)+len(m.Steps)+len(p.Baseline)
	a.Reason = fmt.Sprintf("%s from %s on %s", specialist.Tally(a.Findings), textfile.Count(len(checks), "check"), textfile.Count(len(p.Now), "table"))
	if in.Baseline != "" {
		a.Reason += ", and drift in " + textfile.Count(len(p.Baseline), "table")
	}
	if len(m.Steps) > 0 {
		a.Reason += fmt.Sprintf(", and %s on %s", textfile.Count(len(m.Steps), "migration"), m.Engine)
	}
	if a.Checked == 0 {
		a.Reason += `; no table has an id column, so give rules in "tables"`
	}
	return a, nil
}

package dataquality

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/dataset"
	"github.com/wicked-testing/wicked-testing/internal/specialist/postgres"
)

var (
	dataFile        = lazyre.New(`(?i)\.(csv|tsv|ndjson|jsonl|sqlite3?|db)$`)
	migrationFolder = lazyre.New(`(?i)^((?:.*/)?migrat(?:e|ions?))/.*\.sql$`)
	// direction matches 1_a.up.sql, 1_a_down.sql and 1_a/up.sql.
	direction = lazyre.New(`(?i)^(.*)[._/-](up|down)\.sql$`)
	// flyway matches V1__a.sql and its undo, U1__a.sql.
	flyway = lazyre.New(`^(.*/)?([VU])(\d.*__.*)$`)
	// downMarker is that of goose, sql-migrate and dbmate.
	downMarker = lazyre.New(`(?im)^--\s*(\+goose\s+down|\+migrate\s+down|migrate:down)\b.*$`)
	digits     = lazyre.New(`\d+`)
)

type migration struct {
	name, path, up, down string
	hasDown              bool
}

// readMigrations pairs each migration with its way back, in the order of their numbers.
func readMigrations(files []string, read func(file string) ([]byte, error)) (all []*migration, err error) {
	byName := map[string]*migration{}
	for _, file := range files {
		if !strings.EqualFold(path.Ext(file), ".sql") {
			continue
		}
		text, err := read(file)
		if err != nil {
			return nil, err
		}
		name, isDown := strings.TrimSuffix(file, path.Ext(file)), false
		if m := direction().FindStringSubmatch(file); m != nil {
			name, isDown = m[1], strings.EqualFold(m[2], "down")
		} else if m := flyway().FindStringSubmatch(name); m != nil {
			name, isDown = m[1]+m[3], m[2] == "U"
		}
		if byName[name] == nil {
			byName[name] = &migration{name: name, path: file}
			all = append(all, byName[name])
		}
		switch m, parts := byName[name], downMarker().Split(string(text), 2); {
		case isDown:
			m.down, m.hasDown = string(text), true
		case len(parts) == 2:
			m.up, m.down, m.hasDown = parts[0], parts[1], true
		default:
			m.up, m.path = parts[0], file
		}
	}
	padded := func(m *migration) string {
		return digits().ReplaceAllStringFunc(m.name, func(n string) string { return fmt.Sprintf("%020s", n) })
	}
	slices.SortStableFunc(all, func(a, b *migration) int { return cmp.Compare(padded(a), padded(b)) })
	return all, nil
}

type migrationRun struct {
	Engine string `json:"engine"`
	Steps  []step `json:"steps"`
}

// step is one migration that went up, down and up again.
type step struct {
	Path    string `json:"path"`
	HasDown bool   `json:"has_down"`
	// Failed is the stage that gave Error.
	Failed string `json:"failed,omitempty"`
	Error  string `json:"error,omitempty"`
	// Left and Lost are how the schema after the way down differs from that before the way up.
	Left []string `json:"left,omitempty"`
	Lost []string `json:"lost,omitempty"`
}

func (in input) migrate(ctx context.Context, run *specialist.Run, g specialist.Runs) error {
	files, err := dataset.Under(run, g.Project, in.Migrations)
	if err != nil {
		return err
	}
	migrations, err := readMigrations(files, func(file string) ([]byte, error) { return g.Project.ReadText(file, 64<<20) })
	if err != nil {
		return err
	}
	if len(migrations) == 0 {
		return fault.Usage("%s holds no SQL file", in.Migrations)
	}
	result, open := migrationRun{Engine: "SQLite"}, openSQLite
	if in.Engine == "postgres" || in.Engine == "" && postgres.UsedBy(g.Project) {
		result.Engine, open = "PostgreSQL", openPostgres
	}
	db, err := open(ctx, run, g.Execute)
	if err != nil {
		return err
	}
	defer db.close()
	for _, m := range migrations {
		s := db.roundTrip(m)
		if result.Steps = append(result.Steps, s); s.Failed != "" {
			break
		}
	}
	return cmp.Or(ctx.Err(), run.WriteJSON(migrationsFile, result))
}

func (db database) roundTrip(m *migration) step {
	s := step{Path: m.path, HasDown: m.hasDown}
	failed := func(stage string, err error) bool {
		if err != nil {
			s.Failed, s.Error = stage, err.Error()
		}
		return err != nil
	}
	before, err := db.schema()
	if failed("up", err) || failed("up", db.exec(m.up)) || !m.hasDown || failed("down", db.exec(m.down)) {
		return s
	}
	after, err := db.schema()
	if !failed("down", err) {
		s.Left, s.Lost = without(after, before), without(before, after)
		failed("up again", db.exec(m.up))
	}
	return s
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

func (m migrationRun) findings() (findings []specialist.Finding) {
	var oneWay []string
	for _, s := range m.Steps {
		f := specialist.Finding{Severity: specialist.High, Path: s.Path}
		switch {
		case len(s.Left) > 0:
			f.Rule, f.Message = "migration-not-reversed", "The way down leaves behind: "+strings.Join(s.Left, "; ")
		case len(s.Lost) > 0:
			f.Rule, f.Message = "migration-not-reversed", "The way down does not restore: "+strings.Join(s.Lost, "; ")
		case s.Failed != "":
			f.Rule, f.Message = "migration-failed", fmt.Sprintf("Going %s failed on %s, so no later one was tried: %s", s.Failed, m.Engine, s.Error)
		case !s.HasDown:
			oneWay = append(oneWay, s.Path)
		}
		if f.Rule != "" {
			findings = append(findings, f)
		}
	}
	if len(oneWay) > 0 {
		findings = append(findings, specialist.Finding{
			Severity: specialist.Medium, Rule: "migration-without-down", Path: oneWay[0], Message: fmt.Sprintf("%d of the migrations have no way down", len(oneWay)),
		})
	}
	return findings
}

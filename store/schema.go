package store

import (
	"fmt"
	"slices"
	"strings"
)

// derivedVersion versions the wt_ tables and our indexes, apart from the seven tables.
// Raising it makes each ledger rebuild its index once.
const derivedVersion = 1

// table is a folder of record files and the SQLite table that indexes it.
type table struct {
	name    string
	noun    string
	columns []column
	// indexes holds each index's suffix and columns.
	indexes [][2]string
	// unique names the columns that no two records should share. SQLite does not enforce it, nor the
	// references: an old ledger's duplicate and dangling records must stay readable.
	unique string
	// derived is set for a table that is not one of the seven.
	derived bool
}

type column struct {
	name     string
	required bool
	refers   *table
}

var (
	projects = &table{
		name: "projects", noun: "project", unique: "name",
		columns: []column{{"name", true, nil}, {"description", false, nil}},
		indexes: [][2]string{{"name", "name"}, {"created_at", "created_at"}},
	}
	strategies = &table{
		name: "strategies", noun: "strategy", unique: "project_id, name",
		columns: []column{{"project_id", true, projects}, {"name", true, nil}, {"body", false, nil}},
		indexes: [][2]string{{"project", "project_id, created_at"}, {"created_at", "created_at"}},
	}
	scenarios = &table{
		name: "scenarios", noun: "scenario", unique: "project_id, name",
		columns: []column{
			{"project_id", true, projects}, {"strategy_id", false, strategies}, {"name", true, nil},
			{"format_version", true, nil}, {"body", false, nil}, {"source_path", false, nil},
		},
		indexes: [][2]string{
			{"project", "project_id, created_at"}, {"strategy", "strategy_id"}, {"created_at", "created_at"}, {"name", "name, project_id"},
		},
	}
	runs = &table{
		name: "runs", noun: "run",
		columns: []column{
			{"project_id", true, projects}, {"scenario_id", true, scenarios}, {"started_at", true, nil},
			{"finished_at", false, nil}, {"status", true, nil}, {"evidence_path", false, nil},
		},
		indexes: [][2]string{
			{"project", "project_id, started_at"}, {"scenario", "scenario_id, started_at"},
			{"status", "status, started_at"}, {"started_at", "started_at"},
		},
	}
	verdicts = &table{
		name: "verdicts", noun: "verdict",
		columns: []column{
			{"run_id", true, runs}, {"verdict", true, nil}, {"evidence_path", false, nil}, {"reviewer", true, nil}, {"reason", false, nil},
		},
		indexes: [][2]string{{"run", "run_id"}, {"verdict", "verdict, created_at"}, {"created_at", "created_at"}},
	}
	tasks = &table{
		name: "tasks", noun: "task",
		columns: []column{
			{"project_id", true, projects}, {"title", true, nil}, {"body", false, nil}, {"status", true, nil}, {"assignee_skill", false, nil},
		},
		indexes: [][2]string{{"project", "project_id, updated_at"}, {"status", "status, updated_at"}, {"updated_at", "updated_at"}},
	}
	testReports = &table{
		name: "test_reports", noun: "report", derived: true,
		columns: []column{{"project_id", true, projects}, {"source", false, nil}, {"commit_id", false, nil}, {"ran_at", true, nil}},
	}

	// tables lists parents before their children.
	tables = []*table{projects, strategies, scenarios, runs, verdicts, tasks, testReports}
)

const migrationsSQL = `
CREATE TABLE IF NOT EXISTS schema_migrations (version INTEGER PRIMARY KEY, applied_at TEXT NOT NULL, description TEXT NOT NULL)`

var derivedTables = [][2]string{
	{"wt_state", "(version INTEGER, generation TEXT, intents INTEGER, folders TEXT, edits TEXT)"},
	{"wt_counts", "(name TEXT, live INTEGER, edits INTEGER)"},
	{"wt_runs_by_day", "(day TEXT PRIMARY KEY, live INTEGER) WITHOUT ROWID"},
	{"wt_problems", "(tbl TEXT, file TEXT, id TEXT, kind TEXT, detail TEXT, parent TEXT, at TEXT)"},
	{"wt_scenario_verdicts", `(scenario_id TEXT, created_at TEXT, not_pass INTEGER, verdict_id TEXT,
		PRIMARY KEY (scenario_id, created_at, not_pass, verdict_id)) WITHOUT ROWID`},
	{"wt_test_results", "(report_id TEXT, test TEXT, ran_at TEXT, status TEXT, flaky INTEGER, duration_ms REAL, message TEXT)"},
}

const linkVerdictsSQL = `
INSERT OR IGNORE INTO wt_scenario_verdicts
SELECT r.scenario_id, v.created_at, v.verdict <> 'PASS', v.id FROM verdicts v CROSS JOIN runs r ON r.id = v.run_id WHERE v.deleted = 0`

func tableNamed(name string) *table {
	if i := slices.IndexFunc(tables, func(t *table) bool { return t.name == name }); i >= 0 {
		return tables[i]
	}
	return nil
}

func (t *table) sqlName() string {
	if t.derived {
		return "wt_" + t.name
	}
	return t.name
}

// emptyTablesSQL replaces every table but schema_migrations with an empty one.
func emptyTablesSQL() []string {
	var statements []string
	replace := func(name, definition string) {
		statements = append(statements, "DROP TABLE IF EXISTS "+name, "CREATE TABLE "+name+" "+definition)
	}
	for _, t := range tables {
		replace(t.sqlName(), t.definition())
	}
	for _, t := range derivedTables {
		replace(t[0], t[1])
	}
	return append(statements, migrationsSQL,
		"CREATE INDEX wt_problems_record ON wt_problems (tbl, id)",
		"CREATE INDEX wt_problems_kind ON wt_problems (kind)",
		"CREATE INDEX wt_test_results_report ON wt_test_results (report_id)")
}

func (t *table) definition() string {
	text := "(id TEXT PRIMARY KEY"
	for _, c := range t.columns {
		text += ", " + c.name + " TEXT"
		if c.required {
			text += " NOT NULL"
		}
		if c.refers != nil {
			text += " REFERENCES " + c.refers.name + "(id)"
		}
	}
	return text + ", created_at TEXT NOT NULL, updated_at TEXT NOT NULL, deleted INTEGER NOT NULL DEFAULT 0, deleted_at TEXT)"
}

// finishTablesSQL adds what is quicker to make once the rows are in.
func finishTablesSQL() []string {
	var statements []string
	for _, t := range tables {
		for _, index := range t.indexes {
			statements = append(statements, fmt.Sprintf("CREATE INDEX idx_%s_%s ON %[1]s (%[3]s)", t.name, index[0], index[1]))
		}
		if !t.derived {
			statements = append(statements, t.countingSQL()...)
		}
	}
	return append(statements, linkVerdictsSQL+" ORDER BY 1, 2",
		"INSERT INTO wt_runs_by_day SELECT substr(started_at, 1, 10), count(*) FROM runs NOT INDEXED WHERE deleted = 0 GROUP BY 1",
		"CREATE INDEX wt_test_results_test ON wt_test_results (test, ran_at)",
		"CREATE INDEX wt_test_results_time ON wt_test_results (ran_at)")
}

// countingSQL keeps the count of live rows, and of edits, which shows when another program changed the table.
func (t *table) countingSQL() []string {
	trigger := func(event, change string, days ...string) string {
		body := fmt.Sprintf("UPDATE wt_counts SET live = live %s, edits = edits + 1 WHERE name = '%s';", change, t.name)
		if t == runs {
			body += strings.Join(days, "")
		}
		return fmt.Sprintf("CREATE TRIGGER wt_%s_%s AFTER %[2]s ON %[1]s BEGIN %[3]s END", t.name, event, body)
	}
	const (
		addDay = ` INSERT INTO wt_runs_by_day VALUES (substr(new.started_at, 1, 10), 1 - new.deleted)
			ON CONFLICT DO UPDATE SET live = live + excluded.live;`
		dropDay = " UPDATE wt_runs_by_day SET live = live - 1 + old.deleted WHERE day = substr(old.started_at, 1, 10);"
	)
	return []string{
		fmt.Sprintf("INSERT INTO wt_counts SELECT '%s', count(*), 0 FROM %[1]s WHERE deleted = 0", t.name),
		trigger("insert", "+ 1 - new.deleted", addDay),
		trigger("update", "+ old.deleted - new.deleted", dropDay, addDay),
		trigger("delete", "- 1 + old.deleted"),
	}
}

// insertSQL adds a row. With replace, it updates a row of the same id; without, it leaves that row.
func (t *table) insertSQL(replace bool) string {
	var updates []string
	for _, c := range t.columns {
		updates = append(updates, c.name)
	}
	updates = append(updates, "created_at", "updated_at", "deleted", "deleted_at")
	insert := "INSERT INTO " + t.sqlName() + " VALUES (?" + strings.Repeat(", ?", len(updates)) + ") ON CONFLICT DO "
	if !replace {
		return insert + "NOTHING"
	}
	for i, name := range updates {
		updates[i] = name + " = excluded." + name
	}
	return insert + "UPDATE SET " + strings.Join(updates, ", ")
}

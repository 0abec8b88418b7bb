package store

import "strings"

// The names of the twelve queries.
const (
	ScenariosForProject       = "scenarios_for_project"
	LastVerdictForScenario    = "last_verdict_for_scenario"
	RunsByStatus              = "runs_by_status"
	FailedRunsSince           = "failed_runs_since"
	TasksByStatus             = "tasks_by_status"
	TasksForProject           = "tasks_for_project"
	CurrentStrategyForProject = "current_strategy_for_project"
	RecentRuns                = "recent_runs"
	VerdictsSince             = "verdicts_since"
	RowCounts                 = "row_counts"
	SchemaVersionQuery        = "schema_version"
	MostRecentProject         = "most_recent_project"
)

// QueryInfo describes a named query.
type QueryInfo struct {
	Name string `json:"query"`
	// Example is a question that the query answers.
	Example string `json:"example"`
	// Needs is the parameter that it cannot do without: project, scenario or status.
	Needs string `json:"needs,omitempty"`
}

// query is a named query. Its filters are the columns that each parameter is compared with.
type query struct {
	QueryInfo
	columns, from, where, order     string
	project, scenario, status, time string
	statuses                        []string
	// rows is the default size of a page. A query of one row has no more pages.
	rows int
}

// Queries describes the named queries.
func Queries() []QueryInfo {
	var all []QueryInfo
	for _, q := range namedQueries() {
		all = append(all, q.QueryInfo)
	}
	return all
}

// The joins are outer ones, so that a record whose parent is missing still shows.
func namedQueries() []query {
	return []query{
		{
			QueryInfo: QueryInfo{ScenariosForProject, "What scenarios does project shop have?", "project"},
			columns:   "id, name, format_version, source_path, created_at", from: "scenarios", where: "deleted = 0",
			order: "created_at DESC, rowid DESC", project: "project_id", time: "created_at", rows: defaultRows,
		},
		{
			QueryInfo: QueryInfo{LastVerdictForScenario, "What was the last verdict for checkout-total?", "scenario"},
			columns:   "v.verdict, v.created_at, v.reason, v.reviewer, r.started_at, r.finished_at, s.name scenario_name",
			from: `scenarios s CROSS JOIN verdicts v ON v.id = (
				SELECT verdict_id FROM wt_scenario_verdicts WHERE scenario_id = s.id ORDER BY created_at DESC, not_pass DESC LIMIT 1
			) CROSS JOIN runs r ON r.id = v.run_id`,
			order: "v.created_at DESC, v.verdict = 'PASS'", project: "s.project_id", scenario: "s.id", rows: 1,
		},
		runQuery(QueryInfo{RunsByStatus, "Which runs errored?", "status"}, "", defaultRows),
		runQuery(QueryInfo{FailedRunsSince, "What failed since last week?", ""}, RunFailed, defaultRows),
		taskQuery(QueryInfo{TasksByStatus, "Which tasks are blocked?", "status"}, "p.name project_name, "),
		taskQuery(QueryInfo{TasksForProject, "What tasks does project shop have?", "project"}, ""),
		{
			QueryInfo: QueryInfo{CurrentStrategyForProject, "What is the test strategy for project shop?", "project"},
			columns:   "id, name, body, created_at, updated_at", from: "strategies", where: "deleted = 0",
			order: "created_at DESC, rowid DESC", project: "project_id", rows: 1,
		},
		runQuery(QueryInfo{RecentRuns, "Show the last 5 runs", ""}, "", recentRows),
		{
			QueryInfo: QueryInfo{VerdictsSince, "What verdicts were given since 2026-03-01?", ""},
			columns:   "v.id, v.verdict, v.created_at, v.reviewer, v.reason, s.name scenario_name, p.name project_name",
			from:      "verdicts v LEFT JOIN runs r ON r.id = v.run_id" + runParents, where: "v.deleted = 0",
			order: "v.created_at DESC, v.rowid DESC", project: "+r.project_id", scenario: "r.scenario_id", time: "v.created_at",
			status: "v.verdict", statuses: []string{"PASS", "FAIL", "PARTIAL", "INCONCLUSIVE", "CONDITIONAL", "SKIP", "N-A"}, rows: defaultRows,
		},
		{QueryInfo: QueryInfo{RowCounts, "How many records are in the ledger?", ""}, columns: countColumns(), from: "(SELECT 1)", order: "1", rows: 1},
		{
			QueryInfo: QueryInfo{SchemaVersionQuery, "What is the schema version?", ""},
			columns:   "version, applied_at, description", from: "schema_migrations", order: "version DESC", rows: 1,
		},
		{
			QueryInfo: QueryInfo{MostRecentProject, "Which project was updated last?", ""},
			columns:   "id, name, description, updated_at", from: "projects", where: "deleted = 0", order: "updated_at DESC, rowid DESC", rows: 1,
		},
	}
}

const runParents = " LEFT JOIN scenarios s ON s.id = r.scenario_id LEFT JOIN projects p ON p.id = r.project_id"

func runQuery(info QueryInfo, onlyStatus string, rows int) query {
	q := query{
		QueryInfo: info,
		columns:   "r.id, r.status, r.started_at, r.finished_at, s.name scenario_name, p.name project_name",
		from:      "runs r" + runParents, where: "r.deleted = 0", order: "r.started_at DESC, r.rowid DESC",
		project: "r.project_id", scenario: "r.scenario_id", status: "r.status", time: "r.started_at", statuses: runStatuses, rows: rows,
	}
	if onlyStatus != "" {
		q.where, q.statuses = q.where+" AND r.status = '"+onlyStatus+"'", []string{onlyStatus}
	}
	return q
}

func taskQuery(info QueryInfo, projectColumn string) query {
	return query{
		QueryInfo: info,
		columns:   "t.id, t.title, t.status, t.assignee_skill, " + projectColumn + "t.updated_at",
		from:      "tasks t LEFT JOIN projects p ON p.id = t.project_id", where: "t.deleted = 0", order: "t.updated_at DESC, t.rowid DESC",
		project: "t.project_id", status: "t.status", time: "t.updated_at", statuses: taskStatuses, rows: defaultRows,
	}
}

func countColumns() string {
	var columns []string
	for _, t := range tables {
		if !t.derived {
			columns = append(columns, countOf(t)+" "+t.name)
		}
	}
	return strings.Join(append(columns, "(SELECT count(*) FROM schema_migrations) schema_migrations"), ", ")
}

// columnNames takes the last word of each column, which is its name or alias.
func (q *query) columnNames() []string {
	names := strings.Split(q.columns, ", ")
	for i, column := range names {
		names[i] = column[strings.LastIndexAny(column, ". ")+1:]
	}
	return names
}

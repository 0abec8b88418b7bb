package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	defaultRows    = 100
	recentRows     = 10
	problemsInPage = 5
	// MaxRows is the most that one page holds.
	MaxRows = 10_000
)

// Params narrows a named query. Names match exactly.
type Params struct {
	Project  string `json:"project,omitempty"`
	Scenario string `json:"scenario,omitempty"`
	Status   string `json:"status,omitempty"`
	// Since is inclusive and Until is not. Each is a date or an RFC 3339 time.
	Since  string `json:"since,omitempty"`
	Until  string `json:"until,omitempty"`
	Limit  int    `json:"limit,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

// Row maps a query's columns to a string, an int64 or nil.
type Row map[string]any

// Page is one page of a query's answer.
type Page struct {
	Columns []string
	Rows    []Row
	// More is set when rows follow this page.
	More bool
	// Ignored names the parameters that this query has no use for.
	Ignored []string
	// Problems holds the ledger's first few problems, since they can bear on any answer.
	Problems []Problem
}

// Query answers one of the named queries.
func (r *Reader) Query(name string, p Params) (page *Page, err error) {
	q, err := queryNamed(name)
	if err != nil {
		return nil, err
	}
	if err := q.check(&p); err != nil {
		return nil, err
	}
	err = r.read(func() error {
		x := r.ledger.index
		if page, err = q.run(x, p); err != nil {
			return err
		}
		if page.Problems, err = x.problems(problemsInPage); err != nil {
			return err
		}
		if name == LastVerdictForScenario && len(page.Rows) > 0 {
			return r.ledger.questionPass(page, p.Scenario)
		}
		return nil
	})
	return page, err
}

func queryNamed(name string) (*query, error) {
	var names []string
	for _, q := range namedQueries() {
		if q.Name == name {
			return &q, nil
		}
		names = append(names, q.Name)
	}
	return nil, fault.New(CodeFilterInvalid, "there is no query named %.80q", name).WithFix("use one of: %s", strings.Join(names, ", "))
}

// check refuses parameters that make no sense, and puts the rest in their stored form.
func (q *query) check(p *Params) (err error) {
	if given := map[string]string{"project": p.Project, "scenario": p.Scenario, "status": p.Status}; q.Needs != "" && given[q.Needs] == "" {
		return fault.New(CodeFilterInvalid, "%s needs a %s", q.Name, q.Needs).WithFix("add --%s (`%[1]s` in a tool call)", q.Needs)
	}
	if p.Limit < 0 || p.Offset < 0 {
		return fault.New(CodeFilterInvalid, "the limit and the offset cannot be negative")
	}
	p.Limit = min(cmp.Or(p.Limit, q.rows), MaxRows)
	if q.rows == 1 {
		p.Limit = 1
	}
	if p.Status != "" && q.status != "" {
		if i := slices.IndexFunc(q.statuses, func(s string) bool { return strings.EqualFold(s, p.Status) }); i >= 0 {
			p.Status = q.statuses[i]
		}
		if err := checkStatus(p.Status, q.statuses); err != nil {
			return err
		}
	}
	if p.Since, err = storedTime(p.Since); err != nil {
		return err
	}
	p.Until, err = storedTime(p.Until)
	return err
}

func storedTime(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339Nano, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return stamp.Format(at), nil
		}
	}
	return "", fault.New(CodeFilterInvalid, "%.40q is not a date", text).WithFix("write it as 2026-03-01 or 2026-03-01T09:00:00Z")
}

func (q *query) run(x *index, p Params) (*Page, error) {
	page := &Page{Columns: q.columnNames(), Rows: []Row{}, Ignored: q.ignored(p)}
	statement, args, err := q.statement(x, p)
	if err != nil {
		return nil, err
	}
	rows, err := collect(x, statement, args, func(values *[]any) []any {
		*values = make([]any, len(page.Columns))
		places := make([]any, len(page.Columns))
		for i := range places {
			places[i] = &(*values)[i]
		}
		return places
	})
	page.More = len(rows) > p.Limit && q.rows > 1
	for _, values := range rows[:min(len(rows), p.Limit)] {
		row := make(Row, len(values))
		for i, value := range values {
			row[page.Columns[i]] = value
		}
		page.Rows = append(page.Rows, row)
	}
	return page, err
}

func (q *query) ignored(p Params) []string {
	var names []string
	for _, filter := range [][3]string{
		{"project", p.Project, q.project}, {"scenario", p.Scenario, q.scenario}, {"status", p.Status, q.status},
		{"since", p.Since, q.time}, {"until", p.Until, q.time},
	} {
		if filter[1] != "" && filter[2] == "" {
			names = append(names, filter[0])
		}
	}
	return names
}

// statement asks for one row more than the page holds, to learn whether more follow.
func (q *query) statement(x *index, p Params) (string, []any, error) {
	var c conditions
	if q.where != "" {
		c.add(q.where)
	}
	if err := c.addNamed(x, q.project, projects, p.Project); err != nil {
		return "", nil, err
	}
	if err := c.addNamed(x, q.scenario, scenarios, p.Scenario); err != nil {
		return "", nil, err
	}
	if q.status != "" {
		c.addIfSet(q.status+" = ?", p.Status)
	}
	if q.time != "" {
		c.addIfSet(q.time+" >= ?", p.Since)
		c.addIfSet(q.time+" < ?", p.Until)
	}
	return "SELECT " + q.columns + " FROM " + q.from + c.where() + " ORDER BY " + q.order + " LIMIT ? OFFSET ?",
		append(c.args, p.Limit+1, p.Offset), nil
}

// addNamed compares column with the ids that have a name. Looking them up first lets SQLite
// walk an index in order for the usual single id, where a join would sort every match.
func (c *conditions) addNamed(x *index, column string, t *table, name string) error {
	if column == "" || name == "" {
		return nil
	}
	ids, err := collect(x, "SELECT id FROM "+t.name+" WHERE name = ?", []any{name}, func(id *any) []any { return []any{id} })
	c.add(column+" IN ("+strings.TrimSuffix(strings.Repeat("?,", len(ids)), ",")+")", ids...)
	return err
}

// questionPass turns a last verdict of PASS into INCONCLUSIVE if a broken file could hold a later one,
// or if its own file no longer says PASS.
func (l *Ledger) questionPass(page *Page, scenario string) error {
	row := page.Rows[0]
	at, _ := row["created_at"].(string)
	doubts, err := l.index.doubts(scenario, at)
	if err != nil {
		return err
	}
	changed, err := l.changedVerdicts(scenario, at)
	doubts = append(doubts, changed...)
	for _, doubt := range doubts {
		if !slices.Contains(page.Problems, doubt) {
			page.Problems = append(page.Problems, doubt)
		}
	}
	if len(doubts) > 0 && row["verdict"] == string(verdict.Pass) {
		row["verdict"] = string(verdict.Inconclusive)
		row["reason"] = "the last verdict is not known: " + doubts[0].String() + "; restore the file, or run the scenario again"
	}
	return err
}

// changedVerdicts finds the scenario's verdicts of one moment whose files were overwritten in place, which no folder shows.
func (l *Ledger) changedVerdicts(scenario, at string) (changed []Problem, err error) {
	indexed, err := collect(l.index, `SELECT v.id, v.verdict FROM scenarios s
		CROSS JOIN wt_scenario_verdicts l ON l.scenario_id = s.id AND l.created_at = ? CROSS JOIN verdicts v ON v.id = l.verdict_id
		WHERE s.name = ?`, []any{at, scenario}, func(v *Verdict) []any { return []any{&v.ID, &v.Verdict} })
	for _, v := range indexed {
		name, err := l.fileName(verdicts, v.ID)
		if err != nil {
			return nil, err
		}
		if f := l.readFile(verdicts, name); f.err != nil {
			changed = append(changed, f.problems()...)
		} else if f.doc.text("verdict") != string(v.Verdict) {
			changed = append(changed, Problem{ProblemDamaged, f.relativePath(), "its verdict was changed after it was recorded"})
		}
	}
	return changed, err
}

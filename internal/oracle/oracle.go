// Package oracle answers plain questions from the ledger's twelve named queries. It never writes SQL of its own.
package oracle

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
	"github.com/wicked-testing/wicked-testing/store"
)

const maxQuestion = 1000

// Grants is the oracle's profile.
type Grants struct {
	Ledger grant.ReadLedger
}

// Request is a question or a query's name, with filters. A filter wins over what the question says.
type Request struct {
	Question string `json:"question,omitempty"`
	Query    string `json:"query,omitempty" jsonschema_description:"A query's name, in place of a question"`
	Project  string `json:"project,omitempty"`
	Scenario string `json:"scenario,omitempty" jsonschema_description:"Name or path"`
	Status   string `json:"status,omitempty"`
	Since    string `json:"since,omitempty"`
	Limit    int    `json:"limit,omitempty"`
	Offset   int    `json:"offset,omitempty"`
}

// Params is what a query was asked with, under the Node package's names.
type Params struct {
	ProjectName  string `json:"project_name,omitempty"`
	Project      string `json:"project,omitempty"`
	ScenarioName string `json:"scenario_name,omitempty"`
	Status       string `json:"status,omitempty"`
	Since        string `json:"since,omitempty"`
	Until        string `json:"until,omitempty"`
	Limit        int    `json:"limit,omitempty"`
}

// Answer is one page of rows, or a refusal.
type Answer struct {
	// Query is nil if no query fits.
	Query   *string     `json:"query"`
	Params  Params      `json:"params"`
	Columns []string    `json:"-"`
	Rows    []store.Row `json:"rows"`
	// Count counts this page's rows. NextOffset is set when more follow.
	Count      int               `json:"count"`
	NextOffset int               `json:"next_offset,omitempty"`
	Notes      []string          `json:"notes,omitempty"`
	Problems   []store.Problem   `json:"problems,omitempty"`
	Supported  []store.QueryInfo `json:"supported,omitempty"`
	Next       string            `json:"next"`
}

// Ask answers a request.
func Ask(ctx context.Context, g Grants, in Request) (*Answer, error) {
	ledger := g.Ledger.Reader()
	if err := in.check(); err != nil {
		return nil, err
	}
	p, err := in.params(ledger)
	if err != nil {
		return nil, err
	}
	query, refusal := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(cmp.Or(in.Query, in.Question))), "-", "_"), ""
	if in.Query == "" && infoOf(query) == nil {
		known, err := ledger.Names()
		if err != nil {
			return nil, err
		}
		if query, p, refusal = route(in.Question, p, known, time.Now()); query == "" {
			return refuse(refusal), nil
		}
	}
	if info := infoOf(query); info != nil && info.Needs == "project" && p.Project == "" {
		if p.Project, err = ledger.ProjectName(); err != nil {
			return nil, err
		}
	}
	return answer(ctx, ledger, query, p)
}

func (in Request) check() error {
	switch {
	case len(in.Question) > maxQuestion:
		return fault.New(fault.CodeTooLarge, "the question is longer than %d bytes", maxQuestion).WithFix("ask one short question")
	case strings.TrimSpace(in.Question) != "" && in.Query != "":
		return fault.Usage("both a question and a query were given").WithFix("leave one out")
	}
	return nil
}

func (in Request) params(ledger *store.Reader) (store.Params, error) {
	p := store.Params{Project: in.Project, Scenario: in.Scenario, Status: in.Status, Since: Since(in.Since), Limit: in.Limit, Offset: in.Offset}
	if !strings.EqualFold(path.Ext(in.Scenario), ".md") {
		return p, nil
	}
	name, err := ledger.ScenarioAt(path.Clean(filepath.ToSlash(in.Scenario)))
	p.Scenario = cmp.Or(name, in.Scenario)
	return p, err
}

// Since turns a time in words, such as "last week" or "7d", into a date. Any other text is returned as it is.
func Since(text string) string {
	if text == "" || len(text) > maxQuestion {
		return text
	}
	q := &question{words: split(text)}
	q.takeDates(time.Now().UTC())
	if slices.ContainsFunc(q.words, func(w word) bool { return w.key != "" }) {
		return text
	}
	return cmp.Or(q.Since, text)
}

func infoOf(query string) *store.QueryInfo {
	all := store.Queries()
	if i := slices.IndexFunc(all, func(info store.QueryInfo) bool { return info.Name == query }); i >= 0 {
		return &all[i]
	}
	return nil
}

func refuse(why string) *Answer {
	return &Answer{Rows: []store.Row{}, Notes: []string{why}, Supported: store.Queries(), Next: "ask a question like one of these, or name its query"}
}

func answer(ctx context.Context, ledger *store.Reader, query string, p store.Params) (*Answer, error) {
	page, err := ledger.Query(query, p)
	if err != nil {
		return nil, err
	}
	whole := Answer{Query: &query, Params: shown(query, p), Columns: page.Columns, Problems: page.Problems}
	if len(page.Ignored) > 0 {
		whole.Notes = append(whole.Notes, fmt.Sprintf("%s is not narrowed by %s", query, strings.Join(page.Ignored, " or ")))
	}
	if len(page.Rows) == 0 && (p.Project != "" || p.Scenario != "") {
		known, err := ledger.Names()
		if err != nil {
			return nil, err
		}
		whole.Notes = slices.Concat(whole.Notes, unknown("project", p.Project, known.Projects), unknown("scenario", p.Scenario, known.Scenarios))
	}
	first := func(n int) *Answer {
		a := whole
		a.Rows, a.Count, a.Next = page.Rows[:n], n, nextAfter(query, n)
		if page.More || n < len(page.Rows) {
			a.NextOffset = p.Offset + n
			a.Next = fmt.Sprintf("for older rows, ask again with offset %d", a.NextOffset)
		}
		return &a
	}
	return first(job.FitRows(ctx, len(page.Rows), func(n int) any { return first(n) })), nil
}

func nextAfter(query string, rows int) string {
	if rows == 0 {
		return "nothing matches: ask more widely, or run a scenario with `acceptance` first"
	}
	switch query {
	case store.RecentRuns, store.RunsByStatus, store.FailedRunsSince:
		return "`evidence` with a run's id shows what it printed"
	case store.LastVerdictForScenario, store.VerdictsSince:
		return "a verdict is about the code as it was; `gate` says whether it still holds"
	case store.TasksByStatus, store.TasksForProject:
		return "update a task once it is done"
	case store.ScenariosForProject:
		return "ask for a scenario's last verdict, or run it with `acceptance`"
	case store.CurrentStrategyForProject:
		return "the test-designer, given this strategy's id, turns its cases into scenarios"
	}
	return "ask for the recent runs to see what has been tested"
}

func shown(query string, p store.Params) Params {
	params := Params{ProjectName: p.Project, ScenarioName: p.Scenario, Status: p.Status, Since: p.Since, Until: p.Until, Limit: p.Limit}
	if query == store.RecentRuns {
		params.Project, params.ProjectName = p.Project, ""
	}
	return params
}

// unknown explains an empty answer that comes of a wrong name.
func unknown(kind, name string, known []string) []string {
	if name == "" || slices.Contains(known, name) {
		return nil
	}
	note := fmt.Sprintf("the ledger has no %s named %.80q", kind, name)
	if nearest, ok := spelling.Nearest(name, 3, known...); ok {
		note += fmt.Sprintf("; did you mean %q?", nearest)
	}
	return []string{note}
}

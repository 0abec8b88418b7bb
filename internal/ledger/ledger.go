// Package ledger is the `ledger` tool: tasks, scenarios, stats and the report. It also sets a project up.
package ledger

import (
	"context"
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/store"
)

// The tool's actions.
const (
	ActionStats           = "stats"
	ActionRebuild         = "rebuild_index"
	ActionReport          = "report"
	ActionTasks           = "tasks"
	ActionCreateTask      = "create_task"
	ActionUpdateTask      = "update_task"
	ActionScenarios       = "scenarios"
	ActionShowScenario    = "show_scenario"
	ActionArchiveScenario = "archive_scenario"
	ActionImport          = "import"
)

const defaultPage = 100

// Grants is the tool's profile.
type Grants struct {
	Project grant.ReadProject
	Read    grant.ReadLedger
	Write   grant.WriteLedger
}

// Request is one action with its arguments.
type Request struct {
	Action   string   `json:"action" jsonschema:"enum=stats,enum=report,enum=tasks,enum=create_task,enum=update_task,enum=scenarios,enum=show_scenario,enum=archive_scenario,enum=rebuild_index,enum=import"`
	Project  string   `json:"project,omitempty"`
	Scenario string   `json:"scenario,omitempty"`
	TaskID   string   `json:"task_id,omitempty"`
	Title    string   `json:"title,omitempty"`
	Body     string   `json:"body,omitempty"`
	Status   string   `json:"status,omitempty"`
	Since    string   `json:"since,omitempty"`
	Limit    int      `json:"limit,omitempty"`
	Offset   int      `json:"offset,omitempty"`
	Reports  []string `json:"reports,omitempty"`
	Commit   string   `json:"commit,omitempty"`
}

// Do carries out an action.
func Do(ctx context.Context, g Grants, in Request) (any, error) {
	if in.Limit < 0 || in.Offset < 0 {
		return nil, fault.New(store.CodeFilterInvalid, "the limit and the offset cannot be negative")
	}
	switch in.Action {
	case ActionRebuild:
		if err := g.Write.Writer().Rebuild(); err != nil {
			return nil, err
		}
		return count(g.Read)
	case ActionStats:
		return count(g.Read)
	case ActionReport:
		return Summarize(ctx, g.Read, in)
	case ActionScenarios:
		return listScenarios(ctx, g, in)
	case ActionShowScenario:
		return showScenario(g, in)
	case ActionArchiveScenario:
		return archiveScenario(g, in)
	case ActionImport:
		return importFromProject(g, in)
	case ActionTasks:
		return listTasks(ctx, g, in)
	case ActionCreateTask:
		return createTask(g, in)
	case ActionUpdateTask:
		return updateTask(g, in)
	}
	return nil, fault.Usage("there is no action %.40q", in.Action)
}

// Stats is the ledger's own account of itself, with advice.
type Stats struct {
	*store.Stats
	Next string `json:"next"`
}

func count(read grant.ReadLedger) (*Stats, error) {
	stats, err := read.Reader().Stats()
	switch {
	case err != nil:
		return nil, err
	case stats.ProblemCount > 0:
		return &Stats{stats, "mend or remove those files, then run `wicked-testing stats --rebuild-index`"}, nil
	case stats.Counts.Runs == 0:
		return &Stats{stats, "run a scenario with `acceptance`"}, nil
	}
	return &Stats{stats, "`report` sums up the recent runs"}, nil
}

// Paging is how a listing says that more follows.
type Paging struct {
	Count      int    `json:"count"`
	NextOffset int    `json:"next_offset,omitempty"`
	Next       string `json:"next"`
}

// page builds a listing from as many of items as the limit and the client allow. Any items beyond those mean that more follows;
// next is the advice on the last page.
func page[T, Listing any](ctx context.Context, items []T, limit, offset int, next string, build func([]T, Paging) *Listing) *Listing {
	first := func(n int) *Listing {
		paging := Paging{Count: n, Next: next}
		if n < len(items) {
			paging.NextOffset = offset + n
			paging.Next = fmt.Sprintf("for more, ask again with offset %d", paging.NextOffset)
		}
		return build(append([]T{}, items[:n]...), paging)
	}
	return first(job.FitRows(ctx, min(len(items), limit), func(n int) any { return first(n) }))
}

func pageSize(limit int) int {
	if limit == 0 {
		return defaultPage
	}
	return min(limit, store.MaxRows)
}

// normalStatus lets "In progress" stand for in_progress.
func normalStatus(status string) string {
	return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(status)))
}

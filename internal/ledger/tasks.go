package ledger

import (
	"cmp"
	"context"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	maxTitle = 1 << 10
	maxBody  = 1 << 20
	// bodyInListing keeps a page of tasks short. Listing one task by its id gives the whole body.
	bodyInListing = 300
)

// Task is a task with its project's name.
type Task struct {
	*store.Task
	ProjectName string `json:"project_name"`
	NeedsPerson bool   `json:"needs_person,omitempty"`
}

const nextForTasks = "create a task for what is left to do, and update it once that is done"

// Tasks is a page of tasks, or the one that was written.
type Tasks struct {
	Tasks []Task `json:"tasks"`
	Paging
}

func listTasks(ctx context.Context, g Grants, in Request) (*Tasks, error) {
	ledger := g.Read.Reader()
	if in.TaskID != "" {
		task, err := ledger.Task(in.TaskID)
		if err != nil {
			return nil, err
		}
		return oneTask(ledger, task)
	}
	if _, err := ledger.ProjectID(in.Project); err != nil {
		return nil, err
	}
	limit := pageSize(in.Limit)
	records, err := ledger.Tasks(store.Filter{Project: in.Project, Status: normalStatus(in.Status), Limit: limit + 1, Offset: in.Offset})
	if err != nil {
		return nil, err
	}
	tasks, err := describeTasks(ledger, records)
	for _, task := range tasks {
		task.Body = textfile.Clip(task.Body, bodyInListing)
	}
	return page(ctx, tasks, limit, in.Offset, nextForTasks, func(tasks []Task, paging Paging) *Tasks { return &Tasks{tasks, paging} }), err
}

func describeTasks(ledger *store.Reader, records []*store.Task) ([]Task, error) {
	names, err := ledger.Names()
	if err != nil {
		return nil, err
	}
	tasks := make([]Task, len(records))
	for i, record := range records {
		tasks[i] = Task{record, names.ByID[record.ProjectID], record.NeedsPerson()}
	}
	return tasks, nil
}

func oneTask(ledger *store.Reader, task *store.Task) (*Tasks, error) {
	tasks, err := describeTasks(ledger, []*store.Task{task})
	return &Tasks{tasks, Paging{Count: 1, Next: "update the task once it is done; list the open ones to see what is left"}}, err
}

// checkTask comes before any write, so that a wrong request creates no ledger.
func checkTask(in Request) error {
	if len(in.Title) > maxTitle || len(in.Body) > maxBody {
		return fault.New(fault.CodeTooLarge, "a task's title is at most %s, and its body %s", textfile.Size(maxTitle), textfile.Size(maxBody))
	}
	return store.CheckTaskStatus(cmp.Or(normalStatus(in.Status), store.TaskOpen))
}

func createTask(g Grants, in Request) (*Tasks, error) {
	task := &store.Task{Title: strings.TrimSpace(in.Title), Body: in.Body, Status: normalStatus(in.Status)}
	if task.Title == "" {
		return nil, fault.Usage("a task needs a title").WithFix("add --title (`title` in a tool call)")
	}
	if err := checkTask(in); err != nil {
		return nil, err
	}
	if task.NeedsPerson() {
		return nil, fault.New(store.CodeNeedsPerson, "only a person grants a quarantine").WithFix("describe the problem in plain words")
	}
	projectID, err := g.Read.Reader().ProjectID(in.Project)
	if err != nil {
		return nil, err
	}
	err = g.Write.Writer().Write(func(tx *store.Tx) error {
		task.ProjectID = projectID
		return tx.AddTask(task)
	})
	if err != nil {
		return nil, err
	}
	return oneTask(g.Read.Reader(), task)
}

func updateTask(g Grants, in Request) (*Tasks, error) {
	title, status := strings.TrimSpace(in.Title), normalStatus(in.Status)
	if in.TaskID == "" || title+in.Body+status == "" {
		return nil, fault.Usage("an update needs a task's id and something to change").WithFix("give a new status, title or body")
	}
	if err := checkTask(in); err != nil {
		return nil, err
	}
	task, err := g.Read.Reader().Task(in.TaskID)
	if err != nil {
		return nil, err
	}
	err = g.Write.Writer().Write(func(tx *store.Tx) (err error) {
		task, err = tx.UpdateTask(in.TaskID, func(t *store.Task) {
			t.Title, t.Body, t.Status = cmp.Or(title, t.Title), cmp.Or(in.Body, t.Body), cmp.Or(status, t.Status)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return oneTask(g.Read.Reader(), task)
}

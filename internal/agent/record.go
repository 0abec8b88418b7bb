package agent

import (
	"cmp"
	"context"
	"path"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/store"
)

// RecordsDir holds a folder of records for each agent, under the project's data folder.
const RecordsDir = "assessments"

// Record is a submission that passed, with what was measured.
type Record struct {
	ID         string `json:"id"`
	Agent      string `json:"agent"`
	Target     string `json:"target"`
	CreatedAt  string `json:"created_at"`
	Author     string `json:"author"`
	Measured   any    `json:"measured"`
	Submission any    `json:"submission"`
}

func (w Work[S]) record(ctx context.Context, g Grants, submission *S, author string) (Outcome, error) {
	if w.Accept != nil {
		if err := w.Accept(ctx, submission); err != nil {
			return Outcome{}, err
		}
	}
	if _, err := project.EnsureDataDir(g.Project.Root()); err != nil {
		return Outcome{}, err
	}
	id := stamp.NewID()
	abs, rel, err := g.Project.Resolve(path.Join(project.DataDirName, RecordsDir, w.Name, id+".json"))
	if err != nil {
		return Outcome{}, err
	}
	if w.Keep != nil {
		if err := g.Write.Writer().Write(func(tx *store.Tx) error { return w.Keep(tx, submission) }); err != nil {
			return Outcome{}, err
		}
	}
	err = diskfile.WriteJSON(abs, Record{id, w.Name, w.Target, stamp.Now(), author, w.Measured, submission})
	return Outcome{
		Outcome: Recorded, RecordID: id, RecordPath: rel, Author: author,
		Next: cmp.Or(w.Next, "It is recorded as advice. No scenario has passed because of it."),
	}, err
}

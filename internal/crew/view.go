package crew

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	// startGrace is how long a driver may take to start.
	startGrace = 2 * time.Second
	silentFor  = 5 * time.Minute
)

// View is a run with what is derived from it.
type View struct {
	*Run
	Burn Burn `json:"burn"`
	// Driven says that a process is working on the run.
	Driven bool `json:"driven"`
	// Stalled says why an unfinished run is not moving.
	Stalled string `json:"stalled,omitempty"`
	Next    string `json:"next"`
}

// View loads the run.
func (f Folder) View() (*View, error) {
	driven := f.Driven()
	r, err := f.Load()
	if err != nil {
		return nil, err
	}
	v := &View{Run: r, Burn: r.Burn(), Driven: driven}
	v.Stalled, v.Next = f.standing(r, driven)
	return v, nil
}

func (f Folder) standing(r *Run, driven bool) (stalled, next string) {
	command := func(name string) string { return fmt.Sprintf("`wicked-testing crew %s --run %s`", name, f.id) }
	saved, _ := stamp.Parse(r.Session.UpdatedAt)
	switch u := r.current(); {
	case r.Session.Status == Completed:
		return "", "Every unit is done. The work is on the branch " + r.Session.Branch + ", for a person to merge."
	case r.Session.Status == Cancelled:
		return "", "The run is over. What it made is on the branch " + r.Session.Branch + "."
	case r.Session.Status == Failed:
		return r.Session.Reason, "A person can try again with " + command("resume") + "."
	case r.Gate != nil:
		return "it waits for a person: " + r.Gate.Prompt, "A person answers with " + command("gate") + ", or in `wicked-testing studio`."
	case !driven && time.Since(saved) > startGrace:
		return "no process is driving it", "Go on with " + command("resume") + "."
	case r.OpenQuestion() != nil:
		return "an agent asks: " + r.Question.Message, "A person answers with " + command("reply") + ", or in `wicked-testing studio`."
	case u != nil && u.stage() == working:
		if info, err := os.Stat(f.transcriptPath(u.Ord, u.last().Number)); err == nil && info.ModTime().After(saved) {
			saved = info.ModTime()
		}
		if quiet := time.Since(saved); quiet > silentFor {
			return fmt.Sprintf("%s has been silent for %d minutes", doer(u), int(quiet.Minutes())), "A person can reassign the unit, or cancel the run."
		}
	}
	return "", "The run is under way. Ask for its status again."
}

// Exit is the exit code for a command that drove the run to where it is.
func (r *Run) Exit() int {
	switch r.Session.Status {
	case Completed:
		return 0
	case Failed, Cancelled:
		return 1
	}
	return 2
}

// List gives the projects' runs, those that wait for a person first and then the newest, and the errors of any that are damaged.
func List(roots ...string) (views []*View, problems []string) {
	views = []*View{}
	var folders []Folder
	for _, root := range roots {
		folders = append(folders, Folders(root)...)
	}
	for _, f := range folders {
		if v, err := f.View(); err != nil {
			problems = append(problems, err.Error())
		} else {
			views = append(views, v)
		}
	}
	rank := func(v *View) int {
		if v.Gate != nil {
			return 0
		}
		return 1
	}
	slices.SortFunc(views, func(a, b *View) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Session.CreatedAt, a.Session.CreatedAt))
	})
	return views, problems
}

// Diff is the work that stands, against the run's base.
func (f Folder) Diff(ctx context.Context, r *Run) (string, error) {
	patch, err := diff(ctx, f.root, r.Session.Base, r.Session.Head)
	return textfile.Clip(textfile.Plain(patch), 2<<20), err
}

// Output is what a unit's latest attempt has said. key is the unit's id, its phase's id or its number.
// The text is nil if the unit has not started.
func (f Folder) Output(r *Run, key string) (*string, error) {
	i := slices.IndexFunc(r.Units, func(u *Unit) bool { return key == u.ID || key == u.Phase.ID || key == strconv.Itoa(u.Ord) })
	if i < 0 {
		return nil, fault.New(CodeNotFound, "the run %s has no unit %.60q", f.id, key)
	}
	u := r.Units[i]
	if u.last() == nil {
		return nil, nil
	}
	text, err := f.transcript(u, u.last())
	return &text, err
}

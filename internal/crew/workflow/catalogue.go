package workflow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// CodeUnknown is the code of a workflow that does not exist.
const CodeUnknown = "ERR_WORKFLOW_NOT_FOUND"

// Catalogue is the built-in workflows and the user's own.
type Catalogue struct {
	Workflows []*Workflow `json:"workflows"`
	// Warnings name the files that were skipped.
	Warnings []string `json:"warnings,omitempty"`
}

// Dir is the user's folder of workflows.
func Dir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("WICKED_WORKFLOWS_DIR"), filepath.Join(home, ".config", "wicked-core", "workflows"))
}

// Load reads the user's folder over the built-in workflows.
func Load() *Catalogue {
	c := &Catalogue{Workflows: builtIn()}
	entries, err := os.ReadDir(Dir())
	if err != nil && (!os.IsNotExist(err) || os.Getenv("WICKED_WORKFLOWS_DIR") != "") {
		c.Warnings = append(c.Warnings, err.Error())
	}
	for _, entry := range entries {
		if entry.IsDir() || !strings.EqualFold(filepath.Ext(entry.Name()), ".json") {
			continue
		}
		if err := c.add(filepath.Join(Dir(), entry.Name())); err != nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("skipped a workflow: %v", err))
		}
	}
	return c
}

func (c *Catalogue) add(path string) error {
	text, err := textfile.ReadRaw(path, MaxBytes)
	if err != nil {
		return err
	}
	w, err := Parse(path, text)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(c.Workflows, func(old *Workflow) bool { return old.ID == w.ID })
	if i < 0 {
		c.Workflows = append(c.Workflows, w)
		return nil
	}
	// A replacement may change a phase's pin, but not drop it.
	for _, old := range c.Workflows[i].Phases {
		if at := slices.IndexFunc(w.Phases, func(p Phase) bool { return p.ID == old.ID }); at >= 0 {
			w.Phases[at].Pin = cmp.Or(w.Phases[at].Pin, old.Pin)
		}
	}
	c.Workflows[i] = w
	return nil
}

// Find gives the workflow with this id.
func (c *Catalogue) Find(id string) (*Workflow, error) {
	var ids []string
	for _, w := range c.Workflows {
		if w.ID == id {
			return w, nil
		}
		ids = append(ids, w.ID)
	}
	cause := strings.Join(append([]string{fmt.Sprintf("there is no workflow %.60q", id)}, c.Warnings...), "; ")
	return nil, fault.New(CodeUnknown, "%s", cause).WithFix("use one of %s, or put yours in %s", strings.Join(ids, ", "), Dir())
}

// Register checks a workflow and saves it in the user's folder.
func Register(text []byte) (*Workflow, error) {
	w, err := Parse("the workflow", text)
	if err != nil {
		return nil, err
	}
	return w, diskfile.WriteJSON(filepath.Join(Dir(), w.ID+".json"), w)
}

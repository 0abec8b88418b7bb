package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

const maxProjectName = 200

// Setup is a project that has been set up.
type Setup struct {
	Project      string          `json:"project"`
	ProjectID    string          `json:"project_id"`
	Capabilities map[string]bool `json:"capabilities"`
	StoreMode    string          `json:"store_mode"`
	Next         string          `json:"next"`
}

// SetUp records the project and writes its config, keeping whatever else that holds. It can be repeated.
func SetUp(g Grants, name string) (*Setup, error) {
	root := g.Project.Root()
	current, err := project.Name(root)
	if err != nil {
		return nil, err
	}
	if name = strings.TrimSpace(name); len(name) > maxProjectName || name != textfile.OneLine(name) {
		return nil, fault.Usage("%.80q cannot be a project's name", name).WithFix("use one line of up to %d bytes", maxProjectName)
	}
	s := &Setup{
		Project: cmp.Or(name, current), Capabilities: detectTools(root),
		Next: "write a scenario in scenarios/ (`wicked-testing scenarios FEATURE` drafts some), then run `wicked-testing acceptance scenarios/`",
	}
	err = g.Write.Writer().Write(func(tx *store.Tx) error {
		record, err := tx.EnsureProject(s.Project)
		if err != nil {
			return err
		}
		s.ProjectID = record.ID
		return s.writeConfig(project.ConfigPath(root))
	})
	if err != nil {
		return nil, err
	}
	stats, err := g.Read.Reader().Stats()
	if err != nil {
		return nil, err
	}
	s.StoreMode = stats.Mode
	return s, nil
}

// detectTools looks for each program without starting it.
func detectTools(root string) map[string]bool {
	found := map[string]bool{}
	for _, tool := range []string{"playwright", "cypress", "k6", "curl", "pa11y"} {
		_, err := exec.LookPath(tool)
		found[tool] = err == nil || diskfile.Exists(filepath.Join(root, "node_modules", ".bin", tool))
	}
	return found
}

func (s *Setup) writeConfig(path string) error {
	var kept map[string]json.RawMessage
	if err := textfile.ReadJSON(path, project.MaxConfigSize, &kept); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	config := map[string]any{"version": "1.0", "created_at": stamp.Now()}
	for key, value := range kept {
		config[key] = value
	}
	config["project"], config["capabilities"] = s.Project, s.Capabilities
	return diskfile.WriteJSON(path, config)
}

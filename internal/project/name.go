package project

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// MaxConfigSize bounds config.json.
const MaxConfigSize = 1 << 20

// ConfigPath is the project's own config file, which may not exist.
func ConfigPath(root string) string { return filepath.Join(DataDir(root), "config.json") }

// Name is what the ledger calls the project: the config's "project", else the folder's name.
func Name(root string) (string, error) {
	var config struct {
		Project string `json:"project"`
	}
	if err := textfile.ReadJSON(ConfigPath(root), MaxConfigSize, &config); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.New("ERR_NO_CONFIG", "cannot read the project's name: %w", err).WithFix("mend the file, or delete it")
	}
	if name := strings.TrimSpace(config.Project); name != "" {
		return name, nil
	}
	return filepath.Base(root), nil
}

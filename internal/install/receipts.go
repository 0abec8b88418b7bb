package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/configedit"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxFileBytes = 256 << 20

// receipts is what uninstall needs in order to give the same bytes back.
type receipts struct {
	Version int      `json:"version"`
	Targets []Target `json:"targets"`
	// Made are the folders and config files that did not exist before.
	Made map[string]bool `json:"made"`
	// Entries are by config file, then by the entry's purpose.
	Entries map[string]map[string]configedit.Undo `json:"entries"`
	// Files are the skills and commands that we wrote.
	Files map[string]fileReceipt `json:"files"`
}

type fileReceipt struct {
	SHA256 string `json:"sha256"`
	// Replaced is somebody else's file that had this name.
	Replaced []byte `json:"replaced"`
}

func receiptsPath() (string, error) {
	dir, err := project.UserDir()
	return filepath.Join(dir, "installs.json"), err
}

func loadReceipts() (*receipts, error) {
	book := &receipts{Version: 1, Made: map[string]bool{}, Entries: map[string]map[string]configedit.Undo{}, Files: map[string]fileReceipt{}}
	path, err := receiptsPath()
	if err == nil {
		err = textfile.ReadJSON(path, maxFileBytes, book)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return book, err
}

func (r *receipts) save() error {
	path, err := receiptsPath()
	if err != nil {
		return err
	}
	if len(r.Targets)+len(r.Entries)+len(r.Files) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	text, err := diskfile.MarshalJSON(r)
	if err != nil {
		return err
	}
	return diskfile.Write(path, text, 0o600)
}

package journal

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
)

// anchor is the head of this clone's chain. It is written after the entry, so it may lag but never leads.
type anchor struct {
	Root   string `json:"root"`
	Signer string `json:"signer"`
	Chain  string `json:"chain"`
	Seq    int64  `json:"seq"`
	Hash   string `json:"hash"`
	Time   string `json:"time"`
	// Size is that of the chain's file, which lets Append skip what it has seen.
	Size    int64 `json:"size"`
	Adverse bool  `json:"adverse"`
	// Stat is the file's fingerprint as Append left it. Epoch changes when Append finds another, which ends any recap.
	Stat  string `json:"stat,omitempty"`
	Epoch string `json:"epoch,omitempty"`
}

func anchorPath(root string) (string, error) {
	dir, err := keys.Dir(root)
	return filepath.Join(dir, "journal-heads", digest.Bytes([]byte(root))+".json"), err
}

// readAnchor gives the zero anchor where there is no chain to account for: none was begun, or one
// with nothing adverse in it is gone whole.
func readAnchor(root, path string) (anchor, error) {
	var a anchor
	data, err := os.ReadFile(path)
	// A power cut can leave the file empty.
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return anchor{}, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err != nil {
		return anchor{}, fault.New(codeJournal, "cannot read the journal's head %s: %w", path, err).
			WithFix("restore that file, or delete it to begin a new chain")
	}
	if !a.Adverse && !diskfile.Exists(chainPath(root, a.Chain)) {
		return anchor{}, nil
	}
	return a, nil
}

func (a *anchor) advance(entry Entry, line []byte) {
	a.Seq, a.Hash, a.Time = entry.Seq, digest.Bytes(line), entry.Time
}

// write is durable once there is something to hide.
func (a *anchor) write(path string) error {
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if a.Adverse {
		return diskfile.Write(path, data, 0o600)
	}
	return diskfile.WriteUnsynced(path, data, 0o600)
}

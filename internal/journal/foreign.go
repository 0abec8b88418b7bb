package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Foreign is the journal of another data folder.
type Foreign struct {
	History
	// longer are its chains that have more than ours, by name.
	longer map[string][]byte
}

// ReadForeign checks another data folder's chains against the trusted keys, and against the project's copies of them.
func ReadForeign(root, dataDir string, trust keys.Trust) (*Foreign, error) {
	dir := filepath.Join(dataDir, filepath.Base(Dir(root)))
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &Foreign{longer: map[string][]byte{}}
	for _, file := range files {
		chain, isChain := strings.CutSuffix(file.Name(), chainSuffix)
		if !isChain || strings.HasPrefix(chain, ".") {
			continue
		}
		theirs, err := textfile.ReadRaw(filepath.Join(dir, file.Name()), maxChainBytes)
		if err != nil {
			return nil, err
		}
		ours, err := textfile.ReadRaw(chainPath(root, chain), maxChainBytes)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		switch f.addChain(chain, theirs, anchor{}, trust); {
		case bytes.HasPrefix(ours, theirs):
		case bytes.HasPrefix(theirs, ours):
			f.longer[chain] = theirs
		default:
			f.problem("journal %s differs from the copy of it that is here", chain)
		}
	}
	slices.SortStableFunc(f.Entries, func(a, b Entry) int { return strings.Compare(a.Time, b.Time) })
	return f, f.dropAccepted()
}

// Adopt copies the chains into the project.
func (f *Foreign) Adopt(root string) error {
	for chain, data := range f.longer {
		if err := diskfile.Write(chainPath(root, chain), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

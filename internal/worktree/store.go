package worktree

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	keptSnapshots    = 256
	maxSnapshotBytes = 1 << 30
	entryHead        = 1 + sha256.Size
)

// encode writes each file's kind, hash, path and a NUL. The snapshot's digest is that of these bytes.
func (s *Snapshot) encode() []byte {
	out := make([]byte, 0, len(s.files)*(entryHead+48))
	for i := range s.files {
		f := &s.files[i]
		out = append(append(append(append(out, byte(f.kind)), f.sum[:]...), f.path...), 0)
	}
	return out
}

func decode(data []byte) *Snapshot {
	s := &Snapshot{files: make([]file, 0, len(data)/(entryHead+16))}
	for len(data) > entryHead {
		name, rest, _ := bytes.Cut(data[entryHead:], []byte{0})
		s.files = append(s.files, file{path: string(name), kind: kind(data[0]), sum: [sha256.Size]byte(data[1:])})
		data = rest
	}
	return s
}

func snapshotsDir(root string) string { return filepath.Join(project.DataDir(root), "trees") }

// Save stores the snapshot in the project's data folder, for Load. The newest 256 are kept.
func (s *Snapshot) Save(root string) error {
	path, now := filepath.Join(snapshotsDir(root), s.Digest()), time.Now()
	if stored, err := digest.File(path); err == nil && stored == s.Digest() {
		return os.Chtimes(path, now, now)
	}
	if _, err := project.EnsureDataDir(root); err != nil {
		return err
	}
	if _, _, err := diskfile.Inside(root, path); err != nil {
		return err
	}
	err := diskfile.WriteUnsynced(path, s.encode(), 0o644)
	keepNewest(snapshotsDir(root), keptSnapshots)
	return err
}

// Load returns the saved snapshot with this digest. One that is gone or was altered gives fs.ErrNotExist.
func Load(root, treeDigest string) (*Snapshot, error) {
	if stamp.CheckID("digest", treeDigest) != nil {
		return nil, fmt.Errorf("work-tree state %q: %w", treeDigest, fs.ErrNotExist)
	}
	data, err := textfile.ReadRaw(filepath.Join(snapshotsDir(root), treeDigest), maxSnapshotBytes)
	if err != nil {
		return nil, err
	}
	if digest.Bytes(data) != treeDigest {
		return nil, fmt.Errorf("work-tree state %s was altered: %w", digest.Short(treeDigest), fs.ErrNotExist)
	}
	s := decode(data)
	s.once.Do(func() { s.digest = treeDigest })
	return s, nil
}

// keepNewest removes a folder's oldest files, as far as it can.
func keepNewest(dir string, keep int) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= keep {
		return
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range files[min(keep, len(files)):] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
}

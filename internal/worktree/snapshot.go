// Package worktree records the state of a project's files: the tracked and the unignored ones, or
// without git the folder's, less our data folder.
package worktree

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/git"
)

// kind is as much of a file's mode as git keeps. The zero kind is no file.
type kind byte

const (
	plainFile  kind = 'f'
	executable kind = 'x'
	link       kind = 'l'
	folder     kind = 'd'
)

type file struct {
	path    string
	kind    kind
	sum     [sha256.Size]byte
	tracked bool
	stat    fingerprint
}

// Snapshot is the files at one moment, by slash-separated path from the root. It never changes.
// Its digest covers paths, contents, the executable bit and links' targets, and not what is staged or committed.
type Snapshot struct {
	files  []file
	once   sync.Once
	digest string
}

// Digest identifies the state.
func (s *Snapshot) Digest() string {
	s.once.Do(func() { s.digest = digest.Bytes(s.encode()) })
	return s.digest
}

// Paths lists the files in order.
func (s *Snapshot) Paths() []string {
	paths := make([]string, len(s.files))
	for i := range s.files {
		paths[i] = s.files[i].path
	}
	return paths
}

func (s *Snapshot) find(rel string) *file {
	i, found := slices.BinarySearchFunc(s.files, rel, func(f file, rel string) int { return strings.Compare(f.path, rel) })
	if !found {
		return nil
	}
	return &s.files[i]
}

// FileDigest is the SHA-256 of one file's contents, or empty if there is no such file.
func (s *Snapshot) FileDigest(rel string) string {
	if f := s.find(rel); f != nil {
		return hex.EncodeToString(f.sum[:])
	}
	return ""
}

// Tracked reports whether git tracks the file. Without git, and in a loaded snapshot, none is tracked.
func (s *Snapshot) Tracked(rel string) bool {
	f := s.find(rel)
	return f != nil && f.tracked
}

// Diff lists, by path, what happened between s and a later snapshot.
func (s *Snapshot) Diff(later *Snapshot) []git.Change {
	var changes []git.Change
	for old, now := s.files, later.files; len(old) > 0 || len(now) > 0; {
		switch {
		case len(now) == 0 || len(old) > 0 && old[0].path < now[0].path:
			changes, old = append(changes, git.Change{Path: old[0].path, Status: git.Deleted}), old[1:]
		case len(old) == 0 || now[0].path < old[0].path:
			changes, now = append(changes, git.Change{Path: now[0].path, Status: git.Added}), now[1:]
		default:
			if old[0].sum != now[0].sum || old[0].kind != now[0].kind {
				changes = append(changes, git.Change{Path: old[0].path, Status: git.Modified})
			}
			old, now = old[1:], now[1:]
		}
	}
	return changes
}

// Touched sorts out what a run did between s and a later snapshot: the tracked files that it
// changed or deleted, and the untracked ones that it created or rewrote.
func (s *Snapshot) Touched(later *Snapshot) (changedTracked, created []string) {
	for _, change := range s.Diff(later) {
		if s.Tracked(change.Path) {
			changedTracked = append(changedTracked, change.Path)
		} else if change.Status != git.Deleted {
			created = append(created, change.Path)
		}
	}
	return changedTracked, created
}

// Filter is the snapshot of the files that keep accepts.
func (s *Snapshot) Filter(keep func(rel string) bool) *Snapshot {
	return &Snapshot{files: slices.DeleteFunc(slices.Clone(s.files), func(f file) bool { return !keep(f.path) })}
}

// Only is the snapshot of the files that match a glob.
func (s *Snapshot) Only(globs []string) *Snapshot {
	return s.Filter(func(rel string) bool { return Match(globs, rel) })
}

// Without is the snapshot of the files that match no glob.
func (s *Snapshot) Without(globs []string) *Snapshot {
	return s.Filter(func(rel string) bool { return !Match(globs, rel) })
}

// Match reports whether a glob names the file or a folder above it. Globs start at the root, ** crosses
// folders, and a path such as app/[id] also matches as it is written.
func Match(globs []string, rel string) bool {
	for _, glob := range globs {
		glob = strings.TrimPrefix(path.Clean(glob), "/")
		if rest, under := strings.CutPrefix(rel, glob); glob == "." || under && (rest == "" || rest[0] == '/') {
			return true
		}
		for name := rel; name != "." && name != "/"; name = path.Dir(name) {
			if matched, _ := doublestar.Match(glob, name); matched {
				return true
			}
		}
	}
	return false
}

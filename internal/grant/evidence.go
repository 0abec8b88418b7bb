package grant

import (
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// shortestRunPrefix keeps a mistyped id from matching some other run.
const shortestRunPrefix = 8

// ReadEvidence reads runs' evidence folders.
type ReadEvidence struct{ bound }

func (ReadEvidence) capability() Capability { return CanReadEvidence }

// Dir is the evidence folder of a run that has one. The id may be shortened to its first eight characters.
func (h ReadEvidence) Dir(runID string) (string, error) {
	if err := stamp.CheckID("run id", runID); err != nil {
		return "", err
	}
	dir := project.EvidenceDir(h.scope.root, runID)
	if !diskfile.Exists(dir) && len(runID) >= shortestRunPrefix {
		if matches := foldersStarting(filepath.Dir(dir), runID); len(matches) == 1 {
			dir = matches[0]
		}
	}
	if !diskfile.IsDir(dir) {
		return "", fault.New("ERR_RUN_NOT_FOUND", "there is no evidence of a run %q in %s", runID, h.scope.root).
			WithFix("ask the oracle for recent_runs to see the ids; an old run's evidence may have been pruned")
	}
	_, _, err := diskfile.Inside(h.scope.root, dir)
	return dir, err
}

func foldersStarting(parent, prefix string) (matches []string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if name := entry.Name(); len(name) > len(prefix) && name[:len(prefix)] == prefix {
			matches = append(matches, filepath.Join(parent, name))
		}
	}
	return matches
}

// Trust lists the keys whose seals and verdicts count.
func (h ReadEvidence) Trust() (keys.Trust, error) { return keys.Trusted(h.scope.root) }

// WriteEvidence captures, seals and signs.
type WriteEvidence struct{ bound }

func (WriteEvidence) capability() Capability { return CanWriteEvidence }

// Begin makes the evidence folder of a new run.
func (h WriteEvidence) Begin(runID string) (w *evidence.Writer, dir string, err error) {
	if err := stamp.CheckID("run id", runID); err != nil {
		return nil, "", err
	}
	if _, err := project.EnsureDataDir(h.scope.root); err != nil {
		return nil, "", err
	}
	if dir, _, err = diskfile.Inside(h.scope.root, project.EvidenceDir(h.scope.root, runID)); err != nil {
		return nil, "", err
	}
	w, err = evidence.Begin(dir)
	return w, dir, err
}

// Key is the user's signing key.
func (h WriteEvidence) Key() (*keys.Key, error) { return keys.Load(h.scope.root) }

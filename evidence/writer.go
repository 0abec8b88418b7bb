package evidence

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

var errSealed = errors.New("the evidence is already sealed")

// Writer captures one run's files. It hashes the bytes it is given and never reads them back, so
// whatever else writes to the folder breaks the seal. It is safe for concurrent use.
type Writer struct {
	dir string

	mu      sync.Mutex
	files   map[string]*stream
	planted []string
	sealed  bool
}

// Begin makes the folder of a new run. Its last element is the run's id.
func Begin(dir string) (*Writer, error) {
	err := os.MkdirAll(filepath.Dir(dir), 0o755)
	if err == nil {
		err = os.Mkdir(dir, 0o755)
	}
	if err != nil {
		return nil, writeFault(err)
	}
	return &Writer{dir: dir, files: map[string]*stream{}}, nil
}

func writeFault(err error) error {
	return fault.New("ERR_EVIDENCE_WRITE_FAILED", "cannot write evidence: %w", err).
		WithFix("check that the disk has room and that .wicked-testing is writable")
}

// Create starts a file, by slash-separated name. Each name can be used once.
func (w *Writer) Create(name string) (io.WriteCloser, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.sealed:
		return nil, errSealed
	case !isEvidenceName(name):
		return nil, fmt.Errorf("%q cannot name an evidence file", name)
	case w.files[name] != nil:
		return nil, fmt.Errorf("evidence file %q: %w", name, fs.ErrExist)
	}
	path, err := w.clearWay(name)
	if err != nil {
		return nil, writeFault(err)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return nil, writeFault(err)
	}
	w.files[name] = &stream{file: f, hash: sha256.New()}
	return w.files[name], nil
}

func isEvidenceName(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return fs.ValidPath(name) && name != "." && filepath.IsLocal(name) && !isOutsideSeal(first)
}

// clearWay makes the folders for name, again if a step removed them. Whatever a step put in the
// way is removed, so that nothing is written through a link, and is noted for the seal.
func (w *Writer) clearWay(name string) (string, error) {
	path := w.dir
	for part := range strings.SplitSeq(name, "/") {
		if info, err := os.Lstat(path); err != nil || !info.IsDir() {
			if err := errors.Join(w.evict(path, name), os.MkdirAll(path, 0o755)); err != nil {
				return "", err
			}
		}
		path = filepath.Join(path, part)
	}
	return path, w.evict(path, name)
}

func (w *Writer) evict(path, name string) error {
	if !diskfile.Exists(path) {
		return nil
	}
	w.planted = append(w.planted, name)
	return os.RemoveAll(path)
}

// WriteFile captures a whole file.
func (w *Writer) WriteFile(name string, data []byte) error {
	f, err := w.Create(name)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// WriteJSON captures v as indented JSON.
func (w *Writer) WriteJSON(name string, v any) error {
	data, err := diskfile.MarshalJSON(v)
	if err != nil {
		return err
	}
	return w.WriteFile(name, data)
}

// Seal closes every file and signs the list of them, with run. It fills in the run's id and the time.
// Nothing is synced: evidence that a power cut damages fails Verify, and is never believed.
func (w *Writer) Seal(key *Key, run Run) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sealed {
		return errSealed
	}
	w.sealed = true
	subjects := make([]subject, 0, len(w.files))
	for name, file := range w.files {
		if err := file.Close(); err != nil {
			return writeFault(err)
		}
		subjects = append(subjects, subject{Name: name, Digest: digestSet{digest.Sum(file.hash)}, Annotations: annotations{file.size}})
	}
	slices.SortFunc(subjects, func(a, b subject) int { return strings.Compare(a.Name, b.Name) })
	for _, name := range []string{SealFile, ManifestFile, verdictName(1)} {
		if _, err := w.clearWay(name); err != nil {
			return writeFault(err)
		}
	}
	run.ID, run.SealedAt = filepath.Base(w.dir), stamp.Now()
	return writeSigned(w.dir, SealFile, key, sealPayloadType, statement{
		Type: statementType, Subject: subjects, PredicateType: predicateType, Predicate: predicate{run, w.planted},
	})
}

// stream is a file that is being captured.
type stream struct {
	mu   sync.Mutex
	file *os.File
	hash hash.Hash
	size int64
	// err is the first failure, which keeps a file that lost bytes from being sealed as whole.
	err error
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return 0, fs.ErrClosed
	}
	n, err := s.file.Write(p)
	s.hash.Write(p[:n])
	s.size += int64(n)
	if s.err == nil {
		s.err = err
	}
	return n, err
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.err = errors.Join(s.err, s.file.Close())
		s.file = nil
	}
	return s.err
}

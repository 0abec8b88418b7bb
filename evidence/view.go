package evidence

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/digest"
)

// File is a file of a View.
type File struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
	// SHA256 is empty in an unsealed view.
	SHA256 string `json:"sha256,omitempty"`
}

// View is a read-only fs.FS of a run's sealed files and nothing else. A file that differs from the
// seal gives a *Problem from Open, in place of io.EOF, or, if it was not read to its end, from Close.
// What was read counts only once one of those has passed, or Err is nil.
type View struct {
	dir   string
	run   *Run
	files []File

	mu  sync.Mutex
	err error
}

// Open checks the seal of the run in dir and returns its view. The error is a *Problem.
// It reads no sealed file; Verify reads them all.
func Open(dir string, trust Trust) (*View, error) {
	s, fault := readSeal(dir, trust)
	if fault != nil {
		return nil, fault
	}
	if planted := s.plantedProblems(); len(planted) > 0 {
		return nil, &planted[0]
	}
	return s.view(dir), nil
}

func (s *seal) view(dir string) *View {
	files := make([]File, len(s.Subject))
	for i, f := range s.Subject {
		files[i] = File{Path: f.Name, Bytes: f.Annotations.Bytes, SHA256: f.Digest.SHA256}
	}
	return newView(dir, &s.Predicate.Run, files)
}

// OpenUnsealed shows the regular files in dir, checked against nothing: for looking at the Node
// package's evidence or at a broken run, never for a verdict.
func OpenUnsealed(dir string) (*View, error) {
	var files []File
	err := walk(dir, func(name string, entry fs.DirEntry) {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !isOutsideSeal(name) {
			files = append(files, File{Path: name, Bytes: info.Size()})
		}
	})
	return newView(dir, nil, files), err
}

// walk visits all but the folders under dir, and follows no link.
func walk(dir string, visit func(name string, entry fs.DirEntry)) error {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return problem(CodeNotAFile, info.Name(), "is a link or a file, not the run's own folder")
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(name, entry)
		}
		return err
	})
}

func newView(dir string, run *Run, files []File) *View {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return &View{dir: dir, run: run, files: files}
}

// Run is what the seal says of the run. It is nil in an unsealed view.
func (v *View) Run() *Run { return v.run }

// Files lists the files by path.
func (v *View) Files() []File { return slices.Clone(v.files) }

// Err is the first problem that any reader of this view has met.
func (v *View) Err() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.err
}

func (v *View) note(p *Problem) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.err == nil {
		v.err = p
	}
	return p
}

func (v *View) find(name string) (int, bool) {
	return slices.BinarySearchFunc(v.files, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
}

// Open implements fs.FS.
func (v *View) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	i, found := v.find(name)
	if !found {
		return v.openFolder(name)
	}
	want := v.files[i]
	f, info, err := openRegular(v.dir, name)
	if err != nil {
		return nil, v.note(problemOf(name, err))
	}
	if info.Size() != want.Bytes {
		_ = f.Close()
		return nil, v.note(problem(CodeEdited, name, "was changed after it was captured: it has %d bytes, not %d", info.Size(), want.Bytes))
	}
	return &checkedFile{view: v, want: want, file: f, rest: io.LimitedReader{R: f, N: want.Bytes}, hash: sha256.New()}, nil
}

// checkedFile hashes what is read from it.
type checkedFile struct {
	view *View
	want File
	file *os.File
	rest io.LimitedReader
	hash hash.Hash
	// end is io.EOF or a problem, once the last byte has been read.
	end error
}

func (f *checkedFile) Stat() (fs.FileInfo, error) { return fileInfo{file: f.want}, nil }

func (f *checkedFile) Read(p []byte) (int, error) {
	if f.end != nil {
		return 0, f.end
	}
	n, err := f.rest.Read(p)
	f.hash.Write(p[:n])
	switch {
	case err == nil && f.rest.N > 0:
		return n, nil
	case err != nil && !errors.Is(err, io.EOF):
		f.end = f.view.note(problemOf(f.want.Path, err))
	case f.view.run != nil && digest.Sum(f.hash) != f.want.SHA256:
		f.end = f.view.note(problem(CodeEdited, f.want.Path, "was changed after it was captured: its hash is not the sealed one"))
	default:
		f.end = io.EOF
		return n, err
	}
	// The last bytes are held back, so a reader that knows the size cannot miss the error.
	return 0, f.end
}

// Close reads what is left, since a hash can only vouch for a whole file.
func (f *checkedFile) Close() error {
	if f.view.run != nil {
		_, _ = io.Copy(io.Discard, f)
	}
	err := f.file.Close()
	if f.end != nil && !errors.Is(f.end, io.EOF) {
		return f.end
	}
	return err
}

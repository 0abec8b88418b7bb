package grant

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// ReadProject reads the project's files and its git history.
type ReadProject struct{ bound }

func (ReadProject) capability() Capability { return CanReadProject }

// Root is the project's folder, for services that scan it.
func (h ReadProject) Root() string { return h.scope.root }

// Resolve turns a caller's path into an absolute and a project-relative one, and refuses one that leaves the project.
func (h ReadProject) Resolve(name string) (abs, rel string, err error) {
	return diskfile.Inside(h.scope.root, name)
}

// ReadText returns a project file as textfile.Read does.
func (h ReadProject) ReadText(name string, limit int64) ([]byte, error) {
	abs, rel, err := h.Resolve(name)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(abs, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New("ERR_FILE_NOT_FOUND", "%s: %w", rel, fs.ErrNotExist).
			WithFix("give a path relative to the project root, %s", h.scope.root)
	}
	return text, err
}

// WriteProject writes the project's files, but never git's or our own data.
type WriteProject struct{ bound }

func (WriteProject) capability() Capability { return CanWriteProject }

// Write makes or replaces a file, and returns its project-relative path.
func (h WriteProject) Write(name string, data []byte) (string, error) {
	abs, rel, err := h.writable(name)
	if err != nil {
		return "", err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(abs); err == nil {
		mode = info.Mode().Perm()
	}
	return rel, diskfile.Write(abs, data, mode)
}

// Create is Write for a file that must not exist yet; if it does, the error is fs.ErrExist.
func (h WriteProject) Create(name string, data []byte) (string, error) {
	abs, rel, err := h.writable(name)
	if err != nil {
		return "", err
	}
	if diskfile.Exists(abs) {
		return "", fault.New("ERR_FILE_EXISTS", "%s: %w", rel, fs.ErrExist).WithFix("choose another name, or remove that file first")
	}
	return h.Write(name, data)
}

func (h WriteProject) writable(name string) (abs, rel string, err error) {
	abs, rel, err = diskfile.Inside(h.scope.root, name)
	if err == nil && (diskfile.InFolder(rel+"/", ".git", project.DataDirName) || strings.HasSuffix(name, "/") || rel == ".") {
		err = fault.New("ERR_PATH_OUTSIDE_PROJECT", "%q cannot be written", name).
			WithFix("name a file outside .git and %s", project.DataDirName)
	}
	return abs, rel, err
}

// Execute runs programs with the user's rights. A service that starts the project's code takes this handle.
type Execute struct{ bound }

func (Execute) capability() Capability { return CanExecute }

// Dir is where programs start: the project's root.
func (h Execute) Dir() string { return h.scope.root }

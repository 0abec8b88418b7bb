package codefacts

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// MaxFileBytes is the size of the largest source file that is read.
const MaxFileBytes = 2 << 20

// Unread is a source file that could not be measured.
type Unread struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Project is the source of a project, less what is ignored, vendored or generated.
type Project struct {
	Files  []*File // in order of path
	Unread []Unread
	// Paths lists every file that is not ignored or vendored, source or not.
	Paths []string

	goModules map[string]string // a module's folder, by its path
}

// Load reads the project at root. With targets, which are files or folders relative to root, it reads only those.
func Load(ctx context.Context, root string, targets ...string) (*Project, error) {
	paths, err := worktree.Files(ctx, root)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, IsVendored)
	wanted := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return len(targets) > 0 && !slices.ContainsFunc(targets, func(target string) bool { return Under(name, target) })
	})
	project, err := Read(ctx, wanted, func(name string) ([]byte, error) {
		return textfile.Read(filepath.Join(root, filepath.FromSlash(name)), MaxFileBytes)
	})
	if err != nil {
		return nil, err
	}
	project.Paths = paths
	return project, nil
}

// Read measures the source among paths, with contents from read, which is called from several goroutines.
func Read(ctx context.Context, paths []string, read func(path string) ([]byte, error)) (*Project, error) {
	paths = slices.Sorted(slices.Values(paths))
	p := &Project{Paths: paths, goModules: map[string]string{}}
	files, problems := make([]*File, len(paths)), make([]error, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n, name := range paths {
		if path.Base(name) == "go.mod" {
			p.addGoModule(name, read)
		}
		if lexer.LanguageOf(name) != "" && !generatedName().MatchString(name) && ctx.Err() == nil {
			group.Go(func() error {
				files[n], problems[n] = readFile(name, read)
				return nil
			})
		}
	}
	_ = group.Wait() // problems are kept by file
	for n, name := range paths {
		if files[n] != nil {
			p.Files = append(p.Files, files[n])
		} else if problems[n] != nil && !errors.Is(problems[n], fs.ErrNotExist) {
			p.Unread = append(p.Unread, Unread{Path: name, Reason: problems[n].Error()})
		}
	}
	return p, ctx.Err()
}

// readFile gives neither a file nor an error for generated code.
func readFile(name string, read func(string) ([]byte, error)) (*File, error) {
	content, err := read(name)
	if err != nil {
		return nil, err
	}
	if slices.Contains(content, 0) {
		return nil, errors.New("it is not text")
	}
	switch file := Analyze(name, string(content)); {
	case file.isGenerated():
		return nil, nil
	case file.Problem != "":
		return nil, errors.New(file.Problem)
	default:
		return file, nil
	}
}

func (p *Project) addGoModule(name string, read func(string) ([]byte, error)) {
	content, _ := read(name) // without it, only imports between the module's packages are missed
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "module" {
			p.goModules[strings.Trim(fields[1], `"`)] = path.Dir(name)
		}
	}
}

// Under reports whether name is target or lies in it. An empty target or "." holds everything.
func Under(name, target string) bool {
	return target == "" || target == "." || name == target || strings.HasPrefix(name, target+"/")
}

// Sources lists the files under target that are not tests.
func (p *Project) Sources(target string) []*File {
	return slices.DeleteFunc(slices.Clone(p.Files), func(f *File) bool { return f.IsTest || !Under(f.Path, target) })
}

// UnreadUnder lists the files under target that could not be measured.
func (p *Project) UnreadUnder(target string) []Unread {
	return slices.DeleteFunc(slices.Clone(p.Unread), func(u Unread) bool { return !Under(u.Path, target) })
}

// File is the file at a path, or nil.
func (p *Project) File(name string) *File {
	if n, ok := slices.BinarySearchFunc(p.Files, name, func(f *File, name string) int { return strings.Compare(f.Path, name) }); ok {
		return p.Files[n]
	}
	return nil
}

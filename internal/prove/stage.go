package prove

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const outputKept = 256 << 10

// files holds contents by path from the root.
type files map[string]string

// stage is a scratch copy that is put back as it was before each run. It keeps its place on the disk, so that
// compilers' caches stay warm.
type stage struct {
	programs grant.Execute
	// commit is empty for the work tree.
	commit string
	copied *scratch.Copy
	clean  map[string]fs.FileInfo
	// replaced holds what the last run's edits wrote over.
	replaced files
}

// run is a finished run of the scenario.
type run struct {
	review *outcome.Review
	record *capture.Record
	// output holds the end of what each step printed. Setup is step 0.
	output map[int]string
}

// OnCommit runs a scenario in a scratch copy of a commit, and records nothing.
func OnCommit(ctx context.Context, programs grant.Execute, draft *pipeline.Draft, commit string) (*outcome.Review, error) {
	s := &stage{programs: programs, commit: commit}
	r, err := s.run(ctx, draft, nil)
	if err = errors.Join(err, s.close()); err != nil {
		return nil, err
	}
	return r.review, nil
}

func (s *stage) close() error { return s.copied.Close() }

func (s *stage) run(ctx context.Context, draft *pipeline.Draft, edits files) (*run, error) {
	if err := s.reset(ctx); err != nil {
		return nil, err
	}
	for name, content := range edits {
		if err := s.edit(name, content); err != nil {
			return nil, err
		}
	}
	trial, err := pipeline.Try(ctx, s.programs, draft, s.conditions(draft))
	if err != nil {
		return nil, err
	}
	defer trial.Discard()
	r := &run{review: trial.Review, record: trial.Record, output: map[int]string{}}
	for _, step := range r.steps() {
		for _, stream := range []capture.Artifact{step.Stdout, step.Stderr} {
			if text, err := os.ReadFile(filepath.Join(trial.Dir, stream.Path)); err == nil {
				r.output[step.Number] += textfile.Plain(textfile.Tail(string(text), outputKept)) + "\n"
			}
		}
	}
	return r, nil
}

func (r *run) steps() []capture.Step {
	if r.record.Setup == nil {
		return r.record.Steps
	}
	return append([]capture.Step{*r.record.Setup}, r.record.Steps...)
}

// conditions lead the run's environment away from the checkout, and leave the scenario's own env as it is.
func (s *stage) conditions(draft *pipeline.Draft) pipeline.Conditions {
	// Python would not notice a mutant of the same size that was written within the same second.
	c := pipeline.Conditions{Root: s.copied.Root, Env: []string{"PYTHONDONTWRITEBYTECODE=1"}}
	ours, adapted := os.Environ(), s.copied.Env(os.Environ(), s.copied.Root)
	kept := map[string]bool{}
	for _, entry := range adapted {
		name, _, _ := strings.Cut(entry, "=")
		kept[strings.ToUpper(name)] = true
		if _, own := draft.Plan.Env[name]; !own && !slices.Contains(ours, entry) {
			c.Env = append(c.Env, entry)
		}
	}
	for _, entry := range ours {
		name, _, _ := strings.Cut(entry, "=")
		if _, own := draft.Plan.Env[name]; !own && !kept[strings.ToUpper(name)] {
			c.Wrapper = append(c.Wrapper, "-u", name)
		}
	}
	if len(c.Wrapper) > 0 {
		c.Wrapper = append([]string{"env"}, c.Wrapper...)
	}
	return c
}

func (s *stage) path(name string) string {
	return filepath.Join(s.copied.Root, filepath.FromSlash(name))
}

// edit writes a file, unless a link of the project's leads it out of the copy.
func (s *stage) edit(name, content string) error {
	if _, _, outside := diskfile.Inside(s.copied.Root, filepath.FromSlash(name)); outside != nil || diskfile.IsDir(s.path(name)) {
		return nil
	}
	if old, err := os.ReadFile(s.path(name)); err == nil {
		s.replaced[name] = string(old)
	}
	if err := s.copied.Write(name, []byte(content)); err != nil || !strings.HasPrefix(content, "#!") {
		return err
	}
	return os.Chmod(s.path(name), 0o755)
}

// reset undoes the last run, or makes a new copy where that cannot be done.
func (s *stage) reset(ctx context.Context) (err error) {
	if s.copied == nil || !s.undo() {
		if err = s.close(); err == nil {
			s.copied, err = scratch.New(ctx, s.programs.Dir(), scratch.Options{Commit: s.commit})
		}
		if err != nil {
			return err
		}
	}
	s.replaced, s.clean = files{}, s.list()
	return nil
}

func (s *stage) undo() bool {
	var err error
	for name := range s.list() {
		if s.clean[name] == nil {
			err = errors.Join(err, os.RemoveAll(s.path(name)))
		}
	}
	for name := range s.clean {
		if content, edited := s.replaced[name]; edited {
			err = errors.Join(err, s.copied.Write(name, []byte(content)))
		} else if s.rewritten(name) {
			return false
		}
	}
	return err == nil
}

// rewritten reports whether the last run changed or removed a file that the copy had.
func (s *stage) rewritten(name string) bool {
	before := s.clean[name]
	if before == nil {
		return false
	}
	now, err := os.Lstat(s.path(name))
	return err != nil || now.Mode() != before.Mode() || !now.IsDir() && (now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()))
}

// list leaves out installed packages, and cargo's cache.
func (s *stage) list() map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	_ = fs.WalkDir(os.DirFS(s.copied.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		isCache := entry.Name() == "target" && diskfile.Exists(s.path(name+"/../Cargo.toml"))
		if entry.IsDir() && name != "." && (isCache || slices.Contains([]string{".git", "node_modules", ".venv", "venv"}, entry.Name())) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			found[name] = info
		}
		return nil
	})
	return found
}

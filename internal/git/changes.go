package git

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/project"
)

// Listed is a path that git knows of in the work tree. A submodule or a nested repository is one path.
type Listed struct {
	Path    string
	Tracked bool
	// unwatched is set by assume-unchanged and skip-worktree; sparse by the latter alone.
	unwatched, sparse bool
}

// List gives the tracked paths, present or not, and the untracked ones that no .gitignore file
// ignores. Local and global excludes hide nothing. Our data folder's untracked files are left out.
func List(ctx context.Context, dir string) ([]Listed, error) {
	out, err := Run(ctx, dir, "ls-files", "-z", "-v", "--cached", "--others", "--exclude-per-directory=.gitignore")
	lines := fields(out)
	listed := make([]Listed, 0, len(lines))
	for _, line := range lines {
		tag, path := line[0], strings.TrimSuffix(line[2:], "/")
		if tag == '?' && strings.HasPrefix(path, project.DataDirName+"/") {
			continue
		}
		sparse := tag == 'S' || tag == 's'
		listed = append(listed, Listed{Path: path, Tracked: tag != '?', unwatched: sparse || tag >= 'a', sparse: sparse})
	}
	return listed, err
}

// Status is what happened to a file. A rename is a deletion and an addition.
type Status string

// The statuses.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
)

// Change is a file that differs between two states.
type Change struct {
	Path   string `json:"path"`
	Status Status `json:"status"`
}

// Changed lists, by path, how the work tree differs from a commit. Untracked files count, and so do
// files that git was told not to look at.
func Changed(ctx context.Context, dir, commit string) ([]Change, error) {
	if err := checkRef(commit); err != nil {
		return nil, err
	}
	var listed []Listed
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { listed, listErr = List(ctx, dir) })
	statuses, err := diff(ctx, dir, commit)
	listing.Wait()
	if err != nil || listErr != nil {
		return nil, errors.Join(err, listErr)
	}
	var unsure []Listed
	for _, file := range listed {
		switch {
		case file.unwatched, !file.Tracked && statuses[file.Path] == Deleted:
			unsure = append(unsure, file)
		case !file.Tracked:
			statuses[file.Path] = Added
		}
	}
	if err := compareContents(ctx, dir, commit, unsure, statuses); err != nil {
		return nil, err
	}
	changes := make([]Change, 0, len(statuses))
	for _, path := range slices.Sorted(maps.Keys(statuses)) {
		changes = append(changes, Change{Path: path, Status: statuses[path]})
	}
	return changes, nil
}

func diff(ctx context.Context, dir, commit string) (map[string]Status, error) {
	out, err := Run(ctx, dir, "diff", "--name-status", "-z", "--no-renames", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=none", "--relative", commit, "--")
	statuses := map[string]Status{}
	for pair := range slices.Chunk(fields(out), 2) {
		switch path := pair[len(pair)-1]; pair[0] {
		case "A":
			statuses[path] = Added
		case "D":
			statuses[path] = Deleted
		default:
			statuses[path] = Modified
		}
	}
	return statuses, err
}

// compareContents settles the files of which git's index cannot speak.
func compareContents(ctx context.Context, dir, commit string, files []Listed, statuses map[string]Status) error {
	if len(files) == 0 {
		return nil
	}
	sparseCheckout, _ := Line(ctx, dir, "config", "--bool", "core.sparseCheckout")
	current := map[string][]byte{}
	for _, file := range files {
		if data, err := readAsBlob(filepath.Join(dir, file.Path)); err == nil {
			current[file.Path] = data
		} else if !file.sparse || sparseCheckout != "true" {
			statuses[file.Path] = Deleted
		}
	}
	committed, err := ReadFiles(ctx, dir, commit, slices.Collect(maps.Keys(current)))
	for path, data := range current {
		switch old, existed := committed[path]; {
		case !existed:
			statuses[path] = Added
		case bytes.Equal(old, data):
			delete(statuses, path)
		default:
			statuses[path] = Modified
		}
	}
	return err
}

func readAsBlob(path string) ([]byte, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return os.ReadFile(path)
	}
	target, err := os.Readlink(path)
	return []byte(target), err
}

package git

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Blob is a file of a commit.
type Blob struct {
	Path string
	// Mode is git's: 100644, 100755, or 120000 for a link.
	Mode string
	ID   string
}

// Tree lists the files that a commit has under dir, or only those at or under the given paths.
func Tree(ctx context.Context, dir, commit string, paths ...string) ([]Blob, error) {
	if err := checkRef(commit); err != nil {
		return nil, err
	}
	out, err := Run(ctx, dir, append([]string{"ls-tree", "-r", "-z", commit, "--"}, paths...)...)
	var blobs []Blob
	for _, line := range fields(out) {
		meta, path, _ := strings.Cut(line, "\t")
		if parts := strings.Fields(meta); len(parts) == 3 && parts[1] == "blob" {
			blobs = append(blobs, Blob{Path: path, Mode: parts[0], ID: parts[2]})
		}
	}
	return blobs, err
}

// ReadFile returns a file as a commit has it. If it has none, the error is fs.ErrNotExist.
func ReadFile(ctx context.Context, dir, commit, path string) ([]byte, error) {
	files, err := ReadFiles(ctx, dir, commit, []string{path})
	data, found := files[path]
	if err == nil && !found {
		err = fmt.Errorf("%s at %s: %w", path, commit, fs.ErrNotExist)
	}
	return data, err
}

// ReadFiles returns files as a commit has them, in one process. Those that it lacks are left out.
func ReadFiles(ctx context.Context, dir, commit string, paths []string) (map[string][]byte, error) {
	if err := checkRef(commit); err != nil {
		return nil, err
	}
	// The commit is asked for first, so that a missing commit is not taken for missing files.
	names := []string{commit + "^{commit}"}
	for _, path := range paths {
		name, err := objectName(ctx, dir, commit, path)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	cmd := Command(ctx, dir, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\n") + "\n")
	out, err := output(cmd, "cat-file")
	if err != nil {
		return nil, err
	}
	kind, _, out := nextObject(out)
	if kind != "commit" {
		return nil, fault.New(CodeBadRef, "%q names no commit in this repository", commit)
	}
	files := make(map[string][]byte, len(paths))
	for _, path := range paths {
		var data []byte
		if kind, data, out = nextObject(out); kind == "blob" {
			files[path] = data
		}
	}
	return files, nil
}

// objectName names a file on one line, which for a path with a line break takes its blob's id.
func objectName(ctx context.Context, dir, commit, path string) (string, error) {
	if !strings.ContainsAny(path, "\r\n") {
		return commit + ":./" + path, nil
	}
	blobs, err := Tree(ctx, dir, commit, path)
	if len(blobs) != 1 || blobs[0].Path != path {
		return commit + "^{commit}", err
	}
	return blobs[0].ID, nil
}

// nextObject takes one answer off the output of cat-file --batch. A missing object has no kind.
func nextObject(out []byte) (kind string, data, rest []byte) {
	header, rest, _ := bytes.Cut(out, []byte("\n"))
	parts := strings.Fields(string(header))
	if len(parts) != 3 {
		return "", nil, rest
	}
	size, err := strconv.Atoi(parts[2])
	if err != nil || size < 0 || size >= len(rest) {
		return "", nil, rest
	}
	return parts[1], rest[:size:size], rest[size+1:]
}

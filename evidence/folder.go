package evidence

import (
	"io"
	"io/fs"
	"path"
	"strings"
	"time"
)

// folder is a folder of a View. Its entries come from the seal, not from the disk.
type folder struct {
	info    fileInfo
	entries []fs.DirEntry
}

func (v *View) openFolder(name string) (fs.File, error) {
	prefix := name + "/"
	if name == "." {
		prefix = ""
	}
	dir := &folder{info: fileInfo{file: File{Path: name}, isDir: true}}
	start, _ := v.find(prefix)
	for _, file := range v.files[start:] {
		rest, inside := strings.CutPrefix(file.Path, prefix)
		if !inside {
			break
		}
		child, _, isDir := strings.Cut(rest, "/")
		if isDir {
			file = File{Path: prefix + child}
		}
		if last := len(dir.entries) - 1; last < 0 || dir.entries[last].Name() != child {
			dir.entries = append(dir.entries, fs.FileInfoToDirEntry(fileInfo{file, isDir}))
		}
	}
	if len(dir.entries) == 0 && name != "." {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return dir, nil
}

func (d *folder) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *folder) Close() error               { return nil }

func (d *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.file.Path, Err: fs.ErrInvalid}
}

func (d *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.entries) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.entries) {
		n = len(d.entries)
	}
	entries := d.entries[:n:n]
	d.entries = d.entries[n:]
	return entries, nil
}

// Stat implements fs.StatFS, from the seal alone.
func (v *View) Stat(name string) (fs.FileInfo, error) {
	if i, found := v.find(name); found {
		return fileInfo{file: v.files[i]}, nil
	}
	dir, err := v.Open(name)
	if err != nil {
		return nil, err
	}
	return dir.Stat()
}

type fileInfo struct {
	file  File
	isDir bool
}

func (i fileInfo) Name() string       { return path.Base(i.file.Path) }
func (i fileInfo) Size() int64        { return i.file.Bytes }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) IsDir() bool        { return i.isDir }
func (i fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	if i.isDir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

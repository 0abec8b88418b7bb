package worktree

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/keys"
)

const (
	// A cache is written once it would have saved this much reading. Each file counts as a page more.
	worthCaching = 1 << 20
	keptCaches   = 64
	// A record is a fingerprint, a hash, and a path that a NUL ends.
	fingerprintSize = 32
	recordHead      = fingerprintSize + sha256.Size
)

// fingerprint tells that a file is unchanged. No program can set the change time, so a forged
// modification time does not fool it.
type fingerprint struct {
	size, modified, changed int64
	inode                   uint64
}

func (p fingerprint) appendTo(out []byte) []byte {
	for _, n := range [...]uint64{uint64(p.size), uint64(p.modified), uint64(p.changed), p.inode} {
		out = binary.LittleEndian.AppendUint64(out, n)
	}
	return out
}

// settledBy reports whether any write after now would change the fingerprint. One within the same
// tick of the file system's clock might not.
func (p fingerprint) settledBy(now time.Time) bool {
	tick := 50 * time.Millisecond
	if p.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return p.changed != 0 && p.changed < now.Add(-tick).UnixNano()
}

// statCache remembers hashes by fingerprint, in order of path. It is kept in the user's folder,
// because whoever can write it can hide an edit. Without one, files are just read again.
type statCache struct {
	path    string
	records []byte
}

func loadCache(root string) *statCache {
	dir, err := keys.Dir(root)
	if err != nil {
		return &statCache{}
	}
	cache := &statCache{path: filepath.Join(dir, "file-hashes", digest.Strings("v1", root))}
	data, _ := os.ReadFile(cache.path)
	if end := len(data) - crc32.Size; end > 0 && crc32.ChecksumIEEE(data[:end]) == binary.LittleEndian.Uint32(data[end:]) {
		cache.records = data[:end]
	}
	return cache
}

// fill gives files the hashes that it knows, and returns the others.
func (c *statCache) fill(files []file) (unknown []*file) {
	rest := c.records
	var current [fingerprintSize]byte
	for i := range files {
		f, known := &files[i], false
		for len(rest) > recordHead {
			name, after, _ := bytes.Cut(rest[recordHead:], []byte{0})
			if string(name) > f.path {
				break
			}
			if string(name) == f.path && bytes.Equal(rest[:fingerprintSize], f.stat.appendTo(current[:0])) {
				f.sum, known = [sha256.Size]byte(rest[fingerprintSize:]), true
			}
			rest = after
		}
		if !known {
			unknown = append(unknown, f)
		}
	}
	return unknown
}

func (c *statCache) save(files []file, hashed []*file, started time.Time) {
	var saving int64
	for _, f := range hashed {
		if f.stat.settledBy(started) {
			saving += f.stat.size + 4096
		}
	}
	if c.path == "" || saving < worthCaching {
		return
	}
	out := make([]byte, 0, len(files)*(recordHead+48))
	for i := range files {
		if f := &files[i]; f.stat.settledBy(started) {
			out = append(append(append(f.stat.appendTo(out), f.sum[:]...), f.path...), 0)
		}
	}
	_ = diskfile.WriteUnsynced(c.path, binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out)), 0o600)
	keepNewest(filepath.Dir(c.path), keptCaches)
}

// Fingerprint is a text that any write to the file changes. It is empty where the system cannot promise that.
func Fingerprint(path string) string {
	if kind, stat := lstat(path); kind != 0 && kind != link && stat.changed != 0 {
		return fmt.Sprint(stat)
	}
	return ""
}

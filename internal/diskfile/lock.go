package diskfile

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock waits for an exclusive lock on path, among processes and goroutines alike.
// The system frees it if its holder dies.
func Lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

//go:build unix

package shell

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
)

// channel is a named pipe.
type channel struct {
	reader *os.File
	// writer is our own, so that the pipe does not read as ended before the shell has opened it.
	writer int
}

// openChannel makes the pipe, unless an earlier script's is still there.
func openChannel(path string) (*channel, error) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != os.ModeNamedPipe {
		if err := syscall.Mkfifo(path, 0o600); err != nil {
			return nil, fmt.Errorf("make the pipe %s: %w", path, err)
		}
	}
	reader, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("open the pipe %s: %w", path, err)
	}
	writer, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err == nil && runtime.GOOS != "linux" {
		// kqueue does not report the end of a named pipe.
		err = syscall.SetNonblock(reader, false)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the pipe %s: %w", path, err), syscall.Close(reader))
	}
	return &channel{reader: os.NewFile(uintptr(reader), path), writer: writer}, nil
}

func (c *channel) read(p []byte) (int, error) { return c.reader.Read(p) }

// release lets the channel end with its last writer.
func (c *channel) release() { _ = syscall.Close(c.writer) }

// finish has nothing to do: the writers' deaths end a pipe.
func (c *channel) finish() {}

func (c *channel) close() { _ = c.reader.Close() }

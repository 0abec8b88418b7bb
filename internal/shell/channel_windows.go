package shell

import (
	"errors"
	"io"
	"os"
	"time"
)

const followInterval = 50 * time.Millisecond

// channel is a file that we follow as it grows, since Git Bash shares no named pipes with other programs.
type channel struct {
	file     *os.File
	finished chan struct{}
}

func openChannel(path string) (*channel, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	return &channel{file: file, finished: make(chan struct{})}, err
}

func (c *channel) read(p []byte) (int, error) {
	for {
		if n, err := c.file.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		select {
		case <-c.finished:
			return c.file.Read(p)
		case <-time.After(followInterval):
		}
	}
}

// release has nothing to do: a file does not show when its last writer has gone.
func (c *channel) release() {}

// finish lets the channel end at the end of the file.
func (c *channel) finish() { close(c.finished) }

func (c *channel) close() { _ = c.file.Close() }

package proc

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Buffer keeps the first bytes written to it and drops the rest. It is safe for concurrent use.
type Buffer struct {
	mu        sync.Mutex
	data      []byte
	limit     int
	truncated bool
}

// NewBuffer keeps up to limit bytes; zero means 16 MiB.
func NewBuffer(limit int) *Buffer { return &Buffer{limit: cmp.Or(limit, defaultMaxOutput)} }

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kept := min(len(p), b.limit-len(b.data))
	b.data = append(b.data, p[:kept]...)
	b.truncated = b.truncated || kept < len(p)
	return len(p), nil
}

// Bytes is what was kept.
func (b *Buffer) Bytes() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data
}

// Truncated reports whether anything was dropped.
func (b *Buffer) Truncated() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.truncated
}

// startCopying gives cmd pipes of our own: with those of os/exec, a background child that holds them
// would hide that the program has ended. copied waits until all output has been passed on.
func startCopying(cmd *exec.Cmd, stdout, stderr io.Writer) (tree *Tree, copied func() error, err error) {
	out, err := newRelay(stdout)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = out.in.Close() }()
	cmd.Stdout, cmd.Stderr, copied = out.in, out.in, out.wait
	if stderr != stdout {
		errs, err := newRelay(stderr)
		if err != nil {
			return nil, nil, err
		}
		defer func() { _ = errs.in.Close() }()
		cmd.Stderr, copied = errs.in, func() error { return errors.Join(out.wait(), errs.wait()) }
	}
	tree, err = Start(cmd)
	return tree, copied, err
}

// relay copies a pipe to a writer.
type relay struct {
	in, out *os.File
	done    chan error
}

func newRelay(to io.Writer) (*relay, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r := &relay{in: in, out: out, done: make(chan error, 1)}
	go func() {
		_, err := io.Copy(to, out)
		_ = out.Close()
		r.done <- err
	}()
	return r, nil
}

func (r *relay) wait() error {
	select {
	case err := <-r.done:
		return err
	case <-time.After(pipeGrace):
	}
	_ = r.out.Close()
	if err := <-r.done; !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

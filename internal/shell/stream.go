package shell

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// escapeGrace is how long a process that escaped the kill may hold a script's output open.
	escapeGrace = 5 * time.Second
	// outputGrace lets a script's output be complete when Run returns, unless a background process holds it.
	outputGrace = 20 * time.Millisecond
)

// ErrFlood from a script's writer closes the stream, so that the script's next write fails.
var ErrFlood = errors.New("too much output")

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// stream carries one script's stdout or stderr. Each has its own, so that what a background
// process writes later is never taken for a later step's.
type stream struct {
	path    string
	channel *channel
	done    chan struct{}
	// drained is set, before done closes, if the channel ended because its last writer had gone.
	drained bool

	mu  sync.Mutex
	to  io.WriteCloser
	err error
}

// openStreams returns the redirections for a script, and what to call when it has ended.
func (s *Session) openStreams(script Script) (redirects string, finish func(), err error) {
	if script.Stdout == nil {
		return " >/dev/null", func() {}, nil
	}
	first := len(s.streams)
	finish = func() {
		limit := time.Now().Add(outputGrace)
		for _, st := range s.streams[first:] {
			st.channel.release()
		}
		for _, st := range s.streams[first:] {
			st.endsBy(limit)
		}
	}
	for i, to := range []io.WriteCloser{script.Stdout, script.Stderr} {
		path := s.path(fmt.Sprintf("output.%d.%d", s.scripts, i+1))
		if first >= 2 && s.streams[first-2+i].isSpent() {
			// A new pipe costs the file system more than a short step takes.
			path = s.streams[first-2+i].path
		}
		channel, err := openChannel(path)
		if err != nil {
			finish()
			return "", nil, err
		}
		st := &stream{path: path, channel: channel, to: to, done: make(chan struct{})}
		go st.copy()
		s.streams = append(s.streams, st)
		redirects += fmt.Sprintf(" %d>|%s", i+1, quote(path))
	}
	return redirects, finish, nil
}

func (st *stream) copy() {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		n, err := st.channel.read(buffer[:])
		if err != nil || !st.write(buffer[:n]) {
			st.drained = errors.Is(err, io.EOF)
			break
		}
	}
	st.channel.close()
	st.closeWriter()
	close(st.done)
}

// isSpent reports whether nothing can write to the stream's channel any more.
func (st *stream) isSpent() bool {
	select {
	case <-st.done:
		return st.drained
	default:
		return false
	}
}

func (st *stream) write(p []byte) bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.to == nil {
		return false
	}
	_, err := st.to.Write(p)
	if !errors.Is(err, ErrFlood) {
		st.err = err
	}
	return err == nil
}

func (st *stream) closeWriter() {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.to != nil {
		st.err, st.to = errors.Join(st.err, st.to.Close()), nil
	}
}

func (st *stream) endsBy(deadline time.Time) {
	select {
	case <-st.done:
	case <-time.After(time.Until(deadline)):
	}
}

// wait returns once the writer is closed.
func (st *stream) wait(deadline time.Time) error {
	st.channel.finish()
	st.endsBy(deadline)
	st.closeWriter()
	return st.err
}

package runner

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/shell"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	// MaxOutput is how much is kept of one step's stdout and stderr together, and of one file.
	MaxOutput = 256 << 20
	// floodLimit is where we stop reading what we would only drop.
	floodLimit  = 4 * MaxOutput
	maxSkipLine = 300
	skipWord    = "SKIP:"
)

// artifact stores masked content up to a limit that it may share with another.
type artifact struct {
	file   io.WriteCloser
	masked *mask.Writer
	// offered counts the bytes that were to be stored, kept or not.
	offered *atomic.Int64
	stored  capture.Artifact
	unseen  *unseen
}

func newArtifact(sink Sink, masker *mask.Masker, name string, offered *atomic.Int64, sought []string) (*artifact, error) {
	file, err := sink.Create(name)
	if masker.Empty() {
		sought = nil
	}
	a := &artifact{file: file, offered: offered, stored: capture.Artifact{Path: name}, unseen: newUnseen(sought)}
	a.masked = masker.Writer(writerFunc(a.store))
	return a, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (a *artifact) Write(p []byte) (int, error) {
	a.unseen.look(p)
	return a.masked.Write(p)
}

func (a *artifact) store(p []byte) (int, error) {
	size := int64(len(p))
	total := a.offered.Add(size)
	kept := min(size, max(MaxOutput-(total-size), 0))
	a.stored.Truncated = a.stored.Truncated || kept < size
	n, err := a.file.Write(p[:kept])
	a.stored.Bytes += int64(n)
	return len(p), err
}

func (a *artifact) Close() error {
	err := errors.Join(a.masked.Flush(), a.file.Close())
	if a.stored.Masked = a.masked.Count(); a.stored.Masked > 0 {
		a.stored.Lacked = a.unseen.texts
	}
	return err
}

// log is the artifact of a stream, watched for a SKIP: line.
type log struct {
	*artifact
	mu    sync.Mutex
	first []byte
	// line is the start of the line that is being written.
	line []byte
	skip string
	// passed are the Go packages that it says "ok" of.
	passed goPackages
}

func (l *log) Write(p []byte) (int, error) {
	if l.offered.Load() > floodLimit {
		l.stored.Truncated = true
		return 0, shell.ErrFlood
	}
	l.watch(p)
	return l.artifact.Write(p)
}

func (l *log) watch(p []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.first = append(l.first, p[:min(len(p), logHead-len(l.first))]...)
	l.passed.look(p)
	for l.skip == "" {
		text, rest, ended := bytes.Cut(p, []byte("\n"))
		l.line = append(l.line, text[:min(len(text), logHead-len(l.line))]...)
		if !ended {
			return
		}
		l.skip, l.line = skipLine(l.line), l.line[:0]
		// Most output has no such line, so jump to the first that could be one, or else to the last.
		next := bytes.Index(rest, []byte(skipWord))
		if next < 0 {
			next = len(rest)
		}
		p = rest[bytes.LastIndexByte(rest[:next], '\n')+1:]
	}
}

func skipLine(line []byte) string {
	if !bytes.Contains(line, []byte(skipWord)) {
		return ""
	}
	if text := strings.TrimSpace(textfile.Plain(string(line))); strings.HasPrefix(text, skipWord) {
		return text
	}
	return ""
}

func (l *log) skipped() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.skip != "" {
		return l.skip
	}
	return skipLine(l.line)
}

func (l *log) start() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.first
}

// output is the two logs of one step.
type output struct {
	stdout, stderr *log
	result         *capture.Step
}

func newOutput(sink Sink, masker *mask.Masker, name string, sought []string, result *capture.Step) (*output, error) {
	offered := new(atomic.Int64)
	stdout, err := newArtifact(sink, masker, name+".stdout.log", offered, sought)
	if err != nil {
		return nil, err
	}
	stderr, err := newArtifact(sink, masker, name+".stderr.log", offered, sought)
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	return &output{stdout: &log{artifact: stdout}, stderr: &log{artifact: stderr}, result: result}, nil
}

// noteSkip marks a step that said SKIP: and exited 0. One that failed has failed, whatever it said.
func (o *output) noteSkip(masker *mask.Masker) {
	for _, l := range []*log{o.stdout, o.stderr} {
		if line := l.skipped(); line != "" && o.result.ExitCode == 0 && o.result.Skipped == "" {
			o.result.Skipped = textfile.Clip(masker.String(line), maxSkipLine)
		}
	}
}

// fill completes the result once both logs are closed.
func (o *output) fill(masker *mask.Masker) {
	o.result.Stdout, o.result.Stderr = o.stdout.stored, o.stderr.stored
	o.noteSkip(masker)
}

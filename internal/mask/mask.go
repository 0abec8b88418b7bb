package mask

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "[masked]"

// Masker knows a set of secrets. It is safe for concurrent use.
type Masker struct {
	secrets [][]byte
	longest int
}

// New finds the secrets in an environment of NAME=value entries.
func New(environ []string) *Masker { return new(Masker).With(environ) }

// Empty reports whether there is nothing to mask.
func (m *Masker) Empty() bool { return m.longest == 0 }

// With returns a Masker that also knows the secrets in environ.
func (m *Masker) With(environ []string) *Masker {
	var values []string
	for _, secret := range m.secrets {
		values = append(values, string(secret))
	}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		values = append(values, secretsOf(name, value)...)
	}
	slices.Sort(values)
	m = &Masker{}
	for _, value := range slices.Compact(values) {
		m.secrets = append(m.secrets, []byte(value))
		m.longest = max(m.longest, len(value))
	}
	return m
}

// String masks a text.
func (m *Masker) String(text string) string {
	var masked strings.Builder
	w := m.Writer(&masked)
	_, _ = io.WriteString(w, text) // A strings.Builder does not fail.
	_ = w.Flush()
	return masked.String()
}

// Writer masks a stream, also where a secret spans two writes. Call Flush at its end.
type Writer struct {
	masker *Masker
	to     io.Writer
	// held is the end of the stream so far, in which a secret may have begun.
	held []byte
	// covered is how much of held the last placeholder already stands for.
	covered int
	count   int
	out     []byte
}

// Writer passes a masked stream on.
func (m *Masker) Writer(to io.Writer) *Writer { return &Writer{masker: m, to: to} }

// Count is the number of placeholders written.
func (w *Writer) Count() int { return w.count }

func (w *Writer) Write(p []byte) (int, error) {
	if w.masker.Empty() {
		return w.to.Write(p)
	}
	w.held = append(w.held, p...)
	return len(p), w.release(len(w.held) - w.masker.longest + 1)
}

// Flush writes what was held back.
func (w *Writer) Flush() error { return w.release(len(w.held)) }

// release passes on the first n held bytes. Secrets that overlap share one placeholder.
func (w *Writer) release(n int) error {
	if n <= 0 {
		return nil
	}
	w.out = w.out[:0]
	done := w.covered
	for _, found := range w.masker.find(w.held, n) {
		if found.start >= done {
			w.out = append(append(w.out, w.held[done:found.start]...), Placeholder...)
			w.count++
		}
		done = max(done, found.end)
	}
	w.out = append(w.out, w.held[min(done, n):n]...)
	w.covered = max(done-n, 0)
	w.held = w.held[:copy(w.held, w.held[n:])]
	_, err := w.to.Write(w.out)
	return err
}

type span struct{ start, end int }

// find lists, in order, the secrets that start in the first n bytes of data.
func (m *Masker) find(data []byte, n int) (spans []span) {
	for _, secret := range m.secrets {
		for from := 0; from < n; from++ {
			offset := bytes.Index(data[from:], secret)
			if from += offset; offset < 0 || from >= n {
				break
			}
			spans = append(spans, span{from, from + len(secret)})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans
}

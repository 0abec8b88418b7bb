package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/term"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// statusLine shows live progress on one line of a terminal, and notices on any stderr.
type statusLine struct {
	out io.Writer
	// width is 0 when out is no terminal.
	width int

	mu        sync.Mutex
	showing   bool
	notices   []string
	storeMode string
}

func newStatusLine(out io.Writer) *statusLine {
	s := &statusLine{out: out}
	if isTerminal(out) && os.Getenv("TERM") != "dumb" {
		width, _, _ := term.GetSize(int(out.(*os.File).Fd()))
		s.width = max(width, 40)
	}
	return s
}

func (s *statusLine) Progress(message string) {
	if s.width == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.showing = true
	_, _ = io.WriteString(s.out, "\r\x1b[K"+textfile.Clip(textfile.OneLine(message), s.width-2))
}

func (s *statusLine) Notice(message string) {
	s.clear()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.notices, message) {
		s.notices = append(s.notices, message)
		_, _ = fmt.Fprintf(s.out, "%s: %s\n", version.Name, textfile.Plain(message))
	}
}

// LedgerUsed implements grant.LedgerWatcher, for the envelope's store_mode.
func (s *statusLine) LedgerUsed(mode string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.storeMode = mode
}

func (s *statusLine) heard() (storeMode string, notices []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.storeMode, s.notices
}

func (s *statusLine) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.showing {
		s.showing = false
		_, _ = io.WriteString(s.out, "\r\x1b[K")
	}
}

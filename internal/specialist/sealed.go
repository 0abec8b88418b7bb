package specialist

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Sealed is a run's evidence, as Judge gets it. It is also an fs.FS, for binary files.
type Sealed struct {
	*evidence.View
	record record
}

// Read returns a report as UTF-8 text. One that is missing or empty is an error.
func (s *Sealed) Read(name string) ([]byte, error) {
	data, err := fs.ReadFile(s.View, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s was not written", name)
	}
	if data = textfile.Decode(data); err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	return data, err
}

// JSON decodes a report into v. Check that v then has what the format requires: {} decodes into anything.
func (s *Sealed) JSON(name string, v any) error {
	data, err := s.Read(name)
	if err != nil {
		return err
	}
	return textfile.ParseJSON(name, data, v)
}

// Has reports whether Collect stored this file.
func (s *Sealed) Has(name string) bool {
	_, err := s.Stat(name)
	return err == nil
}

// Under lists the files whose names start with prefix, in order.
func (s *Sealed) Under(prefix string) (names []string) {
	for _, file := range s.Files() {
		if strings.HasPrefix(file.Path, prefix) {
			names = append(names, file.Path)
		}
	}
	return names
}

// BearsPass reports whether the engine would let a PASS stand, for a rule that repeats its verdict in other words.
func (s *Sealed) BearsPass() bool { return len(s.record.Doubts)+len(s.record.Supplied) == 0 }

// Commands lists how each command ended, in order.
func (s *Sealed) Commands() []Ended { return s.record.Commands }

// Command tells how the command with this name ended, if it ran.
func (s *Sealed) Command(name string) (Ended, bool) {
	if i := slices.IndexFunc(s.record.Commands, func(e Ended) bool { return e.Name == name }); i >= 0 {
		return s.record.Commands[i], true
	}
	return Ended{}, false
}

// Now is when the run began. A rule that needs the time takes this one, so that it always judges alike.
func (s *Sealed) Now() time.Time {
	began, _ := stamp.Parse(s.record.StartedAt)
	return began
}

// lastFailure quotes the last command that failed, which is the likely reason for a missing report.
func (s *Sealed) lastFailure() string {
	for _, command := range slices.Backward(s.record.Commands) {
		if command.OK() {
			continue
		}
		said, err := s.Read(command.StderrFile)
		if err != nil {
			said, _ = s.Read(command.StdoutFile)
		}
		tail := textfile.OneLine(textfile.Tail(string(said), 500))
		return strings.TrimSuffix(fmt.Sprintf("; %s exited %d: %s", command.Name, command.ExitCode, tail), ": ")
	}
	return ""
}

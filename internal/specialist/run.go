package specialist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	recordFile = "specialist.json"
	// maxFileBytes bounds each report, and each stream of a program.
	maxFileBytes = 256 << 20
)

// record is what the engine itself saw of a run. It is sealed as specialist.json.
type record struct {
	Specialist string          `json:"specialist"`
	Input      json.RawMessage `json:"input"`
	StartedAt  string          `json:"started_at"`
	Commands   []Ended         `json:"commands,omitempty"`
	// Supplied is what the caller supplied or chose, and so could have made up.
	Supplied []string `json:"supplied,omitempty"`
	// Doubts are reasons why the evidence cannot bear a PASS.
	Doubts  []string `json:"doubts,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Skipped *skip    `json:"skipped,omitempty"`
}

// Run is one specialist's run while it collects. It is safe for concurrent use.
// Secrets in the environment are masked in all that it stores.
type Run struct {
	ID string
	// Scenario is nil unless the call named one.
	Scenario *Scenario

	project grant.ReadProject
	writer  *evidence.Writer
	temp    string
	copy    *scratch.Copy
	// began is by the file system's clock, which may lag ours.
	began  time.Time
	env    []string
	masker *mask.Masker

	mu     sync.Mutex
	record record
}

// Temp is a path in a folder that is new for this run and removed after it. Have programs write
// their reports there, where none can be stale.
func (r *Run) Temp(name string) string { return filepath.Join(r.temp, name) }

// Write stores an evidence file. Each name can be used once.
func (r *Run) Write(name string, data []byte) error {
	return r.writer.WriteFile(name, []byte(r.masker.String(string(data))))
}

// WriteJSON stores v as an evidence file.
func (r *Run) WriteJSON(name string, v any) error {
	data, err := diskfile.MarshalJSON(v)
	if err != nil {
		return err
	}
	return r.Write(name, data)
}

// Keep stores the report that a program wrote at the absolute path. One that is absent or older
// than this run is not stored, so Judge fails to read it.
func (r *Run) Keep(name, path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil
	case info.ModTime().Before(r.began):
		r.Doubt("%s is stale: it was written before this run began", name)
		return nil
	}
	data, err := textfile.ReadRaw(path, maxFileBytes)
	if err != nil {
		r.Doubt("%s cannot be kept: %v", name, err)
		return nil
	}
	return r.Write(name, data)
}

// Supply stores a report that the caller names by its path in the project. We did not see it made,
// so the verdict is at best CONDITIONAL.
func (r *Run) Supply(name, path string) error {
	text, err := r.project.ReadText(path, maxFileBytes)
	if err != nil {
		return err
	}
	r.MarkSupplied("the report %s", path)
	return r.Write(name, text)
}

// Target checks a caller's file or folder, and gives its path from the project's root: "." for none.
func (r *Run) Target(name string) (string, error) {
	abs, rel, err := r.project.Resolve(cmp.Or(name, "."))
	if err == nil && !diskfile.Exists(abs) {
		err = fault.New("ERR_FILE_NOT_FOUND", "there is no %s", rel).WithFix("give a path relative to the project root, %s", r.project.Root())
	}
	return rel, err
}

// Mask hides the environment's secrets in a text that goes elsewhere than the evidence.
func (r *Run) Mask(text string) string { return r.masker.String(text) }

// Withhold keeps an argument out of the evidence, and so from Judge, because it may hold private data.
func (r *Run) Withhold(argument string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var args map[string]json.RawMessage
	_ = json.Unmarshal(r.record.Input, &args) // the engine wrote it
	delete(args, argument)
	r.record.Input, _ = json.Marshal(args)
}

// MarkSupplied records anything else that the verdict rests on and the caller could have made up.
func (r *Run) MarkSupplied(format string, args ...any) { r.add(&r.record.Supplied, format, args) }

// Doubt records that something went unchecked, which makes a PASS or a CONDITIONAL into INCONCLUSIVE.
func (r *Run) Doubt(format string, args ...any) { r.add(&r.record.Doubts, format, args) }

// Note adds a remark to the result. It changes no verdict.
func (r *Run) Note(format string, args ...any) { r.add(&r.record.Notes, format, args) }

func (r *Run) add(list *[]string, format string, args []any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, textfile.Clip(textfile.OneLine(r.masker.String(fmt.Sprintf(format, args...))), 300))
}

// skip says why a specialist did not run.
type skip struct {
	Code   string `json:"code"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}

func (s *skip) Error() string { return s.Reason + "; " + s.Fix }

// Skip is the error that ends Collect with the verdict SKIP: there is nothing to check, or no means to.
func Skip(code, reason, fix string) error { return &skip{code, reason, fix} }

// stream is a masked evidence file that drops what comes past the limit.
type stream struct {
	*mask.Writer
	file      io.WriteCloser
	room      int
	truncated bool
}

func (r *Run) stream(name string) (*stream, error) {
	file, err := r.writer.Create(name)
	if err != nil {
		return nil, fault.New(fault.Code(err), "cannot store %s: %w", name, err)
	}
	return &stream{Writer: r.masker.Writer(file), file: file, room: maxFileBytes}, nil
}

func (s *stream) Write(p []byte) (int, error) {
	kept := p[:min(len(p), s.room)]
	s.room -= len(kept)
	s.truncated = s.truncated || len(kept) < len(p)
	_, err := s.Writer.Write(kept)
	return len(p), err
}

func (s *stream) Close() error { return errors.Join(s.Flush(), s.file.Close()) }

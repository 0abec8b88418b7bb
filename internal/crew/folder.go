package crew

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

const (
	stateType    = "application/vnd.wicked-testing.crew-run+json"
	stateVersion = 1
	stateFile    = "run.json"
	eventsFile   = "events.jsonl"
)

// state is what run.json signs. It commits the event log up to a length, so both change as one.
type state struct {
	Version int     `json:"version"`
	Run     *Run    `json:"run"`
	Log     logHead `json:"log"`
}

type logHead struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
	// Chain is the digest of the previous chain and the newest line.
	Chain string `json:"chain"`
}

func (h logHead) after(line []byte) logHead {
	return logHead{h.Count + 1, h.Bytes + int64(len(line)), digest.Bytes(append([]byte(h.Chain), line...))}
}

// Folder is where one run is kept.
type Folder struct {
	root, id string
}

func runsDir(root string) string { return filepath.Join(project.DataDir(root), "crew") }

// Open finds a run of the project at root.
func Open(root, id string) (Folder, error) {
	f := Folder{root, id}
	if stamp.CheckID("run id", id) != nil || !diskfile.Exists(f.path(stateFile)) {
		return f, fault.New(CodeNotFound, "there is no crew run %.80q in %s", id, root).WithFix("`wicked-testing crew status` lists the runs")
	}
	_, _, err := diskfile.Inside(root, f.path(stateFile))
	return f, err
}

// Folders lists the project's runs.
func Folders(root string) (folders []Folder) {
	entries, _ := os.ReadDir(runsDir(root))
	for _, entry := range entries {
		if f, err := Open(root, entry.Name()); err == nil {
			folders = append(folders, f)
		}
	}
	return folders
}

// ID is the run's.
func (f Folder) ID() string { return f.id }

func (f Folder) path(names ...string) string {
	return filepath.Join(append([]string{runsDir(f.root), f.id}, names...)...)
}

// Load reads the run as it was last saved.
func (f Folder) Load() (*Run, error) {
	s, err := f.read()
	return s.Run, err
}

func (f Folder) read() (s state, err error) {
	trust, err := keys.Trusted(f.root)
	if err != nil {
		return s, err
	}
	var envelope keys.Envelope
	text, err := os.ReadFile(f.path(stateFile))
	if err == nil {
		err = json.Unmarshal(text, &envelope)
	}
	if err == nil {
		_, err = trust.Open(envelope, stateType, &s)
	}
	switch {
	case err != nil:
	case s.Version > stateVersion:
		return state{}, fault.New(CodeDamaged, "run %s was saved by a newer version", f.id).WithFix("update wicked-testing")
	case s.Run == nil || s.Run.Session.ID != f.id:
		err = errors.New("it belongs to another run")
	default:
		return s, nil
	}
	return state{}, f.damaged(stateFile, err)
}

func (f Folder) damaged(name string, cause error) error {
	return fault.New(CodeDamaged, "%s cannot be believed: %w", f.path(name), cause).
		WithFix("restore the file, or start a new run; the work so far is on the branch %s", branchOf(f.id))
}

// update changes the run and logs its events, all or nothing. It returns the run as saved.
func (f Folder) update(change func(*Run) error) (*Run, error) {
	unlock, err := diskfile.Lock(f.path("update.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	s, err := f.read()
	if err == nil {
		err = change(s.Run)
	}
	if err != nil {
		return nil, err
	}
	return s.Run, f.save(s)
}

func (f Folder) save(s state) error {
	key, err := keys.Load(f.root)
	if err != nil {
		return err
	}
	if s.Log, err = f.log(s.Log, s.Run.events); err != nil {
		return err
	}
	s.Version, s.Run.events, s.Run.Session.UpdatedAt = stateVersion, nil, stamp.Now()
	envelope, err := key.Sign(stateType, s)
	if err != nil {
		return err
	}
	return diskfile.WriteJSON(f.path(stateFile), envelope)
}

// log writes events after the committed ones, over whatever an update that died has left there.
func (f Folder) log(head logHead, events []Event) (logHead, error) {
	if len(events) == 0 {
		return head, nil
	}
	start := head.Bytes
	var lines []byte
	for _, e := range events {
		e.Seq = head.Count + 1
		line, err := json.Marshal(e)
		if err != nil {
			return head, err
		}
		line = append(line, '\n')
		head, lines = head.after(line), append(lines, line...)
	}
	file, err := os.OpenFile(f.path(eventsFile), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return head, err
	}
	_, err = file.WriteAt(lines, start)
	return head, errors.Join(err, file.Truncate(head.Bytes), file.Sync(), file.Close())
}

// Events reads the log, checked against the signed state.
func (f Folder) Events() ([]Event, error) {
	s, err := f.read()
	if err != nil {
		return nil, err
	}
	return f.eventsOf(s)
}

func (f Folder) eventsOf(s state) ([]Event, error) {
	text, err := os.ReadFile(f.path(eventsFile))
	if err != nil {
		return nil, f.damaged(eventsFile, err)
	}
	var head logHead
	events := []Event{}
	for line := range bytes.Lines(text[:min(s.Log.Bytes, int64(len(text)))]) {
		var e Event
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, f.damaged(eventsFile, err)
		}
		head, events = head.after(line), append(events, e)
	}
	if head != s.Log {
		return nil, f.damaged(eventsFile, errors.New("it is not the log that was signed"))
	}
	return events, nil
}

func (f Folder) transcriptPath(ord, attempt int) string {
	return f.path(fmt.Sprintf("unit-%d.attempt-%d.log", ord, attempt))
}

// transcript is all that an attempt said, or has said so far.
func (f Folder) transcript(u *Unit, a *Attempt) (string, error) {
	text, err := os.ReadFile(f.transcriptPath(u.Ord, a.Number))
	switch {
	case errors.Is(err, fs.ErrNotExist) && a.TranscriptSHA256 == "":
		return "", nil
	case err == nil && a.TranscriptSHA256 != "" && a.TranscriptSHA256 != digest.Bytes(text):
		err = errors.New("it was changed after the unit ended")
	}
	if err != nil {
		return "", f.damaged(filepath.Base(f.transcriptPath(u.Ord, a.Number)), err)
	}
	return string(text), nil
}

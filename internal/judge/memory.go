package judge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Every answer goes into the signed journal. One that is not a PASS is also copied to the user's config folder,
// so that deleting either place wins no second try. The copies are unsigned, and so can never say PASS.

const (
	maxCopyBytes = 1 << 20
	// steadyBytes is how much of a file is compared for its steady part.
	steadyBytes = 1 << 20
	// lockDigits of the evidence's digest name its lock, which bounds the number of lock files.
	lockDigits = 3
)

// answer is a finding with what it was about.
type answer struct {
	// Key is the digest of the question and the evidence, and Setting that of the background.
	// Kin is like Key, but of the work tree and the evidence less what changes from run to run.
	Key     string `json:"key"`
	Kin     string `json:"kin"`
	Setting string `json:"setting"`
	RunID   string `json:"run_id"`
	Finding
	Judge *outcome.Judge `json:"judge,omitempty"`
}

// answered is the journal's entry.
type answered struct {
	Answers []answer `json:"answers"`
}

func (answered) JournalKind() string { return "answered" }

func (a answered) Adverse() bool {
	return slices.ContainsFunc(a.Answers, func(a answer) bool { return a.Status == outcome.Failed })
}

// memory is the answers on one body of evidence, locked against any other review of the same.
type memory struct {
	Case
	court                          Court
	dir, evidence, steady, setting string
	past                           map[string][]answer
	unlock                         func()
}

func (court Court) remember(ctx context.Context, c Case) (mem *memory, err error) {
	mem = &memory{court: court, past: map[string][]answer{}, setting: digest.Bytes(fmt.Appendf(nil, "%q", c.Background))}
	if mem.Case, err = c.complete(); err != nil {
		return nil, err
	}
	if mem.evidence, mem.steady, err = mem.digestFiles(); err != nil {
		return nil, err
	}
	if mem.dir, err = court.Model.MemoryDir(); err != nil {
		return nil, err
	}
	if mem.unlock, err = Lock(ctx, filepath.Join(mem.dir, mem.steady[:lockDigits]+".lock")); err != nil {
		return nil, err
	}
	if err = mem.readJournal(); err != nil {
		mem.unlock()
		return nil, err
	}
	return mem, nil
}

// Lock takes a file lock that another process may hold for as long as a judge takes, and so gives up when ctx ends.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	type held struct {
		unlock func()
		err    error
	}
	taken := make(chan held)
	go func() {
		unlock, err := diskfile.Lock(path)
		select {
		case taken <- held{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case lock := <-taken:
		return lock.unlock, lock.err
	case <-ctx.Done():
		return nil, fault.New("ERR_CANCELLED", "the review was cancelled").WithFix("review again")
	}
}

// volatile matches what differs between two runs of the same code: clock times, long numbers, ids, durations, ports and temporary names.
var volatile = lazyre.New(`(?i)\d\d:\d\d(?::\d\d)?(?:[.,]\d+)?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{8,}|\d+(?:\.\d+)? ?(?:[nuµm]?s|sec\w*)\b|` +
	`(?:localhost|\d\.\d|\]):\d{4,5}\b|\b(?:port|pid)\W{1,3}\d+|/tmp\.\w+`)

// digestFiles gives the digest of the evidence, and that of its steady part. Empty files are left out,
// so that a step which prints nothing does not make the evidence new.
func (c Case) digestFiles() (exact, steady string, err error) {
	var exactly, steadily []byte
	for _, name := range slices.Sorted(slices.Values(c.Files)) {
		data, err := fs.ReadFile(c.View, name)
		if err != nil {
			return "", "", err
		}
		if len(data) == 0 {
			continue
		}
		exactly = fmt.Appendf(exactly, "%q %s\n", name, digest.Bytes(data))
		if c.Tree != "" {
			data = volatile().ReplaceAll(data[:min(len(data), steadyBytes)], nil)
		}
		steadily = fmt.Appendf(steadily, "%q %s\n", name, digest.Bytes(data))
	}
	return digest.Bytes(exactly), digest.Bytes(steadily), nil
}

func (mem *memory) readJournal() error {
	history, err := mem.court.Past.Journal()
	if err != nil {
		return err
	}
	entries, err := journal.Of[answered](history)
	for _, entry := range entries {
		for _, a := range entry.Value.Answers {
			mem.past[a.Key] = append(mem.past[a.Key], a)
			if a.Status != outcome.Held {
				mem.past[a.Kin] = append(mem.past[a.Kin], a)
			}
		}
	}
	return err
}

// keys ignores the question's id, spacing and final stop: none makes it another question.
func (mem *memory) keys(q Question) (key, kin string) {
	asked := fmt.Sprintf("%q %q", strings.TrimRight(strings.Join(strings.Fields(q.Text), " "), ".?! "), q.Files)
	return digest.Bytes([]byte(mem.evidence + asked)), digest.Bytes([]byte("kin" + mem.Tree + mem.steady + asked))
}

func (mem *memory) answer(q Question, f Finding, by *outcome.Judge) answer {
	key, kin := mem.keys(q)
	return answer{Key: key, Kin: kin, Setting: mem.setting, RunID: mem.RunID, Finding: f, Judge: by}
}

func (mem *memory) copyPath(key string) string { return filepath.Join(mem.dir, key+".json") }

// recall gives the answer that stands, if any. A FAIL or a doubt binds whoever asks, with whatever background.
// Another run's PASS counts only with the same background, and from a person or from the judge now chosen.
func (mem *memory) recall(q Question, chosen model.Model) *answer {
	key, kin := mem.keys(q)
	past := slices.Concat(mem.past[key], mem.past[kin])
	for _, name := range []string{key, kin} {
		var copied answer
		if textfile.ReadJSON(mem.copyPath(name), maxCopyBytes, &copied) == nil && copied.Status != outcome.Held {
			past = append(past, copied)
		}
	}
	for _, stands := range []func(answer) bool{
		func(a answer) bool { return a.Status == outcome.Failed },
		func(a answer) bool { return a.Status == outcome.Held && a.RunID == mem.RunID },
		func(a answer) bool {
			return a.Status == outcome.Held && a.Setting == mem.setting && a.By == outcome.ByPerson
		},
		func(a answer) bool { return a.Status == outcome.Open },
		func(a answer) bool {
			return a.Status == outcome.Held && a.Setting == mem.setting && chosen != nil && a.Who == chosen.Name()
		},
	} {
		if at := slices.IndexFunc(past, stands); at >= 0 {
			return &past[at]
		}
	}
	return nil
}

func (mem *memory) keep(answers []answer) error {
	if len(answers) == 0 {
		return nil
	}
	failures := []error{mem.court.Ledger.Append(answered{answers})}
	for _, a := range answers {
		if a.Status == outcome.Held {
			continue
		}
		data, err := diskfile.MarshalJSON(a)
		failures = append(failures, err, diskfile.Write(mem.copyPath(a.Key), data, 0o600), diskfile.Write(mem.copyPath(a.Kin), data, 0o600))
	}
	return errors.Join(failures...)
}

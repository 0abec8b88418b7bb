package judge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Every answer goes into the signed journal. One that is not a PASS is also copied to the user's config folder,
// so that deleting either place wins no second try. The copies are unsigned, and so can never say PASS.

const (
	maxCopyBytes = 1 << 20
	// lockDigits of the evidence's digest name its lock, which bounds the number of lock files.
	lockDigits = 3
)

// answer is a finding with what it was about.
type answer struct {
	// Key is the digest of the question and the evidence, and Setting that of the background.
	Key     string `json:"key"`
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
	court                  Court
	dir, evidence, setting string
	past                   map[string][]answer
	unlock                 func()
}

func (court Court) remember(ctx context.Context, c Case) (mem *memory, err error) {
	mem = &memory{court: court, past: map[string][]answer{}, setting: digest.Bytes(fmt.Appendf(nil, "%q", c.Background))}
	if mem.Case, err = c.complete(); err != nil {
		return nil, err
	}
	if mem.evidence, err = mem.digestFiles(); err != nil {
		return nil, err
	}
	if mem.dir, err = court.Model.MemoryDir(); err != nil {
		return nil, err
	}
	if mem.unlock, err = Lock(ctx, filepath.Join(mem.dir, mem.evidence[:lockDigits]+".lock")); err != nil {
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

// digestFiles leaves out empty files, so that a step which prints nothing does not make the evidence new.
func (c Case) digestFiles() (string, error) {
	all := sha256.New()
	for _, name := range slices.Sorted(slices.Values(c.Files)) {
		f, err := c.View.Open(name)
		if err != nil {
			return "", err
		}
		one := sha256.New()
		size, err := io.Copy(one, f)
		if err = errors.Join(err, f.Close()); err != nil {
			return "", err
		}
		if size > 0 {
			all.Write(fmt.Appendf(nil, "%q %x\n", name, one.Sum(nil)))
		}
	}
	return digest.Sum(all), nil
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
		}
	}
	return err
}

// key ignores the question's id, spacing and final stop: none makes it another question.
func (mem *memory) key(q Question) string {
	text := strings.TrimRight(strings.Join(strings.Fields(q.Text), " "), ".?! ")
	return digest.Bytes(fmt.Appendf(nil, "%s %q %q", mem.evidence, text, q.Files))
}

func (mem *memory) answer(q Question, f Finding, by *outcome.Judge) answer {
	return answer{Key: mem.key(q), Setting: mem.setting, RunID: mem.RunID, Finding: f, Judge: by}
}

func (mem *memory) copyPath(key string) string { return filepath.Join(mem.dir, key+".json") }

// recall gives the answer that stands, if any. A FAIL or a doubt binds whoever asks, with whatever background.
// Another run's PASS counts only with the same background, and from a person or from the judge now chosen.
func (mem *memory) recall(q Question, chosen model.Model) *answer {
	key := mem.key(q)
	past := slices.Clone(mem.past[key])
	var copied answer
	if textfile.ReadJSON(mem.copyPath(key), maxCopyBytes, &copied) == nil && copied.Status != outcome.Held {
		past = append(past, copied)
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
		failures = append(failures, err, diskfile.Write(mem.copyPath(a.Key), data, 0o600))
	}
	return errors.Join(failures...)
}

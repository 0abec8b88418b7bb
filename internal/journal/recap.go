package journal

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// recentTries is how many of a scenario's runs a recap keeps apart, so that they can still get a verdict.
const recentTries = 4

// recap is what stories need of the journal, up to a head of this clone's chain. It is kept beside the anchor,
// so that a run's history line costs only the entries since. No verdict rests on it: the gate reads every entry.
type recap struct {
	// Basis names all else that it depends on, and Latest is the time of the newest entry of any chain.
	Basis, Latest string
	Head          anchor
	Scenarios     map[string]*tries
	SeenToFail    map[string]string
	// Problem is the first of the history's problems.
	Problem string
}

type tries struct {
	Earlier streak
	Recent  []try
}

// Stories gives the Story of each of these runs up to itself, by run id. A run that the journal lacks has none.
func Stories(root string, trust keys.Trust, runIDs []string) (map[string]string, error) {
	path, err := anchorPath(root)
	if err != nil {
		return nil, err
	}
	cache := strings.TrimSuffix(path, ".json") + ".recap"
	head, basis := untouchedHead(root, path, trust)
	r := loadRecap(cache)
	if basis == "" || r.Basis != basis || !r.advance(root, head, trust) || len(r.stories(runIDs)) < len(runIDs) {
		if r, err = newRecap(root, trust); err != nil {
			return nil, err
		}
		// Whatever was added meanwhile is in the recap, but beyond its head.
		if now, after := untouchedHead(root, path, trust); now == head && after == basis {
			r.Basis, r.Head = basis, head
		}
	}
	stories := r.stories(runIDs)
	if r.Basis != "" {
		r.save(cache)
	}
	return stories, nil
}

// untouchedHead gives no basis unless Append was the last to write this clone's chain.
func untouchedHead(root, path string, trust keys.Trust) (head anchor, basis string) {
	if !diskfile.Exists(path) {
		return head, ""
	}
	unlock, err := diskfile.Lock(path + ".lock")
	if err != nil {
		return head, ""
	}
	defer unlock()
	head, err = readAnchor(root, path)
	if err != nil || head.Stat == "" || head.Stat != worktree.Fingerprint(chainPath(root, head.Chain)) || !slices.Contains(trust, head.Signer) {
		return head, ""
	}
	chains, err := chainNames(root, head.Chain)
	if err != nil {
		return head, ""
	}
	for i, other := range chains[:len(chains)-1] {
		chains[i] += " " + worktree.Fingerprint(chainPath(root, other))
	}
	return head, fmt.Sprint(version.Number, trust, chains, head.Epoch)
}

func loadRecap(path string) *recap {
	r := &recap{}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, r) != nil {
		return &recap{}
	}
	return r
}

func (r *recap) save(path string) {
	for _, t := range r.Scenarios {
		for ; len(t.Recent) > recentTries; t.Recent = t.Recent[1:] {
			t.Earlier = t.Earlier.then(t.Recent[0])
		}
	}
	if data, err := json.Marshal(r); err == nil {
		_ = diskfile.WriteUnsynced(path, data, 0o600) // Without it the next call is only slower.
	}
}

func newRecap(root string, trust keys.Trust) (*recap, error) {
	h, err := Read(root, trust)
	if err != nil {
		return nil, err
	}
	r := &recap{Scenarios: map[string]*tries{}, SeenToFail: howSeenToFail(h)}
	if len(h.Problems) > 0 {
		r.Problem = h.Problems[0].Message
	}
	if len(h.Entries) > 0 {
		r.Latest = h.Entries[len(h.Entries)-1].Time
	}
	attempts, err := Attempts(h)
	for path, runs := range attempts {
		t := &tries{}
		for _, run := range runs {
			t.Recent = append(t.Recent, run.try())
		}
		r.Scenarios[path] = t
	}
	return r, err
}

// advance takes in the entries up to head. It is false if only the whole journal can say what they mean.
func (r *recap) advance(root string, head anchor, trust keys.Trust) bool {
	f, err := os.Open(chainPath(root, head.Chain))
	if err != nil {
		return false
	}
	defer f.Close()
	tail, err := io.ReadAll(io.NewSectionReader(f, r.Head.Size, max(0, head.Size-r.Head.Size)))
	if err != nil {
		return false
	}
	hash := r.Head.Hash
	for _, next := range new(History).soundLinks(head.Chain, tail, trust) {
		if next.Previous != hash || next.Time < r.Latest || !r.add(next.Entry) {
			return false
		}
		hash, r.Latest = next.hash, next.Time
	}
	r.Head = head
	return hash == head.Hash
}

func (r *recap) add(entry Entry) bool {
	h := &History{Entries: []Entry{entry}}
	maps.Copy(r.SeenToFail, howSeenToFail(h))
	attempts, err := Attempts(h)
	for path, runs := range attempts {
		if r.Scenarios[path] == nil {
			r.Scenarios[path] = &tries{}
		}
		t, news := r.Scenarios[path], runs[0].try()
		at := slices.IndexFunc(t.Recent, func(known try) bool { return known.RunID == news.RunID })
		switch {
		case at < 0 && !runs[0].Finished:
			t.Recent = append(t.Recent, news)
		case at >= 0 && runs[0].Finished && !t.Recent[at].Failed:
			t.Recent[at] = news
		default:
			return false
		}
	}
	return err == nil && entry.Kind != LossAccepted{}.JournalKind()
}

func (r *recap) stories(runIDs []string) map[string]string {
	stories := map[string]string{}
	for _, t := range r.Scenarios {
		s := t.Earlier
		for _, run := range t.Recent {
			if s = s.then(run); !slices.Contains(runIDs, run.RunID) {
				continue
			}
			if stories[run.RunID] = s.tell(r.SeenToFail); r.Problem != "" {
				stories[run.RunID] += "; runs may be missing: " + r.Problem
			}
		}
	}
	return stories
}

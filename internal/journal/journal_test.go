package journal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

var ownKey = keys.FromSeed([32]byte{1})

// written makes a project with these verdicts, and returns its root and its chain's file.
func written(t testing.TB, key *keys.Key, words ...verdict.Word) (root, chain string) {
	root = t.TempDir()
	for _, word := range words {
		testkit.Must(t, Append(root, key, Verdict{Verdict: word}))
	}
	chains, _ := filepath.Glob(filepath.Join(Dir(root), "*"))
	return root, chains[0]
}

func read(t *testing.T, root string, more ...string) *History {
	t.Helper()
	h, err := Read(root, append(keys.Trust{ownKey.Public()}, more...))
	testkit.Must(t, err)
	return h
}

func rewrite(t *testing.T, path string, edit func(lines []string) []string) {
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(path, []byte(strings.Join(edit(slices.Collect(strings.Lines(string(data)))), "")), 0o644))
}

func TestDamageShowsUntilAPersonAcceptsIt(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	for name, edit := range map[string]func([]string) []string{
		"first deleted":  func(l []string) []string { return l[1:] },
		"middle deleted": func(l []string) []string { return []string{l[0], l[2]} },
		"last deleted":   func(l []string) []string { return l[:2] },
		"last cut":       func(l []string) []string { return []string{l[0], l[1], l[2][:50]} },
		"edited":         func(l []string) []string { return []string{l[0], strings.Replace(l[1], "eyJ", "eyK", 1), l[2]} },
		"removed":        nil,
	} {
		root, chain := written(t, ownKey, verdict.Pass, verdict.Fail, verdict.Fail)
		if edit == nil {
			testkit.Must(t, os.RemoveAll(filepath.Dir(Dir(root))))
		} else {
			rewrite(t, chain, edit)
		}
		problems := read(t, root).Problems
		testkit.Must(t, Append(root, ownKey, Verdict{Verdict: verdict.Pass}))
		if after := read(t, root).Problems; len(problems) == 0 || !slices.Equal(problems, after) {
			t.Errorf("%s: %v, and after another run %v", name, problems, after)
		}
		testkit.Must(t, Append(root, ownKey, LossAccepted{problems}))
		if left := read(t, root).Problems; len(left) != 0 {
			t.Errorf("%s: %v", name, left)
		}
	}
}

func TestLosingOnlyPassesIsNoAlarm(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	root, chain := written(t, ownKey, verdict.Pass)
	testkit.Must(t, os.Remove(chain))
	testkit.Must(t, Append(root, ownKey, RunStarted{RunID: "new"}))
	h := read(t, root)
	if started, err := Of[RunStarted](h); err != nil || len(h.Problems) != 0 || len(started) != 1 || started[0].Value.RunID != "new" {
		t.Error(h, err)
	}
}

func TestAKillAtAnyPointOfAnAppendIsNoDamage(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	for unwritten, want := range map[int]int{0: 3, 1: 3, 2: 2, 200: 2} {
		root, chain := written(t, ownKey, verdict.Fail)
		path, _ := anchorPath(root)
		head, err := readAnchor(root, path)
		testkit.Must(t, err)
		testkit.Must(t, Append(root, ownKey, Verdict{}))
		testkit.Must(t, head.write(path))
		rewrite(t, chain, func(l []string) []string { return []string{l[0], l[1][:len(l[1])-unwritten]} })
		testkit.Must(t, Append(root, ownKey, Verdict{}))
		if h := read(t, root); len(h.Problems) != 0 || len(h.Entries) != want {
			t.Errorf("%d bytes short: %d entries, %v", unwritten, len(h.Entries), h.Problems)
		}
	}
}

func TestConcurrentAppendsAndAnotherKeysChain(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	shardKey := keys.FromSeed([32]byte{2})
	root, _ := written(t, ownKey, verdict.Pass)
	_, shard := written(t, shardKey, verdict.Fail)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() { _ = Append(root, ownKey, RunStarted{}) })
	}
	writers.Wait()
	testkit.Must(t, os.Rename(shard, filepath.Join(Dir(root), filepath.Base(shard))))
	if h := read(t, root); len(h.Entries) != 9 || len(h.Problems) != 0 || !slices.Equal(h.Untrusted, []string{shardKey.Public()}) {
		t.Error(h)
	}
	if h := read(t, root, shardKey.Public()); len(h.Entries) != 10 || len(h.Problems) != 0 || h.Untrusted != nil {
		t.Error(h)
	}
}

func FuzzNoUnsignedLineCounts(f *testing.F) {
	f.Add([]byte("{\"payload\":\"e30=\"}\n{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var h History
		if h.addChain("c", data, anchor{}, keys.Trust{ownKey.Public()}); h.Entries != nil {
			t.Error(h.Entries)
		}
	})
}

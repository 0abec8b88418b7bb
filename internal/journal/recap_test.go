package journal

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func storyOf(t *testing.T, root, runID string, more ...string) string {
	t.Helper()
	stories, err := Stories(root, append(keys.Trust{ownKey.Public()}, more...), []string{runID})
	testkit.Must(t, err)
	return stories[runID]
}

func ran(t *testing.T, root string, key *keys.Key, runID string, word verdict.Word) {
	t.Helper()
	start := RunStarted{RunID: runID, ScenarioPath: "a.md"}
	testkit.Must(t, Append(root, key, start))
	testkit.Must(t, Append(root, key, Verdict{RunStarted: start, Verdict: word, Reviewed: true}))
}

func TestARecapTellsWhatTheWholeJournalDoes(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	root, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	either := func(usual, rare string) string { return []string{usual, usual, usual, rare}[random.IntN(4)] }
	var starts []RunStarted
	for i := range 80 {
		start := RunStarted{RunID: fmt.Sprint(i), ScenarioPath: either("a.md", "b.md"), BasePlanID: either("p", "q"), TreeBefore: either("t", "u")}
		starts = append(starts, start)
		testkit.Must(t, Append(root, ownKey, start))
		if i%5 == 4 { // This run is killed, and an earlier one is reviewed again.
			start = starts[max(0, i-random.IntN(9))]
		}
		if i%30 == 29 {
			testkit.Must(t, Append(root, ownKey, Proof{PlanID: "p", SeenToFail: true, How: fmt.Sprint("on ", i)}))
		}
		word := verdict.Word(either("PASS", either("FAIL", "PARTIAL")))
		testkit.Must(t, Append(root, ownKey, Verdict{RunStarted: start, Verdict: word, Reviewed: true}))
		h := read(t, root)
		attempts, err := Attempts(h)
		testkit.Must(t, err)
		runs := attempts[start.ScenarioPath]
		want := Story(h, runs[:1+slices.IndexFunc(runs, func(a *Attempt) bool { return a.RunID == start.RunID })])
		if got := storyOf(t, root, start.RunID); got != want {
			t.Fatalf("at %d: got %q, want %q", i, got, want)
		}
	}
}

func TestARecapIsUsedUntilAnyoneElseWritesToTheJournal(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	root := t.TempDir()
	ran(t, root, ownKey, "1", verdict.Fail)
	storyOf(t, root, "1")
	anchored, err := anchorPath(root)
	testkit.Must(t, err)
	rewrite(t, strings.TrimSuffix(anchored, "json")+"recap", func(l []string) []string {
		return []string{strings.Replace(l[0], `"SeenToFail":{}`, `"SeenToFail":{"":"in the recap"}`, 1)}
	})
	ran(t, root, ownKey, "2", verdict.Pass)
	if got := storyOf(t, root, "2"); got != "passed on try 2, with nothing changed since it failed; seen to fail in the recap" {
		t.Errorf("with a recap: %q", got)
	}

	other, otherKey := t.TempDir(), keys.FromSeed([32]byte{2})
	storyOf(t, root, "2", otherKey.Public())
	own, _ := filepath.Glob(filepath.Join(Dir(root), "*"))
	ran(t, other, otherKey, "3", verdict.Fail)
	testkit.Must(t, os.CopyFS(Dir(root), os.DirFS(Dir(other))))
	testkit.Eventually(t, "the clock moves on", func() bool { return stamp.Now() > read(t, other, otherKey.Public()).Entries[1].Time })
	ran(t, root, ownKey, "4", verdict.Pass)
	if got := storyOf(t, root, "4", otherKey.Public()); !strings.Contains(got, "since it failed") {
		t.Errorf("after a merge: %q", got)
	}

	rewrite(t, own[0], func(l []string) []string { return slices.Delete(l, 1, 2) })
	for _, runID := range []string{"5", "6"} {
		ran(t, root, ownKey, runID, verdict.Pass)
		if got := storyOf(t, root, runID, otherKey.Public()); !strings.Contains(got, "runs may be missing: entry 2") {
			t.Errorf("after an edit: %q", got)
		}
	}
}

package brain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/screen"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const maxHit = 600

// Lookup is two searches that go on beside a run. An answer that has not come when it is wanted is not waited for.
type Lookup struct{ rules, flakiness chan []string }

// Look asks for the test rules of a scenario's category, and for what is known of its flakiness.
func Look(ctx context.Context, name string, source []byte) *Lookup {
	l := &Lookup{make(chan []string, 1), make(chan []string, 1)}
	if port() == "" {
		return l
	}
	go func() { l.flakiness <- search(ctx, name+" flakiness", 3) }()
	if front, err := scenario.ParseFrontMatter(name, source); err == nil && front.Category != "" {
		go func() { l.rules <- search(ctx, front.Category+" test rules", 5) }()
	}
	return l
}

func search(ctx context.Context, query string, limit int) (hits []string) {
	var answer struct {
		Results []struct{ Path, Content, Text, Snippet string } `json:"results"`
	}
	call(ctx, "search", struct {
		Query string `json:"query"`
		Limit int    `json:"limit"`
	}{query, limit}, &answer)
	for _, r := range answer.Results[:min(limit, len(answer.Results))] {
		text := textfile.OneLine(strings.NewReplacer("<b>", "", "</b>", "").Replace(cmp.Or(r.Content, r.Text, r.Snippet)))
		// Our own memories tell of past verdicts, which the ledger knows better and no reviewer may hear.
		if text != "" && !strings.HasPrefix(r.Path, memoryPrefix) {
			hits = append(hits, textfile.Clip(text, maxHit))
		}
	}
	return hits
}

const memoryPrefix = "memory/" + version.Name + "-"

func arrived(hits <-chan []string) []string {
	select {
	case found := <-hits:
		return found
	default:
		return nil
	}
}

// Context adds the rules to a caller's context. One that would prejudice the reviewer is left out, so that a note can never spoil a run.
func (l *Lookup) Context(given, runID string) string {
	for _, rule := range arrived(l.rules) {
		if longer := strings.TrimSpace(given+"\n\n"+rule) + "\n"; len(screen.Check(longer, runID)) == 0 {
			given = longer
		}
	}
	return given
}

// Notes adds what is known of flakiness to a result's notes, which the reviewer never sees.
func (l *Lookup) Notes(notes []string) []string {
	for _, hit := range arrived(l.flakiness) {
		notes = append(slices.Clip(notes), "wicked-brain: "+hit)
	}
	return notes
}

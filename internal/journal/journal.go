// Package journal is the signed, hash-chained log that the gate trusts.
//
// Each clone and key writes one chain, a file of DSSE envelopes under .wicked-testing/journal. Its
// head is anchored in the user's config folder, so that entries removed from the end show too.
// Chains made elsewhere are merged by copying their files in.
package journal

import (
	"encoding/json"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

const (
	payloadType = "application/vnd.wicked-testing.journal+json"
	chainSuffix = ".jsonl"
)

// Payload is the content of an entry: any JSON struct with a kind of its own, on a value receiver.
type Payload interface {
	JournalKind() string
}

// Adverse is for a payload that someone might want gone, such as a FAIL or a dispute. A chain with
// none can be removed whole, as by a fresh clone, without complaint.
type Adverse interface {
	Adverse() bool
}

// Entry is one signed line of a chain.
type Entry struct {
	Chain string `json:"chain"`
	// Seq counts from 1, and Previous is the digest of the line before.
	Seq      int64  `json:"seq"`
	Previous string `json:"previous,omitempty"`
	// Time never goes back within a chain.
	Time    string          `json:"time"`
	Kind    string          `json:"kind"`
	Payload json.RawMessage `json:"payload"`
	// Signer is the public key that signed it.
	Signer string `json:"-"`
}

// Item is an entry with its payload decoded.
type Item[P Payload] struct {
	Entry
	Value P
	// Order is the entry's place in History.Entries, for comparing items of different kinds.
	Order int
}

// Of decodes the entries of one kind, oldest first.
func Of[P Payload](h *History) ([]Item[P], error) {
	var zero P
	var items []Item[P]
	for order, entry := range h.Entries {
		if entry.Kind != zero.JournalKind() {
			continue
		}
		item := Item[P]{Entry: entry, Order: order}
		if err := json.Unmarshal(entry.Payload, &item.Value); err != nil {
			return nil, fault.New(codeJournal, "cannot read entry %d of journal %s: %w", entry.Seq, entry.Chain, err).
				WithFix("use the version of wicked-testing that wrote it, or a newer one")
		}
		items = append(items, item)
	}
	return items, nil
}

const codeJournal = "ERR_JOURNAL"

// Dir is the folder of the project's chains.
func Dir(root string) string { return filepath.Join(project.DataDir(root), "journal") }

func chainPath(root, chain string) string { return filepath.Join(Dir(root), chain+chainSuffix) }

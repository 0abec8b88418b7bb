package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxChainBytes = 1 << 30

// History is what the project's chains say.
type History struct {
	// Entries are the sound ones that trusted keys signed, oldest first.
	Entries []Entry
	// Problems is the damage that no person has accepted. With any, Entries may lack a FAIL.
	Problems []Problem
	// Untrusted are the keys whose entries were left out.
	Untrusted []string
	// Own is the chain that this clone writes, if it has begun one.
	Own string
}

// Problem is damage to a chain. Its id stays the same while the chain grows.
type Problem struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

// LossAccepted is a person's word that some damage was innocent, as after a fresh clone at the same path.
type LossAccepted struct {
	Problems []Problem `json:"problems"`
}

// JournalKind implements Payload.
func (LossAccepted) JournalKind() string { return "loss-accepted" }

// Read checks and merges all of the project's chains. It writes nothing.
func Read(root string, trust keys.Trust) (*History, error) {
	path, err := anchorPath(root)
	if err != nil {
		return nil, err
	}
	// The head is read before its chain, so an append in between is no loss.
	head, err := readAnchor(root, path)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(trust, head.Signer) {
		head = anchor{}
	}
	chains, err := chainNames(root, head.Chain)
	if err != nil {
		return nil, err
	}
	h := &History{Own: head.Chain}
	for _, chain := range chains {
		data, err := textfile.ReadRaw(chainPath(root, chain), maxChainBytes)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		h.addChain(chain, data, head, trust)
	}
	slices.SortStableFunc(h.Entries, func(a, b Entry) int { return strings.Compare(a.Time, b.Time) })
	return h, h.dropAccepted()
}

func chainNames(root, anchored string) ([]string, error) {
	files, err := os.ReadDir(Dir(root))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(codeJournal, "cannot read the journal: %w", err).WithFix("make %s a readable folder", Dir(root))
	}
	var chains []string
	for _, file := range files {
		if chain, isChain := strings.CutSuffix(file.Name(), chainSuffix); isChain && chain != anchored {
			chains = append(chains, chain)
		}
	}
	if anchored != "" {
		chains = append(chains, anchored)
	}
	return chains, nil
}

// link is a sound entry and the digest of its line.
type link struct {
	Entry
	hash string
}

func (h *History) addChain(chain string, data []byte, head anchor, trust keys.Trust) {
	var last link
	reachesHead := chain != head.Chain
	for _, next := range h.soundLinks(chain, data, trust) {
		switch {
		case next.hash == last.hash:
			continue
		case next.Seq > last.Seq+1:
			h.lost(chain, last.Seq+1, next.Seq-1)
		case next.Previous != last.hash:
			h.problem("journal %s has two different histories at entry %d", chain, next.Seq)
		}
		h.Entries, last = append(h.Entries, next.Entry), next
		reachesHead = reachesHead || next.hash == head.Hash || next.Seq > head.Seq
	}
	if !reachesHead {
		h.lost(chain, min(last.Seq+1, head.Seq), head.Seq)
	}
}

// soundLinks reads from the end: a signature vouches for every line that the hashes lead back to,
// so a whole chain costs one check. A line that is no envelope is a write that a kill cut short.
func (h *History) soundLinks(chain string, data []byte, trust keys.Trust) (links []link) {
	var later link
	for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		line = bytes.TrimSuffix(line, []byte("\r"))
		var envelope keys.Envelope
		if json.Unmarshal(line, &envelope) != nil {
			continue
		}
		current := link{hash: digest.Bytes(line)}
		var err error
		if current.hash == later.Previous {
			current.Signer, err = later.Signer, json.Unmarshal(envelope.Payload, &current.Entry)
		} else {
			current.Signer, err = trust.Open(envelope, payloadType, &current.Entry)
		}
		switch {
		case errors.Is(err, keys.ErrUntrusted):
			if !slices.Contains(h.Untrusted, current.Signer) {
				h.Untrusted = append(h.Untrusted, current.Signer)
			}
		case err != nil || current.Chain != chain:
			h.problem("journal %s has a line (%s) that was edited or does not belong to it", chain, digest.Short(current.hash))
		default:
			links, later = append(links, current), current
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return int(a.Seq - b.Seq) })
	return links
}

func (h *History) lost(chain string, from, to int64) {
	if from == to {
		h.problem("entry %d of journal %s was deleted or edited", from, chain)
	} else {
		h.problem("entries %d to %d of journal %s were deleted or edited", from, to, chain)
	}
}

func (h *History) problem(format string, args ...any) {
	// The id leaves out the wording, so that an acceptance outlives a change to it.
	id := digest.Bytes(fmt.Appendf(nil, "%v", slices.Clone(args)))
	h.Problems = append(h.Problems, Problem{ID: id, Message: fmt.Sprintf(format, args...)})
}

func (h *History) dropAccepted() error {
	accepted, err := Of[LossAccepted](h)
	for _, item := range accepted {
		for _, forgiven := range item.Value.Problems {
			h.Problems = slices.DeleteFunc(h.Problems, func(p Problem) bool { return p.ID == forgiven.ID })
		}
	}
	return err
}

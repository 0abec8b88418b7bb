package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Append durably adds an entry to this clone's chain. It goes on from the anchored head whatever
// became of the file, so damage never stops a run from being recorded, and is never covered up.
func Append(root string, key *keys.Key, payload Payload) error {
	path, err := anchorPath(root)
	if err != nil {
		return err
	}
	unlock, err := diskfile.Lock(path + ".lock")
	if err != nil {
		return writeFault(err)
	}
	defer unlock()
	head, err := readAnchor(root, path)
	if err != nil {
		return err
	}
	if head.Signer != key.Public() {
		head = anchor{Root: root, Signer: key.Public(), Chain: stamp.NewID()}
	}
	chain := chainPath(root, head.Chain)
	if head.Stat != worktree.Fingerprint(chain) {
		head.Epoch = stamp.NewID()
	}
	if err := head.extend(key, payload); err != nil {
		return writeFault(err)
	}
	head.Stat = worktree.Fingerprint(chain)
	if err := head.write(path); err != nil {
		return writeFault(err)
	}
	return nil
}

func writeFault(err error) error {
	return fault.New(codeJournal, "cannot write the journal: %w", err).
		WithFix("check that the disk has room, and that .wicked-testing and your config folder are writable")
}

func (a *anchor) extend(key *keys.Key, payload Payload) error {
	f, err := openChain(a.Root, a.Chain)
	if err != nil {
		return err
	}
	defer f.Close()
	lead, err := a.catchUp(f)
	if err != nil {
		return err
	}
	entry := Entry{Chain: a.Chain, Seq: a.Seq + 1, Previous: a.Hash, Time: max(a.Time, stamp.Now()), Kind: payload.JournalKind()}
	line, err := signedLine(key, entry, payload)
	if err != nil {
		return err
	}
	n, err := f.Write(append(append(lead, line...), '\n'))
	if err = errors.Join(err, f.Sync()); err == nil && a.Size == 0 {
		err = diskfile.SyncDir(Dir(a.Root))
	}
	a.advance(entry, line)
	a.Size += int64(n)
	if adverse, ok := payload.(Adverse); ok && adverse.Adverse() {
		a.Adverse = true
	}
	return err
}

func signedLine(key *keys.Key, entry Entry, payload Payload) (line []byte, err error) {
	if entry.Payload, err = json.Marshal(payload); err != nil {
		return nil, err
	}
	envelope, err := key.Sign(payloadType, entry)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope)
}

func openChain(root, chain string) (*os.File, error) {
	path := chainPath(root, chain)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file")
	} else if err != nil {
		if _, err := project.EnsureDataDir(root); err != nil {
			return nil, err
		}
		if _, _, err := diskfile.Inside(root, path); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(Dir(root), 0o755); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
}

// catchUp adopts the entries of a writer that was killed before it moved the anchor. It returns
// the line break that must come first if the file ends in mid-line.
func (a *anchor) catchUp(f *os.File) (lead []byte, err error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	from := max(0, min(a.Size, info.Size())-1)
	tail, err := io.ReadAll(io.NewSectionReader(f, from, info.Size()-from))
	a.Size = info.Size()
	for line := range bytes.SplitSeq(tail, []byte("\n")) {
		var envelope keys.Envelope
		var entry Entry
		if json.Unmarshal(line, &envelope) != nil {
			continue
		}
		if _, err := (keys.Trust{a.Signer}).Open(envelope, payloadType, &entry); err == nil && entry.Chain == a.Chain && entry.Previous == a.Hash {
			a.advance(entry, line)
			a.Adverse = true // It may have been: only its writer could tell.
		}
	}
	if len(tail) > 0 && tail[len(tail)-1] != '\n' {
		lead = []byte("\n")
	}
	return lead, err
}

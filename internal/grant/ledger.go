package grant

import (
	"github.com/wicked-testing/wicked-testing/internal/bus"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/store"
)

// LedgerWatcher is a progress listener that also wants to know which mode the ledger was used in.
type LedgerWatcher interface{ LedgerUsed(mode string) }

func (s *Scope) openLedger() *store.Ledger {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ledger == nil {
		s.announcer = bus.New(s.root)
		s.ledger = store.Open(s.root, store.Options{
			OnCommit: s.announcer.Committed,
			OnNotice: func(message string) { progress.Notice(s.ctx, "%s", message) },
		})
	}
	return s.ledger
}

// Close releases what the handles opened.
func (s *Scope) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ledger == nil {
		return nil
	}
	if watcher, ok := progress.ListenerOf(s.ctx).(LedgerWatcher); ok {
		watcher.LedgerUsed(s.ledger.Mode())
	}
	s.announcer.Close(s.ledger.Reader())
	return s.ledger.Close()
}

// ReadLedger reads the ledger and the signed journal.
type ReadLedger struct{ bound }

func (ReadLedger) capability() Capability { return CanReadLedger }

// Reader reads the records.
func (h ReadLedger) Reader() *store.Reader { return h.scope.openLedger().Reader() }

// Journal reads the entries that trusted keys signed.
func (h ReadLedger) Journal() (*journal.History, error) {
	trust, err := keys.Trusted(h.scope.root)
	if err != nil {
		return nil, err
	}
	return journal.Read(h.scope.root, trust)
}

// Stories says how each of these runs came to its verdict, by run id, at a cost that does not grow with the journal.
func (h ReadLedger) Stories(runIDs []string) (map[string]string, error) {
	trust, err := keys.Trusted(h.scope.root)
	if err != nil {
		return nil, err
	}
	return journal.Stories(h.scope.root, trust, runIDs)
}

// WriteLedger adds to the ledger and the signed journal.
type WriteLedger struct{ bound }

func (WriteLedger) capability() Capability { return CanWriteLedger }

// Writer writes records.
func (h WriteLedger) Writer() *store.Writer { return h.scope.openLedger().Writer() }

// Append signs an entry into the journal.
func (h WriteLedger) Append(entry journal.Payload) error {
	key, err := keys.Load(h.scope.root)
	if err != nil {
		return err
	}
	return journal.Append(h.scope.root, key, entry)
}

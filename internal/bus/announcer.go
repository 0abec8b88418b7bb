package bus

import (
	"encoding/json"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/brain"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	program = "wicked-bus"
	// patience is how long a call waits for the helper, so that a quick bus has heard everything when a command returns.
	patience = 250 * time.Millisecond
	// backlog is how many messages may wait for a helper that does not read. Further ones are dropped.
	backlog = 4096
)

// HelperArgument is the mode in which our binary runs Deliver. The binary sets it; in any other, nothing is sent.
var HelperArgument string

// message is a line of the helper's input.
type message struct {
	Event  *Event        `json:"event,omitempty"`
	Memory *brain.Memory `json:"memory,omitempty"`
}

// Announcer hears the ledger during one call.
type Announcer struct {
	root   string
	hasBus func() bool

	mu       sync.Mutex
	verdicts []store.Change
	queue    chan message
	done     chan struct{}
}

// New makes an announcer for the project at root. It does nothing until a record is written.
func New(root string) *Announcer {
	return &Announcer{root: root, hasBus: sync.OnceValue(func() bool {
		_, err := exec.LookPath(program)
		return err == nil
	})}
}

// Committed is the ledger's OnCommit.
func (a *Announcer) Committed(changes []store.Change) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, change := range changes {
		if _, isVerdict := change.Record.(*store.Verdict); isVerdict {
			a.verdicts = append(a.verdicts, change)
		} else if a.hasBus() {
			a.emit(eventsOf(change))
		}
	}
}

// Close announces the call's verdicts, and leaves the helper to finish by itself.
func (a *Announcer) Close(ledger *store.Reader) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, change := range a.verdicts {
		v := change.Record.(*store.Verdict)
		if a.hasBus() {
			a.emit(verdictEvents(a.root, change.ProjectID, v))
		}
		for _, memory := range brain.MemoriesOf(ledger, v) {
			a.send(message{Memory: memory})
		}
	}
	if a.verdicts = nil; a.queue == nil {
		return
	}
	close(a.queue)
	a.queue = nil
	select {
	case <-a.done:
	case <-time.After(patience):
	}
}

func (a *Announcer) emit(events []*Event) {
	for _, event := range events {
		a.send(message{Event: event})
	}
}

func (a *Announcer) send(m message) {
	if HelperArgument == "" {
		return
	}
	if a.queue == nil {
		a.queue, a.done = make(chan message, backlog), make(chan struct{})
		go feedHelper(a.root, a.queue, a.done)
	}
	select {
	case a.queue <- m:
	default:
	}
}

// feedHelper gives the helper none of our streams, so that nobody who reads those waits for it.
func feedHelper(root string, queue <-chan message, done chan<- struct{}) {
	defer close(done)
	self, err := os.Executable()
	if err != nil {
		return
	}
	helper := exec.Command(self, HelperArgument)
	helper.Dir = root
	input, err := helper.StdinPipe()
	if err != nil || helper.Start() != nil {
		return
	}
	encoder := json.NewEncoder(input)
	for m := range queue {
		_ = encoder.Encode(m)
	}
	_ = input.Close()
	_ = helper.Wait()
}

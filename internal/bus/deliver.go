package bus

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/brain"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const (
	emitTimeout = 2 * time.Second
	// hungAfter is how many timeouts in a row end the attempts.
	hungAfter = 3
)

// Deliver is the helper process. It emits events in order, and stores memories beside them.
func Deliver(input io.Reader) {
	var work sync.WaitGroup
	events := make(chan *Event, backlog)
	work.Go(func() { emitAll(events) })
	for decoder := json.NewDecoder(input); ; {
		var m message
		if decoder.Decode(&m) != nil {
			break
		}
		if m.Memory != nil {
			work.Go(func() { brain.Store(context.Background(), m.Memory) })
		}
		if m.Event != nil {
			events <- m.Event
		}
	}
	close(events)
	work.Wait()
}

func emitAll(events <-chan *Event) {
	timeouts := 0
	for event := range events {
		if timeouts == hungAfter {
			continue
		}
		// Whatever goes wrong, nobody is left to tell.
		ended, _ := proc.Run(context.Background(), proc.Command{
			Argv:    []string{program, "emit", "--type", event.Type, "--domain", version.Name, "--payload", string(event.Payload)},
			Timeout: emitTimeout, Stdout: io.Discard, Stderr: io.Discard,
		})
		if timeouts++; !ended.TimedOut {
			timeouts = 0
		}
	}
}

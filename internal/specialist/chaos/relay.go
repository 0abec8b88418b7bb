package chaos

import (
	"io"
	"net"
	"sync"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
)

// relay stands behind Toxiproxy, to show that traffic really went through the fault.
type relay struct {
	net.Listener
	mu     sync.Mutex
	active map[net.Conn]bool
}

func newRelay(upstream string) (*relay, error) {
	listener, err := app.Listen()
	if err != nil {
		return nil, err
	}
	r := &relay{Listener: listener, active: map[net.Conn]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(client, upstream)
		}
	}()
	return r, nil
}

// used counts the connections that were opened or carried a request since it was last called.
func (r *relay) used() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer clear(r.active)
	return len(r.active)
}

func (r *relay) pass(client net.Conn, upstream string) {
	defer func() { _ = client.Close() }()
	server, err := net.DialTimeout("tcp", upstream, 30*time.Second)
	if err != nil {
		return
	}
	watched := watcher{r, client}
	watched.mark()
	go func() {
		_, _ = io.Copy(server, io.TeeReader(client, watched))
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

type watcher struct {
	relay *relay
	conn  net.Conn
}

func (w watcher) mark() {
	w.relay.mu.Lock()
	defer w.relay.mu.Unlock()
	w.relay.active[w.conn] = true
}

func (w watcher) Write(p []byte) (int, error) {
	w.mark()
	return len(p), nil
}

// Package studio serves a page on loopback that shows and steers crew runs, and shows the ledger.
// It starts agents, so every request must come from that page, or hold its token.
package studio

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/loopback"
)

// DefaultPort is where the studio listens unless it is told otherwise.
const DefaultPort = 7701

const (
	// policy lets the page load only its own files, and makes the browser refuse any string that is set as markup.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)

//go:embed page
var page embed.FS

// Studio is a server that is listening.
type Studio struct {
	listener net.Listener
	// token exists only in this process and in the address, so no worker inherits it.
	token string

	mu sync.Mutex
	// repos starts with the project that the studio was opened in.
	repos []repo
}

// Listen opens the port, or any free one for 0.
func Listen(root string, port int) (*Studio, error) {
	if os.Getenv(seat.WorkerVariable) != "" {
		return nil, fault.New("ERR_NEEDS_PERSON", "a crew's worker cannot open the studio")
	}
	listener, err := loopback.Listen(port)
	if err != nil {
		return nil, err
	}
	return &Studio{listener: listener, token: rand.Text(), repos: []repo{repoAt(root)}}, nil
}

// Port is the one that it listens on.
func (s *Studio) Port() int { return loopback.Port(s.listener) }

// Address is what a person opens. It holds the token.
func (s *Studio) Address() string {
	return fmt.Sprintf("http://%s/?token=%s", s.listener.Addr(), s.token)
}

// Serve answers requests until ctx ends. Runs go on without it.
func (s *Studio) Serve(ctx context.Context) error {
	files, err := fs.Sub(page, "page")
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(files))
	mux.Handle("/api/", s.withToken(s.api()))
	mux.Handle("/ws", s.withToken(http.HandlerFunc(s.stream)))
	return loopback.Serve(ctx, s.listener, s.guard(mux))
}

func (s *Studio) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		if err := loopback.CheckRequest(r, s.Port()); err != nil {
			writeJSON(w, http.StatusForbidden, failure{Error: err.Error()})
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Studio) withToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A browser cannot put a header on a WebSocket.
		if given := r.URL.Query().Get("token"); given != "" && r.URL.Path == "/ws" && r.Header.Get("Authorization") == "" {
			r.Header.Set("Authorization", "Bearer "+given)
		}
		if !loopback.HasToken(r, s.token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeJSON(w, http.StatusUnauthorized, failure{Error: "this needs the token from the address that the studio printed, as a bearer token"})
			return
		}
		next.ServeHTTP(w, r)
	})
}

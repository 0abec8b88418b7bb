package mcp

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/internal/loopback"
)

// HTTPPath is where ServeHTTP speaks MCP.
const HTTPPath = "/mcp"

const maxRequestBytes = 8 << 20

// ServeHTTP speaks streamable HTTP on a loopback listener until ctx ends. Each request must hold token as a bearer token.
func ServeHTTP(ctx context.Context, root string, listener net.Listener, token string) error {
	s := &service{root: root, jobs: job.NewManager(ctx)}
	defer s.jobs.Shutdown()
	protocol := server.NewStreamableHTTPServer(s.newServer(),
		server.WithStateful(true), server.WithSessionIdleTTL(24*time.Hour), server.WithMaxRequestBodyBytes(maxRequestBytes))
	return loopback.Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch err := loopback.CheckRequest(r, loopback.Port(listener)); {
		case err != nil:
			http.Error(w, err.Error(), http.StatusForbidden)
		case !loopback.HasToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "this needs the token that `serve --http` printed, as a bearer token", http.StatusUnauthorized)
		case r.URL.Path != HTTPPath:
			http.Error(w, "MCP is at "+HTTPPath, http.StatusNotFound)
		default:
			protocol.ServeHTTP(w, r)
		}
	}))
}

// Package mcp serves the tools, prompts and resources over the Model Context Protocol.
package mcp

import (
	"context"
	"errors"
	"io"
	"log"

	"github.com/mark3labs/mcp-go/server"

	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/tools"
)

// Codex shows only the first 250 characters until a tool is looked up, so those stand alone.
const instructions = "Never grade your own work. Write a scenario in scenarios/, call acceptance, and report only the verdict that it returns. " +
	"Call gate before you say that work is done. If a result has state \"running\", call job with its job_id. " +
	"Only PASS means checked: PARTIAL and INCONCLUSIVE do not. Do not weaken a scenario or a test to get a PASS; " +
	"if a check is wrong, dispute it through gate. Every tool takes an optional root, the project's folder."

// concurrentCalls is well above mcp-go's five, because a waiting `job` call holds a worker.
const concurrentCalls = 64

// service is what the handlers of one server share.
type service struct {
	// root is the project of calls that name none; empty means to look from the working directory.
	root string
	jobs *job.Manager
}

// features add prompts and resources to a new server. Each registers itself from its own file.
var features []func(*service, *server.MCPServer)

func (s *service) newServer() *server.MCPServer {
	srv := server.NewMCPServer(version.Name, version.Number,
		server.WithInstructions(instructions), server.WithToolCapabilities(false), server.WithRecovery())
	for _, tool := range tools.All() {
		srv.AddTool(listing(tool), s.handler(tool))
	}
	for _, add := range features {
		add(s, srv)
	}
	return srv
}

// Serve speaks MCP on in and out until in closes or ctx ends. Work that is still running is then
// cancelled and recorded. root is the project of calls that name none, and may be empty.
func Serve(ctx context.Context, root string, in io.Reader, out, diagnostics io.Writer) error {
	s := &service{root: root, jobs: job.NewManager(ctx)}
	defer s.jobs.Shutdown()
	stdio := server.NewStdioServer(s.newServer())
	server.WithWorkerPoolSize(concurrentCalls)(stdio)
	stdio.SetErrorLogger(log.New(diagnostics, version.Name+": ", 0))
	if err := stdio.Listen(ctx, in, out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

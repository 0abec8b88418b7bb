// Package harness is a small MCP client: it starts a stdio server, calls a tool and waits for the job.
package harness

import (
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const handshakeTimeout = 60 * time.Second

// Session is a connection to a server that Start started.
type Session struct{ client *client.Client }

// Start runs argv as a server and shakes hands. env is added to its environment, and its stderr goes to diagnostics.
func Start(ctx context.Context, argv, env []string, diagnostics io.Writer) (*Session, error) {
	// Not tied to ctx: when its stdin closes, the server stops and records its own work.
	command := func(_ context.Context, name string, _, args []string) (*exec.Cmd, error) {
		cmd := exec.Command(name, args...)
		cmd.Env = append(cmd.Environ(), env...)
		return cmd, nil
	}
	c := client.NewClient(transport.NewStdioWithOptions(argv[0], nil, argv[1:],
		transport.WithCommandFunc(command), transport.WithCommandStderrWriter(diagnostics)))
	if err := c.Start(context.WithoutCancel(ctx)); err != nil {
		return nil, unreachable(argv, err)
	}
	var hello protocol.InitializeRequest
	hello.Params.ClientInfo = protocol.Implementation{Name: version.Name + "-call", Version: version.Number}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	if _, err := c.Initialize(ctx, hello); err != nil {
		_ = c.Close()
		return nil, unreachable(argv, err)
	}
	return &Session{c}, nil
}

func unreachable(argv []string, err error) error {
	return fault.New("ERR_SERVER_UNREACHABLE", "no MCP handshake with %q: %w", strings.Join(argv, " "), err).
		WithFix("check that the command starts an MCP server on stdio")
}

// Close ends the server.
func (s *Session) Close() { _ = s.client.Close() }

// Tools lists the server's tools.
func (s *Session) Tools(ctx context.Context) ([]protocol.Tool, error) {
	listed, err := s.client.ListTools(ctx, protocol.ListToolsRequest{})
	if err != nil {
		return nil, fault.New("ERR_TOOL_FAILED", "listing the tools: %w", err)
	}
	return listed.Tools, nil
}

// Call returns a tool's result as JSON, after following its job if it started one.
func (s *Session) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	for {
		result, err := s.callOnce(ctx, tool, arguments)
		var running job.Running
		if err != nil || json.Unmarshal(result, &running) != nil || running.State != job.StateRunning || running.JobID == "" {
			return result, err
		}
		progress.Report(ctx, "%s: %s", running.Tool, running.Progress)
		tool = "job"
		if arguments, err = json.Marshal(map[string]string{"job_id": running.JobID}); err != nil {
			return nil, err
		}
	}
}

func (s *Session) callOnce(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	var request protocol.CallToolRequest
	request.Params.Name, request.Params.Arguments = tool, arguments
	result, err := s.client.CallTool(ctx, request)
	if err != nil {
		return nil, fault.New("ERR_TOOL_FAILED", "calling %q: %w", tool, err).WithFix("see `%s call --list`", version.Name)
	}
	var text strings.Builder
	for _, content := range result.Content {
		text.WriteString(protocol.GetTextFromContent(content))
	}
	switch {
	case result.IsError:
		return nil, toolError(text.String())
	case len(result.RawStructuredContent) > 0:
		return result.RawStructuredContent, nil
	case json.Valid([]byte(text.String())):
		return json.RawMessage(text.String()), nil
	}
	return json.Marshal(map[string]string{"text": text.String()})
}

// toolError keeps the code of one of our own errors. Another server's error is its text.
func toolError(text string) error {
	var ours struct{ Code, Error string }
	if json.Unmarshal([]byte(text), &ours) == nil && ours.Code != "" {
		return fault.New(ours.Code, "%s", ours.Error)
	}
	return fault.New("ERR_TOOL_FAILED", "%s", text)
}

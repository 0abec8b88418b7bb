// Package mcptest drives the built binary over stdio with the official MCP client.
package mcptest

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// Args are a tool's arguments, as a client would send them.
type Args = map[string]any

// Client is a session with `serve`.
type Client struct {
	*sdk.ClientSession
	t testing.TB
}

// Connect starts `serve` in the project. It is stopped when the test ends.
func Connect(p *testkit.Project) *Client { return ConnectAs(p, "test-client", nil) }

// ConnectAs is Connect for a client with this name and these options.
func ConnectAs(p *testkit.Project, name string, options *sdk.ClientOptions) *Client {
	p.T.Helper()
	cmd := p.Command(testkit.Binary(p.T), "serve")
	cmd.Cancel, cmd.Stderr = nil, os.Stderr
	client := sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, options)
	session, err := client.Connect(p.T.Context(), &sdk.CommandTransport{Command: cmd, TerminateDuration: time.Minute}, nil)
	testkit.Must(p.T, err)
	p.T.Cleanup(func() { _ = session.Close() })
	return &Client{session, p.T}
}

// Answer is a tool's result.
type Answer struct {
	Text    string `json:"-"`
	IsError bool   `json:"-"`
	Code    string `json:"code"`
	Error   string `json:"error"`
	State   string `json:"state"`
	JobID   string `json:"job_id"`
	Next    string `json:"next"`
}

// Once makes one call, and decodes its result into out, unless that is nil. Every result must say what to do next.
func (c *Client) Once(out any, tool string, args Args) Answer {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	testkit.Must(c.t, err)
	answer := Answer{Text: result.Content[0].(*sdk.TextContent).Text, IsError: result.IsError}
	// A result may use these keys for values of its own.
	_ = json.Unmarshal([]byte(answer.Text), &answer)
	if !answer.IsError && answer.Next == "" {
		c.t.Errorf("%s does not say what to do next: %.300s", tool, answer.Text)
	}
	if out != nil && !answer.IsError && !answer.running() {
		testkit.Must(c.t, json.Unmarshal([]byte(answer.Text), out))
	}
	return answer
}

func (a Answer) running() bool { return a.State == "running" && a.JobID != "" }

// Try is Once, and follows the job if the call started one.
func (c *Client) Try(out any, tool string, args Args) Answer {
	c.t.Helper()
	answer := c.Once(out, tool, args)
	for answer.running() {
		answer = c.Once(out, "job", Args{"job_id": answer.JobID})
	}
	return answer
}

// Call is Try for a call that must not give an error.
func (c *Client) Call(out any, tool string, args Args) Answer {
	c.t.Helper()
	answer := c.Try(out, tool, args)
	if answer.IsError {
		c.t.Fatalf("%s: %s", tool, answer.Text)
	}
	return answer
}

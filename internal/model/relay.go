package model

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/wicked-testing/wicked-testing/internal/version"
)

// HelperArg is the first argument under which our binary runs Main.
const HelperArg = "--internal-relay"

const (
	// serverName is short, because CLIs put it before each tool's name and then cut long names.
	serverName      = "wt"
	maxMessageBytes = 8 << 20
)

// Main is the one MCP server of a jailed CLI. It only passes bytes to and from the process that started the CLI,
// so the jail needs none of what the tools read. Its argument is a file that holds the relay's ticket.
func Main(args []string) int {
	if err := forward(args); err != nil {
		fmt.Fprintln(os.Stderr, "relay:", err)
		return 1
	}
	return 0
}

func forward(args []string) error {
	if len(args) != 1 {
		return errors.New("needs a ticket file")
	}
	ticket, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	address, _, _ := strings.Cut(string(ticket), " ")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(conn, io.MultiReader(strings.NewReader(string(ticket)+"\n"), os.Stdin))
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	_, err = io.Copy(os.Stdout, conn)
	return err
}

// relay is our end: it serves a conversation's tools on loopback to whoever shows the ticket.
type relay struct {
	// ticket is the address and a secret.
	ticket string
	// listed is set once the CLI has asked for the tools.
	listed atomic.Bool
	tools  *server.MCPServer
	stop   context.CancelFunc
	busy   sync.WaitGroup
}

func startRelay(ctx context.Context, c *conversation) (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot listen on loopback for the judge: %w", err)
	}
	r := &relay{ticket: listener.Addr().String() + " " + rand.Text()}
	r.offer(c)
	ctx, r.stop = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	r.busy.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			r.busy.Go(func() { r.serve(ctx, conn) })
		}
	})
	return r, nil
}

// close returns when no handler is running.
func (r *relay) close() {
	r.stop()
	r.busy.Wait()
}

func (r *relay) offer(c *conversation) {
	hooks := &server.Hooks{}
	hooks.AddBeforeListTools(func(context.Context, any, *protocol.ListToolsRequest) { r.listed.Store(true) })
	r.tools = server.NewMCPServer(serverName, version.Number, server.WithToolCapabilities(false), server.WithHooks(hooks), server.WithRecovery())
	for _, tool := range c.Tools {
		r.tools.AddTool(protocol.NewToolWithRawSchema(tool.Name, tool.Description, tool.Schema),
			func(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
				arguments, err := json.Marshal(request.GetRawArguments())
				if err != nil {
					return nil, err
				}
				text, err := c.call(ctx, tool.Name, arguments)
				if err != nil {
					return protocol.NewToolResultError(err.Error()), nil
				}
				return protocol.NewToolResultText(text), nil
			})
	}
}

// serve reads the lines itself: mcp-go's stdio server has one session for the whole process, and `serve` is using it.
func (r *relay) serve(ctx context.Context, conn net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	lines, replies := bufio.NewScanner(conn), json.NewEncoder(conn)
	lines.Buffer(nil, maxMessageBytes)
	if !lines.Scan() || subtle.ConstantTimeCompare(lines.Bytes(), []byte(r.ticket)) != 1 {
		return
	}
	for lines.Scan() {
		if reply := r.tools.HandleMessage(ctx, lines.Bytes()); reply != nil && replies.Encode(reply) != nil {
			return
		}
	}
}

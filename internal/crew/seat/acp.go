package seat

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const handshakeTimeout = 60 * time.Second

// Why a seat falls back to one prompt a process.
const (
	binaryUnavailable = "binary_unavailable"
	sessionDied       = "session_died"
	authRequired      = "auth_required"
)

// agent is a running ACP process.
type agent struct {
	seat   Seat
	place  Place
	tree   *proc.Tree
	pipes  []*os.File
	stderr *proc.Buffer
	conn   *acp.Connection
	logins []acp.AuthMethod
	turn   atomic.Pointer[listener]
}

// newSession starts the process if need be. With an error comes the cause for falling back.
func (w *Worker) newSession(ctx context.Context) (id acp.SessionId, cause string, err error) {
	if w.agent == nil {
		if w.agent, err = startAgent(w.Seat, w.Place); err != nil {
			return "", binaryUnavailable, err
		}
		if err := w.agent.initialize(ctx); err != nil {
			return "", sessionDied, w.agent.failure(err)
		}
	}
	id, err = w.agent.newSession(ctx)
	// Logging in unasked could open a browser, or replace the user's choice of login.
	if needsLogin(err) && w.agent.logIn(ctx) {
		id, err = w.agent.newSession(ctx)
	}
	switch {
	case needsLogin(err):
		return "", authRequired, w.agent.failure(err)
	case err != nil:
		return "", sessionDied, w.agent.failure(err)
	}
	return id, "", nil
}

func needsLogin(err error) bool {
	refusal, ok := errors.AsType[*acp.RequestError](err)
	return ok && refusal.Code == acp.NewAuthRequired(nil).Code
}

func startAgent(s Seat, place Place) (*agent, error) {
	argv, err := s.acpArgv(place.Root)
	if err != nil {
		return nil, err
	}
	argv, env, err := place.Wrap(argv, s.Writable)
	if err != nil {
		return nil, err
	}
	// exec's own pipes close when the process ends, and would lose its last words.
	itsInput, toAgent, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer itsInput.Close()
	a := &agent{seat: s, place: place, stderr: proc.NewBuffer(1 << 20), pipes: []*os.File{toAgent}}
	fromAgent, itsOutput, err := os.Pipe()
	if err != nil {
		a.close()
		return nil, err
	}
	defer itsOutput.Close()
	a.pipes = append(a.pipes, fromAgent)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = place.Dir, env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = itsInput, itsOutput, a.stderr
	if a.tree, err = proc.Start(cmd); err != nil {
		a.close()
		return nil, err
	}
	go func() {
		// A child that still holds the pipe would hide the agent's end.
		<-a.tree.Done()
		a.tree.Kill()
	}()
	quiet := make(chan struct{})
	a.conn = acp.NewConnection(a.handle, toAgent, &pacedReader{from: fromAgent, ready: quiet})
	a.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(quiet)
	return a, nil
}

// pacedReader holds back a burst of messages, on which the connection's fixed queue would overflow and close it.
type pacedReader struct {
	from  io.Reader
	ready <-chan struct{}
}

func (r *pacedReader) Read(p []byte) (int, error) {
	<-r.ready
	n, err := r.from.Read(p[:min(len(p), 16<<10)])
	if n > 4<<10 {
		time.Sleep(10 * time.Millisecond)
	}
	return n, err
}

func (a *agent) close() {
	if a.tree != nil {
		a.tree.Kill()
	}
	for _, pipe := range a.pipes {
		_ = pipe.Close()
	}
}

func (a *agent) initialize(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	reply, err := acp.SendRequest[acp.InitializeResponse](a.conn, ctx, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion:    acp.ProtocolVersionNumber,
		ClientInfo:         &acp.Implementation{Name: version.Name, Version: version.Number},
		ClientCapabilities: acp.ClientCapabilities{Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}},
	})
	a.logins = reply.AuthMethods
	return err
}

func (a *agent) logIn(ctx context.Context) bool {
	method := acp.AuthMethodId(a.seat.ACP.AuthMethod)
	for _, offered := range a.logins {
		if method == "" && offered.Agent != nil {
			method = offered.Agent.Id
		}
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	return method != "" && a.conn.SendRequestNoResult(ctx, acp.AgentMethodAuthenticate, acp.AuthenticateRequest{MethodId: method}) == nil
}

func (a *agent) newSession(ctx context.Context) (acp.SessionId, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	reply, err := acp.SendRequest[struct {
		ID acp.SessionId `json:"sessionId"`
	}](a.conn, ctx, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: a.place.Dir, McpServers: []acp.McpServer{}})
	return reply.ID, err
}

// promptReply is read leniently: agents leave out counts that the schema requires, and Gemini has its own place for them.
type promptReply struct {
	StopReason acp.StopReason `json:"stopReason"`
	Usage      *struct {
		Input      int64 `json:"inputTokens"`
		Output     int64 `json:"outputTokens"`
		CacheRead  int64 `json:"cachedReadTokens"`
		CacheWrite int64 `json:"cachedWriteTokens"`
	} `json:"usage"`
	Meta struct {
		Quota struct {
			Count *struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
			} `json:"token_count"`
		} `json:"quota"`
	} `json:"_meta"`
}

func (r promptReply) usage() Usage {
	if u := r.Usage; u != nil {
		return Usage{Input: u.Input + u.CacheRead + u.CacheWrite, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Reported: true}
	}
	if u := r.Meta.Quota.Count; u != nil {
		return Usage{Input: u.Input, Output: u.Output, Reported: true}
	}
	return Usage{}
}

func (a *agent) prompt(ctx context.Context, session acp.SessionId, r Request) (Turn, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	heard := &listener{request: r, place: a.place, session: session, overflow: func() { stop(tooMuchOutput(a.seat.Key)) }}
	a.turn.Store(heard)
	blocks := make([]acp.ContentBlock, len(r.Blocks))
	for i, text := range r.Blocks {
		blocks[i] = acp.TextBlock(text + "\n\n")
	}
	// An agent that has stopped reading would block the write, which no context ends.
	defer context.AfterFunc(ctx, a.close)()
	reply, err := acp.SendRequest[promptReply](a.conn, ctx, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: session, Prompt: blocks})
	turn := heard.finish(reply.usage())
	if overflow, ok := errors.AsType[*Failure](context.Cause(ctx)); ok {
		return turn, overflow
	}
	switch {
	case err != nil:
		return turn, a.failure(err)
	case reply.StopReason != acp.StopReasonEndTurn:
		failure := processFailure(turn.Answer, "%s stopped early (%.40s)", a.seat.Key, reply.StopReason)
		failure.Process = reply.StopReason == acp.StopReasonCancelled
		return turn, failure
	}
	return turn, nil
}

func (a *agent) failure(err error) *Failure {
	select {
	case <-a.conn.Done():
		a.tree.Kill()
		code := a.tree.Wait()
		return processFailure(string(a.stderr.Bytes()), "%s exited with code %d", a.seat.Key, code)
	default:
	}
	said := err.Error()
	if refusal, ok := errors.AsType[*acp.RequestError](err); ok {
		said = refusal.Message + " " + string(refusal.Data)
	}
	return processFailure(said, "%s answered with an error", a.seat.Key)
}

func (a *agent) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	heard := a.turn.Load()
	if heard == nil {
		heard = &listener{over: true}
	}
	switch method {
	case acp.ClientMethodSessionUpdate:
		return serve(params, heard.update)
	case acp.ClientMethodSessionRequestPermission:
		return serve(params, heard.permit)
	case acp.ClientMethodElicitationCreate:
		return serve(params, func(q question) answer { return heard.elicit(ctx, q) })
	}
	return nil, acp.NewMethodNotFound(method)
}

func serve[In, Out any](params json.RawMessage, handle func(In) Out) (any, *acp.RequestError) {
	var in In
	if err := json.Unmarshal(params, &in); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	return handle(in), nil
}

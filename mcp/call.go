package mcp

import (
	"context"
	"encoding/json"
	"sync/atomic"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/job"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
	"github.com/wicked-testing/wicked-testing/tools"
)

const maxErrorBytes = 3000

func listing(tool *tools.Tool) protocol.Tool {
	listed := protocol.NewToolWithRawSchema(tool.Name, tool.Description, tool.ListedSchema())
	listed.Meta = &protocol.Meta{AdditionalFields: map[string]any{"capabilities": tool.Capabilities(), "tier": tool.Tier}}
	listed.Annotations = protocol.ToolAnnotation{
		ReadOnlyHint:    new(tool.ReadOnly()),
		DestructiveHint: new(tool.Destructive()),
		IdempotentHint:  new(tool.ReadOnly()),
		OpenWorldHint:   new(tool.OpenWorld()),
	}
	return listed
}

func (s *service) handler(tool *tools.Tool) server.ToolHandlerFunc {
	return func(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		input, err := json.Marshal(request.GetRawArguments())
		if err != nil {
			return nil, err
		}
		ctx = job.WithManager(withCaller(withProgress(ctx, request)), s.jobs)
		answer, err := s.call(ctx, tool, input)
		if err != nil {
			return failure(err), nil
		}
		return success(answer), nil
	}
}

func (s *service) call(ctx context.Context, tool *tools.Tool, input json.RawMessage) (json.RawMessage, error) {
	work := func(ctx context.Context) (any, error) { return tool.Call(ctx, s.root, input) }
	if tool.Name == "job" {
		result, err := work(ctx)
		if answer, isEncoded := result.(json.RawMessage); isEncoded || err != nil {
			return answer, err
		}
		return json.Marshal(result)
	}
	j := s.jobs.Start(ctx, tool.Name, work)
	// A client that gives up now never learns the job's id. Once it has the id, only `job` cancels.
	if !j.Wait(ctx, job.MaxWait) && ctx.Err() != nil {
		j.Cancel()
		_, _ = j.Result()
	}
	return j.Answer()
}

// success repeats the answer, because some clients show a model only the text and others only the structure.
func success(answer json.RawMessage) *protocol.CallToolResult {
	return protocol.NewToolResultStructured(answer, string(answer))
}

func failure(err error) *protocol.CallToolResult {
	answer, _ := json.Marshal(struct {
		OK    bool   `json:"ok"`
		Code  string `json:"code"`
		Error string `json:"error"`
	}{Code: fault.Code(err), Error: textfile.Clip(textfile.Plain(err.Error()), maxErrorBytes)})
	result := success(answer)
	result.IsError = true
	return result
}

// withCaller notes which CLI is calling, since it is the judge of last resort.
// New clients name themselves in each request, and older ones in the handshake.
func withCaller(ctx context.Context) context.Context {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		return userconfig.WithCaller(ctx, info.ClientInfo.Name)
	}
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return userconfig.WithCaller(ctx, session.GetClientInfo().Name)
	}
	return ctx
}

// notifier sends progress to a client that asked for it.
type notifier struct {
	ctx   context.Context
	token protocol.ProgressToken
	sent  atomic.Int64
}

func withProgress(ctx context.Context, request protocol.CallToolRequest) context.Context {
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		return progress.With(ctx, &notifier{ctx: ctx, token: meta.ProgressToken})
	}
	return ctx
}

func (n *notifier) Progress(message string) {
	_ = server.ServerFromContext(n.ctx).SendNotificationToClient(n.ctx, "notifications/progress",
		map[string]any{"progressToken": n.token, "progress": n.sent.Add(1), "message": message})
}

// Notice does nothing: a job keeps its notices for its result.
func (*notifier) Notice(string) {}

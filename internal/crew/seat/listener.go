package seat

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	acp "github.com/coder/acp-go-sdk"
)

// listener follows one turn of an agent, and answers its requests.
type listener struct {
	request  Request
	place    Place
	session  acp.SessionId
	overflow func()

	mu   sync.Mutex
	over bool
	said int
	// message is the latest one. A tool call ends it, so the next text starts another.
	message strings.Builder
	ended   bool
	cost    *float64
	outside []string
}

func (l *listener) finish(usage Usage) Turn {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.over, usage.CostUSD = true, l.cost
	return Turn{Answer: l.message.String(), Usage: usage, Outside: l.outside}
}

func (l *listener) update(n acp.SessionNotification) struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch u := n.Update; {
	case l.over || n.SessionId != l.session:
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		l.hear(u.AgentMessageChunk.Content.Text.Text)
	case u.ToolCall != nil:
		l.ended = true
		l.request.Notify(Notice{Type: "toolInvoked", Detail: u.ToolCall.Title, Files: paths(u.ToolCall.Locations)})
	case u.ToolCallUpdate != nil:
		l.ended = true
		if locations, _ := u.ToolCallUpdate.Locations.Value(); len(locations) > 0 {
			l.request.Notify(Notice{Type: "dataUsed", Files: paths(locations)})
		}
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil && strings.EqualFold(u.UsageUpdate.Cost.Currency, "USD"):
		l.cost = &u.UsageUpdate.Cost.Amount
	}
	return struct{}{}
}

func (l *listener) hear(text string) {
	if l.said += len(text); l.said > MaxOutput {
		l.overflow()
		return
	}
	if l.ended && l.message.Len() > 0 {
		l.message.Reset()
		_, _ = io.WriteString(l.request.Output, "\n\n")
	}
	l.ended = false
	l.message.WriteString(text)
	_, _ = io.WriteString(l.request.Output, text)
}

func paths(locations []acp.ToolCallLocation) (files []string) {
	for _, location := range locations {
		files = append(files, location.Path)
	}
	return files
}

// permit allows an action once, unless it names a path outside the place. It never grants a standing permission.
func (l *listener) permit(r acp.RequestPermissionRequest) acp.RequestPermissionResponse {
	l.mu.Lock()
	defer l.mu.Unlock()
	locations, _ := r.ToolCall.Locations.Value()
	named := paths(locations)
	content, _ := r.ToolCall.Content.Value()
	for _, part := range content {
		if part.Diff != nil {
			named = append(named, part.Diff.Path)
		}
	}
	outside := slices.DeleteFunc(named, l.place.holds)
	if kind, _ := r.ToolCall.Kind.Value(); kind == acp.ToolKindEdit || kind == acp.ToolKindDelete || kind == acp.ToolKindMove {
		l.outside = append(l.outside, slices.Compact(outside)...)
	}
	want := acp.PermissionOptionKindRejectOnce
	if l.request.MayAct && !l.over && len(outside) == 0 {
		want = acp.PermissionOptionKindAllowOnce
	}
	for _, option := range r.Options {
		if option.Kind == want {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}
}

type question struct {
	Message string `json:"message"`
	Schema  struct {
		Fields map[string]json.RawMessage `json:"properties"`
	} `json:"requestedSchema"`
}

type answer struct {
	Action  string            `json:"action"`
	Content map[string]string `json:"content,omitempty"`
}

// elicit passes on a question that one text answers, and declines a form of several fields.
func (l *listener) elicit(ctx context.Context, q question) answer {
	fields := slices.Collect(maps.Keys(q.Schema.Fields))
	if l.request.Ask == nil || len(fields) != 1 {
		return answer{Action: "decline"}
	}
	action, response := l.request.Ask(ctx, q.Message)
	if action != "accept" {
		return answer{Action: action}
	}
	return answer{Action: action, Content: map[string]string{fields[0]: response}}
}

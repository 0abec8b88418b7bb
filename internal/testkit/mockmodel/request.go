package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Request is what the model was sent, in the same terms for every protocol.
type Request struct {
	// Path is the method and the URL's path.
	Path string
	// Auth is the key or token, without "Bearer".
	Auth  string
	Model string
	Body  string
	// Tools are the names of the tools on offer.
	Tools []string
	// Results are the texts of the tool results so far.
	Results []string
	// Turn counts the model's earlier replies with tool calls.
	Turn int

	stream     bool
	namespaces map[string]string
}

// LastResult is the text of the latest tool result, if there is one.
func (r Request) LastResult() string {
	if len(r.Results) == 0 {
		return ""
	}
	return r.Results[len(r.Results)-1]
}

// Offers reports whether a tool with this name, after any prefix of the CLI's, is on offer.
func (r Request) Offers(name string) bool { return r.offered(name) != "" }

// offered is the client's name for a tool. Some CLIs turn hyphens into underscores.
func (r Request) offered(name string) string {
	if slices.Contains(r.Tools, name) {
		return name
	}
	for _, tool := range r.Tools {
		if strings.HasSuffix(strings.ReplaceAll(tool, "-", "_"), "_"+strings.ReplaceAll(name, "-", "_")) {
			return tool
		}
	}
	return ""
}

// wireTool is a tool, or a group of tools, in any of the protocols.
type wireTool struct {
	Type, Name           string
	Function             struct{ Name string }
	Tools                []wireTool
	FunctionDeclarations []wireTool
}

// wireItem is a message, or a part of one, in any of the protocols.
type wireItem struct {
	Type, Role, Text string
	Content, Output  json.RawMessage
	Parts            []wireItem
	Tools            []wireTool
	CallID           string `json:"call_id"`
	ToolCallID       string `json:"tool_call_id"`
	ToolUseID        string `json:"tool_use_id"`
	FunctionResponse *struct {
		Response struct{ Output, Error string }
	}
}

func parseRequest(r *http.Request, body []byte) Request {
	var wire struct {
		Model                     string
		Stream                    bool
		Tools                     []wireTool
		Messages, Input, Contents []wireItem
	}
	_ = json.Unmarshal(body, &wire) // What does not fit is skipped, and stays in Body.
	request := Request{
		Path:  r.Method + " " + r.URL.Path,
		Auth:  cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key")),
		Model: wire.Model, Body: string(body),
		stream: wire.Stream || strings.Contains(r.URL.Path, ":stream"), namespaces: map[string]string{},
	}
	request.addTools(wire.Tools, "")
	request.addItems(slices.Concat(wire.Messages, wire.Input, wire.Contents))
	return request
}

func (r *Request) addTools(tools []wireTool, namespace string) {
	for _, tool := range tools {
		if group := slices.Concat(tool.Tools, tool.FunctionDeclarations); len(group) > 0 {
			r.addTools(group, tool.Name)
			continue
		}
		name := cmp.Or(tool.Name, tool.Function.Name, tool.Type)
		r.Tools, r.namespaces[name] = append(r.Tools, name), namespace
	}
}

func (r *Request) addItems(items []wireItem) {
	for _, item := range items {
		r.addTools(item.Tools, "")
		switch {
		case item.Role == "tool", item.Type == "tool_result":
			r.addResult(item.ToolCallID+item.ToolUseID, textOf(item.Content))
		case strings.HasSuffix(item.Type, "_output"):
			r.addResult(item.CallID, textOf(item.Output))
		case item.FunctionResponse != nil:
			r.Results = append(r.Results, item.FunctionResponse.Response.Output+item.FunctionResponse.Response.Error)
		default:
			var parts []wireItem
			_ = json.Unmarshal(item.Content, &parts)
			r.addItems(append(parts, item.Parts...))
		}
		// Gemini's calls have no ids, but one turn's results come in one message.
		if slices.ContainsFunc(item.Parts, func(part wireItem) bool { return part.FunctionResponse != nil }) {
			r.Turn++
		}
	}
}

const callIDFormat = "call_mock_%d_%d"

func (r *Request) addResult(callID, text string) {
	r.Results = append(r.Results, text)
	var turn, index int
	if _, err := fmt.Sscanf(callID, callIDFormat, &turn, &index); err == nil {
		r.Turn = turn + 1
	}
}

func textOf(content json.RawMessage) (text string) {
	var parts []wireItem
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &parts) == nil {
		for _, part := range parts {
			text += part.Text
		}
	}
	return text
}

// wireCall is a ToolCall under the name that the client knows.
type wireCall struct {
	id, name, namespace string
	args                json.RawMessage
}

func (r Request) resolve(calls []ToolCall) (resolved []wireCall) {
	for i, call := range calls {
		name, args := cmp.Or(r.offered(call.Name), call.Name), []byte("{}")
		if call.Args != nil {
			args, _ = json.Marshal(call.Args)
		}
		resolved = append(resolved, wireCall{fmt.Sprintf(callIDFormat, r.Turn, i), name, r.namespaces[name], args})
	}
	return resolved
}

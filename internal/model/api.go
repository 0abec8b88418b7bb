package model

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// api is a model behind OpenAI's chat completions protocol.
type api struct {
	config   userconfig.Config
	endpoint *endpoint
}

func newAPI(config userconfig.Config) (Model, error) {
	endpoint, err := newEndpoint(config.URL)
	if err != nil {
		return nil, err
	}
	return &api{config: config, endpoint: endpoint}, nil
}

func (*api) Name() string { return userconfig.API }

func (*api) Isolation(context.Context) (string, error) { return IsolationView, nil }

func (a *api) Ask(ctx context.Context, request Request) (Result, error) {
	return converse(ctx, a.config, request, a.talk)
}

type chatRequest struct {
	Model    string        `json:"model,omitempty"`
	Messages []chatMessage `json:"messages"`
	Tools    []chatTool    `json:"tools,omitempty"`
}

type chatTool struct {
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type chatMessage struct {
	Role       string     `json:"role"`
	Content    looseText  `json:"content"`
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Reasoning models refuse a later turn that does not hand this back.
	Reasoning string `json:"reasoning_content,omitempty"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string    `json:"name"`
		Arguments looseText `json:"arguments"`
	} `json:"function"`
	// Extra is where Gemini keeps a signature that it wants back.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type chatReply struct {
	Model   string `json:"model"`
	Choices []struct {
		Message chatMessage `json:"message"`
	} `json:"choices"`
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	} `json:"usage"`
}

// looseText is a string that some servers send as a list of text parts, or as the JSON object that it should hold.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	switch {
	case json.Unmarshal(data, (*string)(t)) == nil:
	case json.Unmarshal(data, &parts) == nil:
		var text strings.Builder
		for _, part := range parts {
			text.WriteString(part.Text)
		}
		*t = looseText(text.String())
	default:
		*t = looseText(data)
	}
	return nil
}

func (a *api) talk(ctx context.Context, c *conversation, result *Result) error {
	chat := chatRequest{Model: a.config.Model, Messages: []chatMessage{
		{Role: "system", Content: looseText(c.System)},
		{Role: "user", Content: looseText(c.Prompt)},
	}}
	for _, tool := range c.Tools {
		chat.Tools = append(chat.Tools, chatTool{"function", chatFunction{tool.Name, tool.Description, tool.Schema}})
	}
	for {
		reply, err := a.endpoint.complete(ctx, &chat)
		if err != nil {
			return err
		}
		message := reply.Choices[0].Message
		result.Model, result.Text = cmp.Or(reply.Model, result.Model), string(message.Content)
		result.InputTokens += max(reply.Usage.Input, 0)
		result.OutputTokens += max(reply.Usage.Output, 0)
		if len(message.ToolCalls) == 0 {
			return nil
		}
		chat.answer(ctx, c, message)
		if err := c.checkTokens(result.InputTokens + result.OutputTokens); err != nil {
			return err
		}
	}
}

// answer adds the model's message to the chat, followed by the results of its calls.
func (chat *chatRequest) answer(ctx context.Context, c *conversation, message chatMessage) {
	message.Role = "assistant"
	chat.Messages = append(chat.Messages, message)
	for i := range message.ToolCalls {
		call := &message.ToolCalls[i]
		call.ID, call.Type = cmp.Or(call.ID, "call_"+strconv.Itoa(len(chat.Messages))), "function"
		text, err := c.call(ctx, call.Function.Name, json.RawMessage(call.Function.Arguments))
		if err != nil {
			text = "error: " + err.Error()
		}
		chat.Messages = append(chat.Messages, chatMessage{Role: "tool", ToolCallID: call.ID, Content: looseText(text)})
	}
}

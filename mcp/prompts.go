package mcp

import (
	"context"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/wicked-testing/wicked-testing/internal/prompts"
)

const promptArgument = "arguments"

func init() { features = append(features, addPrompts) }

func addPrompts(_ *service, srv *server.MCPServer) {
	for _, command := range prompts.Commands() {
		prompt := protocol.NewPrompt(command.Name, protocol.WithPromptDescription(command.Description),
			protocol.WithArgument(promptArgument, protocol.ArgumentDescription(command.Hint)))
		srv.AddPrompt(prompt, func(_ context.Context, request protocol.GetPromptRequest) (*protocol.GetPromptResult, error) {
			text := protocol.NewTextContent(command.Text(request.Params.Arguments[promptArgument]))
			return protocol.NewGetPromptResult(command.Description, []protocol.PromptMessage{protocol.NewPromptMessage(protocol.RoleUser, text)}), nil
		})
	}
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/mcp"
)

func init() { register(serveCommand) }

func serveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "serve",
		Short:   "Serve the tools over MCP on stdio",
		Long:    "Serve the tools over MCP on stdio. An AI CLI starts this itself, once `install` has registered it.",
		Example: "  wicked-testing serve --root ~/src/shop",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			// Nothing but protocol may reach stdout, not even an error's envelope.
			a.json = false
			if err := person.RuleOut(); err != nil {
				return err
			}
			return mcp.Serve(a.ctx, a.rootFlag, a.stdin, a.stdout, a.stderr)
		},
	}
}
